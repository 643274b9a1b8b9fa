#include "harness/plan/choice.h"

#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/report/params.h"

void choice_free(choice *self)
{
    settings_free(&self->defines);
    settings_free(&self->params);
}

static bool has_param(const variant_traits *has, const char *name)
{
    for (size_t i = 0; i < TB_MAX_PARAMS; i++)
        if (strcmp(has->params[i].name, name) == 0)
            return true;
    return false;
}

choice choice_from_label(const variant_info *variant, const char *label)
{
    choice self = {0};
    settings all = params_of_variant(label);
    for (size_t i = 0; i < all.count; i++) {
        const char *name = all.items[i].key;
        if (has_param(&variant->traits, name))
            settings_copy_key(&self.params, &all, name);
        else if (variant_is_kernel(variant))
            settings_copy_key(&self.defines, &all, name);
    }
    settings_free(&all);
    return self;
}

static void set_number(settings *values, const char *name, long number)
{
    char text[24];
    snprintf(text, sizeof text, "%ld", number);
    settings_set(values, name, text);
}

settings choice_values(const choice *self, const candidate *base)
{
    const variant_traits *has = &base->variant->traits;
    settings values = {0};
    set_number(&values, "threads", base->threads);
    for (size_t i = 0; i < TB_MAX_PARAMS && *has->params[i].name; i++)
        set_number(&values, has->params[i].name, has->params[i].preset);
    settings_override(&values, &self->params);
    settings_override(&values, &self->defines);
    return values;
}

bool choice_read_param(const variant_info *variant, const char *name, const char *text, long *value,
                       failure *why)
{
    const variant_traits *has = &variant->traits;
    size_t index = 0;
    while (strcmp(has->params[index].name, name) != 0)
        index++;
    long least = has->params[index].least, most = has->params[index].most;
    char *end;
    *value = strtol(text, &end, 10);
    return (end != text && !*end &&
            ((*value >= least && *value <= most) || *value == has->params[index].preset)) ||
           fail(why, "--param: %s of %s is a whole number from %ld to %ld, not '%.80s'", name,
                variant->name, least, most, text);
}

static bool set_param(candidate *who, size_t index, const char *text, failure *why)
{
    const variant_traits *has = &who->variant->traits;
    long value = has->params[index].preset;
    if (text && !choice_read_param(who->variant, has->params[index].name, text, &value, why))
        return false;
    who->values[index] = value;
    /* A preset of 0 leaves the choice to the variant, and is not worth a place in every label. */
    if (value != 0 || has->params[index].preset != 0)
        text_append(&who->params, "%s%s=%ld", *who->params ? " " : "", has->params[index].name,
                    value);
    return true;
}

static void set_defines(candidate *who, const settings *defines, kernel_files *kernels)
{
    const variant_info *base = who->variant;
    variant_info *own = allocate(1, sizeof *own);
    *own =
        variant_rebuilt(base, kernel_files_ask_for(kernels, base->file->source, base->op, defines));
    who->variant = who->own_variant = own;
    for (size_t i = 0; i < defines->count; i++) {
        char *pair = text_format("%s=%s", defines->items[i].key, defines->items[i].values.items[0]);
        text_append(&who->params, "%s%s", i ? " " : "", pair);
        text_add_option(&own->arguments, "define", pair);
        free(pair);
    }
}

/* The candidate's file name in --dump. Slashes become underscores, and the parameters and threads
 * are added if the variant's name alone would clash with another file there. */
static char *dump_name(const candidate *who, bool is_first)
{
    const char *name = who->variant->name;
    bool is_taken =
        !is_first || strcmp(name, "expected") == 0 || strcmp(name, "initial") == 0 ||
        (strncmp(name, "in", 2) == 0 && name[2] && !name[2 + strspn(name + 2, "0123456789")]);
    char *full = !is_taken ? text_copy(name)
                           : text_format("%s %s%sthreads=%d", name, who->params,
                                         *who->params ? " " : "", who->threads);
    for (char *letter = full; *letter; letter++)
        if (*letter == '/' || (*letter == ' ' && is_taken))
            *letter = '_';
    return full;
}

bool choice_make_candidate(const choice *self, const candidate *base, bool is_first,
                           kernel_files *kernels, candidate *made, failure *why)
{
    *made = (candidate){.variant = base->variant,
                        .params = text_copy(""),
                        .threads = base->threads,
                        .isa = base->isa,
                        .cold = base->cold,
                        .setting = text_copy(base->setting)};
    /* With no defines chosen, use those that first_build needed to make the kernel compile. */
    const kernel_file *file = base->variant->file;
    const settings *defines = self->defines.count || !file ? &self->defines : &file->defines;
    if (defines->count > 0)
        set_defines(made, defines, kernels);

    const variant_traits *has = &base->variant->traits;
    for (size_t i = 0; i < TB_MAX_PARAMS && *has->params[i].name; i++)
        if (!set_param(made, i, settings_get(&self->params, has->params[i].name), why))
            return false;
    if (base->setting)
        text_append(&made->params, "%s%s", *made->params ? " " : "", base->setting);
    made->dump_name = dump_name(made, is_first);
    return true;
}
