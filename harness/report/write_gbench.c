/* Google Benchmark's JSON, for its compare.py and the dashboards that read it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/utf8.h"
#include "harness/report/groups.h"
#include "harness/report/statistics.h"
#include "harness/report/writers.h"

/* The fewest repetitions with which compare.py trusts its U test. */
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

typedef struct {
    cJSON *rows;
    const group *benchmark; /* one result from each report that has it */
    size_t family, repetitions;
} benchmark_writer;

static size_t repetitions_of(const result *self)
{
    return self->sample_count > REPETITIONS ? REPETITIONS
           : self->sample_count             ? self->sample_count
                                            : 1;
}

/* `aggregate` is NULL for a repetition. */
static cJSON *add_row(const benchmark_writer *self, const char *aggregate, double iterations,
                      double real_time)
{
    const result *timed = self->benchmark->entries->result;
    double cpu_share = timed->cpu_seconds > 0 ? timed->cpu_seconds / timed->seconds.value : 1;
    bool is_share = aggregate && strcmp(aggregate, "cv") == 0;
    char *name =
        text_format("%s%s%s", self->benchmark->key, aggregate ? "_" : "", or_empty(aggregate));
    cJSON *row = json_add(self->rows, NULL, cJSON_CreateObject());
    json_add_text(row, "name", name);
    json_add_number(row, "family_index", (double)self->family);
    json_add_number(row, "per_family_instance_index", 0);
    json_add_text(row, "run_name", self->benchmark->key);
    json_add_text(row, "run_type", aggregate ? "aggregate" : "iteration");
    json_add_number(row, "repetitions", (double)self->repetitions);
    json_add_number(row, "threads", timed->threads);
    if (aggregate) {
        json_add_text(row, "aggregate_name", aggregate);
        json_add_text(row, "aggregate_unit", is_share ? "percentage" : "time");
    }
    json_add_number(row, "iterations", iterations);
    json_add_number(row, "real_time", real_time);
    json_add_number(row, "cpu_time", is_share ? real_time : real_time * cpu_share);
    json_add_text(row, "time_unit", "ns");
    free(name);
    return row;
}

static void add_rates(cJSON *row, const result *timed, double nanoseconds)
{
    add_counter(row, "bytes_per_second", 1e9 * timed->bytes / nanoseconds);
    add_counter(row, "FLOPS", 1e9 * timed->flops / nanoseconds);
}

/* Dashboards key their series by name. The repetitions share one name, and only the aggregates have
 * unique ones. */
static void add_aggregates(const benchmark_writer *self, const series *times)
{
    const result *timed = self->benchmark->entries->result;
    double count = (double)times->count, mean = 0, squares = 0,
           median = series_quantile(times, 0.5);
    for (size_t i = 0; i < times->count; i++)
        mean += times->items[i].value / count;
    for (size_t i = 0; i < times->count; i++)
        squares += pow(times->items[i].value - mean, 2);
    double deviation = sqrt(squares / fmax(count - 1, 1));
    add_rates(add_row(self, "mean", count, mean), timed, mean);
    add_rates(add_row(self, "median", count, median), timed, median);
    add_row(self, "stddev", count, deviation);
    add_row(self, "cv", count, deviation / mean);
}

static void add_benchmark(cJSON *rows, const group *benchmark, size_t family)
{
    benchmark_writer self = {rows, benchmark, family, 0};
    for (size_t i = 0; i < benchmark->count; i++)
        self.repetitions += repetitions_of(benchmark->entries[i].result);
    series times = {0};
    for (size_t i = 0; i < benchmark->count; i++) {
        const result *timed = benchmark->entries[i].result;
        for (size_t part = 0, parts = repetitions_of(timed); part < parts; part++) {
            double time = 1e9 * seconds_of_part(timed, part, parts);
            cJSON *row = add_row(&self, NULL,
                                 fmax(1, floor((double)timed->sample_count / (double)parts)), time);
            json_add_number(row, "repetition_index", (double)times.count);
            add_rates(row, timed, time);
            series_add(&times, (sample){.value = time});
        }
    }
    add_aggregates(&self, &times);
    free(times.items);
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
        add_benchmark(rows, &benchmarks.items[i], i);
    json_write(stream, root);
    groups_free(&benchmarks);
    group_free(&all);
}
