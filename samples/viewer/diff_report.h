/* A folder with the pictures of a diff, and one HTML page that needs none of them. */
#ifndef VIEWER_DIFF_REPORT_H
#define VIEWER_DIFF_REPORT_H

#include "picture.h"

typedef struct named_picture {
    const char *name;
    picture picture;
} named_picture;

typedef struct comparison {
    size_t a, b; /* places among the case's pictures */
    difference difference;
} comparison;

typedef struct compared_case {
    const char *name;
    const named_picture *pictures;
    size_t picture_count;
    const comparison *comparisons;
    size_t comparison_count;
} compared_case;

/* It must not move while it is open. */
typedef struct diff_report {
    const char *folder;
    char page_path[PATH_CAPACITY];
    rhi_output page;
} diff_report;

status diff_report_open(diff_report *report, const char *folder);
status diff_report_add(diff_report *report, const compared_case *compared);

/* `summary` heads the page. */
status diff_report_close(diff_report *report, const char *summary);

#endif
