/* Runs in the order of their start, and where each result changed. */
#ifndef HARNESS_REPORT_HISTORY_HISTORY_H
#define HARNESS_REPORT_HISTORY_HISTORY_H

#include "harness/report/runs.h"

/* One result from run to run. */
typedef struct {
    group results; /* those that ran, in order; its key is a title */
    double noise;  /* of its time, as a share; NAN with too few runs */
    size_t change_count;
} history_series;

typedef struct {
    size_t series;
    entry previous, first;  /* the last result before the change, and the first after */
    entry earliest, latest; /* the range of runs in which the change may have come */
    /* The typical times before and after. Both are NAN for a change of status. */
    double seconds_before, seconds_after;
    bool is_confirmed; /* by a later run */
    char *coincides;   /* what else changed in that run, or NULL */
} history_change;

typedef struct {
    const run_list *runs;
    size_t *places, *in_order; /* each run's position in time, and the run at each position */
    history_series *series;
    history_change *changes; /* in the order of their runs */
    size_t series_count, change_count;
} history;

history history_of(const run_list *runs); /* the history points into `runs` */
void history_free(history *self);

/* The run's name, with its label and its commit if it has them. */
char *history_name_of_run(const history *self, size_t run);
char *history_name_of_change(const history_change *change); /* "11% slower", "crashed" */

#endif
