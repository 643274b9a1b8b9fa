#include "harness/report/history/write.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/report/conclusions.h"
#include "harness/report/csv.h"
#include "harness/report/figures.h"
#include "harness/report/grid.h"
#include "harness/report/history/change_points.h"
#include "harness/report/statistics.h"
#include "harness/report/writers.h"

static double speedup_of(const history_change *change)
{
    return change->seconds_before / change->seconds_after;
}

/* ---- For people ---- */

/* How important a change is. A change of status outranks any change of speed. */
static double weight_of(const history_change *change)
{
    return isnan(speedup_of(change)) ? INFINITY : fabs(log(speedup_of(change)));
}

static void write_greatest(page *out, const history *self, size_t changed)
{
    const history_change *greatest = self->changes;
    for (size_t i = 1; i < self->change_count; i++)
        greatest =
            weight_of(&self->changes[i]) >= weight_of(greatest) ? &self->changes[i] : greatest;
    char *what = history_name_of_change(greatest),
         *when = history_name_of_run(self, greatest->first.run);
    page_note(out, TONE_STRONG, "%zu of %s changed in %zu runs. %s%s: %s in %s.", changed,
              figure_of_count(self->series_count, "result").text, self->runs->count,
              self->change_count > 1 ? "The biggest change is in " : "",
              self->series[greatest->series].results.key, what, when);
    free(what);
    free(when);
}

void history_write_answer(page *out, const history *self)
{
    size_t changed = 0;
    series noises = {0};
    for (size_t i = 0; i < self->series_count; i++) {
        changed += self->series[i].change_count > 0;
        if (!isnan(self->series[i].noise))
            series_add(&noises, (sample){.value = self->series[i].noise});
    }
    if (changed > 0)
        write_greatest(out, self, changed);
    else if (noises.count > 0)
        page_note(out, TONE_STRONG, "No result changed in these %zu runs.", self->runs->count);
    if (noises.count > 0)
        page_note(out, TONE_QUIET,
                  "From run to run, a time typically varies by %s. A change is found if it is "
                  "about three times that.",
                  figure_of_share(series_quantile(&noises, 0.5)).text);
    if (self->series_count == 0)
        page_note(out, TONE_WARNING, "These reports have no result that ran.");
    if (noises.count < self->series_count)
        page_note(out, TONE_WARNING,
                  "Fewer than %d timed runs are too few to tell a change from noise. That applies "
                  "to %zu of %s. To compare two runs, use tbench compare.",
                  FEWEST_POINTS, self->series_count - noises.count,
                  figure_of_count(self->series_count, "result").text);
    free(noises.items);

    write_warnings(out, self->runs);
}

static void add_change(grid *table, const history *self, const history_change *change)
{
    bool is_better = isnan(speedup_of(change)) ? change->first.result->status == STATUS_OK
                                               : speedup_of(change) > 1;
    char *remark = text_copy(change->coincides);
    if (!change->is_confirmed)
        text_append(&remark, "%sonly the last run shows it", remark ? "; " : "");
    if (change->earliest.run != change->latest.run)
        text_append(&remark, "%sin one of %s to %s", remark ? "; " : "",
                    self->runs->items[change->earliest.run].name,
                    self->runs->items[change->latest.run].name);
    grid_add(table, TONE_PLAIN, self->series[change->series].results.key);
    grid_add(table, TONE_PLAIN, figure_of_seconds(change->seconds_before).text);
    grid_add(table, TONE_PLAIN, figure_of_seconds(change->seconds_after).text);
    grid_take(table, is_better ? TONE_GOOD : TONE_BAD, history_name_of_change(change));
    grid_take(table, TONE_QUIET, remark);
}

void history_write_changes(page *out, const history *self)
{
    for (size_t i = 0; i < self->change_count;) {
        const entry *first = &self->changes[i].first;
        char *name = history_name_of_run(self, first->run);
        page_heading(out, "%s%s%s", name, first->report->run.started ? ", started " : "",
                     or_empty(first->report->run.started));
        grid table = grid_start("lrrrl", "result|time before|time since|change|note");
        for (; i < self->change_count && self->changes[i].first.run == first->run; i++)
            add_change(&table, self, &self->changes[i]);
        page_grid(out, &table);
        free(name);
    }
}

/* ---- For programs ---- */

typedef struct {
    const char *problem, *variant, *params, *status, *run, *label, *source_commit, *started, *file;
    const char *previous_commit, *earliest, *latest, *coincides;
    double threads, speedup, seconds_before, seconds_after;
    bool confirmed;
} flat_change;

#define FIELD(name, kind)                                                                          \
    {                                                                                              \
#name, FIELD_##kind, offsetof(flat_change, name)                                           \
    }
static const field change_fields[] = {
    FIELD(problem, TEXT),
    FIELD(variant, TEXT),
    FIELD(params, TEXT),
    FIELD(threads, NUMBER),
    FIELD(run, TEXT),
    FIELD(label, TEXT),
    FIELD(source_commit, TEXT),
    FIELD(previous_commit, TEXT),
    FIELD(started, TEXT),
    FIELD(file, TEXT),
    FIELD(status, TEXT),
    FIELD(speedup, NUMBER),
    FIELD(seconds_before, NUMBER),
    FIELD(seconds_after, NUMBER),
    FIELD(confirmed, FLAG),
    FIELD(earliest, TEXT),
    FIELD(latest, TEXT),
    FIELD(coincides, TEXT),
    {0},
};

static flat_change flatten(const history *self, const history_change *change)
{
    const result *own = change->first.result;
    const report *source = change->first.report;
    return (flat_change){
        .problem = own->problem,
        .variant = own->variant,
        .params = own->params,
        .threads = own->threads,
        .status = status_name(own->status),
        .run = self->runs->items[change->first.run].name,
        .label = source->run.label,
        .source_commit = source->run.source_commit,
        .previous_commit = change->previous.report->run.source_commit,
        .started = source->run.started,
        .file = source->path,
        .speedup = speedup_of(change),
        .seconds_before = change->seconds_before,
        .seconds_after = change->seconds_after,
        .confirmed = change->is_confirmed,
        .earliest = self->runs->items[change->earliest.run].name,
        .latest = self->runs->items[change->latest.run].name,
        .coincides = change->coincides,
    };
}

static void add_runs(cJSON *root, const history *self)
{
    cJSON *array = json_add(root, "runs", cJSON_CreateArray());
    for (size_t i = 0; i < self->runs->count; i++) {
        const named_run *run = &self->runs->items[self->in_order[i]];
        cJSON *object = json_add(array, NULL, cJSON_CreateObject());
        json_add_text(object, "run", run->name);
        json_add_text(object, "label", run->first->run.label);
        json_add_text(object, "source_commit", run->first->run.source_commit);
        json_add_text(object, "started", run->first->run.started);
        json_add_text(object, "file", run->first->path);
    }
}

static void write_as_json(FILE *stream, const history *self)
{
    cJSON *root = allocated(cJSON_CreateObject());
    add_runs(root, self);
    cJSON *changes = json_add(root, "changes", cJSON_CreateArray());
    for (size_t i = 0; i < self->change_count; i++) {
        flat_change change = flatten(self, &self->changes[i]);
        json_add_record(changes, NULL, change_fields, &change);
    }
    json_write(stream, root);
}

static void write_as_csv(FILE *stream, const history *self)
{
    csv out = {.stream = stream};
    csv_add_record(&out, change_fields, NULL);
    csv_end_row(&out);
    for (size_t i = 0; i < self->change_count; i++) {
        flat_change change = flatten(self, &self->changes[i]);
        csv_add_record(&out, change_fields, &change);
        csv_end_row(&out);
    }
}

void history_write(FILE *stream, output_format format, const history *self, terminal shown_on)
{
    if (format == FORMAT_JSON) {
        write_as_json(stream, self);
    } else if (format == FORMAT_CSV) {
        write_as_csv(stream, self);
    } else {
        page out = page_for(stream, format, shown_on);
        history_write_answer(&out, self);
        history_write_changes(&out, self);
    }
}
