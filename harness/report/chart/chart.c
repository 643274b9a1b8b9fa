#include "harness/report/chart/chart.h"

#include <stdlib.h>

#include "harness/base/memory.h"

const chart_kind chart_kinds[] = {
    {"machines", "Side by side", "two runs with timed results", chart_machines},
    {"size", "Rate against size", "an op timed at two sizes or more", chart_sizes},
    {"threads", "Thread scaling", "a variant timed at two thread counts or more", chart_threads},
    {"parameters", "Rate against parameters", "a variant timed with several values of a parameter",
     chart_parameters},
    {"ladder", "Speed-ups", "a timed result", chart_ladders},
    {"roofline", "Roofline", "timed results and the machine's ceilings", chart_rooflines},
    {0},
};

chart *charts_add(chart_list *self, chart_shape shape, char *title, char *subtitle)
{
    self->items = grow(self->items, self->count, sizeof *self->items);
    chart *added = &self->items[self->count++];
    added->shape = shape;
    added->title = title;
    added->subtitle = subtitle;
    return added;
}

static chart_series *add_series(chart *self, char *name)
{
    self->series = grow(self->series, self->series_count, sizeof *self->series);
    self->series[self->series_count].name = name;
    return &self->series[self->series_count++];
}

chart_series *chart_add_series(chart_list *list, chart *self, char *name)
{
    chart_series *added = add_series(self, name);
    added->style = groups_place(&list->styles, text_copy(name));
    return added;
}

chart_series *chart_add_guide(chart *self, char *name)
{
    chart_series *added = add_series(self, name);
    added->guide = true;
    added->style = self->series_count > 1 && added[-1].guide ? added[-1].style + 1 : 0;
    return added;
}

void chart_add_point(chart_series *self, double x, estimate y, char *note)
{
    self->points = grow(self->points, self->count, sizeof *self->points);
    self->points[self->count] = (chart_point){.x = x, .y = y};
    self->points[self->count++].note = note;
}

static void free_chart(chart *self)
{
    for (size_t i = 0; i < self->series_count; i++) {
        for (size_t j = 0; j < self->series[i].count; j++)
            free(self->series[i].points[j].note);
        free(self->series[i].points);
        free(self->series[i].name);
    }
    free(self->series);
    free(self->title);
    free(self->subtitle);
    groups_free(&self->categories);
    text_list_free(&self->labels);
}

void charts_free(chart_list *self)
{
    for (size_t i = 0; i < self->count; i++)
        free_chart(&self->items[i]);
    free(self->items);
    groups_free(&self->styles);
    *self = (chart_list){0};
}

static size_t longest_series(const chart_list *charts)
{
    size_t longest = 0;
    for (size_t i = 0; i < charts->count; i++)
        for (size_t j = 0; j < charts->items[i].series_count; j++) {
            const chart_series *series = &charts->items[i].series[j];
            if (!series->guide && series->count > longest)
                longest = series->count;
        }
    return longest;
}

/* Several runs are there to be compared. Else the longest sweep tells most, and else the ladder. */
static chart_maker *suitable_kind(const run_list *runs)
{
    if (runs->count > 1)
        return chart_machines;
    chart_list sizes = {0}, threads = {0}, parameters = {0};
    chart_parameters(&parameters, runs);
    chart_sizes(&sizes, runs);
    chart_threads(&threads, runs);
    chart_maker *best = longest_series(&threads) > longest_series(&sizes) ? chart_threads
                        : sizes.count > 0                                 ? chart_sizes
                        : parameters.count > 0                            ? chart_parameters
                                                                          : chart_ladders;
    if (parameters.count > 0 && runs->all.entries->report->tuning_count > 0)
        best = chart_parameters;
    charts_free(&parameters);
    charts_free(&sizes);
    charts_free(&threads);
    return best;
}

bool charts_choose(chart_list *charts, const run_list *runs, const char *name, failure *why)
{
    if (!name) {
        suitable_kind(runs)(charts, runs);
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
