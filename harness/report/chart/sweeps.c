/* Rate against size, and rate against threads. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/report/chart/kinds.h"
#include "harness/report/chart/labels.h"
#include "harness/report/figures.h"

/* More lines than this cannot be told apart, so they go on in another chart. */
enum { MOST_LINES = 16 };

/* What a sweep's x is: a field of the result. */
typedef struct {
    const char *label;
    chart_unit unit;
    size_t offset;
} sweep_axis;

static const sweep_axis by_threads = {"threads", UNIT_COUNT, offsetof(result, threads)};
static const sweep_axis by_side = {"M = N = K", UNIT_COUNT, offsetof(result, m)};
static const sweep_axis by_flops = {"FLOP per call", UNIT_AMOUNT, offsetof(result, flops)};
static const sweep_axis by_bytes = {"bytes moved per call", UNIT_BYTES, offsetof(result, bytes)};
static const sweep_axis by_length[] = {{"M", UNIT_COUNT, offsetof(result, m)},
                                       {"N", UNIT_COUNT, offsetof(result, n)},
                                       {"K", UNIT_COUNT, offsetof(result, k)}};

static double position(const sweep_axis *axis, const entry *item)
{
    if (axis == &by_threads)
        return item->result->threads;
    return *(const double *)((const char *)item->result + axis->offset);
}

static int by_x(const void *a, const void *b)
{
    double first = ((const chart_point *)a)->x, second = ((const chart_point *)b)->x;
    return (first > second) - (first < second);
}

static void fill_line(chart_series *line, const group *results, const sweep_axis *axis,
                      rate_kind kind)
{
    for (size_t i = 0; i < results->count; i++) {
        const entry *item = &results->entries[i];
        estimate rate = rate_of(item->result, kind);
        if (is_drawable(position(axis, item)) && !isnan(rate.value))
            chart_add_point(line, position(axis, item), rate,
                            text_format("%s, %s: %s %s", line->name, item->result->problem,
                                        figure_of_number(rate.value).text, rate_unit(kind)));
    }
    if (line->count > 0)
        qsort(line->points, line->count, sizeof *line->points, by_x);
}

static void add_lines(chart_list *charts, const run_list *runs, const group *results,
                      const sweep_axis *axis)
{
    rate_kind kind = rate_kind_of(results);
    group_list lines =
        candidates_of(results, runs, axis == &by_threads ? WITH_RUN : WITH_RUN | WITH_THREADS);
    chart *plot = NULL;
    for (size_t i = 0; i < lines.count; i++) {
        if (i % MOST_LINES == 0) {
            plot =
                charts_add(charts, SHAPE_LINES, text_copy(results->key), machine_of(results, runs));
            plot->x_label = axis->label;
            plot->x_unit = axis->unit;
            plot->y_label = rate_unit(kind);
        }
        fill_line(add_candidate_series(charts, plot, &lines.items[i]), &lines.items[i], axis, kind);
    }
    groups_free(&lines);
}

/* Shapes that form no progression, such as a model's layers, get bars: a line would mislead. */
static void add_shapes(chart_list *charts, const run_list *runs, const group *family)
{
    rate_kind kind = rate_kind_of(family);
    chart *bars = charts_add(charts, SHAPE_BARS, text_copy(family->key), machine_of(family, runs));
    bars->y_label = rate_unit(kind);
    group_list candidates = candidates_of(family, runs, WITH_RUN | WITH_THREADS);
    for (size_t i = 0; i < candidates.count; i++) {
        const group *candidate = &candidates.items[i];
        chart_series *series = add_candidate_series(charts, bars, candidate);
        for (size_t j = 0; j < candidate->count; j++) {
            const result *each = candidate->entries[j].result;
            char *label = text_copy(each->size ? each->size : each->problem);
            if (*or_empty(each->name))
                text_append(&label, " (%s)", each->name);
            estimate rate = rate_of(each, kind);
            chart_add_point(series, (double)groups_place(&bars->categories, label), rate,
                            text_copy(figure_of_number(rate.value).text));
        }
    }
    groups_free(&candidates);
}

static char *key_timed_work(const entry *item)
{
    return result_is_timed(item->result) ? key_work(item) : NULL;
}

/* Whether each problem has a place of its own on the axis. */
static bool separates(const sweep_axis *axis, const group_list *problems)
{
    group_list places = {0};
    bool distinct = true;
    for (size_t i = 0; distinct && i < problems->count; i++) {
        double x = position(axis, problems->items[i].entries);
        distinct = is_drawable(x) && groups_tally(&places, text_of_number(x)) == 0;
    }
    groups_free(&places);
    return distinct;
}

/* NULL when the problems are no progression. */
static const sweep_axis *axis_of_sizes(const group_list *problems, rate_kind kind)
{
    const entry *first = problems->items->entries;
    bool cubes = true, scaled = true, varies[COUNT_OF(by_length)] = {false};
    for (size_t i = 0; i < problems->count; i++) {
        const entry *item = problems->items[i].entries;
        const result *each = item->result, *base = first->result;
        cubes &= each->m == each->n && each->n == each->k;
        scaled &= each->m * base->n == each->n * base->m && each->m * base->k == each->k * base->m;
        for (size_t j = 0; j < COUNT_OF(by_length); j++)
            varies[j] |= position(&by_length[j], item) != position(&by_length[j], first);
    }
    const sweep_axis *axis = kind != RATE_FLOPS                  ? &by_bytes
                             : cubes                             ? &by_side
                             : scaled || isnan(first->result->m) ? &by_flops
                                                                 : NULL;
    if (kind == RATE_FLOPS && varies[0] + varies[1] + varies[2] == 1)
        axis = &by_length[varies[1] + 2 * varies[2]];
    return axis && separates(axis, problems) ? axis : NULL;
}

/* The problem with its size left out. */
static char *key_family(const entry *item)
{
    const result *self = item->result;
    if (!result_is_timed(self))
        return NULL;
    char *key = key_work(item),
         *size = *or_empty(self->size) ? strstr(strchrnul(key, ' '), self->size) : NULL;
    if (!size) {
        free(key);
        return text_format("%s %s", self->op, or_empty(self->dtype));
    }
    char *rest = size + strlen(self->size);
    while (size > key && size[-1] != ' ')
        size--;
    size -= size > key;
    memmove(size, rest, strlen(rest) + 1);
    return key;
}

void chart_sizes(chart_list *charts, const run_list *runs)
{
    group_list families = groups_of(&runs->all, key_family);
    for (size_t i = 0; i < families.count; i++) {
        const group *family = &families.items[i];
        group_list problems = groups_of(family, key_timed_work);
        const sweep_axis *axis = axis_of_sizes(&problems, rate_kind_of(family));
        if (problems.count > 1 && axis)
            add_lines(charts, runs, family, axis);
        else if (problems.count > 1)
            add_shapes(charts, runs, family);
        groups_free(&problems);
    }
    groups_free(&families);
}

/* Adds a guide for perfect scaling, from the best rate per thread among the lines' first points. */
static void add_ideal(chart *plot)
{
    double per_thread = 0, least = INFINITY, most = 0;
    for (size_t i = 0; i < plot->series_count; i++) {
        const chart_series *line = &plot->series[i];
        if (line->count < 2)
            continue;
        per_thread = fmax(per_thread, line->points->y.value / line->points->x);
        least = fmin(least, line->points->x);
        most = fmax(most, line->points[line->count - 1].x);
    }
    if (per_thread == 0)
        return;
    enum { STEPS = 32 }; /* it is a curve, since the threads' axis is logarithmic */
    chart_series *ideal = chart_add_guide(plot, text_copy("ideal scaling"));
    for (int step = 0; step <= STEPS; step++) {
        double threads = least * pow(most / least, (double)step / (double)STEPS);
        chart_add_point(ideal, threads, (estimate){per_thread * threads, NAN, NAN}, NULL);
    }
}

void chart_threads(chart_list *charts, const run_list *runs)
{
    size_t first = charts->count;
    group_list problems = groups_of(&runs->all, key_timed_problem);
    for (size_t i = 0; i < problems.count; i++) {
        group_list lines = candidates_of(&problems.items[i], runs, WITH_RUN);
        group swept = {.key = text_copy(problems.items[i].key)};
        for (size_t j = 0; j < lines.count; j++) {
            bool sweeps = threads_vary(&lines.items[j]);
            for (size_t k = 0; sweeps && k < lines.items[j].count; k++)
                group_add(&swept, lines.items[j].entries[k]);
        }
        add_lines(charts, runs, &swept, &by_threads);
        group_free(&swept);
        groups_free(&lines);
    }
    for (size_t i = first; i < charts->count; i++)
        add_ideal(&charts->items[i]);
    groups_free(&problems);
}
