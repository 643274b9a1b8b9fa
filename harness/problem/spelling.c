#include "harness/problem/spelling.h"

#include <ctype.h>
#include <stdlib.h>

#include "harness/base/memory.h"

static const char *const layout_names[] = {"c", "f", "step", "flip", "padded"};

/* As BLAS, NumPy and oneDNN call the first two. */
static const char *const layout_aliases[] = {
    [LAYOUT_C] = "row rows row-major row_major rowmajor contiguous n ab",
    [LAYOUT_F] = "col cols column columns col-major col_major colmajor column-major column_major "
                 "columnmajor fortran transposed t ba",
};

/* One word for each operand, joined by colons, or a single word if all are the same. */
static char *spell_per_operand(const char *const *words, size_t count)
{
    size_t same = 1;
    while (same < count && words[same] == words[0])
        same++;
    return text_join(words, same == count ? 1 : count, ":");
}

static bool assign_dtypes(problem *self, const text_list *words, failure *why)
{
    const op *kind = self->op;
    bool is_mixed = false;
    for (size_t i = 1; i < words->count; i++)
        is_mixed |= !text_equal(words->items[i], words->items[0]);
    if (is_mixed && !kind->mixes_dtypes)
        return fail(why, "%s takes one dtype for all its operands", kind->name);
    if (words->count > 1 && kind->mixes_dtypes && words->count != self->operand_count)
        return fail(why, "give one dtype, or %zu with the output's last, not %zu",
                    self->operand_count, words->count);

    const char *names[TB_MAX_INPUTS + 1] = {0};
    for (size_t i = 0; i < self->operand_count; i++) {
        tb_dtype dtype;
        if (!dtype_parse(words->items[i % words->count], &dtype, why))
            return false;
        names[i] = dtype_of(dtype)->name;
        if (!self->operands[i].has_own_dtype)
            self->operands[i].dtype = dtype;
        if (!(kind->dtypes & TB_TYPE(dtype))) {
            char *known = dtype_list(kind->dtypes);
            failure_set(why, "%s has no dtype %s, only %s", kind->name, names[i], known);
            free(known);
            return false;
        }
    }
    self->dtype = spell_per_operand(names, self->operand_count);
    return true;
}

static bool assign_layouts(problem *self, const text_list *words, failure *why)
{
    if (words->count > 1 && words->count != self->input_count &&
        words->count != self->operand_count)
        return fail(why, "give one layout, or %zu for the inputs and optionally one for the output",
                    self->input_count);
    for (size_t i = 0; i < self->operand_count; i++) {
        const char *word = words->count == 1  ? words->items[0]
                           : i < words->count ? words->items[i]
                                              : "c";
        for (size_t j = 0; j < COUNT_OF(layout_aliases); j++)
            word = text_is_among(word, layout_aliases[j]) ? layout_names[j] : word;
        size_t index;
        if (!text_choose("layout", word, layout_names, COUNT_OF(layout_names), &index, why))
            return false;
        self->operands[i].layout = (layout)index;
        /* Paddings differ, to catch a kernel that uses one operand's row stride for another. */
        self->operands[i].padding = 3 + 2 * (i % 5);
    }
    return true;
}

static bool assign(problem *self, const char *list,
                   bool (*to_operands)(problem *, const text_list *, failure *), failure *why)
{
    text_list words = text_split(list, ":");
    bool ok = to_operands(self, &words, why);
    text_list_free(&words);
    return ok;
}

static bool count_bytes(problem *self, failure *why)
{
    for (size_t i = 0; i < self->operand_count; i++) {
        const operand *each = &self->operands[i];
        if (shape_elements(&each->seen) > (double)SHAPE_MAX_ELEMENTS)
            return fail(why, "size %.80s is too large for any memory: %s has over 2^46 elements",
                        self->size, each->name);
        int passes = each->role == ROLE_UNUSED ? 0 : each->role == ROLE_UPDATED ? 2 : 1;
        self->bytes += passes * operand_bytes(each);
    }
    return true;
}

static void spell(problem *self)
{
    const char *names[TB_MAX_INPUTS + 1] = {0};
    for (size_t i = 0; i < self->operand_count; i++)
        names[i] = layout_names[self->operands[i].layout];
    char *layouts = spell_per_operand(names, self->operand_count);

    self->text = text_format("%s %s dtype=%s", self->op->name, self->size, self->dtype);
    if (strcmp(layouts, "c") != 0)
        text_append(&self->text, " layout=%s", layouts);
    text_append(&self->text, "%s", self->options ? self->options : "");
    free(layouts);
}

bool problem_build(const op *kind, const settings *chosen, problem *self, failure *why)
{
    settings all = {0};
    settings_add(&all, "size", kind->preset_size);
    settings_add(&all, "dtype", kind->preset_dtype ? kind->preset_dtype : "f32");
    settings_add(&all, "layout", "c");
    settings_override(&all, chosen);

    *self = (problem){.op = kind};
    bool ok = kind->build(self, &all, why) &&
              assign(self, settings_get(&all, "dtype"), assign_dtypes, why) &&
              assign(self, settings_get(&all, "layout"), assign_layouts, why) &&
              (!kind->adapt_to_dtypes || kind->adapt_to_dtypes(self, why)) &&
              count_bytes(self, why);
    if (self->work == 0)
        self->work = self->flops;
    if (ok)
        spell(self);
    else
        problem_free(self);
    settings_free(&all);
    return ok;
}

/* "key=value", a flag's bare key, or a bare size. */
static bool read_word(const op *kind, char *word, settings *chosen, failure *why)
{
    char *value = word;
    const char *key = strsep(&value, "=");
    if (!value && !settings_get(chosen, "size")) {
        settings_add(chosen, "size", key);
        return true;
    }
    text_list keys = text_split("size dtype layout", " ");
    for (const op_option *option = kind->options; option && option->name; option++)
        text_list_add(&keys, option->name);
    bool ok = text_list_choose("setting", &keys, &key, why);
    const op_option *own = ok ? op_find_option(kind, key) : NULL;
    bool is_flag = own && !own->value;
    ok = ok && (is_flag == !value ||
                fail(why, "'%s' %s", key, is_flag ? "takes no value" : "needs a value"));
    if (ok)
        settings_set(chosen, key, value ? value : "");
    text_list_free(&keys);
    return ok;
}

bool problem_split(const char *text, const op **kind, settings *chosen, failure *why)
{
    static const char spaces[] = " \t\r\n";
    char *copy = text_replace(text, ", ", ","), *rest; /* "[2, 3]" is one word */
    char *word = strtok_r(copy, spaces, &rest);
    bool ok = word || fail(why, "the problem is empty");
    if (ok && (!*kind || (isalpha((unsigned char)*word) && strncmp(word, "scalar", 6) != 0))) {
        ok = op_find(word, kind, why);
        word = strtok_r(NULL, spaces, &rest);
    }
    for (; ok && word; word = strtok_r(NULL, spaces, &rest))
        ok = read_word(*kind, word, chosen, why);
    free(copy);
    return ok;
}

bool problem_parse(const char *text, problem *self, failure *why)
{
    const op *kind = NULL;
    settings chosen = {0};
    bool ok = problem_split(text, &kind, &chosen, why) && problem_build(kind, &chosen, self, why);
    settings_free(&chosen);
    return ok;
}

char *problem_respell(const char *text, const char *key, const char *value)
{
    const op *kind = NULL;
    settings chosen = {0};
    problem changed = {0};
    failure why;
    if (problem_split(text, &kind, &chosen, &why)) {
        settings_set(&chosen, key, value);
        problem_build(kind, &chosen, &changed, &why);
    }
    char *respelled = text_copy(changed.text);
    problem_free(&changed);
    settings_free(&chosen);
    return respelled;
}
