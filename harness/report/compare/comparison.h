/* A comparison of stored runs, as plain data. */
#ifndef HARNESS_REPORT_COMPARE_COMPARISON_H
#define HARNESS_REPORT_COMPARE_COMPARISON_H

#include <math.h>

#include "harness/report/runs.h"

typedef enum {
    VERDICT_FASTER,
    VERDICT_SLOWER,
    VERDICT_SAME,
    VERDICT_INCONCLUSIVE,
    VERDICT_PASSED,  /* right in both, and not timed in both */
    VERDICT_BROKEN,  /* fails, and did not in the baseline */
    VERDICT_FAILING, /* fails in both */
    VERDICT_FIXED,
    VERDICT_MISSING, /* ran only in the baseline */
    VERDICT_NEW,
    VERDICT_COUNT,
} row_verdict;

/* A result of a later run, and the matching one of the baseline. If a run lacks it, that entry's
 * `result` is NULL. */
typedef struct {
    entry baseline, later;
    size_t run;
    row_verdict verdict;
    estimate speedup; /* the baseline's time over the later one */
    /* A core's speed in the later run over that in the baseline: in arithmetic, and in loads and
     * stores. */
    double probe, traffic_probe;
    bool too_slow, may_be_too_slow;
    bool versions_differ; /* of a library */
} comparison_row;

typedef struct {
    comparison_row *items; /* the rows of one problem are adjacent */
    size_t count;
} row_list;

/* Geometric means over some rows of one run. */
typedef struct {
    char *name;
    size_t run;
    const result *example; /* one of the later run's results in this mean */
    size_t matched;        /* rows that were timed in both runs */
    size_t verdicts[VERDICT_COUNT];
    estimate speedup;
    double least, most; /* of the rows' speed-ups */
    /* The factors of the speed-up that the measured ceilings explain: what one core can do, and
     * what further cores add to that. */
    double one_core, more_cores;
} comparison_summary;

typedef struct {
    comparison_summary *items;
    size_t count;
} summary_list;

/* The rows from one way of matching the runs' results, and their means by run, limit, op and
 * variant. */
typedef struct {
    row_list rows;
    summary_list runs;                  /* one for each run, the baseline included */
    summary_list limits, ops, variants; /* a limit is "arithmetic", "caches" or "memory" */
} comparison_join;

/* The value of something, such as the compiler, on which the runs do not agree. */
typedef struct {
    char *what, *value;
    size_t run;
} comparison_difference;

/* One of several hosts with the same CPU and build. */
typedef struct {
    const report *report;
    double speed;      /* relative to the median host */
    const char *basis; /* "results", or "probe" if it has no result in common with other hosts */
    bool slow;
} comparison_node;

typedef struct {
    double fail_slower; /* a share, such as 0.05; NAN for no gate */
    bool all_cores;     /* matches each run's results on its most threads, even if those differ */
} comparison_settings;

typedef struct comparison {
    comparison_settings settings;
    run_list runs;
    comparison_join main;
    /* The extra rows that `all_cores` would give: each run's results on its most threads, where the
     * counts differ. Empty if `all_cores` is set. */
    comparison_join widest;
    comparison_difference *differences;
    comparison_node *nodes;
    size_t difference_count, node_count;
    size_t matched, broken, too_slow, may_be_too_slow; /* rows, over all runs */
} comparison;

const char *verdict_name(row_verdict verdict);

/* "pass", "could not tell", "slower" or "wrong"; NULL if there is no gate. */
static inline const char *comparison_gate(const comparison *self)
{
    return isnan(self->settings.fail_slower) ? NULL
           : self->broken                    ? "wrong"
           : self->too_slow                  ? "slower"
           : self->may_be_too_slow           ? "could not tell"
                                             : "pass";
}

#endif
