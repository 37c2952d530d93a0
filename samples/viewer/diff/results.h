/* Judges the pictures of each case, and tells the result as a table or JSON, and in the report. */
#ifndef VIEWER_DIFF_RESULTS_H
#define VIEWER_DIFF_RESULTS_H

#include <cJSON.h>

#include "options.h"
#include "report.h"

enum {
    MOST_BACKENDS = 8,
    MOST_PICTURES = MOST_BACKENDS + 1,
};

/* It must not move while it is open. */
typedef struct diff_results {
    diff_report report;         /* with --report */
    cJSON *comparisons, *cases; /* with --json */
    size_t agreeing, differing; /* pairs */
    size_t unproven, lacking;   /* cases with a problem, and with missing files */
    size_t skipped;
} diff_results;

status diff_results_open(diff_results *results, const options *given);

/* Compares every pair of the pictures; `taken` has no comparisons yet. Returns STATUS_FAILED if
 * any two differ, or if the case has a problem. */
status diff_results_add(diff_results *results, const compared_case *taken);

/* For a sample that too few of the backends can draw. A run of nothing else fails. */
void diff_results_skip(diff_results *results, const char *name);

/* Returns the run's exit status. */
status diff_results_close(diff_results *results, status so_far);

#endif
