/* A comparison as JSON or CSV, whose rows have the same flat fields. */
#include <math.h>
#include <stdlib.h>

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/report/compare/compare.h"
#include "harness/report/compare/steps.h"
#include "harness/report/csv.h"
#include "harness/report/writers.h"

typedef struct {
    const char *status, *impl;
    double threads, seconds, gflops, efficiency;
} flat_side;

typedef struct {
    const char *run, *op, *problem, *name, *cache, *variant, *params, *verdict, *reason;
    flat_side baseline, later;
    estimate speedup;
    double probe, traffic_probe;
    bool too_slow, may_be_too_slow, versions_differ;
} flat_row;

static const field row_fields[] = {
    {"run", FIELD_TEXT, offsetof(flat_row, run)},
    {"op", FIELD_TEXT, offsetof(flat_row, op)},
    {"problem", FIELD_TEXT, offsetof(flat_row, problem)},
    {"name", FIELD_TEXT, offsetof(flat_row, name)},
    {"cache", FIELD_TEXT, offsetof(flat_row, cache)},
    {"variant", FIELD_TEXT, offsetof(flat_row, variant)},
    {"params", FIELD_TEXT, offsetof(flat_row, params)},
    {"threads", FIELD_NUMBER, offsetof(flat_row, later.threads)},
    {"status", FIELD_TEXT, offsetof(flat_row, later.status)},
    {"reason", FIELD_TEXT, offsetof(flat_row, reason)},
    {"seconds", FIELD_NUMBER, offsetof(flat_row, later.seconds)},
    {"gflops", FIELD_NUMBER, offsetof(flat_row, later.gflops)},
    {"efficiency", FIELD_NUMBER, offsetof(flat_row, later.efficiency)},
    {"baseline_threads", FIELD_NUMBER, offsetof(flat_row, baseline.threads)},
    {"baseline_status", FIELD_TEXT, offsetof(flat_row, baseline.status)},
    {"baseline_seconds", FIELD_NUMBER, offsetof(flat_row, baseline.seconds)},
    {"baseline_gflops", FIELD_NUMBER, offsetof(flat_row, baseline.gflops)},
    {"baseline_efficiency", FIELD_NUMBER, offsetof(flat_row, baseline.efficiency)},
    {"speedup", FIELD_NUMBER, offsetof(flat_row, speedup.value)},
    {"speedup_low", FIELD_NUMBER, offsetof(flat_row, speedup.low)},
    {"speedup_high", FIELD_NUMBER, offsetof(flat_row, speedup.high)},
    {"probe", FIELD_NUMBER, offsetof(flat_row, probe)},
    {"verdict", FIELD_TEXT, offsetof(flat_row, verdict)},
    {"too_slow", FIELD_FLAG, offsetof(flat_row, too_slow)},
    {"may_be_too_slow", FIELD_FLAG, offsetof(flat_row, may_be_too_slow)},
    {"traffic_probe", FIELD_NUMBER, offsetof(flat_row, traffic_probe)},
    {"impl", FIELD_TEXT, offsetof(flat_row, later.impl)},
    {"baseline_impl", FIELD_TEXT, offsetof(flat_row, baseline.impl)},
    {"versions_differ", FIELD_FLAG, offsetof(flat_row, versions_differ)},
    {0},
};

static flat_side flatten_side(const result *side)
{
    if (!side)
        return (flat_side){NULL, NULL, NAN, NAN, NAN, NAN};
    if (!result_is_timed(side))
        return (flat_side){status_name(side->status), side->impl, side->threads, NAN, NAN, NAN};
    return (flat_side){"ok",         side->impl,      side->threads, side->seconds.value,
                       side->gflops, side->efficiency};
}

static flat_row flatten(const comparison *self, const comparison_row *row)
{
    const result *subject = row_subject(row)->result;
    return (flat_row){
        .run = self->runs.items[row->run].name,
        .op = subject->op,
        .problem = subject->problem,
        .name = subject->name,
        .cache = subject->cache,
        .variant = subject->variant,
        .params = subject->params,
        .verdict = verdict_name(row->verdict),
        .reason = row->later.result ? subject->reason : NULL,
        .baseline = flatten_side(row->baseline.result),
        .later = flatten_side(row->later.result),
        .speedup = row->speedup,
        .probe = row->probe,
        .traffic_probe = row->traffic_probe,
        .too_slow = row->too_slow,
        .may_be_too_slow = row->may_be_too_slow,
        .versions_differ = row->versions_differ,
    };
}

static void add_run(cJSON *runs, const named_run *run, const comparison_summary *summary)
{
    cJSON *object = json_add(runs, NULL, cJSON_CreateObject());
    json_add_text(object, "run", run->name);
    json_add_text(object, "file", run->first->path);
    json_add_text(object, "host", run->first->machine.host);
    json_add_text(object, "cpu", run->first->machine.cpu);
    json_add(object, "complete", cJSON_CreateBool(run->complete));
    json_add_number(object, "matched", (double)summary->matched);
    json_add_number(object, "geomean", summary->speedup.value);
    json_add_number(object, "geomean_low", summary->speedup.low);
    json_add_number(object, "geomean_high", summary->speedup.high);
    cJSON *warnings = json_add(object, "warnings", cJSON_CreateArray());
    for (size_t i = 0; i < run->first->warnings.count; i++)
        json_add_text(warnings, NULL, run->first->warnings.items[i]);
}

static void add_findings(cJSON *root, const comparison *self)
{
    cJSON *differences = json_add(root, "differences", cJSON_CreateArray());
    for (size_t i = 0; i < self->difference_count; i++) {
        cJSON *object = json_add(differences, NULL, cJSON_CreateObject());
        json_add_text(object, "what", self->differences[i].what);
        json_add_text(object, "run", self->runs.items[self->differences[i].run].name);
        json_add_text(object, "value", self->differences[i].value);
    }
    cJSON *nodes = json_add(root, "nodes", cJSON_CreateArray());
    for (size_t i = 0; i < self->node_count; i++) {
        cJSON *object = json_add(nodes, NULL, cJSON_CreateObject());
        json_add_text(object, "host", self->nodes[i].report->machine.host);
        json_add_number(object, "speed", self->nodes[i].speed);
        json_add_text(object, "basis", self->nodes[i].basis);
        json_add(object, "slow", cJSON_CreateBool(self->nodes[i].slow));
    }
}

static void add_summaries(cJSON *parent, const char *name, const comparison *self,
                          const summary_list *list, bool explains)
{
    cJSON *array = json_add(parent, name, cJSON_CreateArray());
    for (size_t i = 0; i < list->count; i++) {
        const comparison_summary *each = &list->items[i];
        cJSON *object = json_add(array, NULL, cJSON_CreateObject());
        json_add_text(object, "run", self->runs.items[each->run].name);
        json_add_text(object, "name", each->name);
        json_add_number(object, "matched", (double)each->matched);
        json_add_number(object, "geomean", each->speedup.value);
        if (explains) {
            json_add_number(object, "one_core", each->one_core);
            json_add_number(object, "more_cores", each->more_cores);
            json_add_number(object, "rest",
                            each->speedup.value / each->one_core / each->more_cores);
        }
    }
}

static void add_join(cJSON *parent, const comparison *self, const comparison_join *join)
{
    add_summaries(parent, "limits", self, &join->limits, true);
    add_summaries(parent, "ops", self, &join->ops, false);
    add_summaries(parent, "variants", self, &join->variants, false);
    cJSON *rows = json_add(parent, "rows", cJSON_CreateArray());
    for (size_t i = 0; i < join->rows.count; i++) {
        flat_row row = flatten(self, &join->rows.items[i]);
        json_add_record(rows, NULL, row_fields, &row);
    }
}

static void write_as_json(FILE *stream, const comparison *self)
{
    cJSON *root = allocated(cJSON_CreateObject());
    json_add_text(root, "baseline", self->runs.items->name);
    json_add_number(root, "fail_slower", self->settings.fail_slower);
    json_add_text(root, "gate", comparison_gate(self));
    cJSON *runs = json_add(root, "runs", cJSON_CreateArray());
    for (size_t i = 0; i < self->runs.count; i++)
        add_run(runs, &self->runs.items[i], &self->main.runs.items[i]);
    add_findings(root, self);
    add_join(root, self, &self->main);
    add_join(json_add(root, "widest", cJSON_CreateObject()), self, &self->widest);
    json_write(stream, root);
}

static void write_as_csv(FILE *stream, const comparison *self)
{
    csv out = {.stream = stream};
    csv_add_record(&out, row_fields, NULL);
    csv_end_row(&out);
    for (size_t i = 0; i < self->main.rows.count; i++) {
        flat_row row = flatten(self, &self->main.rows.items[i]);
        csv_add_record(&out, row_fields, &row);
        csv_end_row(&out);
    }
}

void comparison_write(FILE *stream, output_format format, const comparison *self, terminal shown_on)
{
    if (format == FORMAT_JSON) {
        write_as_json(stream, self);
    } else if (format == FORMAT_CSV) {
        write_as_csv(stream, self);
    } else {
        page out = page_for(stream, format, shown_on);
        comparison_write_answer(&out, self);
        comparison_write_summaries(&out, self);
        comparison_write_rows(&out, self);
    }
}
