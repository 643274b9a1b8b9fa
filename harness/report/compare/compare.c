/* Joins the runs' results into rows, and sums those up. */
#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/report/compare/compare.h"
#include "harness/report/compare/steps.h"

static char *key_work_of_run(const entry *item)
{
    char *key = key_work(item), *variant = key_variant(item);
    text_append(&key, "\n%s\n%zu", variant, item->run);
    free(variant);
    return key;
}

/* Each run's results on the most threads that it gave that variant for that problem. */
static group keep_widest(const group *all)
{
    group kept = {0};
    group_list sweeps = groups_of(all, key_work_of_run);
    for (size_t i = 0; i < sweeps.count; i++) {
        const group *sweep = &sweeps.items[i];
        int most = 0;
        for (size_t j = 0; j < sweep->count; j++)
            if (sweep->entries[j].result->threads > most)
                most = sweep->entries[j].result->threads;
        for (size_t j = 0; j < sweep->count; j++)
            if (sweep->entries[j].result->threads == most)
                group_add(&kept, sweep->entries[j]);
    }
    groups_free(&sweeps);
    return kept;
}

/* Groups with at most one result from each run. A model's layers may repeat a problem, and then
 * the second of one run joins the second of another. */
static group_list twins_of(const group *problem, bool any_threads)
{
    group_list twins = {0}, seen = {0};
    for (size_t i = 0; i < problem->count; i++) {
        const entry *item = &problem->entries[i];
        char *key = key_variant(item);
        text_append(&key, "\n%d", any_threads ? 0 : item->result->threads);
        text_append(&key, "\n%zu", groups_tally(&seen, text_format("%s\n%zu", key, item->run)));
        size_t place = groups_place(&twins, key);
        group_add(&twins.items[place], *item);
    }
    groups_free(&seen);
    return twins;
}

static void add_row(comparison *self, entry baseline, entry later, size_t run)
{
    if (!result_has_run(baseline.result) && !result_has_run(later.result))
        return;
    self->rows = grow(self->rows, self->row_count, sizeof *self->rows);
    self->rows[self->row_count++] =
        (comparison_row){.baseline = baseline, .later = later, .run = run};
}

static void add_problem(comparison *self, const group *problem)
{
    group_list twins = twins_of(problem, self->settings.all_cores);
    for (size_t i = 0; i < twins.count; i++) {
        entry *of_run = allocate(self->runs.count, sizeof *of_run);
        for (size_t j = 0; j < twins.items[i].count; j++)
            of_run[twins.items[i].entries[j].run] = twins.items[i].entries[j];
        for (size_t run = 1; run < self->runs.count; run++)
            add_row(self, of_run[0], of_run[run], run);
        free(of_run);
    }
    groups_free(&twins);
}

static void sum_up(comparison *self)
{
    self->summaries = allocate(self->runs.count, sizeof *self->summaries);
    for (size_t i = 0; i < self->row_count; i++) {
        const comparison_row *row = &self->rows[i];
        comparison_summary *summary = &self->summaries[row->run];
        summary->verdicts[row->verdict]++;
        self->broken += row->verdict == VERDICT_BROKEN;
        self->too_slow += row->too_slow;
        if (isnan(row->speedup.value))
            continue;
        self->matched++;
        summary->matched++;
        /* A machine's drift moves all rows together, so averaging does not narrow the interval. */
        summary->speedup.value += log(row->speedup.value);
        summary->speedup.low += log(row->speedup.low);
        summary->speedup.high += log(row->speedup.high);
    }
    for (size_t run = 0; run < self->runs.count; run++) {
        estimate *mean = &self->summaries[run].speedup;
        double rows = self->summaries[run].matched ? (double)self->summaries[run].matched : NAN;
        *mean = (estimate){exp(mean->value / rows), exp(mean->low / rows), exp(mean->high / rows)};
    }
}

comparison comparison_of(const report *reports, size_t count, comparison_settings settings)
{
    comparison self = {.settings = settings, .runs = runs_of(reports, count)};
    group widest = settings.all_cores ? keep_widest(&self.runs.all) : (group){0};
    group_list problems = groups_of(settings.all_cores ? &widest : &self.runs.all, key_work);
    for (size_t i = 0; i < problems.count; i++)
        add_problem(&self, &problems.items[i]);
    groups_free(&problems);
    group_free(&widest);

    /* Each row sorts its samples, which adds up over a fleet. */
#pragma omp parallel for if (self.row_count > 1000)
    for (size_t i = 0; i < self.row_count; i++)
        judge_row(&self.rows[i], settings.fail_slower);
    sum_up(&self);
    find_differences(&self);
    find_nodes(&self);
    return self;
}

void comparison_free(comparison *self)
{
    for (size_t i = 0; i < self->difference_count; i++) {
        free(self->differences[i].what);
        free(self->differences[i].value);
    }
    free(self->differences);
    free(self->nodes);
    free(self->rows);
    free(self->summaries);
    runs_free(&self->runs);
    *self = (comparison){0};
}
