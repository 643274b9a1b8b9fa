#include "harness/run/measure.h"

#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/diagnose/diagnose.h"
#include "harness/measure/peak.h"
#include "harness/measure/record.h"
#include "harness/measure/roofline.h"
#include "harness/measure/turns.h"
#include "harness/report/timings.h"

#define SCREENING_SHARE 0.2 /* of a timed problem, for the progress line */

bool run_must_redo(run_state *self, const method *how, const op *kind)
{
    const kernel_file *file =
        run_is_cut_short(&self->mishaps) ? NULL : kernel_files_take_rebuilt(self->kernels);
    if (!file)
        return false;
    findings_free(&self->findings);
    if (status_is_failure(method_load(how, &(variant_info){.op = kind, .file = file}).status))
        failure_set(&self->mishaps.fault, "%s has changed during the run", file->source->path);
    else
        report_warn(self->report,
                    "%s has changed during the run; all its results are for the earlier version",
                    file->source->path);
    return true;
}

static void verify_and_time(run_state *self, const problem_run *in, measurement *all, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        in->on_progress(in->listener, SCREENING_SHARE * (double)i / (double)count);
        findings_screen(findings_of(&self->findings, all[i].who), &all[i], false);
    }
    turns_take(in, all, count, SCREENING_SHARE);
    for (measurement *own = all; own < all + count; own++) {
        if (own->verified && !own->reproduce)
            diagnose(own, NULL, &findings_of(&self->findings, own->who)->diagnosis_seconds);
        peak_check(own, self->report);
    }
}

static void warn_of_contradictions(report *into, size_t first)
{
    group results = {0};
    for (size_t i = first; i < into->result_count; i++)
        group_add(&results, (entry){&into->results[i], into, 0});
    for (size_t i = first; i < into->result_count; i++)
        if (speedup_contradicts_times(&results, &into->results[i]))
            report_warn(into,
                        "the speed-up of %s contradicts its time; the machine was too unsteady to "
                        "measure it",
                        into->results[i].variant);
    group_free(&results);
}

static void record_all(run_state *self, const problem_run *in, const measurement *all, size_t count)
{
    const method *how = in->method;
    report *into = self->report;
    size_t first = into->result_count;
    for (const measurement *own = all; own < all + count; own++) {
        const variant_traits *has = &own->who->variant->traits;
        result *row = record(into, own, turns_baseline(in, all, count, own));
        if (!row || row->status != STATUS_OK)
            continue;
        record_kin(row, own, all, count);
        if (how->is_grading)
            ranking_keep(&self->ranking, (size_t)(row - into->results), &own->seconds);
        const report_device *device =
            has->is_on_device ? roofline_device_of(how, into, own->who) : NULL;
        if (device)
            roofline_rate_on_device(row, device);
        else if (has->is_on_device || own->clues.has_accelerator)
            row->device = text_copy(has->is_on_device ? has->device_api_name : "an accelerator");
        else
            roofline_ceilings(how, into, row->threads);
    }
    roofline_rate(how, into, first);
    warn_of_contradictions(into, first);
}

void measure_problem(run_state *self, const problem_run *in, const candidate *candidates,
                     size_t count)
{
    measurement *all = allocate(count, sizeof *all);
    for (bool is_done = false; !is_done;) {
        for (size_t i = 0; i < count; i++)
            all[i] = measurement_for(&candidates[i], in);
        verify_and_time(self, in, all, count);
        is_done = !run_must_redo(self, in->method, in->problem.op);
        if (is_done)
            record_all(self, in, all, count);
        for (size_t i = 0; i < count; i++)
            measurement_free(&all[i]);
    }
    free(all);
}

void check_problem(run_state *self, const problem_run *in, const candidate *who)
{
    for (bool is_done = false; !is_done;) {
        measurement own = measurement_for(who, in);
        findings_screen(findings_of(&self->findings, who), &own, true);
        is_done = !run_must_redo(self, in->method, in->problem.op);
        if (is_done)
            record(self->report, &own, NULL);
        measurement_free(&own);
    }
}
