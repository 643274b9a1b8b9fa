#include "harness/run/roster.h"

#include <stdlib.h>

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/machine/cpu.h"
#include "harness/run/survey.h"
#include "harness/run/worker.h"
#include "harness/worker/registry.h"

enum { MAX_ENTRIES = 4096 };

static const contestant *named(const roster *self, const char *name)
{
    for (size_t i = 0; i < self->count; i++)
        if (text_equal(self->items[i].name, name))
            return &self->items[i];
    return NULL;
}

/* A name that is taken gets a number. */
static void add(roster *self, const char *name, contestant entry)
{
    entry.name = text_copy(name);
    size_t number = 1;
    for (size_t i = 0; i < self->count; i++)
        if (text_equal(self->items[i].name, entry.name)) {
            free(entry.name);
            entry.name = text_format("%s#%zu", name, ++number);
        }
    entry.threads = 1;
    entry.isa = cpu_best_isa();
    self->items = grow(self->items, self->count, sizeof entry);
    self->items[self->count++] = entry;
}

static bool suggest(const char *op_name, const roster *others, const char *name, failure *why)
{
    text_list names = {0};
    const tb_variant *variant;
    for (size_t i = 0; others && i < others->count; i++)
        text_list_add(&names, others->items[i].name);
    for (size_t i = 0; (variant = registry_at(op_name, i)); i++)
        if (!text_list_has(&names, variant->name))
            text_list_add(&names, variant->name);
    size_t index;
    text_choose("variant", name, (const char *const *)names.items, names.count, &index, why);
    text_list_free(&names);
    return op_name ? fail_at(why, "%s", op_name) : false;
}

bool roster_find(const char *op_name, const char *name, const tb_variant **variant, failure *why)
{
    *variant = registry_find(op_name, name);
    return *variant || suggest(op_name, NULL, name, why);
}

/* A device that is only the CPU again takes part when it is asked for. */
static bool has_gpu(plan *in, const job *of, const tb_device_api *api)
{
    if (!text_list_has(&in->apis_asked, api->name)) {
        reply answer = survey_ask_device(in, api, of->device, false);
        text_list_add(&in->apis_asked, api->name);
        if (answer.status == STATUS_OK && answer.device.is_gpu)
            text_list_add(&in->apis_with_gpu, api->name);
    }
    return text_list_has(&in->apis_with_gpu, api->name);
}

static void add_every(plan *in, const job *of, roster *self, bool by_default)
{
    const tb_variant *variant;
    for (size_t i = 0; (variant = registry_at(of->op->name, i)); i++)
        if (!by_default || !variant->device || has_gpu(in, of, variant->device))
            add(self, variant->name,
                (contestant){.variant = variant,
                             .optional = by_default && !plan_library(in, variant->name)});
}

static bool add_variants(plan *in, const job *of, roster *self, const text_list *names,
                         failure *why)
{
    for (size_t i = 0; i < names->count; i++) {
        const tb_variant *variant;
        if (self->count > MAX_ENTRIES)
            return fail(why, "more than the limit of %d variants", MAX_ENTRIES);
        if (text_equal(names->items[i], "all"))
            add_every(in, of, self, false);
        else if (roster_find(of->op->name, names->items[i], &variant, why))
            add(self, variant->name, (contestant){.variant = variant});
        else
            return false;
    }
    return true;
}

static char *stem_of(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    return text_format("%.*s", (int)(strrchr(name, '.') - name), name);
}

/* Whether a built-in variant of this name runs too. */
static bool is_also_built_in(const job *of, const char *name)
{
    const tb_variant *twin = registry_find(of->op->name, name);
    const text_list *asked = settings_all(&of->options, "variant");
    for (size_t i = 0; twin && i < asked->count; i++)
        if (text_equal(asked->items[i], "all") ||
            registry_find(of->op->name, asked->items[i]) == twin)
            return true;
    return false;
}

bool roster_load_kernel(const plan *in, const op *kind, const kernel_file *file, size_t index,
                        traits *found)
{
    if (!file->object)
        return false;
    contestant who = {.file = file, .registration = index, .threads = 1, .isa = cpu_best_isa()};
    assignment task = plan_assignment(in, &(job){.op = kind, .device = -1}, &who, -1);
    reply answer = worker_ask_once(&task, false, (request){.kind = ASK_LOAD});
    *found = answer.traits;
    return !status_is_failure(answer.status);
}

/* The first of a file's variants goes by the file's name, and the others by their own as well. */
static void add_registrations(const plan *in, const job *of, roster *self, const kernel_file *file,
                              const char *name)
{
    traits first = {0};
    add(self, name, (contestant){.file = file});
    roster_load_kernel(in, of->op, file, 0, &first);
    for (size_t i = 1; i < first.registrations; i++) {
        traits has = {0};
        roster_load_kernel(in, of->op, file, i, &has);
        char *full =
            *has.name ? text_format("%s:%s", name, has.name) : text_format("%s:%zu", name, i + 1);
        add(self, full, (contestant){.file = file, .registration = i});
        free(full);
    }
}

static void add_kernels(const plan *in, const job *of, roster *self)
{
    const kernel_files *all = &in->kernels;
    text_list stems = {0};
    for (size_t i = 0; i < all->count; i++)
        text_list_take(&stems, stem_of(all->files[i].path));
    for (size_t i = 0; i < all->count; i++) {
        const char *path = all->files[i].path, *stem = stems.items[i];
        if (!text_list_has(settings_all(&of->options, "kernel"), all->files[i].text))
            continue;
        bool clashes = !*stem || is_also_built_in(of, stem);
        for (size_t j = 0; j < all->count; j++)
            clashes |= text_equal(stem, stems.items[j]) && strcmp(path, all->files[j].path) != 0;
        add_registrations(in, of, self, &all->files[i], clashes ? path : stem);
    }
    text_list_free(&stems);
}

/* By a name in the roster, a kernel's path, or a built-in variant's name or alias. */
static bool choose_baseline(job *of, roster *self, const char *name, failure *why)
{
    const tb_variant *variant = registry_find(of->op->name, name);
    const contestant *found = named(self, name);
    for (size_t i = 0; !found && i < self->count; i++) {
        const contestant *entry = &self->items[i];
        if (entry->file ? file_is_same(entry->file->path, name) : entry->variant == variant)
            found = entry;
    }
    if (!found && !variant)
        return suggest(of->op->name, self, name, why) || fail_at(why, "--baseline");
    if (!found) {
        add(self, variant->name, (contestant){.variant = variant});
        contestant added = self->items[self->count - 1];
        memmove(self->items + 1, self->items, (self->count - 1) * sizeof added);
        self->items[0] = added;
        found = self->items;
    }
    self->items[found - self->items].optional = false;
    of->baseline = text_copy(found->name);
    return true;
}

bool roster_choose(plan *in, job *of, roster *self, failure *why)
{
    /* In the order in which they were typed, since the first is the baseline. */
    for (size_t i = 0; i < of->options.count; i++) {
        const setting *option = &of->options.items[i];
        if (strcmp(option->key, "kernel") == 0)
            add_kernels(in, of, self);
        if (strcmp(option->key, "variant") == 0 &&
            !add_variants(in, of, self, &option->values, why))
            return false;
    }
    if (self->count == 0)
        add_every(in, of, self, true);
    const char *baseline = settings_get(&of->options, "baseline");
    return !baseline || choose_baseline(of, self, baseline, why);
}

void roster_free(roster *self)
{
    for (size_t i = 0; i < self->count; i++)
        free(self->items[i].name);
    free(self->items);
}
