#include "cli/options.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>

#include "cli/lists.h"
#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/load/keys.h"
#include "harness/load/language.h"

enum { MAX_OPTIONS = 256, FIRST_CODE = 1000, NO_OPTION = 1 };

/* The options that a command takes. */
typedef struct {
    option rows[MAX_OPTIONS];
    const char *names[MAX_OPTIONS];
    size_t count;
} menu;

static void fill_menu(menu *self, const command *of, const op *kind, unsigned traits)
{
    option row;
    self->count = 0;
    for (size_t i = 0; option_at(i, &row) && self->count < MAX_OPTIONS; i++)
        if (option_applies(&row, of, kind) && (row.traits & traits) == traits &&
            !text_list_has(&(text_list){(char **)self->names, self->count}, row.name)) {
            self->names[self->count] = row.name;
            self->rows[self->count++] = row;
        }
}

static bool add_value(const option *row, const char *value, settings *options, failure *why)
{
    if (!row->value) {
        settings_set(options, row->name, "");
        return true;
    }
    if (row->traits & OPTION_LIST)
        return lists_add(row, value, options, why);
    if (row->traits & OPTION_FILE && !*value)
        return fail(why, "--%s needs a path", row->name);
    char *copy = text_copy(value);
    bool is_verbatim = row->traits & OPTION_FILE || strcmp(row->name, "label") == 0;
    settings_add(options, row->name, is_verbatim ? copy : text_trim(copy));
    free(copy);
    return true;
}

static bool refuse(const menu *allowed, const char *command_name, const char *word, failure *why)
{
    char *name = text_format("%.*s", (int)strcspn(word, "="), word);
    const char *bare = name + strspn(name, "-");
    option row;
    size_t index;
    if (text_choose("option", bare, allowed->names, allowed->count, &index, why))
        failure_set(why, name[1] != '-' ? "write --%s, with two dashes" : "--%s takes no value",
                    allowed->names[index]);
    else if (option_named(bare, &row))
        option_refuse(&row, command_name, why);
    free(name);
    return false;
}

/* Rewrites the command line for getopt: lower-cases long options' names, rejoins a list that has
 * spaces around its commas, and repeats --kernel before each further file that follows it. */
static text_list tidy_words(const invocation *call)
{
    text_list words = {0};
    text_list_add(&words, call->words[1]);
    bool wants_value = false, in_list = false, in_kernels = false;
    for (int i = 2; i < call->word_count; i++) {
        const char *word = call->words[i];
        char **last = &words.items[words.count - 1];
        bool is_option =
            !wants_value && word[0] == '-' && (word[1] == '-' || isalpha((unsigned char)word[1]));
        if (in_list && !is_option && !wants_value && (text_ends_with(*last, ",") || *word == ',')) {
            text_append(last, "%s", word);
            continue;
        }
        if (in_kernels && !is_option && !wants_value && language_of(word))
            text_list_add(&words, "--kernel");
        size_t name_length = is_option && word[1] == '-' ? strcspn(word, "=") : 0;
        char *copy = text_lower(text_format("%.*s", (int)name_length, word));
        option row;
        bool is_known = name_length > 0 && option_named(copy + 2, &row);
        if (!wants_value)
            in_list =
                (is_known && (row.traits & OPTION_LIST || row.op)) || strncmp(word, "-D", 2) == 0;
        if (is_option)
            in_kernels = is_known && strcmp(row.name, "kernel") == 0;
        wants_value =
            is_option && ((is_known && row.value && !word[name_length]) || strcmp(word, "-D") == 0);
        text_append(&copy, "%s", word + name_length);
        text_list_take(&words, copy);
    }
    return words;
}

static bool take(const menu *allowed, int code, const char *word, invocation *call, failure *why)
{
    size_t index = (size_t)(code - FIRST_CODE);
    if (code == NO_OPTION) {
        text_list_add(&call->arguments, optarg);
        return true;
    }
    if (code == ':')
        return fail(why, "%s needs a value", word);
    if (code == '?')
        return refuse(allowed, call->words[1], word, why);
    if (code < FIRST_CODE && !text_choose("option",
                                          code == 'o'   ? "output"
                                          : code == 'D' ? "define"
                                                        : "help",
                                          allowed->names, allowed->count, &index, why))
        return fail(why, "-%c is not an option of %s", code, call->words[1]);
    if (strcmp(allowed->names[index], "output") == 0 && text_equal(optarg, "added")) {
        settings_add(&call->options, OUTPUT_KEY_OPTION, optarg);
        return true;
    }
    return add_value(&allowed->rows[index], optarg, &call->options, why);
}

static struct option known_as(const char *name, const menu *allowed, size_t index)
{
    return (struct option){name, allowed->rows[index].value ? required_argument : no_argument, NULL,
                           FIRST_CODE + (int)index};
}

/* Abbreviations of these options keep working, even if a newer option starts the same way. */
static bool is_of_first_release(const char *name)
{
    return text_is_among(
        name,
        "size dtype layout problem shapes input variant kernel cflags packed library param threads "
        "isa device baseline time timeout cache seed fail-slower all-cores shard in-process format "
        "json output chart label dump help addend act count scales accumulate pred eps falsy");
}

/* The option of the first release that the word abbreviates, if there is just one. */
static bool find_abbreviated(const menu *allowed, const char *word, size_t *index)
{
    size_t matches = 0;
    for (size_t i = 0; i < allowed->count; i++)
        if (is_of_first_release(allowed->names[i]) &&
            strncmp(allowed->names[i], word, strlen(word)) == 0) {
            *index = i;
            matches++;
        }
    return matches == 1;
}

/* getopt would find --va ambiguous (--variant or --values), so each such abbreviation is listed as
 * an option of its own. */
static void list_for_getopt(const menu *allowed, struct option *known, text_list *abbreviations)
{
    size_t count = 0, index;
    for (; count < allowed->count; count++)
        known[count] = known_as(allowed->names[count], allowed, count);
    for (size_t i = 0; i < allowed->count; i++)
        for (int length = 1; !is_of_first_release(allowed->names[i]) && allowed->names[i][length];
             length++) {
            text_list_take(abbreviations, text_format("%.*s", length, allowed->names[i]));
            const char *word = abbreviations->items[abbreviations->count - 1];
            if (count < MAX_OPTIONS && find_abbreviated(allowed, word, &index))
                known[count++] = known_as(word, allowed, index);
        }
}

bool options_parse(const command *of, invocation *call, failure *why)
{
    menu allowed;
    fill_menu(&allowed, of, call->op, 0);
    struct option known[MAX_OPTIONS + 1] = {0};
    text_list abbreviations = {0};
    list_for_getopt(&allowed, known, &abbreviations);

    text_list words = tidy_words(call);
    bool ok = true;
    for (int at = 1, code; ok; at = optind) {
        code = getopt_long((int)words.count, words.items, "-:o:D:h", known, NULL);
        if (code == -1)
            break;
        ok = take(&allowed, code, words.items[at], call, why);
    }
    for (size_t i = (size_t)optind; ok && i < words.count; i++) /* after "--" */
        text_list_add(&call->arguments, words.items[i]);
    text_list_free(&abbreviations);
    text_list_free(&words);
    return ok;
}

static bool add_from_suite(const option *row, const text_list *values, const char *path,
                           settings *options, failure *why)
{
    bool is_one_list = row->op && row->value && !(row->traits & OPTION_LIST);
    if (!row->value) {
        bool is_set = text_equal(values->items[0], "true");
        if (values->count > 1 || (!is_set && !text_equal(values->items[0], "false")))
            return fail(why, "\"%s\" is true or false", row->name);
        return !is_set || add_value(row, "", options, why);
    }
    if (values->count > 1 && !is_one_list && !(row->traits & (OPTION_LIST | OPTION_FILE)) &&
        strcmp(row->name, "problem") != 0)
        return fail(why, "\"%s\" takes one value, not a list", row->name);

    bool ok = true;
    for (size_t i = 0; ok && i < (is_one_list ? 1 : values->count); i++) {
        char *value = is_one_list
                          ? text_join((const char *const *)values->items, values->count, ",")
                      : row->traits & OPTION_FILE ? file_beside(path, values->items[i])
                                                  : text_copy(values->items[i]);
        ok = add_value(row, value, options, why);
        free(value);
    }
    return ok;
}

static bool find_op(const settings *run, const op **kind, failure *why)
{
    for (size_t i = 0; i < run->count; i++) {
        const text_list *values = &run->items[i].values;
        if (text_equal(run->items[i].key, "op"))
            return values->count == 1 ? op_find(text_trim(values->items[0]), kind, why)
                                      : fail(why, "\"op\" takes one value, not a list");
    }
    return true;
}

bool options_from_suite(const settings *run, const char *path, const op **kind, settings *options,
                        failure *why)
{
    *kind = NULL;
    if (!find_op(run, kind, why))
        return false;
    menu allowed;
    fill_menu(&allowed, &run_command, *kind, OPTION_IN_SUITE);
    allowed.names[allowed.count] = "op";

    for (size_t i = 0; i < run->count; i++) {
        const setting *item = &run->items[i];
        size_t index;
        option row;
        if (text_choose("key", item->key, allowed.names, allowed.count + 1, &index, why)) {
            if (index < allowed.count &&
                !add_from_suite(&allowed.rows[index], &item->values, path, options, why))
                return false;
        } else if (!option_named(item->key, &row)) {
            return false;
        } else if (row.op && *kind) {
            return option_refuse(&row, (*kind)->name, why);
        } else {
            return fail(why,
                        "\"%s\" is for the command line only: a suite describes problems, "
                        "variants and measuring, and names no code to load or file to write",
                        row.name);
        }
    }
    return *kind || fail(why, "there is no \"op\"");
}
