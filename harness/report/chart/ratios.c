/* Many problems in one chart: each variant against the best, and each run against the first. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/report/chart/kinds.h"
#include "harness/report/chart/labels.h"
#include "harness/report/figures.h"

/* ---- A race ---- */

#define FAR_BEHIND 0.5

/* The speed of `own` relative to `best`. It prefers their speed-ups over the baseline to their
 * times, since those come from paired samples and so are less noisy. */
static estimate ratio_to(const result *own, const result *best)
{
    bool is_paired = own->speedup.value > 0 && best->speedup.value > 0;
    double ratio = is_paired ? own->speedup.value / best->speedup.value
                             : best->seconds.value / own->seconds.value;
    /* Combines the two intervals. The baseline's own has no width, and so adds nothing. */
    double up = is_paired ? hypot(log(own->speedup.high / own->speedup.value),
                                  log(best->speedup.value / best->speedup.low))
                          : NAN;
    double down = is_paired ? hypot(log(own->speedup.value / own->speedup.low),
                                    log(best->speedup.high / best->speedup.value))
                            : NAN;
    if (own == best || !isfinite(up + down))
        up = down = 0;
    return (estimate){ratio, ratio / exp(down), ratio * exp(up)};
}

static const result *best_of(const group *rivals, bool is_library)
{
    const result *best = NULL;
    for (size_t i = 0; i < rivals->count; i++) {
        const result *each = rivals->entries[i].result;
        if (each->library == is_library && (!best || ratio_to(each, best).value > 1))
            best = each;
    }
    return best;
}

static char *key_race(const entry *item)
{
    return result_is_timed(item->result)
               ? text_format("%s\n%d", item->result->problem, item->result->threads)
               : NULL;
}

static chart_series *series_of(const chart_list *charts, chart *dots, const entry *item)
{
    char *name = key_variant(item);
    for (size_t i = 0; i < dots->series_count; i++)
        if (strcmp(dots->series[i].name, name) == 0) {
            free(name);
            return &dots->series[i];
        }
    return chart_add_series(charts, dots, name, item->result->variant, 0);
}

/* Adds a row, and returns the ratio of the best variant that is no library, or NAN. */
static double add_row(const chart_list *charts, chart *dots, const group *rivals,
                      const result *best, const group *results)
{
    const result *leader = best_of(rivals, false);
    char *name = brief_problem(results, best);
    if (threads_vary(results))
        text_append(&name, ", %s", figure_of_count((size_t)best->threads, "thread").text);
    double row = (double)groups_place(&dots->categories, name),
           lead = leader ? ratio_to(leader, best).value : NAN;
    for (size_t i = 0; i < rivals->count; i++) {
        const result *each = rivals->entries[i].result;
        estimate ratio = ratio_to(each, best);
        if (!is_drawable(ratio.low) || !is_drawable(ratio.high))
            continue;
        chart_series *series = series_of(charts, dots, &rivals->entries[i]);
        chart_point *dot =
            chart_add_point(series, row, ratio,
                            text_format("%s: %s", series->name, figure_of_ratio(ratio.value).text));
        if (each == leader)
            dot->label = best->library
                             ? text_format("%s %s", figure_of_ratio(lead).text, best->variant)
                             : text_copy(series->name);
    }
    return lead;
}

static int by_threads(const void *first, const void *second)
{
    const entry *a = ((const group *)first)->entries, *b = ((const group *)second)->entries;
    int order =
        (a->result->threads > b->result->threads) - (a->result->threads < b->result->threads);
    return order                    ? order
           : a->report != b->report ? (a->report > b->report) - (a->report < b->report)
                                    : (a->result > b->result) - (a->result < b->result);
}

static void add_race(chart_list *charts, const run_list *runs, const group *results)
{
    group_list races = groups_of(results, key_race);
    bool has_library = false;
    for (size_t i = 0; i < races.count; i++)
        has_library |= races.items[i].count > 1 && best_of(&races.items[i], true);
    if (races.count > 0)
        qsort(races.items, races.count, sizeof *races.items, by_threads);

    chart *dots = NULL;
    double log_sum = 0, count = 0, least = INFINITY;
    for (size_t i = 0; i < races.count; i++) {
        const result *best = best_of(&races.items[i], has_library);
        if (!best || races.items[i].count < 2)
            continue;
        dots = dots ? dots
                    : charts_add(charts, SHAPE_RATIO_DOTS,
                                 text_format("Speed over that of the best %s",
                                             has_library ? "library" : "variant"),
                                 machine_of(results, runs));
        dots->y_label = "ratio of speeds";
        dots->floor = has_library ? FAR_BEHIND : 0;
        double lead = add_row(charts, dots, &races.items[i], best, results);
        log_sum += isnan(lead) ? 0 : log(lead);
        count += !isnan(lead);
        least = fmin(least, lead);
    }
    if (dots && has_library && count > 1)
        text_append(&dots->title, ": %s on average, %s at the least",
                    figure_of_ratio(exp(log_sum / count)).text, figure_of_ratio(least).text);
    if (dots)
        dots->floor = fmin(dots->floor, least);
    groups_free(&races);
}

void chart_races(chart_list *charts, const run_list *runs)
{
    group_list each = groups_of(&runs->all, key_run);
    for (size_t i = 0; i < each.count; i++)
        add_race(charts, runs, &each.items[i]);
    groups_free(&each);
}

/* ---- A comparison ---- */

/* With two runs, dots have their variants' colours. With more, they have their runs' colours. */
static chart_series *series_of_mean(const chart_list *charts, chart *dots,
                                    const comparison_summary *mean)
{
    if (!mean->name)
        return dots->series;
    if (charts->compared->runs.count > 2)
        return &dots->series[mean->run];
    return chart_add_series(charts, dots, text_copy(mean->name), mean->example->variant,
                            mean->example->threads);
}

static void add_means(const chart_list *charts, chart *dots, const summary_list *means)
{
    const run_list *runs = &charts->compared->runs;
    for (size_t i = 0; i < means->count; i++) {
        const comparison_summary *each = &means->items[i];
        if (each->matched == 0 || !is_drawable(each->least) || !is_drawable(each->most))
            continue;
        const char *run = runs->items[each->run].name;
        figure mean = figure_of_ratio(each->speedup.value);
        double row =
            (double)groups_place(&dots->categories, text_copy(each->name ? each->name : run));
        chart_point *dot = chart_add_point(series_of_mean(charts, dots, each), row,
                                           (estimate){each->speedup.value, each->least, each->most},
                                           text_format("%s: %s", run, mean.text));
        dot->label = runs->count == 2 || !each->name ? text_copy(mean.text) : NULL;
    }
}

void chart_comparisons(chart_list *charts, const run_list *runs)
{
    const comparison *compared = charts->compared;
    if (compared->matched + compared->widest.rows.count == 0)
        return;
    char *title = text_format("Speed%s%s over that of %s", runs->count == 2 ? " of " : "",
                              runs->count == 2 ? runs->items[1].name : "", runs->items->name);
    chart *dots = charts_add(
        charts, SHAPE_RATIO_DOTS, title,
        text_copy("Each dot is a geometric mean over the problems, and its line is their range."));
    dots->y_label = "ratio of speeds";
    dots->hides_legend = runs->count == 2 || runs->count > FEW_RUNS;
    for (size_t run = 0; run < runs->count && run < FEW_RUNS; run++)
        chart_add_run(dots, runs, run);
    add_means(charts, dots,
              runs->count > FEW_RUNS ? &compared->main.runs : &compared->main.variants);
    if (runs->count <= FEW_RUNS)
        add_means(charts, dots, &compared->widest.variants);
}
