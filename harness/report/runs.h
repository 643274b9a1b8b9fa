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
    group all; /* every result of every run */
} run_list;

run_list runs_of(const report *reports, size_t count);
void runs_free(run_list *self);

#endif
