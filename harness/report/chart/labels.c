#include "harness/report/chart/labels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/report/figures.h"

rate_kind rate_kind_of(const group *results)
{
    rate_kind kind = RATE_CALLS;
    for (size_t i = 0; i < results->count; i++) {
        const result *each = results->entries[i].result;
        if (result_counts_in_flops(each))
            return RATE_FLOPS;
        if (each->bytes > 0)
            kind = RATE_BYTES;
    }
    return kind;
}

const char *rate_unit(rate_kind kind)
{
    return kind == RATE_FLOPS ? "GFLOP/s" : kind == RATE_BYTES ? "GB/s" : "calls/s";
}

estimate rate_of(const result *self, rate_kind kind)
{
    double work = kind == RATE_FLOPS   ? self->flops / 1e9
                  : kind == RATE_BYTES ? self->bytes / 1e9
                                       : 1;
    estimate rate = {work / self->seconds.value, work / self->seconds.high,
                     work / self->seconds.low};
    if (!result_is_timed(self) || !is_drawable(rate.value))
        return (estimate){NAN, NAN, NAN};
    if (!is_drawable(rate.low) || !is_drawable(rate.high))
        rate.low = rate.high = rate.value;
    return rate;
}

char *brief_problem(const group *results, const result *own)
{
    bool is_one_op = true;
    for (size_t i = 0; i < results->count; i++)
        is_one_op &= strcmp(results->entries[i].result->op, own->op) == 0;
    const char *after_op = strchr(own->problem, ' ');
    char *brief =
        text_replace(is_one_op && after_op ? after_op + 1 : own->problem, " dtype=f32", "");
    if (*or_empty(own->name))
        text_append(&brief, " (%s)", own->name);
    return brief;
}

char *key_run(const entry *item)
{
    return text_format("%zu", item->run);
}

bool threads_vary(const group *results)
{
    for (size_t i = 1; i < results->count; i++)
        if (results->entries[i].result->threads != results->entries->result->threads)
            return true;
    return false;
}

static char *key_timed_variant(const entry *item)
{
    return result_is_timed(item->result) ? key_variant(item) : NULL;
}

static bool versions_vary(const group *variant)
{
    group_list versions = groups_of(variant, key_versioned_variant);
    bool vary = versions.count > 1;
    groups_free(&versions);
    return vary;
}

/* Whether a single run tried several thread counts. Counts that differ only between machines are no
 * sweep. */
static bool sweeps_threads(const group *variant)
{
    group_list runs = groups_of(variant, key_run);
    bool sweeps = false;
    for (size_t i = 0; i < runs.count; i++)
        sweeps |= threads_vary(&runs.items[i]);
    groups_free(&runs);
    return sweeps;
}

group_list candidates_of(const group *results, const run_list *runs, int with)
{
    group_list variants = groups_of(results, key_timed_variant), candidates = {0};
    for (size_t i = 0; i < variants.count; i++) {
        const group *variant = &variants.items[i];
        bool threads = (with & WITH_THREADS) && sweeps_threads(variant),
             versions = versions_vary(variant);
        for (size_t j = 0; j < variant->count; j++) {
            const entry *item = &variant->entries[j];
            char *name = versions ? key_versioned_variant(item) : text_copy(variant->key);
            if (threads)
                text_append(&name, ", %s",
                            figure_of_count((size_t)item->result->threads, "thread").text);
            if ((with & WITH_RUN) && runs->count > 1)
                text_append(&name, ", %s", runs->items[item->run].name);
            size_t place = groups_place(&candidates, name);
            group_add(&candidates.items[place], *item);
        }
    }
    groups_free(&variants);
    return candidates;
}

chart_series *add_candidate_series(const chart_list *charts, chart *self, const group *candidate)
{
    const result *first = candidate->entries->result;
    return chart_add_series(charts, self, text_copy(candidate->key), first->variant,
                            threads_vary(candidate) ? 0 : first->threads);
}

char *machine_of(const group *results, const run_list *runs)
{
    const entry *first = results->entries;
    const report_machine *machine = &first->report->machine;
    bool one_run = true;
    for (size_t i = 1; i < results->count; i++) {
        one_run &= results->entries[i].run == first->run;
        if (strcmp(or_empty(machine->cpu), or_empty(results->entries[i].report->machine.cpu)) != 0)
            return text_copy("");
    }
    const char *name = runs->count > 1 ? runs->items[first->run].name : first->report->run.label;
    char *cpu = machine_cpu_name(machine);
    char *text = one_run && *or_empty(name) ? text_format("%s%s%s", name, *cpu ? ": " : "", cpu)
                                            : text_copy(cpu);
    if (!threads_vary(results))
        text_append(&text, "%s%s", *text ? ", " : "",
                    figure_of_count((size_t)first->result->threads, "thread").text);
    free(cpu);
    return text;
}
