#include "cli/narrow.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/load/registry.h"
#include "harness/plan/first_build.h"
#include "harness/problem/spelling.h"

static bool has_variant(plan *in, const op *kind, const char *name)
{
    (void)in;
    return text_equal(name, "all") || registry_find(kind->name, name);
}

static bool has_dtype(plan *in, const op *kind, const char *list)
{
    (void)in;
    tb_dtype dtype;
    failure reported_elsewhere;
    if (strchr(list, ':'))
        return kind->mixes_dtypes;
    return dtype_parse(list, &dtype, &reported_elsewhere) && kind->dtypes & TB_TYPE(dtype);
}

static bool has_problem(plan *in, const op *kind, const char *text)
{
    (void)in;
    const op *named = NULL;
    settings parts = {0};
    failure reported_elsewhere;
    problem_split(text, &named, &parts, &reported_elsewhere);
    settings_free(&parts);
    return named == kind;
}

/* A kernel with function= or call= could load as several ops, so it goes to the first job's op. A
 * .cl or .cu kernel loads as any op, so it goes to the op that its function is named after. */
static bool is_meant_for(const plan *in, const kernel_source *source, const op *kind)
{
    const settings *keys = &source->survey.keys;
    if (keys_get(keys, "function") || keys_get(keys, "call"))
        return in->job_count == 0 || in->jobs->op == kind;
    char *text = NULL, *head = text_format(" %s(", kind->name);
    failure unread;
    bool is_meant =
        !source->language->device_api ||
        (file_read_text(source->path, MOST_SOURCE_BYTES, &text, &unread) && strstr(text, head));
    free(head);
    free(text);
    return is_meant;
}

/* If --kernel names a folder, one file that loads as this op is enough. */
static bool has_kernel(plan *in, const op *kind, const char *text)
{
    const source_list *sources = &in->kernels.sources;
    for (const kernel_source *each = sources->items; each < sources->items + sources->count;
         each++) {
        if (strcmp(each->given, text) != 0 || !is_meant_for(in, each, kind))
            continue;
        const kernel_file *file = first_build(&in->kernels, each, kind, &in->sweeps);
        if (!*file->fault.text &&
            !status_is_failure(
                method_load(&in->method, &(variant_info){.op = kind, .file = file}).status))
            return true;
    }
    return false;
}

/* Drops the option's values that only other ops have. Returns false if that drops them all. A value
 * that no op has is kept, so that it gets the usual error. */
static bool narrow(plan *in, settings *options, const char *key, const op *kind,
                   bool (*has)(plan *in, const op *kind, const char *value))
{
    const text_list *values = settings_all(in->options, key);
    text_list kept = {0};
    for (size_t i = 0; i < values->count; i++) {
        bool is_known = false;
        for (size_t j = 0; op_at(j); j++)
            is_known |= has(in, op_at(j), values->items[i]);
        if (!is_known || has(in, kind, values->items[i]))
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

/* Whether the op can read the command line's sizes and layouts. */
static bool takes_shapes(const op *kind, const settings *given)
{
    static const char *const keys[] = {"size", "shapes", "model", "tokens", "layout"};
    settings shapes = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        settings_copy_key(&shapes, given, keys[i]);
    problem_list problems = {0};
    failure reported_elsewhere;
    bool takes = selection_expand(kind, &shapes, INFINITY, &problems, &reported_elsewhere);
    problem_list_free(&problems);
    settings_free(&shapes);
    return takes;
}

bool narrow_and_add(plan *to, const op *kind, const settings *run, failure *why)
{
    static const char *const sizes[] = {"size", "shapes", "model", "tokens", "problem", "input"};
    const settings *given = to->options;
    settings options = {0};
    settings_override(&options, run);
    for (size_t i = 0; selection_is_explicit(given) && i < COUNT_OF(sizes); i++)
        settings_remove(&options, sizes[i]);
    if (settings_get(given, "variant") || settings_get(given, "kernel")) {
        settings_remove(&options, "variant");
        settings_remove(&options, "baseline");
        settings_remove(&options, "param");
    }
    settings_override(&options, given);

    narrow(to, &options, "baseline", kind, has_variant);
    bool takes_part = narrow(to, &options, "kernel", kind, has_kernel) &&
                      narrow(to, &options, "variant", kind, has_variant) &&
                      narrow(to, &options, "dtype", kind, has_dtype) &&
                      narrow(to, &options, "problem", kind, has_problem);
    bool ok = !takes_part || plan_add(to, kind, &options, why);
    if (!ok && to->job_count > 0 && !takes_shapes(kind, given)) {
        fprintf(stderr, "tbench: %s is left out: %s\n", kind->name, why->text);
        ok = true;
    }
    settings_free(&options);
    return ok;
}
