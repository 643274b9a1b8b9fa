#include "cli/measure.h"

#include <math.h>
#include <stdlib.h>

#include "cli/options.h"
#include "cli/outputs.h"
#include "cli/progress.h"
#include "harness/machine/clock.h"
#include "harness/run/roster.h"
#include "harness/run/run.h"
#include "harness/run/signals.h"
#include "harness/worker/registry.h"

/* ---- Narrowing the command line to one op of several ---- */

static bool has_variant(const op *kind, const char *name)
{
    return text_equal(name, "all") || registry_find(kind->name, name);
}

static bool has_dtype(const op *kind, const char *list)
{
    tb_dtype dtype;
    failure reported_elsewhere;
    if (strchr(list, ':'))
        return kind->mixes_dtypes;
    return dtype_parse(list, &dtype, &reported_elsewhere) && kind->dtypes & TB_TYPE(dtype);
}

static bool has_problem(const op *kind, const char *text)
{
    const op *named = NULL;
    settings parts = {0};
    failure reported_elsewhere;
    problem_split(text, &named, &parts, &reported_elsewhere);
    settings_free(&parts);
    return named == kind;
}

/* Drops the values that only other ops have, and tells whether that leaves the op a part. What no
 * op has stays, to be refused as usual. */
static bool narrow(settings *options, const settings *given, const char *key, const op *kind,
                   bool (*has)(const op *kind, const char *value))
{
    const text_list *values = settings_all(given, key);
    text_list kept = {0};
    for (size_t i = 0; i < values->count; i++) {
        bool is_known = false;
        for (size_t j = 0; op_at(j); j++)
            is_known |= has(op_at(j), values->items[i]);
        if (!is_known || has(kind, values->items[i]))
            text_list_add(&kept, values->items[i]);
    }
    if (kept.count < values->count) {
        settings_remove(options, key);
        for (size_t i = 0; i < kept.count; i++)
            settings_add(options, key, kept.items[i]);
    }
    bool takes_part = values->count == 0 || kept.count > 0;
    text_list_free(&kept);
    return takes_part;
}

bool measure_add_job(plan *to, const invocation *call, const op *kind, const settings *run,
                     failure *why)
{
    static const char *const sizes[] = {"size", "shapes", "problem", "input"};
    const settings *given = &call->options;
    settings options = {0};
    settings_override(&options, run);
    for (size_t i = 0; selection_is_explicit(given) && i < sizeof sizes / sizeof *sizes; i++)
        settings_remove(&options, sizes[i]);
    if (settings_get(given, "variant") || settings_get(given, "kernel")) {
        settings_remove(&options, "variant");
        settings_remove(&options, "baseline");
        settings_remove(&options, "param");
    }
    settings_override(&options, given);

    narrow(&options, given, "baseline", kind, has_variant);
    bool takes_part = narrow(&options, given, "variant", kind, has_variant) &&
                      narrow(&options, given, "dtype", kind, has_dtype) &&
                      narrow(&options, given, "problem", kind, has_problem);
    bool ok = !takes_part || plan_add(to, kind, &options, why);
    settings_free(&options);
    return ok;
}

/* ---- The exit status ---- */

/* Whether it was asked for on the command line, and not by default, by `all` or by a suite. */
static bool was_named(const invocation *call, const contestant *who)
{
    const text_list *names = settings_all(&call->options, "variant");
    const char *baseline = settings_get(&call->options, "baseline");
    for (size_t i = 0; who->variant && i < names->count; i++)
        if (registry_find(who->variant->op, names->items[i]) == who->variant)
            return true;
    return !who->variant || (baseline && registry_find(who->variant->op, baseline) == who->variant);
}

/* Its first result, if it has some and in none of them did it run. */
static const result *never_ran(const report *of, const char *name)
{
    const result *first = NULL;
    for (const result *row = of->results; row < of->results + of->result_count; row++) {
        if (strcmp(row->variant, name) != 0)
            continue;
        if (row->status < STATUS_UNSUPPORTED)
            return NULL;
        first = first ? first : row;
    }
    return first;
}

static bool check_named_ran(const invocation *call, const plan *done, const report *of,
                            failure *why)
{
    for (const job *in = done->jobs; in < done->jobs + done->job_count; in++)
        for (const contestant *who = in->contestants; who < in->contestants + in->contestant_count;
             who++) {
            const result *row = was_named(call, who) ? never_ran(of, who->name) : NULL;
            if (row)
                return fail(why, "%s is %s: %s", who->name, status_name(row->status), row->reason);
        }
    return true;
}

static bool trips_gate(const report *of, double tolerance)
{
    bool tripped = false;
    for (const result *row = of->results; row < of->results + of->result_count; row++) {
        failure note;
        if (row->speedup.high < 1 / (1 + tolerance)) {
            tripped = true;
            failure_set(&note, "%s is %.1f%% slower than %s (at least %.1f%%) on %s", row->variant,
                        100 / row->speedup.value - 100, row->baseline,
                        100 / row->speedup.high - 100, row->problem);
            complain(&note);
        }
    }
    return tripped;
}

static void warn_if_gate_is_blind(report *of)
{
    for (size_t i = 0; i < of->result_count; i++)
        if (of->results[i].status == STATUS_OK && isnan(of->results[i].speedup.high))
            report_warn(of, "--fail-slower cannot judge a speed-up without an interval; a longer "
                            "--time gives more samples");
}

static exit_status verdict(const invocation *call, const plan *done, const report *of,
                           double tolerance)
{
    failure why;
    if (!of->run.complete)
        return EXIT_INTERRUPTED;
    for (size_t i = 0; i < of->result_count; i++)
        if (status_is_failure(of->results[i].status))
            return EXIT_WRONG;
    if (!check_named_ran(call, done, of, &why))
        return complain(&why);
    return trips_gate(of, tolerance) ? EXIT_SLOWER : EXIT_RIGHT;
}

/* ---- The run ---- */

typedef struct {
    outputs outputs;
    output_content content;
    progress progress;
    double next_save;
} watcher;

static void on_progress(void *context, double share, const char *doing)
{
    progress_show(&((watcher *)context)->progress, share, doing);
}

/* Saving takes longer as the report grows, so it is held to a tenth of the run's time. A failure
 * here is left for the last save to report, since the disk may have room again by then. */
static void on_results(void *context)
{
    watcher *self = context;
    failure why;
    double start = clock_now();
    if (start < self->next_save)
        return;
    outputs_save(&self->outputs, &self->content, &why);
    double seconds = clock_now() - start;
    self->next_save = seconds < 0.01 ? 0 : start + 10 * seconds;
}

static exit_status carry_out(const invocation *call, const plan *ready, watcher *watch,
                             double tolerance)
{
    report made = run_begin_report(ready, call->word_count, call->words);
    watch->content = (output_content){.reports = &made, .count = 1};
    watch->progress = progress_start();
    on_results(watch);
    run_plan(ready, &(run_observer){watch, on_progress, on_results}, &made);
    progress_clear(&watch->progress);
    if (!isnan(tolerance))
        warn_if_gate_is_blind(&made);

    failure why;
    bool saved = outputs_save(&watch->outputs, &watch->content, &why);
    /* The table shows the warnings itself. */
    for (size_t i = 0; watch->outputs.format != FORMAT_TABLE && i < made.warnings.count; i++) {
        failure warning;
        failure_set(&warning, "warning: %s", made.warnings.items[i]);
        complain(&warning);
    }
    outputs_print(&watch->outputs, &watch->content);
    bool printed = outputs_flush(&why);
    exit_status status = verdict(call, ready, &made, tolerance);
    report_free(&made);
    watch->content.reports = NULL;
    return saved && printed ? status : complain(&why);
}

exit_status measure(const invocation *call, run_mode mode, job_source *add_jobs,
                    const void *context)
{
    watcher watch = {0};
    plan ready = {0};
    double tolerance;
    failure why;
    signals_watch(settings_get(&call->options, "in-process"));
    bool ok = options_percentage(&call->options, "fail-slower", &tolerance, &why) &&
              outputs_open(call, &watch.outputs, &why) &&
              plan_start(&ready, mode, &call->options, call->words[0], &why) &&
              add_jobs(&ready, call, context, &why) &&
              (ready.job_count > 0 || fail(&why, "none of the ops has all that was asked for")) &&
              plan_finish(&ready, &why);
    exit_status status = ok ? carry_out(call, &ready, &watch, tolerance) : complain(&why);
    plan_free(&ready);
    outputs_free(&watch.outputs);
    return status;
}
