/* Google Benchmark's JSON, for its compare.py and the dashboards that read it. */
#include <math.h>
#include <stdlib.h>

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/utf8.h"
#include "harness/report/groups.h"
#include "harness/report/statistics.h"
#include "harness/report/writers.h"

/* The fewest with which compare.py trusts its U test. */
enum { REPETITIONS = 9 };

static void add_context(cJSON *root, const report *source)
{
    const report_machine *machine = &source->machine;
    cJSON *context = json_add(root, "context", cJSON_CreateObject());
    json_add_text(context, "date", or_empty(source->run.started));
    json_add_text(context, "host_name", or_empty(machine->host));
    json_add_text(context, "executable", "tbench");
    json_add_number(context, "num_cpus", machine->cores);
    json_add_text(context, "library_build_type", "release");

    cJSON *caches = json_add(context, "caches", cJSON_CreateArray());
    double sizes[] = {machine->l1, machine->l2, machine->l3};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (sizes[i] > 0) {
            cJSON *cache = json_add(caches, NULL, cJSON_CreateObject());
            json_add_text(cache, "type", i == 0 ? "Data" : "Unified");
            json_add_number(cache, "level", (double)i + 1);
            json_add_number(cache, "size", sizes[i]);
        }
}

/* The median of one of `parts` successive stretches of the samples. */
static double seconds_of_part(const result *self, size_t part, size_t parts)
{
    size_t start = self->sample_count * part / parts, end = self->sample_count * (part + 1) / parts;
    series stretch = {0};
    for (size_t i = start; i < end; i++)
        series_add(&stretch, (sample){.value = self->samples[i]});
    double median = series_quantile(&stretch, 0.5);
    free(stretch.items);
    return median > 0 ? median : self->seconds.value;
}

static void add_counter(cJSON *row, const char *name, double value)
{
    if (value > 0)
        json_add_number(row, name, value);
}

static void add_repetitions(cJSON *rows, const result *self, const char *name, size_t family)
{
    size_t parts = self->sample_count > REPETITIONS ? REPETITIONS
                   : self->sample_count             ? self->sample_count
                                                    : 1;
    double cpu_share = self->cpu_seconds > 0 ? self->cpu_seconds / self->seconds.value : 1;
    for (size_t part = 0; part < parts; part++) {
        double seconds = seconds_of_part(self, part, parts);
        cJSON *row = json_add(rows, NULL, cJSON_CreateObject());
        json_add_text(row, "name", name);
        json_add_number(row, "family_index", (double)family);
        json_add_number(row, "per_family_instance_index", 0);
        json_add_text(row, "run_name", name);
        json_add_text(row, "run_type", "iteration");
        json_add_number(row, "repetitions", (double)parts);
        json_add_number(row, "repetition_index", (double)part);
        json_add_number(row, "threads", self->threads);
        json_add_number(row, "iterations",
                        fmax(1, floor((double)self->sample_count / (double)parts)));
        json_add_number(row, "real_time", 1e9 * seconds);
        json_add_number(row, "cpu_time", 1e9 * seconds * cpu_share);
        json_add_text(row, "time_unit", "ns");
        add_counter(row, "bytes_per_second", self->bytes / seconds);
        add_counter(row, "FLOPS", self->flops / seconds);
    }
}

/* A result without a time is left out, since a time of 0 would read as a gain of 100%. */
static char *key_benchmark(const entry *item)
{
    if (!result_is_timed(item->result))
        return NULL;
    char *name = key_problem(item), *variant = key_variant(item);
    text_append(&name, "/%s/threads:%d", variant, item->result->threads);
    utf8_make_printable(name);
    free(variant);
    return name;
}

void write_gbench(FILE *stream, const output_content *content)
{
    group all = {0};
    for (size_t i = 0; i < content->count; i++)
        group_add_report(&all, &content->reports[i], i);
    group_list benchmarks = groups_of(&all, key_benchmark);

    cJSON *root = allocated(cJSON_CreateObject());
    add_context(root, content->count ? content->reports : &(report){0});
    cJSON *rows = json_add(root, "benchmarks", cJSON_CreateArray());
    for (size_t i = 0; i < benchmarks.count; i++)
        for (size_t j = 0; j < benchmarks.items[i].count; j++)
            add_repetitions(rows, benchmarks.items[i].entries[j].result, benchmarks.items[i].key,
                            i);
    json_write(stream, root);
    groups_free(&benchmarks);
    group_free(&all);
}
