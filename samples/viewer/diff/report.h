/* A folder with the pictures of a diff, and one HTML page that needs none of them. */
#ifndef VIEWER_DIFF_REPORT_H
#define VIEWER_DIFF_REPORT_H

#include <lantern/load.h>

#include "picture.h"

typedef struct named_picture {
    const char *name;
    picture picture;
    bool is_blank;    /* and so agrees with nothing */
    bool lacks_alpha; /* its alpha is unknown, and is not compared */
} named_picture;

typedef struct comparison {
    size_t a, b; /* places among the case's pictures */
    picture_pair pair;
    difference difference;
    const char *reason; /* why they do not agree, or null if they do */
} comparison;

typedef struct compared_case {
    const char *name;
    const named_picture *pictures;
    size_t picture_count;
    const comparison *comparisons;
    size_t comparison_count;
    const char *problem; /* why the case proves nothing, or null */
    const ln_missing_asset *missing;
    uint32_t missing_count;
} compared_case;

/* It must not move while it is open. */
typedef struct diff_report {
    const char *folder;
    char page_path[PATH_CAPACITY];
    rhi_output page;
    bool has_case;
    uint64_t *saved; /* a hash of each picture's file name, in lower case */
    size_t saved_count;
} diff_report;

status diff_report_open(diff_report *report, const char *folder);
status diff_report_add(diff_report *report, const compared_case *compared);

/* `summary` heads the page. */
status diff_report_close(diff_report *report, const char *summary);
void diff_report_discard(diff_report *report);

#endif
