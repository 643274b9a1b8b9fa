/* Each result's time from run to run, with its levels and its changes. */
#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/report/chart/kinds.h"
#include "harness/report/chart/labels.h"
#include "harness/report/figures.h"
#include "harness/report/history/history.h"

typedef struct {
    const char *label;
    double seconds;
} time_unit;

static time_unit unit_for(double seconds)
{
    static const time_unit units[] = {{"time per call, s", 1},
                                      {"time per call, ms", 1e-3},
                                      {"time per call, us", 1e-6},
                                      {"time per call, ns", 1e-9}};
    size_t unit = 0;
    while (unit + 1 < COUNT_OF(units) && seconds < units[unit].seconds)
        unit++;
    return units[unit];
}

static bool has_point(const result *self)
{
    return result_is_timed(self) && is_drawable(self->seconds.value);
}

static char *label_at(const history *found, size_t series, const entry *item)
{
    for (size_t i = 0; i < found->change_count; i++) {
        const history_change *change = &found->changes[i];
        if (change->series == series && change->first.run == item->run &&
            change->seconds_after > 0) {
            char *label = history_name_of_run(found, item->run),
                 *what = history_name_of_change(change);
            text_append(&label, ": %s", what);
            free(what);
            return label;
        }
    }
    return NULL;
}

static void add_level(chart_series *levels, double x, double time)
{
    chart_add_point(levels, x, (estimate){time, NAN, NAN}, NULL);
}

static void add_levels(chart *plot, const history *found, size_t series, double unit)
{
    chart_series *levels = chart_add_guide(plot, text_copy("level"));
    double last = NAN;
    for (size_t i = 0; i < found->change_count; i++) {
        const history_change *change = &found->changes[i];
        if (change->series != series || !is_drawable(change->seconds_before) ||
            !is_drawable(change->seconds_after))
            continue;
        double x = (double)found->places[change->first.run] - 0.5;
        if (levels->count == 0)
            add_level(levels, 0, change->seconds_before / unit);
        add_level(levels, x, change->seconds_before / unit);
        add_level(levels, x, last = change->seconds_after / unit);
    }
    if (levels->count > 0)
        add_level(levels, (double)found->runs->count - 1, last);
}

static void add_timeline(chart_list *charts, const history *found, size_t series)
{
    const group *results = &found->series[series].results;
    const result *first = NULL;
    size_t points = 0;
    for (size_t i = results->count; i-- > 0;)
        if (has_point(results->entries[i].result))
            first = results->entries[i].result, points++;
    if (points < 2)
        return;

    time_unit unit = unit_for(first->seconds.value);
    chart *plot = charts_add(charts, SHAPE_TIMELINE, text_copy(results->key),
                             machine_of(results, found->runs));
    plot->x_label = "runs, in the order of their start";
    plot->y_label = unit.label;
    plot->hides_legend = true;
    for (size_t place = 0; place < found->runs->count; place++)
        groups_place(&plot->categories, text_copy(found->runs->items[found->in_order[place]].name));
    add_levels(plot, found, series, unit.seconds);

    chart_series *line =
        chart_add_series(charts, plot, text_copy(first->variant), first->variant, 0);
    for (const entry *item = results->entries; item < results->entries + results->count; item++) {
        estimate time = item->result->seconds;
        if (!has_point(item->result))
            continue;
        if (!is_drawable(time.low) || !is_drawable(time.high))
            time.low = time.high = time.value;
        char *note = history_name_of_run(found, item->run);
        text_append(&note, ": %s", figure_of_seconds(time.value).text);
        chart_add_point(line, (double)found->places[item->run],
                        (estimate){time.value / unit.seconds, time.low / unit.seconds,
                                   time.high / unit.seconds},
                        note)
            ->label = label_at(found, series, item);
    }
}

/* Charts the results that changed, or all of them if none did. */
void chart_histories(chart_list *charts, const run_list *runs)
{
    history found = history_of(runs);
    for (size_t i = 0; i < found.series_count; i++)
        if (found.series[i].change_count > 0)
            add_timeline(charts, &found, i);
    bool has_none = charts->count == 0;
    for (size_t i = 0; has_none && i < found.series_count; i++)
        add_timeline(charts, &found, i);
    history_free(&found);
}
