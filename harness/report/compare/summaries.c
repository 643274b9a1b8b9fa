/* Geometric means of a comparison's rows, and how much of them the machines' ceilings explain. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/report/compare/steps.h"

/* The least time in which a result's work can be done, by the ceiling that bounds it. */
typedef struct {
    double seconds_on_one_core, gain_of_cores;
} time_limit;

static bool is_bound_by(const entry *item, const char *bound)
{
    return strcmp(or_empty(item->result->bound), bound) == 0;
}

static bool is_computing(const entry *item)
{
    return is_bound_by(item, "fma") || is_bound_by(item, "int8");
}

static time_limit limit_of(const entry *item)
{
    const result *own = item->result;
    double all = machine_ceiling(&item->report->machine, own->threads, own->bound);
    double one = machine_ceiling(&item->report->machine, 1, own->bound);
    /* If the one-thread ceiling was not measured, assume that L3 and memory are shared, and that
     * the other ceilings scale with the threads. */
    if (isnan(one))
        one = is_bound_by(item, "l3") || is_bound_by(item, "dram") ? all : all / own->threads;
    double work = is_computing(item) ? own->flops : own->bytes;
    return own->device ? (time_limit){NAN, NAN} : (time_limit){work / one, all / one};
}

/* Each names the summary that a row counts in, or gives NULL for none. */
typedef char *row_key(const comparison_row *row);

static char *key_limit(const comparison_row *row)
{
    const entry *old = &row->baseline, *now = &row->later;
    if (isnan(row->speedup.value) || !row_is_fair(row) ||
        !isnormal(limit_of(old).seconds_on_one_core / limit_of(now).seconds_on_one_core))
        return NULL;
    /* Data that only one of the machines holds in a cache counts for the caches. */
    int computing = is_computing(old) + is_computing(now),
        streaming = is_bound_by(old, "dram") + is_bound_by(now, "dram");
    return text_copy(computing == 2               ? "arithmetic"
                     : computing + streaming == 2 ? "memory"
                                                  : "caches");
}

static char *key_op(const comparison_row *row)
{
    return isnan(row->speedup.value) || !row_is_fair(row) ? NULL : text_copy(row->later.result->op);
}

static char *key_variant_and_threads(const comparison_row *row)
{
    if (isnan(row->speedup.value))
        return NULL;
    const result *old = row->baseline.result, *now = row->later.result;
    char *name = text_copy(now->variant);
    if (old->threads != now->threads)
        text_append(&name, ", %d vs %d threads", now->threads, old->threads);
    else if (now->threads > 1)
        text_append(&name, ", %d threads", now->threads);
    if (row->versions_differ) {
        char *before = result_version(old), *after = result_version(now);
        text_append(&name, " (%s vs %s)", after, before);
        free(before);
        free(after);
    }
    return name;
}

/* Until `finish`, the means are sums of logarithms. */
static void count_row(comparison_summary *self, const comparison_row *row)
{
    time_limit old = limit_of(&row->baseline), now = limit_of(&row->later);
    self->least = self->matched ? fmin(self->least, row->speedup.value) : row->speedup.value;
    self->most = fmax(self->most, row->speedup.value);
    self->matched++;
    /* A machine's drift moves all rows together, so averaging does not narrow the interval. */
    self->speedup.value += log(row->speedup.value);
    self->speedup.low += log(row->speedup.low);
    self->speedup.high += log(row->speedup.high);
    self->one_core += log(old.seconds_on_one_core / now.seconds_on_one_core);
    self->more_cores += log(now.gain_of_cores / old.gain_of_cores);
}

static void finish(summary_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        comparison_summary *self = &list->items[i];
        double *means[] = {&self->speedup.value, &self->speedup.low, &self->speedup.high,
                           &self->one_core, &self->more_cores};
        for (size_t j = 0; j < COUNT_OF(means); j++)
            *means[j] = self->matched ? exp(*means[j] / (double)self->matched) : NAN;
    }
}

static summary_list summaries_by(const row_list *rows, row_key *key)
{
    summary_list list = {0};
    group_list places = {0};
    for (size_t i = 0; i < rows->count; i++) {
        const comparison_row *row = &rows->items[i];
        char *name = key(row);
        if (!name)
            continue;
        size_t place = groups_place(&places, text_format("%zu\n%s", row->run, name));
        if (place >= list.count) {
            list.items = grow(list.items, list.count, sizeof *list.items);
            list.items[list.count++] = (comparison_summary){
                .name = text_copy(name), .run = row->run, .example = row->later.result};
        }
        list.items[place].verdicts[row->verdict]++;
        count_row(&list.items[place], row);
        free(name);
    }
    groups_free(&places);
    finish(&list);
    return list;
}

static summary_list summaries_by_run(const row_list *rows, size_t runs)
{
    summary_list list = {allocate(runs, sizeof *list.items), runs};
    for (size_t run = 0; run < runs; run++)
        list.items[run].run = run;
    for (size_t i = 0; i < rows->count; i++) {
        const comparison_row *row = &rows->items[i];
        list.items[row->run].verdicts[row->verdict]++;
        if (!isnan(row->speedup.value) && row_is_fair(row))
            count_row(&list.items[row->run], row);
    }
    finish(&list);
    return list;
}

void sum_up(comparison_join *join, size_t runs)
{
    join->runs = summaries_by_run(&join->rows, runs);
    join->limits = summaries_by(&join->rows, key_limit);
    join->ops = summaries_by(&join->rows, key_op);
    join->variants = summaries_by(&join->rows, key_variant_and_threads);
}

void summaries_free(summary_list *self)
{
    for (size_t i = 0; i < self->count; i++)
        free(self->items[i].name);
    free(self->items);
}
