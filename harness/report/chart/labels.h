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

/* The problem without the op, if all the results share that, and without dtype=f32. */
char *brief_problem(const group *results, const result *own);

char *key_run(const entry *item);
bool threads_vary(const group *results);

enum { WITH_THREADS = 1, WITH_RUN = 2 };

/* Groups the timed results by variant. Where they vary, the library's version, and the threads or
 * run that `with` asks for, split the groups further and are added to their names. */
group_list candidates_of(const group *results, const run_list *runs, int with);

chart_series *add_candidate_series(const chart_list *charts, chart *self, const group *candidate);

/* The machine that all these results come from, or "" if there are several. */
char *machine_of(const group *results, const run_list *runs);

#endif
