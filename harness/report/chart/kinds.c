#include "harness/report/chart/kinds.h"

#include "harness/base/memory.h"

const chart_kind chart_kinds[] = {
    {"ranks", "Ranks", "a report of tbench grade", chart_ranks},
    {"history", "History", "a result that was timed in two runs or more", chart_histories},
    {"comparison", "Speed-ups between the runs", "two runs with a timed result in common",
     chart_comparisons},
    {"race", "Against the best", "two variants timed on the same problem and threads", chart_races},
    {"machines", "Side by side", "two runs with timed results", chart_machines},
    {"size", "Rate against size", "an op timed at two sizes or more", chart_sizes},
    {"threads", "Thread scaling", "a variant timed at two thread counts or more", chart_threads},
    {"parameters", "Rate against parameters", "a variant timed with several values of a parameter",
     chart_parameters},
    {"ladder", "Speed-ups", "a timed result", chart_ladders},
    {"roofline", "Roofline", "timed results and the machine's ceilings", chart_rooflines},
    {0},
};

typedef struct {
    size_t charts, longest_series;
    bool has_bars;
} yield;

static yield yield_of(chart_maker *make, const comparison *compared)
{
    chart_list charts = charts_for(compared);
    make(&charts, &compared->runs);
    yield made = {.charts = charts.count};
    for (size_t i = 0; i < charts.count; i++) {
        const chart *each = &charts.items[i];
        made.has_bars |= each->shape == SHAPE_BARS;
        for (size_t j = 0; j < each->series_count; j++)
            if (!each->series[j].guide && each->series[j].count > made.longest_series)
                made.longest_series = each->series[j].count;
    }
    charts_free(&charts);
    return made;
}

static chart_maker *suiting_several(const comparison *compared)
{
    const run_list *runs = &compared->runs;
    group_list problems = groups_of(&runs->all, key_timed_problem);
    bool is_small = problems.count <= 2 && runs->count <= FEW_RUNS;
    groups_free(&problems);
    return is_small || yield_of(chart_comparisons, compared).charts == 0 ? chart_machines
                                                                         : chart_comparisons;
}

static bool has_library(const run_list *runs)
{
    for (size_t i = 0; i < runs->all.count; i++)
        if (runs->all.entries[i].result->library && result_is_timed(runs->all.entries[i].result))
            return true;
    return false;
}

/* Prefers the chart of the longest sweep. If the shapes form no sweep and a library ran, it picks
 * the race chart. */
static chart_maker *suiting_one(const comparison *compared)
{
    const report *source = compared->runs.items->first;
    yield sizes = yield_of(chart_sizes, compared),
          parameters = yield_of(chart_parameters, compared);
    if (report_is_in_mode(source, "grade"))
        return chart_ranks;
    if (parameters.charts > 0 && source->tuning_count > 0)
        return chart_parameters;
    if (yield_of(chart_threads, compared).longest_series > sizes.longest_series)
        return chart_threads;
    if (sizes.has_bars && has_library(&compared->runs) &&
        yield_of(chart_races, compared).charts > 0)
        return chart_races;
    return sizes.charts > 0        ? chart_sizes
           : parameters.charts > 0 ? chart_parameters
                                   : chart_ladders;
}

const chart_kind *chart_kind_suiting(const comparison *compared)
{
    chart_maker *make =
        compared->runs.count == 1 ? suiting_one(compared) : suiting_several(compared);
    const chart_kind *kind = chart_kinds;
    while (kind->make != make)
        kind++;
    return kind;
}

bool charts_choose(chart_list *charts, const char *name, failure *why)
{
    const run_list *runs = &charts->compared->runs;
    if (!name) {
        chart_kind_suiting(charts->compared)->make(charts, runs);
        return charts->count > 0 || fail(why, "there is no timed result to chart");
    }
    const char *names[COUNT_OF(chart_kinds) - 1];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        names[i] = chart_kinds[i].name;
    size_t index;
    if (!text_choose("chart", name, names, COUNT_OF(names), &index, why))
        return false;
    chart_kinds[index].make(charts, runs);
    return charts->count > 0 ||
           fail(why, "the %s chart needs %s", names[index], chart_kinds[index].needs);
}
