#include "harness/plan/plan.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/definition/op_file.h"
#include "harness/definition/sizes.h"
#include "harness/load/registry.h"
#include "harness/machine/clock.h"
#include "harness/machine/limits.h"
#include "harness/measure/definition.h"
#include "harness/plan/shard.h"

static bool check_library(const char *pair, failure *why)
{
    const char *equals = strchr(pair, '=');
    if (!equals || !equals[1] || strlen(equals) >= PATH_MAX)
        return fail(why, "'%.80s' is not NAME=PATH", pair);
    text_list names = {0};
    const tb_variant *variant;
    for (size_t i = 0; (variant = registry_at(NULL, i)); i++)
        if (variant->load && !text_list_has(&names, variant->name))
            text_list_add(&names, variant->name);
    char *name = text_format("%.*s", (int)(equals - pair), pair);
    size_t index;
    bool ok =
        text_choose("library", name, (const char *const *)names.items, names.count, &index, why);
    free(name);
    text_list_free(&names);
    return ok;
}

static bool check_code_options(const settings *options, bool has_op_file, failure *why)
{
    const text_list *libraries = settings_all(options, "library");
    for (size_t i = 0; i < libraries->count; i++)
        if (!check_library(libraries->items[i], why))
            return fail_at(why, "--library");
    const char *packed = settings_get(options, "packed");
    const char *stray = settings_get(options, "define")                   ? "define"
                        : packed                                          ? "packed"
                        : settings_get(options, "cflags") && !has_op_file ? "cflags"
                                                                          : NULL;
    for (size_t i = 0; key_at(i); i++)
        stray = settings_get(options, key_at(i)) ? key_at(i) : stray;
    if (stray && !settings_get(options, "kernel"))
        return fail(why, "--%s is for a --kernel, and there is none", stray);
    if (packed && (!*packed || strlen(packed) >= sizeof((kernel_entry *)0)->function))
        return fail(why, "--packed needs the name of a function, of up to 255 characters");
    return true;
}

static bool read_seconds(const settings *options, const char *key, double *seconds, failure *why)
{
    const char *text = settings_get(options, key);
    return !text ||
           (text_to_seconds(text, seconds, why) &&
            ((*seconds > 0 && *seconds <= 1e6) ||
             fail(why, "give more than 0 seconds, and at most a million"))) ||
           fail_at(why, "--%s", key);
}

static bool read_precision(method *self, const settings *options, failure *why)
{
    double given;
    self->budget = self->is_tuning ? PRESET_TUNING_SECONDS : 0;
    if (!read_seconds(options, "budget", &self->budget, why) ||
        !settings_percentage(options, "precision", &given, why))
        return false;
    self->precision = !isnan(given) ? given : self->budget > 0 ? PRESET_PRECISION : 0;
    return given != 0 || fail(why, "--precision: give more than 0%%");
}

/* The kernels' pragmas are read with each --define macro at its first value. */
static bool open_kernels(plan *self, failure *why)
{
    settings first = settings_combination(&self->sweeps.defines, 0);
    self->kernels.are_submissions = self->method.is_grading;
    bool ok = kernel_files_open(self->options, &first, &self->kernels, why);
    settings_free(&first);
    return ok;
}

bool plan_start(plan *self, run_mode mode, run_purpose purpose, const settings *options,
                const char *program, const char *op_file, failure *why)
{
    *self = (plan){.options = options, .op_file = op_file, .started = clock_now()};
    self->method = (method){
        .mode = mode,
        .is_tuning = purpose == PURPOSE_TUNE,
        .is_grading = purpose == PURPOSE_GRADE,
        .is_strict = settings_get(options, "strict") || purpose == PURPOSE_GRADE,
        .is_gated = settings_get(options, "fail-slower"),
        .in_process = settings_get(options, "in-process"),
        .has_kernels = settings_get(options, "kernel"),
        .machine = topology_read(limit_of_cores("")),
        .memory = limit_of_memory(""),
        .program = program,
        .seconds = PRESET_SECONDS,
        .seed = PRESET_SEED,
        .device = -1,
    };
    return shard_parse(settings_get(options, "shard"), &self->shard, &self->shards, why) &&
           check_code_options(options, op_file, why) &&
           read_precision(&self->method, options, why) &&
           sweeps_read(options, &self->sweeps, why) && open_kernels(self, why) &&
           sweeps_open_where(options, &self->sweeps, &self->kernels, why);
}

static bool read_method(method *self, const settings *options, failure *why)
{
    const text_list *inputs = settings_all(options, "input");
    for (size_t i = 0; i < inputs->count; i++)
        text_list_add(&self->inputs, inputs->items[i]);
    self->battery_arguments = text_copy("");
    if (self->mode == MODE_BATTERY || settings_get(options, "packed")) {
        settings_spell(options, "dtype", &self->battery_arguments);
        settings_spell(options, "layout", &self->battery_arguments);
        settings_spell(options, "set", &self->battery_arguments);
    }
    uint64_t device = UINT64_MAX;
    bool ok = read_seconds(options, "time", &self->seconds, why) &&
              read_seconds(options, "timeout", &self->timeout, why) &&
              settings_whole(options, "seed", 0, UINT64_MAX, &self->seed, why) &&
              settings_whole(options, "device", 0, MAX_DEVICE, &device, why);
    self->device = device == UINT64_MAX ? -1 : (int)device;
    return ok;
}

static void add_tuned_problems(const report_list *tuned, const op *kind, settings *options)
{
    for (const report *source = tuned->items; source && source < tuned->items + tuned->count;
         source++)
        for (size_t i = 0; i < source->tuning_count; i++)
            if (strcmp(source->tunings[i].op, kind->name) == 0)
                settings_add(options, "problem", source->tunings[i].problem);
}

/* By default, the type comes from the kernels, and the problems from --tuned. */
static bool choose_problems(const plan *self, job *in, const settings *given, failure *why)
{
    method *how = &in->method;
    const char *dtype = kernel_files_shared_dtype(&self->kernels);
    settings options = {0}, typed = {0};
    if (dtype && !in->op->file)
        settings_set(&typed, "dtype", dtype);
    if (!settings_get(given, "problem") &&
        (!settings_get(given, "input") || op_is_quantised(in->op)))
        settings_override(&options, &typed);
    settings_override(&options, given);
    if (!selection_is_explicit(given))
        add_tuned_problems(&self->sweeps.tuned, in->op, &options);
    bool ok = how->mode == MODE_BATTERY
                  ? selection_edge_cases(in->op, &options, &in->problems, why)
                  : selection_expand(in->op, &options, how->memory, &in->problems, why);

    /* The search for caveats uses all the edge cases, whatever problems the options ask for. It
     * keeps the given options for a --packed function, which cannot decline a problem, and for an
     * op file, whose cases vary only in size. */
    failure none_suits;
    bool only_sizes_change = settings_get(given, "packed") || in->op->file;
    if (ok && how->has_kernels && how->mode != MODE_BATTERY)
        selection_edge_cases(in->op, only_sizes_change ? given : &typed, &how->edge_cases,
                             &none_suits);
    settings_free(&typed);
    settings_free(&options);
    return ok;
}

static void warn_of_unset_scalars(definition *opened, const settings *options)
{
    const outline *described = op_file_outline();
    settings set = {0};
    failure told_elsewhere;
    settings_gather(options, "set", &set, &told_elsewhere);
    for (size_t i = 0; !settings_get(options, "problem") && i < described->count; i++) {
        const parameter *each = &described->parameters[i];
        bool is_set = each->kind != PARAMETER_SCALAR || !isnan(each->preset);
        for (size_t j = 0; j < set.count; j++)
            is_set |= text_equal(set.items[j].key, each->name);
        failure warning;
        failure_set(&warning,
                    "%s defaults to %g; choose a value with --set %s=VALUE or `#pragma tbench "
                    "set.%s=VALUE`",
                    each->name, sizes_start(described).of[i], each->name, each->name);
        if (!is_set)
            definition_warn(opened, warning.text);
    }
    settings_free(&set);
}

static bool open_op_file(plan *self, job *in, const settings *options, failure *why)
{
    file_note_input(self->op_file);
    if (!definition_open(&self->definition, self->op_file, &in->method, &self->kernels, why))
        return false;
    in->op = op_at(0);
    in->method.definition = self->definition;
    in->method.op_folder = self->kernels.folder;
    warn_of_unset_scalars(self->definition, options);
    return true;
}

/* Runs an op file's definition on the first problem, so that most of its faults show before any
 * output is written. The run reuses the answers. */
static bool try_definition(const plan *self, const job *in, failure *why)
{
    if (!self->definition || in->method.mode == MODE_BATTERY || self->shard > 0)
        return true;
    char *path;
    bool ok = definition_answer(self->definition, in->problems.items[0].text, &in->method.inputs,
                                &path, why) == ANSWERS_READY;
    free(path);
    return ok;
}

bool plan_add(plan *self, const op *kind, const settings *options, failure *why)
{
    job added = {.op = kind, .method = self->method};
    bool ok = read_method(&added.method, options, why) &&
              (kind || open_op_file(self, &added, options, why)) &&
              choose_problems(self, &added, options, why) &&
              variants_choose(&added, options, &self->kernels, &self->sweeps, &self->gpus, why) &&
              candidates_choose(&added, options, &self->sweeps, &self->kernels, why) &&
              try_definition(self, &added, why);
    added.method.problem_count = added.problems.count;
    size_t problems = self->problem_count + added.problems.count;
    size_t results = self->result_count + added.problems.count * added.candidate_count;
    if (ok && (problems > MAX_PROBLEMS || results > MAX_RESULTS))
        ok = fail(why, "more than the limit of %d problems or %d results", MAX_PROBLEMS,
                  MAX_RESULTS);
    if (!ok) {
        job_free(&added);
        return false;
    }
    self->problem_count = problems;
    self->result_count = results;
    self->jobs = grow(self->jobs, self->job_count, sizeof added);
    self->jobs[self->job_count++] = added;
    return true;
}

/* A dump writes only into its numbered folders. */
static bool is_dumped_over(const char *path, const char *dump_folder)
{
    char *file = allocated(realpath(path, NULL));
    bool is_inside = false;
    for (char *slash; !is_inside && (slash = strrchr(file, '/'));) {
        bool is_numbered = slash[1] && !slash[1 + strspn(slash + 1, "0123456789")];
        *slash = '\0';
        is_inside = is_numbered && file_is_same(file, dump_folder);
    }
    free(file);
    return is_inside;
}

bool plan_finish(plan *self, failure *why)
{
    if (!sweeps_check(&self->sweeps, why))
        return false;
    const char *folder = settings_get(self->options, "dump");
    if (!folder)
        return true;
    if (!file_make_folder(folder, why))
        return false;
    self->dump_folder = allocated(realpath(folder, NULL)); /* a kernel may change directory */

    bool ok = true;
    for (job *in = self->jobs; in < self->jobs + self->job_count; in++) {
        const text_list *inputs = &in->method.inputs;
        in->method.dump_folder = self->dump_folder;
        for (size_t i = 0; ok && i < inputs->count; i++)
            ok = !is_dumped_over(inputs->items[i], folder) ||
                 fail(why, "--dump %s could overwrite --input %s", folder, inputs->items[i]);
    }
    return ok;
}

void plan_free(plan *self)
{
    for (size_t i = 0; i < self->job_count; i++)
        job_free(&self->jobs[i]);
    free(self->jobs);
    free(self->dump_folder);
    definition_close(self->definition);
    kernel_files_free(&self->kernels);
    sweeps_free(&self->sweeps);
}
