#include "harness/run/plan.h"

#include <stdlib.h>

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/machine/cpu.h"
#include "harness/machine/limits.h"
#include "harness/run/lineup.h"
#include "harness/run/shard.h"
#include "harness/worker/registry.h"

const char *plan_library(const plan *self, const char *variant)
{
    const text_list *pairs = settings_all(self->options, "library");
    size_t length = strlen(variant);
    for (size_t i = pairs->count; i-- > 0;)
        if (strncasecmp(pairs->items[i], variant, length) == 0 && pairs->items[i][length] == '=')
            return pairs->items[i] + length + 1;
    return NULL;
}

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

static bool check_code_options(const settings *options, failure *why)
{
    const text_list *libraries = settings_all(options, "library");
    for (size_t i = 0; i < libraries->count; i++)
        if (!check_library(libraries->items[i], why))
            return fail_at(why, "--library");
    const char *packed = settings_get(options, "packed");
    const char *stray = packed ? "packed" : settings_get(options, "cflags") ? "cflags" : NULL;
    for (size_t i = 0; key_at(i); i++)
        stray = settings_get(options, key_at(i)) ? key_at(i) : stray;
    if (stray && !settings_get(options, "kernel"))
        return fail(why, "--%s is for a --kernel, and there is none", stray);
    if (packed && (!*packed || strlen(packed) >= sizeof((assignment *)0)->packed))
        return fail(why, "--packed needs the name of a function, of up to 255 letters");
    return true;
}

bool plan_start(plan *self, run_mode mode, const settings *options, const char *program,
                failure *why)
{
    *self = (plan){
        .mode = mode,
        .options = options,
        .program = program,
        .machine = topology_read(limit_of_cores("")),
        .memory = limit_of_memory(""),
        .is_strict = mode != MODE_TIME || settings_get(options, "strict"),
        .in_process = settings_get(options, "in-process"),
    };
    return shard_parse(settings_get(options, "shard"), &self->shard, &self->shards, why) &&
           check_code_options(options, why) && kernel_files_build(options, &self->kernels, why);
}

static bool read_seconds(const settings *options, const char *key, double *seconds, failure *why)
{
    return settings_real(options, key, seconds, why) &&
           (!settings_get(options, key) || (*seconds > 0 && *seconds <= 1e6) ||
            fail(why, "--%s: give more than 0 seconds, and at most a million", key));
}

static bool read_measuring(job *self, failure *why)
{
    uint64_t device = UINT64_MAX;
    self->seconds = PRESET_SECONDS;
    self->seed = PRESET_SEED;
    bool ok = read_seconds(&self->options, "time", &self->seconds, why) &&
              read_seconds(&self->options, "timeout", &self->timeout, why) &&
              settings_whole(&self->options, "seed", 0, UINT64_MAX, &self->seed, why) &&
              settings_whole(&self->options, "device", 0, MAX_DEVICE, &device, why);
    self->device = device == UINT64_MAX ? -1 : (int)device;
    return ok;
}

static void free_job(job *self)
{
    for (size_t i = 0; i < self->contestant_count; i++) {
        free(self->contestants[i].name);
        free(self->contestants[i].params);
    }
    free(self->contestants);
    free(self->baseline);
    problem_list_free(&self->problems);
    settings_free(&self->options);
}

bool plan_add(plan *self, const op *kind, const settings *options, failure *why)
{
    job added = {.op = kind};
    settings_override(&added.options, options);
    bool ok = read_measuring(&added, why) &&
              (self->mode == MODE_BATTERY
                   ? selection_edge_cases(kind, options, &added.problems, why)
                   : selection_expand(kind, options, self->memory, &added.problems, why)) &&
              lineup_choose(self, &added, why);
    size_t problems = self->problem_count + added.problems.count;
    size_t results = self->result_count + added.problems.count * added.contestant_count;
    if (ok && (problems > MAX_PROBLEMS || results > MAX_RESULTS))
        ok = fail(why, "more than the limit of %d problems or %d results", MAX_PROBLEMS,
                  MAX_RESULTS);
    if (!ok) {
        free_job(&added);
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
    if (!lineup_check_params(self, why))
        return false;
    const char *folder = settings_get(self->options, "dump");
    if (!folder)
        return true;
    if (!file_make_folder(folder, why))
        return false;
    self->dump_folder = allocated(realpath(folder, NULL)); /* a kernel may change directory */

    bool ok = true;
    for (const job *in = self->jobs; in < self->jobs + self->job_count; in++) {
        const text_list *inputs = settings_all(&in->options, "input");
        for (size_t i = 0; ok && i < inputs->count; i++)
            ok = !is_dumped_over(inputs->items[i], folder) ||
                 fail(why, "--dump %s could overwrite --input %s", folder, inputs->items[i]);
    }
    return ok;
}

void plan_free(plan *self)
{
    for (size_t i = 0; i < self->job_count; i++)
        free_job(&self->jobs[i]);
    free(self->jobs);
    free(self->dump_folder);
    kernel_files_free(&self->kernels);
    text_list_free(&self->params_taken);
    text_list_free(&self->apis_asked);
    text_list_free(&self->apis_with_gpu);
}

assignment plan_errand(const plan *self, int threads, int near)
{
    return (assignment){
        .machine = self->machine,
        .cpus = topology_place(&self->machine, threads, near),
        .threads = threads,
        .isa = cpu_best_isa(),
        .device = -1,
        .in_process = self->in_process,
    };
}

#define COPY_TEXT(field, text) snprintf(field, sizeof(field), "%s", (text) ? (text) : "")

assignment plan_assignment(const plan *self, const job *in, const contestant *who, int near)
{
    assignment task = plan_errand(self, who->threads, near);
    task.isa = who->isa;
    task.cold = who->cold;
    task.device = in->device;
    task.seed = in->seed;
    task.timeout = in->timeout;
    memcpy(task.params, who->values, sizeof task.params);
    COPY_TEXT(task.op, in->op->name);
    if (who->variant) {
        const char *library = plan_library(self, who->variant->name);
        COPY_TEXT(task.variant, who->variant->name);
        COPY_TEXT(task.library, library);
    } else {
        const char *packed = settings_get(self->options, "packed");
        COPY_TEXT(task.kernel, who->file->object);
        COPY_TEXT(task.requirement, who->file->requirement);
        COPY_TEXT(task.packed, packed);
        task.registration = who->registration;
    }
    return task;
}
