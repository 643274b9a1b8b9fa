/* What the kinds of chart share: which rate to show, and what to call things. */
#ifndef HARNESS_REPORT_CHART_LABELS_H
#define HARNESS_REPORT_CHART_LABELS_H

#include "harness/report/chart/chart.h"

/* Whether axes can span this number. A damaged report may hold any double. */
static inline bool is_drawable(double value)
{
    return value > 1e-30 && value < 1e30;
}

typedef enum { RATE_FLOPS, RATE_BYTES, RATE_CALLS } rate_kind;

rate_kind rate_kind_of(const group *results);
const char *rate_unit(rate_kind kind);
estimate rate_of(const result *self, rate_kind kind); /* NAN unless it can be drawn */

char *key_timed_problem(const entry *item);
char *key_run(const entry *item);
bool threads_vary(const group *results);

enum { WITH_THREADS = 1, WITH_RUN = 2 };

/* Regroups the timed results by variant, under names that add what is asked for where it varies. */
group_list candidates_of(const group *results, const run_list *runs, int with);

/* The machine that all these results come from, or "" if there are several. */
char *machine_of(const group *results, const run_list *runs);

#endif
