/* A JSON list of pictures to compare. docs/image-diffs.md gives the format. */
#ifndef VIEWER_DIFF_LIST_H
#define VIEWER_DIFF_LIST_H

#include <cJSON.h>

#include "options.h"

typedef struct diff_case {
    const char *name;
    const char *reference; /* the path of a stored picture, or null */
    options options;
} diff_case;

typedef struct diff_list {
    diff_case *cases;
    size_t count;
    cJSON *json; /* owns the cases' strings */
} diff_list;

/* Reads given->list. Each case starts from `given`. Destroy the list whatever the result. */
status diff_list_read(diff_list *list, const options *given);
void diff_list_destroy(diff_list *list);

#endif
