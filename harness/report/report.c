#include "harness/report/report.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/utf8.h"

result *report_add_result(report *self)
{
    self->results = grow(self->results, self->result_count, sizeof *self->results);
    result *added = &self->results[self->result_count++];
    fields_clear(result_fields, added);
    fields_clear(later_result_fields, added);
    return added;
}

report_ceiling *report_add_ceiling(report *self)
{
    report_machine *machine = &self->machine;
    machine->ceilings = grow(machine->ceilings, machine->ceiling_count, sizeof *machine->ceilings);
    report_ceiling *added = &machine->ceilings[machine->ceiling_count++];
    fields_clear(ceiling_fields, added);
    return added;
}

report_device *report_add_device(report *self)
{
    report_machine *machine = &self->machine;
    machine->devices = grow(machine->devices, machine->device_count, sizeof *machine->devices);
    report_device *added = &machine->devices[machine->device_count++];
    fields_clear(device_fields, added);
    return added;
}

report_tuning *report_add_tuning(report *self)
{
    self->tunings = grow(self->tunings, self->tuning_count, sizeof *self->tunings);
    report_tuning *added = &self->tunings[self->tuning_count++];
    fields_clear(tuning_fields, added);
    return added;
}

report_point *tuning_add_point(report_tuning *self)
{
    self->points = grow(self->points, self->point_count, sizeof *self->points);
    return &self->points[self->point_count++];
}

report_caveat *result_add_caveat(result *self)
{
    self->caveats = grow(self->caveats, self->caveat_count, sizeof *self->caveats);
    return &self->caveats[self->caveat_count++];
}

bool result_has_caveat(const result *self, const char *kind)
{
    for (size_t i = 0; i < self->caveat_count; i++)
        if (strcmp(self->caveats[i].kind, kind) == 0)
            return true;
    return false;
}

char *result_caveat_kinds(const result *self)
{
    char *kinds = NULL;
    for (size_t i = 0; i < self->caveat_count; i++)
        text_append(&kinds, "%s%s", i ? ", " : "", self->caveats[i].kind);
    return kinds;
}

char *version_in(const char *impl)
{
    char *found = NULL;
    text_list parts = text_split(impl ? impl : "", ",;");
    for (size_t i = 0; i < parts.count; i++)
        for (const char *dot = parts.items[i]; *dot && (dot = strchr(dot + 1, '.'));)
            if (isdigit((unsigned char)dot[-1]) && isdigit((unsigned char)dot[1])) {
                free(found);
                found = text_copy(parts.items[i]);
            }
    text_list_free(&parts);
    return found;
}

char *result_version(const result *self)
{
    return self->source ? NULL : version_in(self->impl);
}

double machine_ceiling(const report_machine *self, int threads, const char *bound)
{
    static const char *const bounds[] = {"fma", "int8", "l1", "l2", "l3", "dram"};
    for (size_t i = 0; bound && i < self->ceiling_count; i++) {
        const report_ceiling *each = &self->ceilings[i];
        double rates[] = {each->gflops,  each->int8_gops, each->l1_gbps,
                          each->l2_gbps, each->l3_gbps,   each->dram_gbps};
        for (size_t level = 0; each->threads == threads && level < COUNT_OF(bounds); level++)
            if (strcmp(bound, bounds[level]) == 0)
                return rates[level];
    }
    return NAN;
}

bool report_is_in_mode(const report *self, const char *mode)
{
    return self->run.mode && strcmp(self->run.mode, mode) == 0;
}

char *machine_cpu_name(const report_machine *self)
{
    const char *design = self->microarchitecture, *brand = self->cpu ? self->cpu : "";
    return design ? text_format("%s, %s", design, brand) : text_copy(brand);
}

void report_warn(report *self, const char *format, ...)
{
    char *warning;
    va_list arguments;
    va_start(arguments, format);
    warning = allocated(vasprintf(&warning, format, arguments) < 0 ? NULL : warning);
    va_end(arguments);

    utf8_make_printable(warning);
    if (!text_list_has(&self->warnings, warning))
        text_list_add(&self->warnings, warning);
    free(warning);
}

const char *status_name(result_status status)
{
    static const char *const names[] = {
        [STATUS_OK] = "ok",
        [STATUS_WRONG] = "wrong",
        [STATUS_CRASHED] = "crashed",
        [STATUS_TIMEOUT] = "timeout",
        [STATUS_ERROR] = "error",
        [STATUS_UNSUPPORTED] = "unsupported",
        [STATUS_UNAVAILABLE] = "unavailable",
    };
    return names[status];
}

static void result_free(result *self)
{
    for (size_t i = 0; i < self->caveat_count; i++)
        fields_free(caveat_fields, &self->caveats[i]);
    fields_free(result_fields, self);
    fields_free(later_result_fields, self);
    free(self->caveats);
    free(self->samples);
}

void report_drop_results(report *self, size_t kept)
{
    while (self->result_count > kept)
        result_free(&self->results[--self->result_count]);
}

void report_keep_results(report *self, bool (*keeps)(const result *, const void *),
                         const void *context)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->result_count; i++)
        if (keeps(&self->results[i], context))
            self->results[kept++] = self->results[i];
        else
            result_free(&self->results[i]);
    self->result_count = kept;
}

static void tuning_free(report_tuning *self)
{
    for (size_t i = 0; i < self->point_count; i++)
        fields_free(point_fields, &self->points[i]);
    fields_free(tuning_fields, self);
    free(self->points);
}

void report_free(report *self)
{
    report_drop_results(self, 0);
    for (size_t i = 0; i < self->machine.device_count; i++)
        fields_free(device_fields, &self->machine.devices[i]);
    for (size_t i = 0; i < self->tuning_count; i++)
        tuning_free(&self->tunings[i]);
    free(self->tunings);
    fields_free(gate_fields, self);
    text_list_free(&self->gate.notes);
    free(self->results);
    free(self->path);
    free(self->machine.devices);
    free(self->machine.ceilings);
    fields_free(tbench_fields, self);
    fields_free(run_fields, self);
    fields_free(machine_fields, self);
    fields_free(later_run_fields, self);
    fields_free(later_machine_fields, self);
    text_list_free(&self->run.command);
    text_list_free(&self->warnings);
    *self = (report){0};
}
