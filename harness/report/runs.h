/* Several reports as named runs. The shards of one run count as one; any other report is a run. */
#ifndef HARNESS_REPORT_RUNS_H
#define HARNESS_REPORT_RUNS_H

#include "harness/report/groups.h"

typedef struct {
    char *name; /* its label, host or file: the first of these that tells the runs apart */
    const report *first;
    size_t report_count;
    size_t shard_count; /* into how many it was split; 1 if it was not */
    bool complete;      /* every shard is there, and was finished */
} named_run;

typedef struct {
    named_run *items;
    size_t count;
    group reports; /* an entry for each report, with no `result` */
    group all;     /* every result of every run */
} run_list;

run_list runs_of(const report *reports, size_t count);
void runs_free(run_list *self);

/* With more runs than this, tables and charts show one mean for each run. */
enum { FEW_RUNS = 4 };

/* Each warning of the reports once, and which runs are incomplete. */
text_list runs_warnings(const run_list *self);

/* Whether three or more runs share a CPU model, so that HISTORY_HINT is worth showing. */
bool runs_may_be_history(const run_list *self);
#define HISTORY_HINT                                                                               \
    "If these runs are a series in time, tbench history finds the one at which each result "       \
    "changed."

#endif
