#include "harness/report/read.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/file.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"

/* NULL for a member that is absent or null, and for any member of NULL. */
static const cJSON *member(const cJSON *object, const char *name)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, name);
    return cJSON_IsNull(item) ? NULL : item;
}

static bool is_amount(const cJSON *item)
{
    return cJSON_IsNumber(item) && isfinite(item->valuedouble) && item->valuedouble >= 0;
}

static bool is_whole(const cJSON *item)
{
    return is_amount(item) && item->valuedouble <= INT_MAX &&
           item->valuedouble == floor(item->valuedouble);
}

static bool read_status(const char *name, result_status *status, failure *why)
{
    const char *names[STATUS_UNAVAILABLE + 1];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        names[i] = status_name((result_status)i);
    size_t index;
    if (!text_choose("status", name, names, COUNT_OF(names), &index, why))
        return false;
    *status = (result_status)index;
    return true;
}

static bool read_field(const cJSON *item, const field *which, void *record, failure *why)
{
    void *value = field_in(which, record);
    if (which->kind == FIELD_NUMBER) {
        if (!is_amount(item))
            return fail(why, "\"%s\" is not a finite number of 0 or more", which->name);
        *(double *)value = item->valuedouble;
    } else if (which->kind == FIELD_WHOLE) {
        if (!is_whole(item))
            return fail(why, "\"%s\" is not a whole number from 0 to %d", which->name, INT_MAX);
        *(int *)value = item->valueint;
    } else if (which->kind == FIELD_FLAG) {
        if (!cJSON_IsBool(item))
            return fail(why, "\"%s\" is not true or false", which->name);
        *(bool *)value = cJSON_IsTrue(item);
    } else if (!cJSON_IsString(item)) {
        return fail(why, "\"%s\" is not a string", which->name);
    } else if (which->kind == FIELD_STATUS) {
        return read_status(item->valuestring, value, why);
    } else {
        *(char **)value = text_copy(item->valuestring);
    }
    return true;
}

static bool read_record(const cJSON *object, const field *fields, void *record, failure *why)
{
    if (object && !cJSON_IsObject(object))
        return fail(why, "not an object");
    fields_clear(fields, record);
    for (const field *each = fields; each->name; each++) {
        const cJSON *item = member(object, each->name);
        if (item && !read_field(item, each, record, why))
            return false;
    }
    return true;
}

static bool read_part(const cJSON *parent, const char *name, const field *fields, report *self,
                      failure *why)
{
    return read_record(member(parent, name), fields, self, why) || fail_at(why, "%s", name);
}

typedef bool item_reader(const cJSON *item, void *target, failure *why);

static bool read_array(const cJSON *parent, const char *name, item_reader *read, void *target,
                       failure *why)
{
    const cJSON *array = member(parent, name), *item;
    if (array && !cJSON_IsArray(array))
        return fail(why, "\"%s\" is not an array", name);
    size_t index = 0;
    cJSON_ArrayForEach (item, array) {
        if (!read(item, target, why))
            return fail_at(why, "%s[%zu]", name, index);
        index++;
    }
    return true;
}

static bool read_text(const cJSON *item, void *list, failure *why)
{
    if (!cJSON_IsString(item))
        return fail(why, "not a string");
    text_list_add(list, item->valuestring);
    return true;
}

static bool read_sample(const cJSON *item, void *target, failure *why)
{
    result *self = target;
    if (!is_amount(item))
        return fail(why, "not a finite number of 0 or more");
    self->samples = grow(self->samples, self->sample_count, sizeof *self->samples);
    self->samples[self->sample_count++] = item->valuedouble;
    return true;
}

static bool read_ceiling(const cJSON *item, void *target, failure *why)
{
    return read_record(item, ceiling_fields, report_add_ceiling(target), why);
}

static bool read_device(const cJSON *item, void *target, failure *why)
{
    return read_record(item, device_fields, report_add_device(target), why);
}

static bool read_caveat(const cJSON *item, void *target, failure *why)
{
    report_caveat *self = result_add_caveat(target);
    return read_record(item, caveat_fields, self, why) &&
           (self->kind || fail(why, "\"kind\" is missing"));
}

/* For old reports, which have no `library` field. In those, only a library's `impl` has a version
 * and no compiler flags. */
static bool seems_library(const result *self)
{
    char *version = version_in(self->impl);
    bool seems = version && !self->device && !strstr(self->impl, " -");
    free(version);
    return seems;
}

static bool read_result(const cJSON *item, void *target, failure *why)
{
    static const char *const required[] = {"op", "problem", "variant", "status"};
    result *self = report_add_result(target);
    self->threads = 1;
    if (!read_record(item, result_fields, self, why) ||
        !read_record(item, later_result_fields, self, why))
        return false;
    for (size_t i = 0; i < COUNT_OF(required); i++)
        if (!member(item, required[i]))
            return fail(why, "\"%s\" is missing", required[i]);
    if (!self->params)
        self->params = text_copy("");
    if (!member(item, "library"))
        self->library = seems_library(self);
    return read_array(item, "caveats", read_caveat, self, why) &&
           read_array(item, "samples", read_sample, self, why);
}

static bool read_point(const cJSON *item, void *target, failure *why)
{
    return read_record(item, point_fields, tuning_add_point(target), why);
}

static bool read_tuning(const cJSON *item, void *target, failure *why)
{
    report_tuning *self = report_add_tuning(target);
    return read_record(item, tuning_fields, self, why) &&
           ((self->op && self->problem && self->variant && self->outcome) ||
            fail(why, "\"op\", \"problem\", \"variant\" or \"outcome\" is missing")) &&
           read_array(item, "points", read_point, self, why);
}

static bool check_schema(const cJSON *root, failure *why)
{
    const cJSON *schema = member(root, "schema");
    if (!is_whole(schema) || schema->valueint == 0)
        return fail(why, "not a tbench report: it has no \"schema\" number");
    if (schema->valueint > REPORT_SCHEMA)
        return fail(why, "the report's schema is %d, and this tbench reads %d; use a newer tbench",
                    schema->valueint, REPORT_SCHEMA);
    if (!member(root, "results"))
        return fail(why, "not a tbench report: it has no \"results\"");
    return true;
}

static report *add_report(report_list *list)
{
    list->items = grow(list->items, list->count, sizeof *list->items);
    return &list->items[list->count++];
}

static bool read_report(const cJSON *root, report *self, failure *why)
{
    self->run.complete = true;
    const cJSON *machine = member(root, "machine");
    return check_schema(root, why) && read_part(root, "tbench", tbench_fields, self, why) &&
           read_part(root, "run", run_fields, self, why) &&
           read_part(root, "run", later_run_fields, self, why) &&
           read_array(member(root, "run"), "command", read_text, &self->run.command, why) &&
           read_part(root, "machine", machine_fields, self, why) &&
           read_part(root, "machine", later_machine_fields, self, why) &&
           read_part(machine, "caches", cache_fields, self, why) &&
           read_array(machine, "ceilings", read_ceiling, self, why) &&
           read_array(machine, "devices", read_device, self, why) &&
           read_array(root, "warnings", read_text, &self->warnings, why) &&
           read_part(root, "gate", gate_fields, self, why) &&
           read_array(member(root, "gate"), "notes", read_text, &self->gate.notes, why) &&
           read_array(root, "tuning", read_tuning, self, why) &&
           read_array(root, "results", read_result, self, why);
}

bool reports_parse(report_list *self, const char *text, failure *why)
{
    cJSON *root;
    if (!json_parse(text, &root, why))
        return fail_at(why, "not a readable report");
    const cJSON *item = cJSON_IsArray(root) && root->child ? root->child : root;
    while (item && read_report(item, add_report(self), why))
        item = item->next;
    bool ok = item == NULL;
    cJSON_Delete(root);
    return ok;
}

static bool read_file(report_list *self, const char *path, failure *why)
{
    char *text;
    if (!file_read_text(path, REPORT_SIZE_LIMIT, &text, why))
        return false;
    bool ok = reports_parse(self, text, why) || fail_at(why, "%s", path);
    for (size_t i = 0; i < self->count; i++)
        self->items[i].path = text_copy(path);
    free(text);
    return ok;
}

bool reports_read(report_list *self, const text_list *paths, failure *why)
{
    struct {
        report_list reports;
        bool ok;
        failure why;
    } *files = allocate(paths->count, sizeof *files);

    /* Parsing samples is most of the time that a fleet's comparison takes. Each thread holds a
     * file's whole tree, so there are only a few. */
#pragma omp parallel for schedule(dynamic) num_threads(4) if (paths->count > 4)
    for (size_t i = 0; i < paths->count; i++)
        files[i].ok = read_file(&files[i].reports, paths->items[i], &files[i].why);

    bool ok = true;
    for (size_t i = 0; i < paths->count; i++) {
        if (ok && !files[i].ok)
            *why = files[i].why;
        ok &= files[i].ok;
        for (size_t j = 0; j < files[i].reports.count; j++)
            *add_report(self) = files[i].reports.items[j];
        free(files[i].reports.items);
    }
    free(files);
    return ok;
}

void reports_free(report_list *self)
{
    for (size_t i = 0; i < self->count; i++)
        report_free(&self->items[i]);
    free(self->items);
    *self = (report_list){0};
}
