#include "harness/report/history/history.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "harness/base/memory.h"
#include "harness/report/figures.h"
#include "harness/report/history/change_points.h"
#include "harness/report/statistics.h"

/* Both are fractions of a time. Where the system puts a run's memory is enough to move a time by
 * about LEAST_NOISE. */
static const double LEAST_NOISE = 0.005, LEAST_CHANGE = 0.02;

static double start_of(const named_run *run)
{
    struct tm date = {0};
    const char *rest = strptime(or_empty(run->first->run.started), "%Y-%m-%dT%H:%M:%S", &date);
    if (!rest)
        return 0;
    strptime(rest + strspn(rest, ".0123456789"), "%z", &date);
    long offset = date.tm_gmtoff;
    return (double)(timegm(&date) - offset);
}

/* Runs of the same second keep the order in which they were given. */
static size_t *places_in_time(const run_list *runs)
{
    size_t *places = allocate(runs->count, sizeof *places);
    double *starts = allocate(runs->count, sizeof *starts);
    for (size_t i = 0; i < runs->count; i++)
        starts[i] = start_of(&runs->items[i]);
    for (size_t i = 0; i < runs->count; i++)
        for (size_t j = 0; j < runs->count; j++)
            places[i] += starts[j] < starts[i] || (starts[j] == starts[i] && j < i);
    free(starts);
    return places;
}

static int by_time(const void *a, const void *b, void *places)
{
    size_t first = ((size_t *)places)[((const entry *)a)->run],
           second = ((size_t *)places)[((const entry *)b)->run];
    return (first > second) - (first < second);
}

static char *title_of(const entry *item)
{
    char *title = key_work(item), *variant = key_variant(item);
    text_append(&title, ", %s, %s", variant,
                figure_of_count((size_t)item->result->threads, "thread").text);
    free(variant);
    return title;
}

/* If a run repeats a problem, only its first result counts. */
static group_list series_of(const run_list *runs)
{
    group_list all = {0}, seen = {0};
    for (size_t i = 0; i < runs->all.count; i++) {
        const entry *item = &runs->all.entries[i];
        if (!result_has_run(item->result))
            continue;
        size_t place = groups_place(&all, title_of(item));
        if (groups_tally(&seen, text_format("%zu\n%zu", place, item->run)) == 0)
            group_add(&all.items[place], *item);
    }
    groups_free(&seen);
    return all;
}

static void note_difference(char **text, const char *what, const char *before, const char *after)
{
    if (before && after && strcmp(before, after) != 0)
        text_append(text, "%sthe %s became %s", *text ? "; " : "", what, after);
}

static double probe_level(const group *timed, size_t start, size_t end, size_t offset)
{
    series rates = {0};
    for (size_t i = start; i < end; i++) {
        double rate = ((const estimate *)((const char *)timed->entries[i].result + offset))->value;
        if (rate > 0)
            series_add(&rates, (sample){.value = rate});
    }
    double level = series_quantile(&rates, 0.5);
    free(rates.items);
    return level;
}

/* If a probe's speed changed by at least half as much as the result's, the cause may be the machine
 * and not the code. */
static void note_probes(char **text, const group *timed, size_t step, double speedup)
{
    enum { REACH = 5 };
    static const size_t probes[] = {offsetof(result, probe_gflops), offsetof(result, probe_gbps)};
    size_t start = step > REACH ? step - REACH : 0,
           end = step + REACH < timed->count ? step + REACH : timed->count;
    for (size_t i = 0; i < COUNT_OF(probes) && !timed->entries->result->device; i++) {
        double ratio =
            probe_level(timed, step, end, probes[i]) / probe_level(timed, start, step, probes[i]);
        if (log(ratio) / log(speedup) > 0.5) {
            text_append(text, "%sthe machine's own speed became %s", *text ? "; " : "",
                        figure_of_ratio(ratio).text);
            return;
        }
    }
}

static history_change *add_change(history *self, entry previous, entry first)
{
    self->changes = grow(self->changes, self->change_count, sizeof *self->changes);
    history_change *added = &self->changes[self->change_count++];
    *added = (history_change){
        self->series_count - 1, previous, first, first, first, NAN, NAN, true, NULL};
    self->series[added->series].change_count++;

    char *before = result_version(previous.result), *after = result_version(first.result);
    note_difference(&added->coincides, "CPU", previous.report->machine.cpu,
                    first.report->machine.cpu);
    note_difference(&added->coincides, "compiler", previous.report->tbench.compiler,
                    first.report->tbench.compiler);
    note_difference(&added->coincides, "library", before, after);
    free(before);
    free(after);
    return added;
}

/* The noise from run to run is at least the uncertainty of the median within one run. */
static double least_noise_of(const group *timed)
{
    series widths = {0};
    for (size_t i = 0; i < timed->count; i++) {
        estimate seconds = timed->entries[i].result->seconds;
        if (seconds.high > seconds.low && seconds.low > 0)
            series_add(&widths, (sample){.value = log(seconds.high) - log(seconds.low)});
    }
    double noise = series_quantile(&widths, 0.5) / (2 * 1.96);
    free(widths.items);
    return fmax(noise, LEAST_NOISE);
}

static void find_steps(history *self, history_series *own)
{
    group timed = {0};
    double *values = allocate(own->results.count, sizeof *values);
    for (size_t i = 0; i < own->results.count; i++)
        if (result_is_timed(own->results.entries[i].result)) {
            values[timed.count] = log(own->results.entries[i].result->seconds.value);
            group_add(&timed, own->results.entries[i]);
        }
    change_point_list steps =
        change_points_of(values, timed.count, least_noise_of(&timed), log1p(LEAST_CHANGE));
    own->noise = steps.noise;
    for (size_t i = 0; timed.entries && i < steps.count; i++) {
        const change_point *step = &steps.items[i];
        history_change *change =
            add_change(self, timed.entries[step->first - 1], timed.entries[step->first]);
        change->earliest = timed.entries[step->earliest];
        change->latest = timed.entries[step->latest];
        change->seconds_before = exp(step->before);
        change->seconds_after = exp(step->after);
        change->is_confirmed = step->is_confirmed;
        note_probes(&change->coincides, &timed, step->first, exp(step->before - step->after));
    }
    free(steps.items);
    free(values);
    group_free(&timed);
}

static void add_series(history *self, const group *results)
{
    history_series *own = &self->series[self->series_count++];
    own->results.key = text_copy(results->key);
    for (size_t i = 0; i < results->count; i++)
        group_add(&own->results, results->entries[i]);
    entry *in_order = own->results.entries;
    qsort_r(in_order, results->count, sizeof *in_order, by_time, self->places);

    for (size_t i = 1; i < results->count; i++)
        if (status_is_failure(in_order[i].result->status) !=
            status_is_failure(in_order[i - 1].result->status))
            add_change(self, in_order[i - 1], in_order[i]);
    find_steps(self, own);
}

static int by_run(const void *first, const void *second, void *places)
{
    const history_change *a = first, *b = second;
    int order = by_time(&a->first, &b->first, places);
    return order ? order : (a->series > b->series) - (a->series < b->series);
}

history history_of(const run_list *runs)
{
    group_list all = series_of(runs);
    history self = {.runs = runs,
                    .places = places_in_time(runs),
                    .series = allocate(all.count, sizeof *self.series)};
    self.in_order = allocate(runs->count, sizeof *self.in_order);
    for (size_t run = 0; run < runs->count; run++)
        self.in_order[self.places[run]] = run;
    for (size_t i = 0; i < all.count; i++)
        add_series(&self, &all.items[i]);
    if (self.change_count > 0)
        qsort_r(self.changes, self.change_count, sizeof *self.changes, by_run, self.places);
    groups_free(&all);
    return self;
}

void history_free(history *self)
{
    for (size_t i = 0; i < self->series_count; i++)
        group_free(&self->series[i].results);
    for (size_t i = 0; i < self->change_count; i++)
        free(self->changes[i].coincides);
    free(self->changes);
    free(self->series);
    free(self->places);
    free(self->in_order);
    *self = (history){0};
}

char *history_name_of_run(const history *self, size_t run)
{
    const named_run *own = &self->runs->items[run];
    const char *label = or_empty(own->first->run.label),
               *commit = or_empty(own->first->run.source_commit);
    char *name = text_copy(own->name);
    if (*label && strcmp(label, own->name) != 0)
        text_append(&name, ", %s", label);
    if (*commit && !strstr(name, commit))
        text_append(&name, " (commit %.*s%s)",
                    (int)(strcspn(commit, "-+") < 12 ? strcspn(commit, "-+") : 12), commit,
                    commit + strcspn(commit, "-+"));
    return name;
}

char *history_name_of_change(const history_change *change)
{
    double speedup = change->seconds_before / change->seconds_after;
    if (isnan(speedup))
        return text_copy(change->first.result->status == STATUS_OK
                             ? "right again"
                             : status_name(change->first.result->status));
    if (speedup >= 2)
        return text_format("%s as fast", figure_of_ratio(speedup).text);
    if (speedup <= 0.5)
        return text_format("%s as slow", figure_of_ratio(1 / speedup).text);
    return text_format("%s %s", figure_of_share(fmax(speedup, 1 / speedup) - 1).text,
                       speedup > 1 ? "faster" : "slower");
}
