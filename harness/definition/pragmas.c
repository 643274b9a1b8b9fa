#include "harness/definition/pragmas.h"

#include <stdlib.h>

typedef bool parameter_test(const parameter *which);

static bool is_scalar(const parameter *which)
{
    return which->kind == PARAMETER_SCALAR;
}

static bool is_output(const parameter *which)
{
    return which->axes > 0 && which->role != ROLE_INPUT;
}

static bool is_read(const parameter *which)
{
    return which->axes > 0 && which->role != ROLE_OUTPUT;
}

static parameter *find(outline *in, const char *name, parameter_test *suits, const char *kind,
                       failure *why)
{
    char *others = NULL;
    parameter *found = NULL;
    for (parameter *each = in->parameters; each < in->parameters + in->count; each++)
        if (suits(each)) {
            found = strcmp(each->name, name) == 0 ? each : found;
            text_append(&others, "%s%s", others ? ", " : "only ", each->name);
        }
    if (!found)
        failure_set(why, "%s has no %s named '%.80s'%s%s", in->name, kind, name, others ? ", " : "",
                    others ? others : "");
    free(others);
    return found;
}

static bool apply_updates(const text_list *values, outline *to, failure *why)
{
    char *all = text_join((const char *const *)values->items, values->count, ",");
    text_list names = text_split(all ? all : "", ", ");
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++) {
        if (!*names.items[i])
            continue;
        parameter *named = find(to, names.items[i], is_output, "output", why);
        if (named)
            named->role = ROLE_UPDATED;
        ok = named;
    }
    text_list_free(&names);
    free(all);
    return ok || fail_at(why, "#pragma tbench updates");
}

static bool copy_value(const char *value, char *room, size_t size, failure *why)
{
    return (size_t)snprintf(room, size, "%s", value) < size ||
           fail(why, "it is longer than the limit of %zu characters", size - 1);
}

/* Also accepts C's suffix, as in 0.5f. */
static bool read_preset(const char *value, parameter *scalar, failure *why)
{
    char *number = text_copy(value);
    if (text_ends_with(number, "f") && !text_ends_with(number, "inf"))
        number[strlen(number) - 1] = '\0';
    bool ok = text_to_real(number, &scalar->preset, why);
    free(number);
    return ok;
}

/* C would take "0,5" for its comma operator, and silently give 5. */
static bool check_commas(const char *expression, failure *why)
{
    text_list parts = text_split_list(expression);
    bool is_one = parts.count == 1;
    text_list_free(&parts);
    return is_one || fail(why, "'%.80s' has a comma; write decimals with a point", expression);
}

static bool apply_key(const char *key, const char *value, outline *to, failure *why)
{
    const char *dot = strchr(key, '.');
    parameter *named;
    if (strcmp(key, "size") == 0)
        return copy_value(value, to->preset_size, sizeof to->preset_size, why);
    if (strcmp(key, "updates") != 0 && strncmp(key, "set.", 4) != 0 && !check_commas(value, why))
        return false;
    if (strcmp(key, "requires") == 0)
        return copy_value(value, to->requirement, sizeof to->requirement, why);
    if (!dot)
        return true;
    if (strncmp(key, "set.", 4) == 0)
        return (named = find(to, dot + 1, is_scalar, "floating scalar", why)) &&
               read_preset(value, named, why);
    if (!(named = find(to, dot + 1, is_read, "input", why)))
        return false;
    named->has_range = true;
    return strstr(value, "..") || fail(why, "'%.80s' is not LOW..HIGH", value);
}

bool pragmas_apply(const settings *keys, outline *to, failure *why)
{
    if (!apply_updates(settings_all(keys, "updates"), to, why))
        return false;
    for (size_t i = 0; i < keys->count; i++) {
        const char *key = keys->items[i].key;
        if (!apply_key(key, settings_get(keys, key), to, why))
            return fail_at(why, "#pragma tbench %.80s", key);
    }
    return true;
}
