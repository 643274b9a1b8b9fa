/* A comparison of stored runs, as plain data. */
#ifndef HARNESS_REPORT_COMPARE_COMPARISON_H
#define HARNESS_REPORT_COMPARE_COMPARISON_H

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

/* One result of a later run and its twin in the baseline. An absent one has no `result`. */
typedef struct {
    entry baseline, later;
    size_t run;
    row_verdict verdict;
    estimate speedup; /* the baseline's time over the later one */
    double probe;     /* the machine's speed in the later run over that in the baseline */
    bool too_slow;
} comparison_row;

typedef struct {
    estimate speedup; /* the geometric mean over the matched rows */
    size_t matched;   /* rows that were timed in both runs */
    size_t verdicts[VERDICT_COUNT];
} comparison_summary;

/* The value of something, such as the compiler, on which the runs do not agree. */
typedef struct {
    char *what, *value;
    size_t run;
} comparison_difference;

/* One of several hosts with the same CPU and build. */
typedef struct {
    const report *report;
    double speed;      /* against the median one */
    const char *basis; /* "results", or "probe" when it shares none with the others */
    bool slow;
} comparison_node;

typedef struct {
    double fail_slower; /* a share, such as 0.05; NAN for no gate */
    bool all_cores;     /* joins each run's results on the most threads, however many those are */
} comparison_settings;

typedef struct {
    comparison_settings settings;
    run_list runs;
    comparison_summary *summaries; /* one for each run */
    comparison_row *rows;          /* a problem's are together */
    comparison_difference *differences;
    comparison_node *nodes;
    size_t row_count, difference_count, node_count;
    size_t matched, broken, too_slow; /* rows, over all runs */
} comparison;

const char *verdict_name(row_verdict verdict);

#endif
