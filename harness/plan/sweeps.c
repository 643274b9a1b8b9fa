#include "harness/plan/sweeps.h"

#include <ctype.h>
#include <stdlib.h>

#include "harness/problem/shape.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

bool sweeps_expand(const settings *options, const char *key, settings *named, failure *why)
{
    settings given = {0};
    bool ok = settings_gather(options, key, &given, why);
    for (const setting *each = given.items; ok && each && each < given.items + given.count;
         each++) {
        text_list values = {0};
        for (size_t i = 0; ok && i < each->values.count; i++)
            ok = range_expand(each->values.items[i], MAX_CANDIDATES, &values, why) ||
                 fail_at(why, "--%s", key);
        for (size_t i = 0; ok && i < values.count; i++)
            if (!text_list_has(settings_all(named, each->key), values.items[i]))
                settings_add(named, each->key, values.items[i]);
        text_list_free(&values);
    }
    settings_free(&given);
    return ok;
}

/* A value cannot have spaces, since they separate the NAME=VALUE pairs in a result's params. */
static bool check_define(const setting *define, failure *why)
{
    const char *name = define->key;
    if (!*name || isdigit((unsigned char)*name) || name[strspn(name, NAME_LETTERS)])
        return fail(why, "--define: '%.80s' is not the name of a macro", name);
    for (size_t i = 0; i < define->values.count; i++)
        if (!*define->values.items[i] || strpbrk(define->values.items[i], " \t\r\n"))
            return fail(why,
                        "--define %s: a value cannot be empty or have spaces; use flags=-D... for "
                        "such a value",
                        name);
    return true;
}

/* A report's tuned values are passed to a compiler, so only names and numbers are allowed. */
static bool check_tuned(const report *source, failure *why)
{
    if (source->tuning_count == 0)
        return fail(why, "--tuned %s: this is not a report from tbench tune", source->path);
    for (size_t i = 0; i < source->tuning_count; i++) {
        const char *params = source->tunings[i].params;
        if (params && params[strspn(params, NAME_LETTERS " =.+-")])
            return fail(why,
                        "--tuned %s: '%.80s' is more than names and numbers; give it with --define",
                        source->path, params);
    }
    return true;
}

bool sweeps_read(const settings *options, sweeps *self, failure *why)
{
    bool ok = sweeps_expand(options, "define", &self->defines, why) &&
              (self->defines.count <= MAX_DEFINES ||
               fail(why, "--define: more than the limit of %d macros", MAX_DEFINES)) &&
              (!settings_get(options, "tuned") ||
               reports_read(&self->tuned, settings_all(options, "tuned"), why));
    for (size_t i = 0; ok && i < self->defines.count; i++)
        ok = check_define(&self->defines.items[i], why);
    for (size_t i = 0; ok && i < self->tuned.count; i++)
        ok = check_tuned(&self->tuned.items[i], why);
    return ok;
}

bool sweeps_open_where(const settings *options, sweeps *self, kernel_files *kernels, failure *why)
{
    const text_list *expressions = settings_all(options, "where");
    for (size_t i = 0; i < expressions->count; i++)
        if (!kernel_files_need_compiler(kernels, why) ||
            !where_add(&self->where, expressions->items[i], &kernels->compiler, why))
            return false;
    return true;
}

void sweeps_free(sweeps *self)
{
    settings_free(&self->defines);
    where_free(&self->where);
    reports_free(&self->tuned);
    text_list_free(&self->given);
    text_list_free(&self->taken);
}

/* Letter case counts only between two parameters that differ in nothing else. */
static bool means(const char *name, const variant_traits *has, size_t index)
{
    for (size_t i = 0; i < TB_MAX_PARAMS; i++)
        if (strcmp(name, has->params[i].name) == 0)
            return i == index;
    return text_equal(name, has->params[index].name);
}

void sweeps_add_params(settings *to, const settings *params, const variant_traits *has)
{
    for (size_t i = 0; i < TB_MAX_PARAMS && *has->params[i].name; i++)
        for (const setting *each = params->items; each && each < params->items + params->count;
             each++)
            for (size_t j = 0; means(each->key, has, i) && j < each->values.count; j++)
                settings_add(to, has->params[i].name, each->values.items[j]);
}

void sweeps_note_variant(sweeps *self, const variant_info *variant)
{
    const variant_traits *has = &variant->traits;
    self->has_broken_kernel |= variant->is_broken;
    for (size_t i = 0; i < TB_MAX_PARAMS && *has->params[i].name; i++)
        if (!text_list_has(&self->taken, has->params[i].name))
            text_list_add(&self->taken, has->params[i].name);
}

static bool check_where_name(const sweeps *self, const char *name, failure *why)
{
    const text_list *values = settings_all(&self->defines, name);
    for (size_t i = 0; i < values->count; i++) {
        char *end;
        (void)strtol(values->items[i], &end, 0);
        if (*end)
            return fail(why, "--where takes whole numbers, and %s can be '%.80s'", name,
                        values->items[i]);
    }
    if (values->count > 0 || self->has_broken_kernel || text_list_has(&self->taken, name) ||
        strcmp(name, "threads") == 0)
        return true;
    return fail(why,
                "--where: %.80s is no name from --define, no parameter of the chosen variants, and "
                "not `threads`",
                name);
}

bool sweeps_check(const sweeps *self, failure *why)
{
    for (size_t i = 0; !self->has_broken_kernel && i < self->given.count; i++) {
        const char *name = self->given.items[i];
        if (!text_list_choose("parameter", &self->taken, &name, why))
            return fail_at(why, "--param, for the chosen variants");
    }
    for (size_t i = 0; i < self->where.count; i++)
        for (size_t j = 0; j < self->where.clauses[i].names.count; j++)
            if (!check_where_name(self, self->where.clauses[i].names.items[j], why))
                return false;
    return true;
}
