#include "harness/load/keys.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/file.h"
#include "harness/base/memory.h"

enum { MOST_ALIGNMENT = 4096 };

/* A kernel's keys. --dtype and --output mean something else, so the last two have no such
 * option. */
static const char *const names[] = {"name",  "cc",     "flags",     "with",  "function",
                                    "call",  "order",  "grid",      "block", "requires",
                                    "align", "values", "tolerance", "dtype", "output"};
enum { KEYS_WITH_OPTIONS = COUNT_OF(names) - 2 };

const char *key_at(size_t index)
{
    return index < KEYS_WITH_OPTIONS    ? names[index]
           : index == KEYS_WITH_OPTIONS ? OUTPUT_KEY_OPTION
                                        : NULL;
}

/* Splits at spaces outside quotes. Nothing is expanded, since a value may be a C expression. */
static bool split_words(const char *text, text_list *words, failure *why)
{
    char *word = NULL, quote = 0;
    for (; *text; text++) {
        bool is_mark = quote ? *text == quote : *text == '"' || *text == '\'';
        if (is_mark)
            quote = (char)(quote ? 0 : *text);
        if (quote || !isspace((unsigned char)*text)) {
            text_append(&word, "%.*s", !is_mark, text);
        } else if (word) {
            text_list_take(words, word);
            word = NULL;
        }
    }
    if (word)
        text_list_take(words, word);
    return !quote || fail(why, "a %c is not closed", quote);
}

/* An op file's keys. In the last two, NAME stands for any parameter's name. */
static const char *const op_names[] = {"requires", "size",     "flops",
                                       "updates",  "set.NAME", "range.NAME"};

typedef bool key_reader(const char *name, const char *value, settings *keys, failure *why);

static bool read_kernel_key(const char *name, const char *value, settings *keys, failure *why)
{
    size_t index;
    if (!text_choose("key", name, names, COUNT_OF(names), &index, why))
        return false;
    bool adds_up = strcmp(names[index], "flags") == 0 || strcmp(names[index], "with") == 0;
    const char *earlier = adds_up ? settings_get(keys, names[index]) : NULL;
    char *both = earlier ? text_format("%s %s", earlier, value) : NULL;
    settings_set(keys, names[index], both ? both : value);
    free(both);
    return true;
}

static bool read_op_key(const char *name, const char *value, settings *keys, failure *why)
{
    const char *dot = strchrnul(name, '.');
    char *pattern = text_format("%.*s%s", (int)(dot - name), name, *dot ? ".NAME" : "");
    size_t index;
    bool ok = text_choose("key", pattern, op_names, COUNT_OF(op_names), &index, why);
    free(pattern);
    if (!ok)
        return false;
    char *key = text_format("%.*s%s", (int)(dot - name), op_names[index], dot);
    const char *earlier = strcmp(key, "requires") == 0 ? settings_get(keys, key) : NULL;
    char *both = earlier ? text_format("(%s) && (%s)", earlier, value) : NULL;
    settings_add(keys, key, both ? both : value);
    free(both);
    free(key);
    return true;
}

/* Ignores an op file's keys, since a kernel often starts as a copy of its op's file. */
static bool read_kernel_pragma(const char *name, const char *value, settings *keys, failure *why)
{
    settings of_op = {0};
    failure not_of_op;
    bool ok =
        read_kernel_key(name, value, keys, why) || read_op_key(name, value, &of_op, &not_of_op);
    settings_free(&of_op);
    return ok;
}

static bool read_keys(const text_list *words, size_t first, key_reader *read, settings *keys,
                      failure *why)
{
    for (size_t i = first; i < words->count; i++) {
        char *value = words->items[i];
        const char *name = strsep(&value, "=");
        if (!value || !*name)
            return fail(why, "'%.80s' is not key=value; a value with spaces needs quotes",
                        *name ? name : "=");
        if (!read(name, text_trim(value), keys, why))
            return false;
    }
    return true;
}

bool keys_split_kernel(const char *text, char **path, settings *keys, failure *why)
{
    text_list words = {0};
    bool has_keys = access(text, F_OK) != 0 && strchr(text, '=');
    bool ok = !has_keys || split_words(text, &words, why);
    size_t in_path = words.count > 0; /* which may have spaces */
    while (in_path < words.count && !strchr(words.items[in_path], '='))
        in_path++;
    *path = in_path ? text_join((const char *const *)words.items, in_path, " ") : text_copy(text);
    ok = ok && read_keys(&words, in_path, read_kernel_key, keys, why);
    text_list_free(&words);
    return ok;
}

static bool is_assignment(const char *text)
{
    return text[0] == '=' && text[1] != '=';
}

/* A formatter turns flops=2*n into `flops = 2 * n`. So a value lasts until the next key. */
static text_list join_spaced_keys(const text_list *words)
{
    text_list joined = {0};
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i], *end = word;
        while (isalnum((unsigned char)*end) || *end == '_' || *end == '.')
            end++;
        const char *next = *end || i + 1 == words->count ? end : words->items[i + 1];
        if (i == 0 || (end > word && is_assignment(next)))
            text_list_add(&joined, word);
        else
            text_append(&joined.items[joined.count - 1], "%s%s", is_assignment(word) ? "" : " ",
                        word);
    }
    return joined;
}

static bool read_pragmas(const char *path, key_reader *read, settings *keys, failure *why)
{
    static const char start[] = "#pragma tbench ";
    FILE *source = file_open_input(path);
    char *line = NULL;
    size_t room = 0;
    bool ok = true;
    while (ok && source && getline(&line, &room, source) > 0) {
        text_list words = {0};
        ok = strncmp(line, start, strlen(start)) != 0 ||
             split_words(line + strlen(start), &words, why);
        text_list joined = join_spaced_keys(&words);
        ok = ok && read_keys(&joined, 0, read, keys, why);
        text_list_free(&joined);
        text_list_free(&words);
    }
    free(line);
    if (source)
        fclose(source);
    return ok || fail_at(why, "#pragma tbench");
}

bool keys_read_pragmas(const char *path, settings *keys, failure *why)
{
    return read_pragmas(path, read_kernel_pragma, keys, why);
}

bool keys_read_op_pragmas(const char *path, settings *keys, failure *why)
{
    return read_pragmas(path, read_op_key, keys, why);
}

void keys_take_options(settings *keys, const settings *options)
{
    for (size_t i = 0; key_at(i); i++)
        if (settings_get(options, key_at(i)))
            settings_set(keys, i < KEYS_WITH_OPTIONS ? names[i] : "output",
                         settings_get(options, key_at(i)));
}

void keys_drop_liberties(settings *keys, settings *dropped)
{
    static const char *const neutral[][2] = {
        {"requires", ""}, {"align", "1"}, {"values", "any"}, {"tolerance", "0"},
        {"dtype", "f32"}, {"name", ""},   {"cc", ""},        {"flags", ""}};
    for (size_t i = 0; i < COUNT_OF(neutral); i++)
        if (settings_get(keys, neutral[i][0])) {
            settings_remove(keys, neutral[i][0]);
            settings_set(dropped, neutral[i][0], neutral[i][1]);
        }
}

static bool read_alignment(const char *text, leeway *declared, failure *why)
{
    uint64_t bytes;
    if (!text_to_whole(text, 1, MOST_ALIGNMENT, &bytes, why))
        return false;
    declared->alignment = bytes > 1 ? bytes : 0;
    return (bytes & (bytes - 1)) == 0 || fail(why, "%s is not a power of two", text);
}

static bool read_values(const char *text, leeway *declared, failure *why)
{
    enum { FINITE, NORMAL, BOTH, ANY };
    static const char *const kinds[] = {"finite", "normal", "both", "any"};
    text_list words = text_split(text, ",+ ");
    bool ok = true;
    for (size_t i = 0; ok && i < words.count; i++) {
        size_t kind = ANY;
        ok = !*words.items[i] ||
             text_choose("value", words.items[i], kinds, COUNT_OF(kinds), &kind, why);
        declared->finite |= kind == FINITE || kind == BOTH;
        declared->normal |= kind == NORMAL || kind == BOTH;
    }
    text_list_free(&words);
    return ok;
}

static bool read_tolerance(const char *text, leeway *declared, failure *why)
{
    return text_to_real(text, &declared->tolerance, why) &&
           ((declared->tolerance >= 0 && declared->tolerance < 1) ||
            fail(why, "give a fraction of the output's largest value, below 1, such as 1e-3"));
}

static bool read_choice(const settings *keys, const char *key, const char *usual, const char *other,
                        bool *is_other, failure *why)
{
    const char *const choices[] = {usual, other}, *value = settings_get(keys, key);
    size_t index = 0;
    bool ok = !value || text_choose("value", value, choices, COUNT_OF(choices), &index, why);
    *is_other = index;
    return ok || fail_at(why, "%s", key);
}

bool keys_read(const settings *keys, kernel_habits *habits, failure *why)
{
    const char *align = settings_get(keys, "align"), *values = settings_get(keys, "values"),
               *tolerance = settings_get(keys, "tolerance"), *dtype = settings_get(keys, "dtype");
    *habits = (kernel_habits){.dtype = TB_F32};
    leeway *declared = &habits->leeway;
    return (!align || read_alignment(align, declared, why) || fail_at(why, "align")) &&
           (!values || read_values(values, declared, why) || fail_at(why, "values")) &&
           (!tolerance || read_tolerance(tolerance, declared, why) || fail_at(why, "tolerance")) &&
           (!dtype || dtype_parse(dtype, &habits->dtype, why) || fail_at(why, "dtype")) &&
           read_choice(keys, "order", "row", "column", &habits->is_column_major, why) &&
           read_choice(keys, "output", "set", "added", &habits->adds_into_output, why);
}

const char *keys_get(const settings *keys, const char *key)
{
    const char *value = settings_get(keys, key);
    return value && *value ? value : NULL;
}
