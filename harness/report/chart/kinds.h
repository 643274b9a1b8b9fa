/* The kinds of chart, and which of them suits the results. */
#ifndef HARNESS_REPORT_CHART_KINDS_H
#define HARNESS_REPORT_CHART_KINDS_H

#include "harness/report/chart/chart.h"

/* Each adds the charts that the results allow, which may be none. */
typedef void chart_maker(chart_list *charts, const run_list *runs);
chart_maker chart_sizes, chart_ladders, chart_threads, chart_parameters, chart_rooflines,
    chart_machines, chart_races, chart_comparisons, chart_histories, chart_ranks;

typedef struct {
    const char *name, *heading, *needs;
    chart_maker *make;
} chart_kind;

/* Ends with a kind that has no name. */
extern const chart_kind chart_kinds[];

const chart_kind *chart_kind_suiting(const comparison *compared);

/* The charts of the named kind, or for NULL of the kind that suits the results best. */
bool charts_choose(chart_list *charts, const char *name, failure *why);

#endif
