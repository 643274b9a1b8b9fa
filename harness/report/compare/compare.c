/* Joins the runs' results into rows. */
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

/* For each run, problem and variant, keeps only the results with the most threads. */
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

static void add_row(row_list *rows, entry baseline, entry later, size_t run)
{
    rows->items = grow(rows->items, rows->count, sizeof *rows->items);
    rows->items[rows->count++] = (comparison_row){.baseline = baseline, .later = later, .run = run};
}

typedef enum { JOIN_EQUAL_THREADS, JOIN_WIDEST, JOIN_WIDEST_IF_UNEQUAL } joining;

static bool makes_row(const result *old, const result *now, joining way)
{
    if (way == JOIN_WIDEST_IF_UNEQUAL)
        return result_is_timed(old) && result_is_timed(now) && old->threads != now->threads;
    return result_has_run(old) || result_has_run(now);
}

static void add_problem(row_list *rows, const group *problem, size_t runs, joining way)
{
    group_list twins = twins_of(problem, way != JOIN_EQUAL_THREADS);
    for (size_t i = 0; i < twins.count; i++) {
        entry *of_run = allocate(runs, sizeof *of_run);
        for (size_t j = 0; j < twins.items[i].count; j++)
            of_run[twins.items[i].entries[j].run] = twins.items[i].entries[j];
        for (size_t run = 1; run < runs; run++)
            if (makes_row(of_run[0].result, of_run[run].result, way))
                add_row(rows, of_run[0], of_run[run], run);
        free(of_run);
    }
    groups_free(&twins);
}

static comparison_join join_of(const run_list *runs, const group *results, joining way,
                               double fail_slower)
{
    comparison_join self = {0};
    group_list problems = groups_of(results, key_work);
    for (size_t i = 0; i < problems.count; i++)
        add_problem(&self.rows, &problems.items[i], runs->count, way);
    groups_free(&problems);

    /* Each row sorts its samples, which adds up over a fleet. */
#pragma omp parallel for if (self.rows.count > 1000)
    for (size_t i = 0; i < self.rows.count; i++)
        judge_row(&self.rows.items[i], fail_slower);
    sum_up(&self, runs->count);
    return self;
}

static void join_free(comparison_join *self)
{
    free(self->rows.items);
    summaries_free(&self->runs);
    summaries_free(&self->limits);
    summaries_free(&self->ops);
    summaries_free(&self->variants);
}

comparison comparison_of(const report *reports, size_t count, comparison_settings settings)
{
    comparison self = {.settings = settings, .runs = runs_of(reports, count)};
    group widest = keep_widest(&self.runs.all), none = {0};
    self.main = settings.all_cores
                    ? join_of(&self.runs, &widest, JOIN_WIDEST, settings.fail_slower)
                    : join_of(&self.runs, &self.runs.all, JOIN_EQUAL_THREADS, settings.fail_slower);
    self.widest =
        join_of(&self.runs, settings.all_cores ? &none : &widest, JOIN_WIDEST_IF_UNEQUAL, NAN);
    group_free(&widest);

    for (size_t i = 0; i < self.main.rows.count; i++) {
        const comparison_row *row = &self.main.rows.items[i];
        self.matched += row->speedup.value > 0;
        self.broken += row->verdict == VERDICT_BROKEN;
        self.too_slow += row->too_slow;
        self.may_be_too_slow += row->may_be_too_slow;
    }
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
    join_free(&self->main);
    join_free(&self->widest);
    runs_free(&self->runs);
    *self = (comparison){0};
}
