/* Among hosts with the same CPU and build, finds those that lag. */
#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/report/compare/steps.h"
#include "harness/report/statistics.h"

static const double SLOW_BELOW = 0.9;

typedef struct {
    double log_sum, count;
} geometric_mean;

static char *key_kind(const entry *item)
{
    const report *source = item->report;
    if (!result_is_timed(item->result))
        return NULL;
    return text_format("%s\n%s\n%s\n%s", or_empty(source->machine.cpu),
                       or_empty(source->machine.isa), or_empty(source->tbench.commit),
                       or_empty(source->tbench.cflags));
}

static char *key_host(const entry *item)
{
    return text_copy(or_empty(item->report->machine.host));
}

static char *key_row(const entry *item)
{
    char *key = key_work(item), *variant = key_versioned_variant(item);
    text_append(&key, "\n%s\n%d", variant, item->result->threads);
    free(variant);
    return key;
}

static void add_rate(series *rates, double rate)
{
    if (rate > 0)
        series_add(rates, (sample){.value = rate});
}

/* The median rate, or the higher one if there are just two: their median would halve the slow
 * host's lag. Frees the rates. */
static double usual_rate(series *rates)
{
    double usual = series_quantile(rates, rates->count == 2 ? 1 : 0.5);
    free(rates->items);
    return usual;
}

/* Credits each host with its speed on one row, if other hosts ran that row too. */
static void rate_row(const group *row, group_list *hosts, geometric_mean *means)
{
    group_list runners = groups_of(row, key_host);
    series rates = {0};
    for (size_t i = 0; i < row->count; i++)
        add_rate(&rates, 1 / row->entries[i].result->seconds.value);
    double usual = usual_rate(&rates);
    for (size_t i = 0; runners.count > 1 && i < row->count; i++) {
        geometric_mean *mean = &means[groups_place(hosts, key_host(&row->entries[i]))];
        mean->log_sum -= log(usual * row->entries[i].result->seconds.value);
        mean->count++;
    }
    groups_free(&runners);
}

static double probe_of_host(const group *host)
{
    series rates = {0};
    for (size_t i = 0; i < host->count; i++)
        add_rate(&rates, host->entries[i].result->probe_gflops.value);
    return usual_rate(&rates);
}

static double usual_probe(const group_list *hosts)
{
    series rates = {0};
    for (size_t i = 0; i < hosts->count; i++)
        add_rate(&rates, probe_of_host(&hosts->items[i]));
    return usual_rate(&rates);
}

static void add_nodes(comparison *self, const group *kind, group_list *hosts)
{
    geometric_mean *means = allocate(hosts->count, sizeof *means);
    group_list rows = groups_of(kind, key_row);
    for (size_t i = 0; i < rows.count; i++)
        rate_row(&rows.items[i], hosts, means);

    /* Shards have no problem in common, so their hosts are compared by the probe instead. */
    double probe = usual_probe(hosts);
    for (size_t i = 0; i < hosts->count; i++) {
        bool shares = means[i].count > 0;
        double speed = shares ? exp(means[i].log_sum / means[i].count)
                              : probe_of_host(&hosts->items[i]) / probe;
        self->nodes = grow(self->nodes, self->node_count, sizeof *self->nodes);
        self->nodes[self->node_count++] =
            (comparison_node){hosts->items[i].entries->report, speed, shares ? "results" : "probe",
                              speed < SLOW_BELOW};
    }
    groups_free(&rows);
    free(means);
}

void find_nodes(comparison *self)
{
    group_list kinds = groups_of(&self->runs.all, key_kind);
    for (size_t i = 0; i < kinds.count; i++) {
        group_list hosts = groups_of(&kinds.items[i], key_host);
        if (hosts.count > 1)
            add_nodes(self, &kinds.items[i], &hosts);
        groups_free(&hosts);
    }
    groups_free(&kinds);
}
