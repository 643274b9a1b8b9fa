/* One report is a JSON object; several are an array of them. */
#include <math.h>
#include <stdlib.h>

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/report/params.h"
#include "harness/report/throughput.h"
#include "harness/report/writers.h"

static cJSON *json_of_field(const field *which, const void *record)
{
    const void *value = field_in(which, record);
    switch (which->kind) {
    case FIELD_TEXT: return json_of_text(*(char *const *)value);
    case FIELD_NUMBER: return json_of_number(*(const double *)value);
    case FIELD_WHOLE: return json_of_number(*(const int *)value);
    case FIELD_FLAG: return cJSON_CreateBool(*(const bool *)value);
    case FIELD_STATUS: return json_of_text(status_name(*(const result_status *)value));
    }
    return NULL;
}

static void add_fields(cJSON *object, const field *fields, const void *record)
{
    for (const field *each = fields; each->name; each++)
        json_add(object, each->name, json_of_field(each, record));
}

cJSON *json_add_record(cJSON *parent, const char *name, const field *fields, const void *record)
{
    cJSON *object = json_add(parent, name, cJSON_CreateObject());
    add_fields(object, fields, record);
    return object;
}

static void add_texts(cJSON *parent, const char *name, const text_list *texts)
{
    cJSON *array = json_add(parent, name, cJSON_CreateArray());
    for (size_t i = 0; i < texts->count; i++)
        json_add_text(array, NULL, texts->items[i]);
}

/* tbench measures six digits. Another tool's report may have more, and keeps them. */
static void write_sample(FILE *stream, double seconds)
{
    char text[32];
    snprintf(text, sizeof text, "%.6g", seconds);
    if (strtod(text, NULL) != seconds)
        snprintf(text, sizeof text, "%.17g", seconds);
    fputs(text, stream);
}

/* Samples are most of a report, so a result's samples are one raw cJSON node, to save memory. */
static cJSON *json_of_samples(const result *self)
{
    if (self->sample_count == 0)
        return cJSON_CreateNull();

    char *text;
    size_t length;
    FILE *stream = allocated(open_memstream(&text, &length));
    fputc('[', stream);
    for (size_t i = 0, written = 0; i < self->sample_count; i++)
        if (isfinite(self->samples[i])) {
            fputs(written++ ? ", " : "", stream);
            write_sample(stream, self->samples[i]);
        }
    fputc(']', stream);
    fclose(stream);
    cJSON *array = cJSON_CreateRaw(text);
    free(text);
    return array;
}

static void add_machine(cJSON *root, const report *self)
{
    cJSON *machine = json_add_record(root, "machine", machine_fields, self);
    add_fields(machine, later_machine_fields, self);
    json_add_record(machine, "caches", cache_fields, self);
    cJSON *ceilings = json_add(machine, "ceilings", cJSON_CreateArray());
    for (size_t i = 0; i < self->machine.ceiling_count; i++)
        json_add_record(ceilings, NULL, ceiling_fields, &self->machine.ceilings[i]);
    cJSON *devices = json_add(machine, "devices", cJSON_CreateArray());
    for (size_t i = 0; i < self->machine.device_count; i++)
        json_add_record(devices, NULL, device_fields, &self->machine.devices[i]);
}

/* Adds `params` again as an object, in which numeric values are JSON numbers. */
static void add_parameters(cJSON *parent, const char *label)
{
    cJSON *object =
        json_add(parent, "parameters", label ? cJSON_CreateObject() : cJSON_CreateNull());
    settings all = params_of(label);
    for (size_t i = 0; i < all.count; i++) {
        const char *text = all.items[i].values.items[0];
        double number;
        failure is_text;
        json_add(object, all.items[i].key,
                 text_to_real(text, &number, &is_text) ? json_of_number(number)
                                                       : json_of_text(text));
    }
    settings_free(&all);
}

static void add_tunings(cJSON *root, const report *self)
{
    cJSON *tunings = json_add(root, "tuning", cJSON_CreateArray());
    for (const report_tuning *each = self->tunings; each < self->tunings + self->tuning_count;
         each++) {
        cJSON *object = json_add_record(tunings, NULL, tuning_fields, each);
        add_parameters(object, each->params);
        cJSON *points = json_add(object, "points", cJSON_CreateArray());
        for (size_t i = 0; i < each->point_count; i++)
            json_add_record(points, NULL, point_fields, &each->points[i]);
    }
}

static void add_result(cJSON *results, const result *self)
{
    cJSON *object = json_add_record(results, NULL, result_fields, self);
    add_fields(object, later_result_fields, self);
    add_parameters(object, self->params);
    cJSON *caveats = json_add(object, "caveats", cJSON_CreateArray());
    for (size_t i = 0; i < self->caveat_count; i++)
        json_add_record(caveats, NULL, caveat_fields, &self->caveats[i]);
    json_add(object, "samples", json_of_samples(self));
}

static cJSON *json_of_report(const report *self)
{
    cJSON *root = allocated(cJSON_CreateObject());
    json_add_number(root, "schema", REPORT_SCHEMA);
    json_add_record(root, "tbench", tbench_fields, self);
    cJSON *run = json_add_record(root, "run", run_fields, self);
    add_fields(run, later_run_fields, self);
    add_texts(run, "command", &self->run.command);
    add_machine(root, self);
    add_texts(root, "warnings", &self->warnings);
    if (self->gate.verdict)
        add_texts(json_add_record(root, "gate", gate_fields, self), "notes", &self->gate.notes);
    if (self->tuning_count > 0)
        add_tunings(root, self);
    throughput_add_to_json(root, self);

    cJSON *results = json_add(root, "results", cJSON_CreateArray());
    for (size_t i = 0; i < self->result_count; i++)
        add_result(results, &self->results[i]);
    return root;
}

void write_json(FILE *stream, const output_content *content)
{
    if (content->count == 1) {
        json_write(stream, json_of_report(content->reports));
        return;
    }
    /* One at a time, so that a fleet's reports need the memory of one. */
    fputs("[\n", stream);
    for (size_t i = 0; i < content->count; i++) {
        fputs(i ? ",\n" : "", stream);
        json_write(stream, json_of_report(&content->reports[i]));
    }
    fputs("]\n", stream);
}
