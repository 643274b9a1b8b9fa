#include "cli/measure.h"

#include <unistd.h>

#include "cli/gate.h"
#include "cli/option_table.h"
#include "cli/outputs.h"
#include "cli/progress.h"
#include "cli/verdict.h"
#include "harness/machine/clock.h"
#include "harness/machine/signals.h"
#include "harness/run/describe.h"
#include "harness/run/run.h"
#include "harness/tune/tune.h"

typedef struct {
    outputs outputs;
    output_content content;
    progress progress;
    double next_save;
    bool is_unsaved;
} watcher;

/* An unfinished report with no results does not replace an existing file. Only the last save writes
 * a .h file, which the kernel being tuned may include, or a pipe, which takes one report. */
static bool save(const watcher *self, bool is_last, failure *why)
{
    const report *made = self->content.reports;
    bool ok = true;
    for (size_t i = 0; i < self->outputs.paths.count; i++) {
        const char *path = self->outputs.paths.items[i];
        if (!is_last && (text_ends_with(path, ".h") || self->outputs.held[i]))
            continue;
        if (made->result_count + made->tuning_count > 0 || made->run.complete ||
            self->outputs.held[i] || access(path, F_OK) != 0)
            ok &= output_save(path, &self->content, why);
    }
    return ok;
}

/* Saving takes longer as the report grows, so it is held to a tenth of the run's time. A failure
 * here is left for the last save to report, since the disk may have room again by then. */
static void on_results(void *context)
{
    watcher *self = context;
    failure why;
    double start = clock_now();
    self->is_unsaved = start < self->next_save;
    if (self->is_unsaved)
        return;
    save(self, false, &why);
    double seconds = clock_now() - start;
    self->next_save = seconds < 0.01 ? 0 : start + 10 * seconds;
}

static void on_progress(void *context, double share, const char *doing)
{
    watcher *self = context;
    progress_show(&self->progress, share, doing);
    if (self->is_unsaved)
        on_results(self);
}

static void on_variant(void *context, const char *name)
{
    progress_show_variant(&((watcher *)context)->progress, name);
}

static exit_status carry_out(const invocation *call, plan *ready, watcher *watch, double tolerance)
{
    report made = describe_run(ready, call->word_count, call->words);
    watch->content = (output_content){
        .reports = &made, .count = 1, .title = settings_get(&call->options, "title")};
    text_list foretold = verdict_foretell(call, ready);
    progress_start(&watch->progress);
    on_results(watch);
    failure why, mishap;
    run_observer observer = {watch,
                             on_progress,
                             on_results,
                             {on_variant, watch},
                             ready->method.is_tuning ? tune_problem : NULL};
    bool ran = run_plan(ready, &observer, &made, &mishap);
    progress_end(&watch->progress);
    exit_status of_gate = gate_judge(ready, &made, tolerance);

    bool saved = save(watch, true, &why);
    /* The table shows the warnings itself. */
    for (size_t i = 0; watch->outputs.format != FORMAT_TABLE && i < made.warnings.count; i++)
        fprintf(stderr, "tbench: warning: %s\n", made.warnings.items[i]);
    for (size_t i = 0; watch->outputs.format != FORMAT_TABLE && i < made.gate.notes.count; i++)
        fprintf(stderr, "tbench: %s\n", made.gate.notes.items[i]);
    outputs_print(&watch->outputs, &watch->content);
    bool printed = outputs_flush(&why);
    exit_status status = verdict(call, ready, &made, of_gate, &foretold);
    text_list_free(&foretold);
    report_free(&made);
    watch->content.reports = NULL;
    if (!saved || !printed)
        status = complain(&why);
    return ran ? status : complain(&mishap);
}

/* With an op file, the options were parsed before the op was known. */
static bool check_op_options(const invocation *call, failure *why)
{
    option row;
    for (size_t i = 0; call->op_file && option_at(i, &row); i++)
        if (row.op && settings_get(&call->options, row.name))
            return fail(
                why,
                "--%s is an option of built-in ops; an op file's scalar is given as in --set %s=1",
                row.name, row.name);
    return true;
}

exit_status measure(const invocation *call, run_mode mode, job_source *add_jobs,
                    const void *context)
{
    watcher watch = {0};
    plan ready = {0};
    double tolerance;
    failure why;
    bool in_process = settings_get(&call->options, "in-process");
    signals_watch(in_process, true); /* while input is read */
    bool ok = check_op_options(call, &why) &&
              settings_percentage(&call->options, "fail-slower", &tolerance, &why) &&
              outputs_open(call, &watch.outputs, &why) &&
              plan_start(&ready, mode, call->purpose, &call->options, call->words[0], call->op_file,
                         &why) &&
              add_jobs(&ready, call, context, &why) &&
              (ready.job_count > 0 || fail(&why, "no op supports this combination of options")) &&
              outputs_spare_inputs(&watch.outputs, &why) &&
              gate_check_plan(&ready, tolerance, &why) && plan_finish(&ready, &why);
    signals_watch(in_process, false); /* while reports are written */
    exit_status status = ok                      ? carry_out(call, &ready, &watch, tolerance)
                         : signals_interrupted() ? EXIT_INTERRUPTED
                                                 : complain(&why);
    plan_free(&ready);
    outputs_free(&watch.outputs);
    return status;
}
