/* A comparison's conclusions: which run is faster, where, and why. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/report/compare/compare.h"
#include "harness/report/compare/steps.h"
#include "harness/report/conclusions.h"
#include "harness/report/figures.h"
#include "harness/report/grid.h"

/* Ops whose speed-ups are closer than this are not told apart. */
static const double NOTABLE = 1.1;

/* The text makes the faster of two runs its subject, so that the main ratio is above 1. */
typedef struct {
    const char *faster, *slower;
    double power; /* -1 if the baseline is the faster */
} viewpoint;

static viewpoint viewpoint_of(const comparison *self, const comparison_summary *mean)
{
    const char *baseline = self->runs.items->name, *later = self->runs.items[mean->run].name;
    return mean->speedup.value >= 1 ? (viewpoint){later, baseline, 1}
                                    : (viewpoint){baseline, later, -1};
}

static figure ratio_from(viewpoint view, double speedup)
{
    return figure_of_ratio(pow(speedup, view.power));
}

static void append_ops(char **text, const summary_list *ops, size_t run, viewpoint view)
{
    const comparison_summary *least = NULL, *most = NULL;
    for (size_t i = 0; i < ops->count; i++) {
        const comparison_summary *each = &ops->items[i];
        if (each->run != run)
            continue;
        least = !least || pow(each->speedup.value / least->speedup.value, view.power) < 1 ? each
                                                                                          : least;
        most =
            !most || pow(each->speedup.value / most->speedup.value, view.power) > 1 ? each : most;
    }
    if (most && pow(most->speedup.value / least->speedup.value, view.power) > NOTABLE)
        text_append(text, " By op, the speed-up of %s ranges from %s on %s to %s on %s.",
                    view.faster, ratio_from(view, least->speedup.value).text, least->name,
                    ratio_from(view, most->speedup.value).text, most->name);
}

static void write_limits(page *out, const summary_list *limits, size_t run, viewpoint view)
{
    grid table = grid_start(
        "lrrrrr", "problems bound by|results|speed-up|= one core's limit|x more cores|x the rest");
    for (size_t i = 0; i < limits->count; i++) {
        const comparison_summary *each = &limits->items[i];
        if (each->run != run)
            continue;
        grid_add(&table, TONE_PLAIN, each->name);
        grid_take(&table, TONE_PLAIN, text_format("%zu", each->matched));
        grid_add(&table, TONE_STRONG, ratio_from(view, each->speedup.value).text);
        grid_add(&table, TONE_PLAIN, ratio_from(view, each->one_core).text);
        grid_add(&table, TONE_PLAIN, ratio_from(view, each->more_cores).text);
        grid_add(&table, TONE_PLAIN,
                 ratio_from(view, each->speedup.value / each->one_core / each->more_cores).text);
    }
    page_grid(out, &table);
}

static const char *threads_of(const comparison *self, const comparison_join *join)
{
    return join == &self->widest || self->settings.all_cores
               ? "With the most threads that each ran, "
           : self->widest.rows.count > 0 ? "On equal threads, "
                                         : "";
}

static void write_lead(page *out, const comparison *self, const comparison_join *join, size_t run)
{
    const comparison_summary *mean = &join->runs.items[run];
    if (mean->matched == 0)
        return;
    viewpoint view = viewpoint_of(self, mean);
    char *text = text_copy(threads_of(self, join));
    if (mean->speedup.low > 1 || mean->speedup.high < 1)
        text_append(&text, "%s is %s as fast as %s", view.faster,
                    ratio_from(view, mean->speedup.value).text, view.slower);
    else
        text_append(&text, "%s and %s cannot be told apart: %s measured %s as fast", view.faster,
                    view.slower, view.faster, ratio_from(view, mean->speedup.value).text);
    text_append(&text, ", %s %s.", mean->matched > 1 ? "as a geometric mean of" : "in",
                figure_of_count(mean->matched, "result").text);
    append_ops(&text, &join->ops, run, view);

    bool is_one_machine = same_machine(self->runs.items->first, self->runs.items[run].first);
    size_t sure = mean->verdicts[VERDICT_FASTER] + mean->verdicts[VERDICT_SLOWER];
    if (is_one_machine && mean->matched > 1 && sure == 0)
        text_append(&text, " No single result has clearly changed.");
    else if (is_one_machine && mean->matched > 1)
        text_append(&text, " Clear changes in %s: %zu faster, %zu slower.",
                    self->runs.items[run].name, mean->verdicts[VERDICT_FASTER],
                    mean->verdicts[VERDICT_SLOWER]);
    page_gap(out);
    page_note(out, TONE_STRONG, "%s", text);
    page_gap(out);
    if (!is_one_machine)
        write_limits(out, &join->limits, run, view);
    free(text);
}

static void write_extremes(page *out, const comparison *self, const comparison_join *join)
{
    size_t fastest = 0, slowest = 0, compared = 1;
    double most = 1, least = 1;
    for (size_t run = 1; run < self->runs.count; run++) {
        double speedup = join->runs.items[run].speedup.value;
        compared += speedup > 0;
        if (speedup > most)
            most = speedup, fastest = run;
        if (speedup < least)
            least = speedup, slowest = run;
    }
    if (compared > 1)
        page_note(out, TONE_STRONG,
                  "%sthe fastest of %zu runs is %s, at %s the speed of %s, and the slowest is "
                  "%s, at %s.",
                  *threads_of(self, join) ? threads_of(self, join) : "On average, ", compared,
                  self->runs.items[fastest].name, figure_of_ratio(most).text,
                  self->runs.items->name, self->runs.items[slowest].name,
                  figure_of_ratio(least).text);
}

static void write_leads(page *out, const comparison *self)
{
    bool explains = false;
    if (self->runs.count > FEW_RUNS) {
        write_extremes(out, self, &self->main);
        write_extremes(out, self, &self->widest);
    }
    for (size_t run = 1; run < self->runs.count && self->runs.count <= FEW_RUNS; run++) {
        write_lead(out, self, &self->main, run);
        write_lead(out, self, &self->widest, run);
        explains |= !same_machine(self->runs.items->first, self->runs.items[run].first);
    }
    page_gap(out);
    if (explains && self->main.limits.count + self->widest.limits.count > 0)
        page_note(
            out, TONE_QUIET,
            "One core's limit is its measured peak rate, or the bandwidth of the cache or memory "
            "that holds the data. The rest is how much better the code uses the machine.");
}

static void write_unfair(page *out, const comparison *self)
{
    group_list variants = {0};
    const row_list *lists[] = {&self->main.rows, &self->widest.rows};
    for (size_t list = 0; list < 2; list++)
        for (size_t i = 0; i < lists[list]->count; i++) {
            const comparison_row *row = &lists[list]->items[i];
            if (!row_is_fair(row) && groups_tally(&variants, key_name(&row->later)) == 0)
                page_note(out, TONE_WARNING,
                          "The machines have different versions of %s, so it is left out of the "
                          "means above.",
                          row->later.result->variant);
        }
    groups_free(&variants);
}

void comparison_write_answer(page *out, const comparison *self)
{
    if (self->runs.count == 1)
        page_note(out, TONE_STRONG,
                  "These are the shards of one run, so there is nothing to compare them with. To "
                  "compare two runs, give the files of both.");
    else if (self->matched + self->widest.rows.count == 0)
        page_note(out, TONE_WARNING, "No result was timed in both the baseline and a later run.");
    else
        write_leads(out, self);
    write_regressions(out, self);

    page_gap(out);
    write_warnings(out, &self->runs);
    write_unfair(out, self);
    if (runs_may_be_history(&self->runs))
        page_note(out, TONE_PLAIN, "%s", HISTORY_HINT);
}
