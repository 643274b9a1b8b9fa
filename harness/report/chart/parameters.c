/* Rate against each swept parameter, and a heat map of the two that matter most. Where others are
 * swept too, each value shows the best rate that it reached. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/report/chart/kinds.h"
#include "harness/report/chart/labels.h"
#include "harness/report/figures.h"
#include "harness/report/params.h"

typedef struct {
    settings params;
    estimate rate;
} timing;

/* One variant on one problem. */
typedef struct {
    timing *timings;
    size_t count;
    settings axes; /* each parameter that varies, with its values in order */
    const char *title, *unit;
    char *machine;
} sweep;

static void add_timing(sweep *self, const char *label, estimate rate)
{
    if (!is_drawable(rate.value))
        return;
    self->timings = grow(self->timings, self->count, sizeof *self->timings);
    self->timings[self->count++] = (timing){params_of(label), rate};
}

/* A tuning's points store only their speed-ups over the defaults. The first result is of the
 * defaults, so its rate turns those into rates. */
static void add_timings(sweep *self, const group *results, rate_kind kind)
{
    const result *first = results->entries->result;
    const report *source = results->entries->report;
    for (size_t i = 0; i < source->tuning_count; i++) {
        const report_tuning *each = &source->tunings[i];
        if (each->threads != first->threads || strcmp(each->problem, first->problem) != 0 ||
            strcmp(each->variant, first->variant) != 0)
            continue;
        for (size_t j = 0; j < each->point_count; j++)
            add_timing(self, each->points[j].params,
                       (estimate){rate_of(first, kind).value * each->points[j].speedup, NAN, NAN});
        return;
    }
    for (size_t i = 0; i < results->count; i++)
        add_timing(self, results->entries[i].result->params,
                   rate_of(results->entries[i].result, kind));
}

static int in_natural_order(const void *a, const void *b)
{
    const char *first = *(char *const *)a, *second = *(char *const *)b;
    double difference = strtod(first, NULL) - strtod(second, NULL);
    return difference < 0 ? -1 : difference > 0 ? 1 : strcmp(first, second);
}

static void find_axes(sweep *self)
{
    for (size_t i = 0; i < self->count; i++)
        for (size_t j = 0; j < self->timings[i].params.count; j++) {
            const setting *own = &self->timings[i].params.items[j];
            if (!text_list_has(settings_all(&self->axes, own->key), own->values.items[0]))
                settings_add(&self->axes, own->key, own->values.items[0]);
        }
    for (size_t i = self->axes.count; i-- > 0;) {
        setting *axis = &self->axes.items[i];
        qsort(axis->values.items, axis->values.count, sizeof(char *), in_natural_order);
        if (axis->values.count < 2)
            settings_remove(&self->axes, axis->key);
    }
}

static bool has_value(const timing *self, const setting *axis, size_t index)
{
    return !axis ||
           strcmp(or_empty(settings_get(&self->params, axis->key)), axis->values.items[index]) == 0;
}

/* `y` may be NULL. The rate is NAN if nothing was timed there. */
static estimate best_at(const sweep *self, const setting *x, size_t column, const setting *y,
                        size_t row)
{
    estimate best = {NAN, NAN, NAN};
    for (const timing *each = self->timings; each < self->timings + self->count; each++)
        if (!(each->rate.value <= best.value) && has_value(each, x, column) &&
            has_value(each, y, row))
            best = each->rate;
    return best;
}

/* How much a parameter matters: the rate at its best value over the rate at its worst. */
static double effect_of(const sweep *self, const setting *axis)
{
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < axis->values.count; i++) {
        double rate = best_at(self, axis, i, NULL, 0).value;
        least = fmin(least, rate), most = fmax(most, rate);
    }
    return most / least;
}

static chart *add_chart(chart_list *charts, const sweep *self, chart_shape shape, const char *x,
                        const char *y)
{
    size_t shown = shape == SHAPE_HEAT_MAP ? 2 : 1;
    char *subtitle =
        text_format("%s%s%s%s", self->unit,
                    self->axes.count > shown ? ", the best over the other parameters" : "",
                    *self->machine ? "; " : "", self->machine);
    chart *added = charts_add(charts, shape, text_copy(self->title), subtitle);
    text_list_add(&added->labels, x);
    text_list_add(&added->labels, y);
    added->x_label = added->labels.items[0];
    added->y_label = added->labels.items[1];
    added->x_unit = UNIT_COUNT;
    return added;
}

static void add_heat_map(chart_list *charts, const sweep *self)
{
    const setting *x = NULL, *y = NULL;
    for (const setting *axis = self->axes.items; axis < self->axes.items + self->axes.count; axis++)
        if (!x || effect_of(self, axis) > effect_of(self, x))
            y = x, x = axis;
        else if (!y || effect_of(self, axis) > effect_of(self, y))
            y = axis;
    if (!y)
        return;
    chart *map = add_chart(charts, self, SHAPE_HEAT_MAP, x->key, y->key);
    for (size_t column = 0; column < x->values.count; column++)
        groups_place(&map->categories, text_copy(x->values.items[column]));
    for (size_t row = 0; row < y->values.count; row++) {
        chart_series *cells = chart_add_guide(map, text_copy(y->values.items[row]));
        for (size_t column = 0; column < x->values.count; column++) {
            estimate rate = best_at(self, x, column, y, row);
            if (!isnan(rate.value))
                chart_add_point(cells, (double)column, rate,
                                text_format("%s=%s %s=%s: %s %s", x->key, x->values.items[column],
                                            y->key, y->values.items[row],
                                            figure_of_number(rate.value).text, self->unit));
        }
    }
}

/* Values that a logarithmic axis cannot hold get bars. */
static void add_axis_chart(chart_list *charts, const sweep *self, const setting *axis,
                           const char *variant)
{
    bool is_line = true;
    for (size_t i = 0; i < axis->values.count; i++)
        is_line &= is_drawable(strtod(axis->values.items[i], NULL));
    chart *plot =
        add_chart(charts, self, is_line ? SHAPE_LINES : SHAPE_BARS, axis->key, self->unit);
    chart_series *series = chart_add_series(charts, plot, text_copy(variant), variant, 0);
    for (size_t i = 0; i < axis->values.count; i++) {
        estimate rate = best_at(self, axis, i, NULL, 0);
        char *label = text_format("%s=%s", axis->key, axis->values.items[i]);
        char *note = text_format("%s%s%s", is_line ? label : "", is_line ? ": " : "",
                                 figure_of_number(rate.value).text);
        double x = is_line ? strtod(axis->values.items[i], NULL)
                           : (double)groups_place(&plot->categories, text_copy(label));
        chart_add_point(series, x, rate, note);
        free(label);
    }
}

static char *key_swept(const entry *item)
{
    const result *row = item->result;
    return result_is_timed(row)
               ? text_format("%s on %s, %s\n%zu", row->variant, row->problem,
                             figure_of_count((size_t)row->threads, "thread").text, item->run)
               : NULL;
}

void chart_parameters(chart_list *charts, const run_list *runs)
{
    group_list all = groups_of(&runs->all, key_swept);
    for (group *results = all.items; results && results < all.items + all.count; results++) {
        char *title =
            text_format("%.*s", (int)(strrchr(results->key, '\n') - results->key), results->key);
        rate_kind kind = rate_kind_of(results);
        sweep self = {
            .title = title, .unit = rate_unit(kind), .machine = machine_of(results, runs)};
        add_timings(&self, results, kind);
        find_axes(&self);
        if (self.axes.count > 1)
            add_heat_map(charts, &self);
        for (size_t i = 0; i < self.axes.count; i++)
            add_axis_chart(charts, &self, &self.axes.items[i], results->entries->result->variant);

        for (size_t i = 0; i < self.count; i++)
            settings_free(&self.timings[i].params);
        settings_free(&self.axes);
        free(self.timings);
        free(self.machine);
        free(title);
    }
    groups_free(&all);
}
