#include "cli/repeat.h"

#include <stdlib.h>

#include "cli/measure.h"
#include "cli/narrow.h"
#include "cli/options.h"
#include "harness/base/memory.h"
#include "harness/load/registry.h"
#include "harness/machine/cpu.h"
#include "harness/report/groups.h"
#include "harness/report/params.h"

/* A report may come from a stranger, so each problem's settings go through the same checks as a
 * suite's run, which cannot name code to load or files to write. */
typedef struct {
    const char *path;
    group_list problems;
} repetition;

static void add_once(settings *run, const char *key, char *value)
{
    if (value && !text_list_has(settings_all(run, key), value))
        settings_add(run, key, value);
    free(value);
}

static void warn(plan *in, char *warning)
{
    if (!text_list_has(&in->kernels.warnings, warning))
        text_list_add(&in->kernels.warnings, warning);
    free(warning);
}

/* The built-in variant that a result is of, or NULL. One that ran twice is NAME#2. */
static const tb_variant *variant_of(const result *row)
{
    char *name = text_format("%.*s", (int)strcspn(row->variant, "#"), row->variant);
    const tb_variant *found = row->source || row->definition ? NULL : registry_find(row->op, name);
    free(name);
    return found;
}

/* The option's value on the stored command line, or NULL. Older reports record some settings only
 * there. */
static char *stored_option(const report *source, const char *name)
{
    const text_list *words = &source->run.command;
    const char *value = NULL;
    size_t length = strlen(name);
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (strncmp(word, "--", 2) != 0 || strncasecmp(word + 2, name, length) != 0)
            continue;
        if (word[2 + length] == '=')
            value = word + 3 + length;
        else if (!word[2 + length] && i + 1 < words->count)
            value = words->items[i + 1];
    }
    return text_copy(value);
}

static void add_threads(plan *to, const entry *item, settings *run)
{
    int threads = item->result->threads, cores = to->method.machine.cores;
    bool is_too_many = threads > cores && threads <= item->report->machine.cores;
    if (is_too_many && !settings_get(to->options, "threads"))
        warn(to, text_format("the stored run used %d threads, and this machine has only %d cores",
                             threads, cores));
    add_once(run, "threads", text_format("%d", is_too_many ? cores : threads));
}

static void add_isa(plan *to, const char *name, settings *run)
{
    tb_isa isa;
    failure lacks_it;
    if (name && !isa_parse(name, &isa, &lacks_it))
        warn(to, text_format("the stored run asks for %s, which this CPU does not have", name));
    else
        add_once(run, "isa", text_copy(name));
}

static void add_candidate(plan *to, const entry *item, const tb_variant *variant, settings *run)
{
    const result *row = item->result;
    if (variant->features & TB_THREADED)
        add_threads(to, item, run);
    add_once(run, "cache", text_copy(row->cache));
    settings label = params_of(row->params);
    add_isa(to, settings_get(&label, "isa") ? settings_get(&label, "isa") : row->isa_cap, run);
    for (const tb_param *each = variant->params;
         each < variant->params + TB_MAX_PARAMS && each->name; each++)
        if (settings_get(&label, each->name))
            add_once(run, "param",
                     text_format("%s=%s", each->name, settings_get(&label, each->name)));
    settings_free(&label);
    if (row->asked_seconds > 0 && !settings_get(run, "time"))
        add_once(run, "time", text_of_number(row->asked_seconds));
    if (row->baseline && strcmp(row->baseline, row->variant) == 0 && !strchr(row->variant, '#'))
        settings_set(run, "baseline", row->variant);
}

/* One problem's results, as a suite's run. It has no "variant" if none of them is built in. */
static settings run_of(plan *to, const group *results)
{
    settings run = {0};
    const entry *first = results->entries;
    settings_set(&run, "op", first->result->op);
    settings_set(&run, "problem", first->result->problem);
    group_list variants = groups_of(results, key_name);
    for (const group *each = variants.items; each < variants.items + variants.count; each++) {
        const tb_variant *variant = variant_of(each->entries->result);
        if (variant)
            settings_add(&run, "variant", variant->name);
        else
            warn(to,
                 text_format(
                     "%s is not built in, and is left out: no code that a report names is loaded",
                     each->key));
        for (size_t i = 0; variant && i < each->count; i++)
            add_candidate(to, &each->entries[i], variant, &run);
    }
    groups_free(&variants);
    add_once(&run, "seed", text_copy(first->report->run.seed));
    static const char *const from_command[] = {"time", "timeout"};
    for (size_t i = 0; i < COUNT_OF(from_command); i++)
        if (!settings_get(&run, from_command[i]))
            add_once(&run, from_command[i], stored_option(first->report, from_command[i]));
    return run;
}

static bool add_problem(plan *to, const repetition *self, const group *results, failure *why)
{
    const result *first = results->entries->result;
    settings run = run_of(to, results), options = {0};
    const op *kind;
    size_t jobs = to->job_count;
    bool names_others = settings_get(to->options, "variant") || settings_get(to->options, "kernel");
    bool ok = first->definition || (!settings_get(&run, "variant") && !names_others) ||
              (options_from_suite(&run, self->path, &kind, &options, why) &&
               narrow_and_add(to, kind, &options, why));
    listed_problem *added = to->job_count > jobs ? to->jobs[jobs].problems.items : NULL;
    if (added && !added->name)
        added->name = text_copy(first->name);
    if (added && strcmp(added->text, first->problem) == 0)
        added->part = (model_part){text_copy(first->model), first->model_uses, first->model_share};
    settings_free(&options);
    settings_free(&run);
    return ok || fail_at(why, "%s: %.200s", self->path, first->problem);
}

static bool add_jobs(plan *to, const invocation *call, const void *context, failure *why)
{
    (void)call;
    const repetition *self = context;
    for (size_t i = 0; i < self->problems.count; i++)
        if (!add_problem(to, self, &self->problems.items[i], why))
            return false;
    return to->job_count > 0 || fail(why,
                                     "%s has no result of a built-in variant, and no code that a "
                                     "report names is loaded; give --kernel or --variant",
                                     self->path);
}

static bool check_repeatable(const invocation *call, const report *source, failure *why)
{
    if (report_is_in_mode(source, "battery"))
        return fail(why, "%s is a report on the edge cases; repeat it with tbench check",
                    source->path);
    if (source->result_count > 0 && source->results->definition)
        return fail(
            why,
            "%s is a report on the op file %.200s, and no code that a report names is loaded; run "
            "that file yourself",
            source->path, source->results->definition);
    return !selection_is_explicit(&call->options) ||
           fail(why, "a report is repeated on its own problems; for others, use tbench OP");
}

exit_status repeat(const invocation *call, const report_list *stored)
{
    const report *first = stored->items;
    failure why;
    if (!check_repeatable(call, first, &why))
        return complain(&why);
    group all = {0};
    for (size_t i = 0; i < stored->count; i++)
        group_add_report(&all, &stored->items[i], i);
    repetition self = {first->path, groups_of(&all, key_problem)};

    invocation own = *call;
    own.options = (settings){0};
    if (first->tuning_count == 0) {
        add_once(&own.options, "precision", stored_option(first, "precision"));
        add_once(&own.options, "budget", stored_option(first, "budget"));
    }
    settings_override(&own.options, &call->options);
    exit_status status =
        measure(&own, report_is_in_mode(first, "check") ? MODE_CHECK : MODE_TIME, add_jobs, &self);
    settings_free(&own.options);
    groups_free(&self.problems);
    group_free(&all);
    return status;
}
