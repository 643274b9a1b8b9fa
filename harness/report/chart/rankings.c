/* Bar charts: a problem's speed-ups, a problem's runs side by side, and a class's ranks. */
#include <math.h>
#include <stdlib.h>

#include "harness/report/chart/kinds.h"
#include "harness/report/chart/labels.h"
#include "harness/report/figures.h"
#include "harness/report/grades.h"

static const result *first_timed(const group *results)
{
    for (size_t i = 0; i < results->count; i++)
        if (result_is_timed(results->entries[i].result))
            return results->entries[i].result;
    return NULL;
}

/* Without a paired speed-up, as when the baseline failed, it compares with the first timed
 * result. */
static estimate speedup_of(const result *self, const result *first)
{
    estimate speedup = self->speedup;
    if (isnan(first->speedup.value))
        speedup = (estimate){first->seconds.value / self->seconds.value, NAN, NAN};
    if (!result_is_timed(self) || !is_drawable(speedup.value))
        speedup.value = NAN;
    if (!is_drawable(speedup.low) || !is_drawable(speedup.high))
        speedup.low = speedup.high = speedup.value;
    return speedup;
}

static char *note_of_step(const result *step, estimate speedup, rate_kind kind)
{
    if (!result_is_timed(step))
        return text_copy(status_name(step->status));
    char *note = text_format("%s (%s %s)", figure_of_ratio(speedup.value).text,
                             figure_of_number(rate_of(step, kind).value).text, rate_unit(kind));
    if (step->builds_on && step->gain.value > 0 && step->gain.value != speedup.value)
        text_append(&note, ", %s over %s", figure_of_ratio(step->gain.value).text, step->builds_on);
    return note;
}

static void add_ladder(chart_list *charts, const run_list *runs, const group *steps)
{
    const result *first = first_timed(steps);
    if (!first)
        return;
    rate_kind kind = rate_kind_of(steps);
    bool paired = first->baseline && !isnan(first->speedup.value), threads = threads_vary(steps);
    char *title = key_problem(steps->entries);
    text_append(&title, ": speed-up over %s", paired ? first->baseline : first->variant);
    chart *bars = charts_add(charts, SHAPE_RATIO_BARS, title, machine_of(steps, runs));
    bars->y_label = "speed-up";
    bars->hides_legend = true;

    for (size_t i = 0; i < steps->count; i++) {
        const result *step = steps->entries[i].result;
        char *label = key_variant(&steps->entries[i]);
        if (threads && step->threads > 1)
            text_append(&label, ", %d threads", step->threads);
        estimate speedup = speedup_of(step, first);
        chart_series *series =
            chart_add_series(charts, bars, text_copy(label), step->variant, step->threads);
        chart_add_point(series, (double)groups_place(&bars->categories, label), speedup,
                        note_of_step(step, speedup, kind));
    }
}

static char *key_ladder(const entry *item)
{
    if (!result_has_run(item->result))
        return NULL;
    char *key = key_problem(item);
    text_append(&key, "\n%zu", item->run);
    return key;
}

static char *key_threads(const entry *item)
{
    return text_format("%d", item->result->threads);
}

static char *key_if_baseline(const entry *item)
{
    return item->result->speedup.value == 1 ? key_threads(item) : NULL;
}

void chart_ladders(chart_list *charts, const run_list *runs)
{
    group_list ladders = groups_of(&runs->all, key_ladder);
    for (size_t i = 0; i < ladders.count; i++) {
        /* A threaded baseline has another time at each thread count, so each count gets a chart. */
        group_list yardsticks = groups_of(&ladders.items[i], key_if_baseline);
        group_list parts =
            groups_of(&ladders.items[i], yardsticks.count > 1 ? key_threads : key_run);
        for (size_t j = 0; j < parts.count; j++)
            add_ladder(charts, runs, &parts.items[j]);
        groups_free(&parts);
        groups_free(&yardsticks);
    }
    groups_free(&ladders);
}

static char *note_of_machine(const result *self, estimate rate, bool with_threads)
{
    char *note = text_copy(figure_of_number(rate.value).text);
    if (with_threads)
        text_append(&note, " on %s", figure_of_count((size_t)self->threads, "thread").text);
    if (self->efficiency > 0)
        text_append(&note, " (%s of roofline)", figure_of_share(self->efficiency).text);
    return note;
}

static void add_machines(chart_list *charts, const run_list *runs, const group *problem)
{
    rate_kind kind = rate_kind_of(problem);
    chart *bars =
        charts_add(charts, SHAPE_BARS, text_copy(problem->key), machine_of(problem, runs));
    bars->y_label = rate_unit(kind);
    for (size_t run = 0; run < runs->count; run++)
        chart_add_run(bars, runs, run);

    group_list candidates = candidates_of(problem, runs, WITH_THREADS);
    for (size_t i = 0; i < candidates.count; i++) {
        const group *candidate = &candidates.items[i];
        double category = (double)groups_place(&bars->categories, text_copy(candidate->key));
        bool threads = threads_vary(candidate);
        for (size_t j = 0; j < candidate->count; j++) {
            const entry *item = &candidate->entries[j];
            estimate rate = rate_of(item->result, kind);
            chart_add_point(&bars->series[item->run], category, rate,
                            note_of_machine(item->result, rate, threads));
        }
    }
    groups_free(&candidates);
}

void chart_machines(chart_list *charts, const run_list *runs)
{
    group_list problems = groups_of(&runs->all, key_timed_problem);
    for (size_t i = 0; runs->count > 1 && i < problems.count; i++)
        add_machines(charts, runs, &problems.items[i]);
    groups_free(&problems);
}

void chart_ranks(chart_list *charts, const run_list *runs)
{
    for (const named_run *run = runs->items; run < runs->items + runs->count; run++) {
        if (!report_is_in_mode(run->first, "grade"))
            continue;
        grade_list grades = grades_of(run->first);
        chart *bars = NULL;
        for (const grade *each = grades.items; each < grades.items + grades.count; each++) {
            if (!is_drawable(each->share_of_best))
                continue;
            bars = bars ? bars
                        : charts_add(charts, SHAPE_BARS, text_copy(grades.task),
                                     machine_of(&each->widest, runs));
            bars->y_label = "percent of the best submission's speed";
            bars->hides_legend = true;
            char *name = key_variant(each->widest.entries);
            char *label = each->first->rank > 0 ? text_format("%.0f. %s", each->first->rank, name)
                                                : text_copy(name);
            chart_series *series = chart_add_series(charts, bars, name, each->first->variant, 0);
            series->marker = series->colour; /* no stripes: colours repeat, but bars are named */
            double percent = 100 * each->share_of_best;
            chart_add_point(series, (double)groups_place(&bars->categories, label),
                            (estimate){percent, percent, percent},
                            text_copy(figure_of_seconds(each->seconds).text));
        }
        grades_free(&grades);
    }
}
