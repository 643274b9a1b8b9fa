#include "cli/lists.h"

#include <stdlib.h>

#include "harness/problem/selection.h"

#define DIGITS "0123456789"

static bool is_named(const option *row, const char *name)
{
    return strcmp(row->name, name) == 0;
}

/* --set NAME=... is for an op file's floating scalars, and for any option of a built-in op. */
static bool takes_fractions(const option *row, const char *list)
{
    option named = *row;
    char *name = text_format("%.*s", (int)strcspn(list, "= "), list);
    bool is_scalar = is_named(row, "set") && !(option_named(name, &named) && named.op);
    free(name);
    return is_scalar || (named.op && op_find_option(named.op, named.name)->kind == VALUE_REAL);
}

/* As in "0,5" and "x=-1,5e-3". */
static bool is_decimal_comma(const char *list)
{
    const char *at = strchr(list, '=') ? strchr(list, '=') + 1 : list;
    at += strspn(at, " +-");
    size_t whole = strspn(at, DIGITS);
    return whole > 0 && at[whole] == ',' && strspn(at + whole + 1, DIGITS) > 0 &&
           !strpbrk(at + whole + 1, ",.");
}

static void note_doubt(const option *row, const char *list, size_t count, settings *options)
{
    bool is_of_lengths = is_named(row, "size") || is_named(row, "tokens");
    const char *advice = takes_fractions(row, list) && is_decimal_comma(list)
                             ? "if you meant one number, write it with a decimal point"
                         : is_of_lengths && count > 1 && length_seems_cut(list)
                             ? "if a comma was meant to group digits, leave it out"
                             : NULL;
    if (!advice)
        return;
    char *doubt = text_format("--%s %.80s is read as a list of %zu values; %s", row->name, list,
                              count, advice);
    settings_add(options, DOUBTS_KEY, doubt);
    free(doubt);
}

static void note_numpy_code(const char *dtype, settings *options)
{
    tb_dtype meant;
    failure never;
    if (!text_is_among(dtype, "f8 i4 u4") || !dtype_parse(dtype, &meant, &never))
        return;
    char *doubt = text_format("--dtype %s is read as NumPy's code for %s, whose digit counts bytes",
                              dtype, dtype_of(meant)->name);
    settings_add(options, DOUBTS_KEY, doubt);
    free(doubt);
}

/* -D NAME means NAME=1, as it does to a compiler. */
static void add_bare_define(const char *name, settings *options)
{
    char *pair = text_format("%s=1", name);
    settings_add(options, "define", pair);
    free(pair);
}

bool lists_add(const option *row, const char *list, settings *options, failure *why)
{
    text_list items = text_split_list(list);
    bool ok = true, any = false;
    for (size_t i = 0; ok && i < items.count; i++) {
        const char *item = items.items[i];
        if (i > 0 && !is_named(row, "define") && length_is_cut_off(item))
            ok = fail(why, "--%s: commas in '%.80s' separate values; write a number without them%s",
                      row->name, list,
                      takes_fractions(row, list) ? ", and decimals with a point" : "");
        else if (is_named(row, "define") && *item && !strchr(list, '='))
            add_bare_define(item, options);
        else if (*item)
            settings_add(options, row->name, item);
        if (is_named(row, "dtype"))
            note_numpy_code(item, options);
        any |= *item != '\0';
    }
    note_doubt(row, list, items.count, options);
    text_list_free(&items);
    return ok && (any || fail(why, "--%s needs a value: %s", row->name, row->value));
}
