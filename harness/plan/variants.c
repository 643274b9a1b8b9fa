#include "harness/plan/variants.h"

#include <stdlib.h>

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/load/registry.h"
#include "harness/measure/definition.h"
#include "harness/measure/roofline.h"
#include "harness/plan/first_build.h"

#define REFERENCE "reference" /* an op file's definition, as a variant */

enum { MAX_VARIANTS = 4096 };

typedef struct {
    job *job;
    const settings *options;
    kernel_files *kernels;
    const sweeps *shared;
    gpu_search *gpus;
} chooser;

/* A name that is taken gets a number. */
static variant_info *add(job *to, const char *name, variant_info variant)
{
    variant.name = text_copy(name);
    size_t number = 1;
    for (size_t i = 0; i < to->variant_count; i++)
        if (text_equal(to->variants[i].name, variant.name)) {
            free(variant.name);
            variant.name = text_format("%s#%zu", name, ++number);
        }
    to->variants = grow(to->variants, to->variant_count, sizeof variant);
    to->variants[to->variant_count] = variant;
    return &to->variants[to->variant_count++];
}

/* An op file has no built-in variants, even if it is named as a built-in op. */
static const char *built_in_op(const job *in)
{
    return in->op->file ? "" : in->op->name;
}

/* Fails with "unknown variant", and suggests a name from the op's built-in variants and the job's
 * first `chosen` ones. */
static bool suggest(const job *in, size_t chosen, const char *name, failure *why)
{
    text_list names = {0};
    const tb_variant *descriptor;
    for (size_t i = 0; i < chosen; i++)
        text_list_add(&names, in->variants[i].name);
    for (size_t i = 0; (descriptor = registry_at(built_in_op(in), i)); i++)
        if (!text_list_has(&names, descriptor->name))
            text_list_add(&names, descriptor->name);
    if (in->op->file && !text_list_has(&names, REFERENCE))
        text_list_add(&names, REFERENCE);
    text_list_choose("variant", &names, &name, why);
    text_list_free(&names);
    return fail_at(why, "%s", in->op->name);
}

/* ---- Built-in variants ---- */

static const char *library_of(const settings *options, const char *name)
{
    const text_list *pairs = settings_all(options, "library");
    size_t length = strlen(name);
    for (size_t i = pairs->count; i-- > 0;)
        if (strncasecmp(pairs->items[i], name, length) == 0 && pairs->items[i][length] == '=')
            return pairs->items[i] + length + 1;
    return NULL;
}

variant_info variant_built_in(const op *kind, const tb_variant *descriptor, const settings *options)
{
    variant_info variant = {.op = kind,
                            .traits = variant_traits_of(descriptor),
                            .library = text_copy(library_of(options, descriptor->name))};
    text_add_option(&variant.arguments, "variant", descriptor->name);
    settings_spell(options, "library", &variant.arguments);
    return variant;
}

static variant_info *add_built_in(const chooser *self, const tb_variant *descriptor)
{
    return add(self->job, descriptor->name,
               variant_built_in(self->job->op, descriptor, self->options));
}

static bool is_reference(const job *in, const char *name)
{
    return in->op->file && text_equal(name, REFERENCE);
}

static variant_info *add_reference(const chooser *self)
{
    variant_info variant = definition_variant(self->job->method.definition);
    settings_spell(self->options, "cflags", &variant.arguments);
    return add(self->job, REFERENCE, variant);
}

static bool has_gpu(const chooser *self, size_t api)
{
    const method *how = &self->job->method;
    unsigned bit = 1U << api;
    if (!(self->gpus->asked & bit)) {
        reply answer = roofline_ask_device(how, api, how->device, false);
        self->gpus->asked |= bit;
        self->gpus->found |= answer.status == STATUS_OK && answer.device.is_gpu ? bit : 0;
    }
    return self->gpus->found & bit;
}

/* By default, device variants are added only if their device is a GPU. `all` adds them anyway. */
static void add_every(const chooser *self, bool by_default)
{
    const tb_variant *descriptor;
    if (self->job->op->file)
        add_reference(self);
    for (size_t i = 0; (descriptor = registry_at(built_in_op(self->job), i)); i++) {
        variant_traits has = variant_traits_of(descriptor);
        if (by_default && has.is_on_device && !has_gpu(self, has.device_api))
            continue;
        variant_info *added = add_built_in(self, descriptor);
        added->optional = by_default && !added->library;
    }
}

static bool add_named(const chooser *self, const text_list *names, failure *why)
{
    for (size_t i = 0; i < names->count; i++) {
        const tb_variant *descriptor = registry_find(built_in_op(self->job), names->items[i]);
        if (self->job->variant_count > MAX_VARIANTS)
            return fail(why, "more than the limit of %d variants", MAX_VARIANTS);
        if (text_equal(names->items[i], "all"))
            add_every(self, false);
        else if (is_reference(self->job, names->items[i]))
            add_reference(self);
        else if (descriptor)
            add_built_in(self, descriptor);
        else
            return suggest(self->job, 0, names->items[i], why);
    }
    return true;
}

/* ---- Users' kernels ---- */

/* Whether a built-in variant of this name runs too. */
static bool is_also_built_in(const chooser *self, const char *name)
{
    const char *op_name = built_in_op(self->job);
    const tb_variant *twin = registry_find(op_name, name);
    const text_list *asked = settings_all(self->options, "variant");
    for (size_t i = 0; twin && i < asked->count; i++)
        if (text_equal(asked->items[i], "all") || registry_find(op_name, asked->items[i]) == twin)
            return true;
    return false;
}

static variant_info variant_in_file(const chooser *self, const kernel_file *file, size_t index)
{
    variant_info variant = {.op = self->job->op, .file = file, .registration = index};
    const char *api = file->source->language->device_api;
    variant.library = text_copy(api ? library_of(self->options, api) : NULL);
    reply answer = method_load(&self->job->method, &variant);
    variant.traits = answer.traits;
    variant.is_broken = status_is_failure(answer.status);
    text_add_option(&variant.arguments, "kernel", file->source->text);
    if (api)
        settings_spell(self->options, "library", &variant.arguments);
    settings_spell(self->options, "cflags", &variant.arguments);
    if (file->habits.dtype != TB_F32 && !keys_get(&file->keys, "dtype"))
        text_add_option(&variant.arguments, "dtype", dtype_of(file->habits.dtype)->name);
    settings_spell(self->options, "packed", &variant.arguments);
    for (size_t i = 0; i < file->source->survey.ignored.count; i++)
        settings_spell(&file->source->survey.ignored, file->source->survey.ignored.items[i].key,
                       &variant.arguments);
    for (size_t i = 0; key_at(i); i++)
        settings_spell(self->options, key_at(i), &variant.arguments);
    return variant;
}

/* A file's first variant is called `name`, and any others `name:OWN_NAME` or `name:NUMBER`. */
static void add_file(const chooser *self, const kernel_file *file, const char *name)
{
    for (size_t i = 0, count = 1; i < count; i++) {
        variant_info variant = variant_in_file(self, file, i);
        count = i == 0 ? variant.traits.registrations : count;
        char *full = i == 0                 ? text_copy(name)
                     : *variant.traits.name ? text_format("%s:%s", name, variant.traits.name)
                                            : text_format("%s:%zu", name, i + 1);
        add(self->job, full, variant);
        free(full);
    }
}

static char *name_kernel(const chooser *self, const kernel_source *source)
{
    const source_list *all = &self->kernels->sources;
    if (keys_get(&source->survey.keys, "name"))
        return text_copy(keys_get(&source->survey.keys, "name"));
    char *stem = file_stem(source->path);
    bool clashes = !*stem || is_reference(self->job, stem) || is_also_built_in(self, stem);
    for (const kernel_source *each = all->items; each < all->items + all->count; each++) {
        char *other = file_stem(each->path);
        clashes |= text_equal(stem, other) && strcmp(source->path, each->path) != 0;
        free(other);
    }
    if (!clashes)
        return stem;
    free(stem);
    return text_copy(source->path);
}

static bool add_kernels(const chooser *self, const text_list *texts, failure *why)
{
    const source_list *all = &self->kernels->sources;
    for (size_t i = 0; i < all->count; i++)
        if (text_list_has(texts, all->items[i].given))
            kernel_files_ask_for(self->kernels, &all->items[i], self->job->op, &(settings){0});
    kernel_files_build(self->kernels, self->job->method.machine.cores,
                       why); /* each file keeps its fault */

    for (size_t i = 0; i < all->count; i++) {
        if (!text_list_has(texts, all->items[i].given))
            continue;
        const kernel_file *file =
            first_build(self->kernels, &all->items[i], self->job->op, self->shared);
        if (*file->fault.text)
            return fail(why, "%s", file->fault.text);
        char *name = name_kernel(self, &all->items[i]);
        add_file(self, file, name);
        free(name);
    }
    return true;
}

/* ---- The baseline ---- */

/* By its name in the job, a kernel's path, or a built-in variant's name or alias. */
static variant_info *find_chosen(const job *in, const char *name, const tb_variant *descriptor)
{
    for (size_t i = 0; i < in->variant_count; i++)
        if (text_equal(in->variants[i].name, name))
            return &in->variants[i];
    for (variant_info *each = in->variants; each < in->variants + in->variant_count; each++)
        if (each->file ? variant_is_kernel(each) && file_is_same(each->file->source->path, name)
                       : descriptor && strcmp(each->traits.name, descriptor->name) == 0)
            return each;
    return NULL;
}

static bool choose_baseline(const chooser *self, const char *name, failure *why)
{
    job *in = self->job;
    const tb_variant *descriptor = registry_find(built_in_op(in), name);
    variant_info *found = find_chosen(in, name, descriptor);
    if (!found && !descriptor && !is_reference(in, name))
        return suggest(in, in->variant_count, name, why) || fail_at(why, "--baseline");
    if (!found) {
        variant_info added = *(descriptor ? add_built_in(self, descriptor) : add_reference(self));
        memmove(in->variants + 1, in->variants, (in->variant_count - 1) * sizeof added);
        found = in->variants;
        *found = added;
    }
    found->optional = false;
    in->method.baseline = text_copy(found->name);
    return true;
}

bool variants_choose(job *self, const settings *options, kernel_files *kernels,
                     const sweeps *shared, gpu_search *gpus, failure *why)
{
    const chooser choice = {self, options, kernels, shared, gpus};
    /* In the order in which they were typed, since the first is the baseline. */
    for (size_t i = 0; i < options->count; i++) {
        const setting *option = &options->items[i];
        if ((strcmp(option->key, "kernel") == 0 && !add_kernels(&choice, &option->values, why)) ||
            (strcmp(option->key, "variant") == 0 && !add_named(&choice, &option->values, why)))
            return false;
    }
    if (self->variant_count == 0)
        add_every(&choice, true);
    const char *baseline = settings_get(options, "baseline");
    if (!baseline && self->op->file && self->method.mode == MODE_TIME && !self->method.is_tuning)
        baseline = REFERENCE;
    return !baseline || choose_baseline(&choice, baseline, why);
}
