#include "harness/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "harness/base/memory.h"
#include "harness/base/random.h"

char *text_copy(const char *text)
{
    return text ? allocated(strdup(text)) : NULL;
}

__attribute__((format(printf, 1, 0))) static char *formatted(const char *format, va_list arguments)
{
    char *text;
    return allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = formatted(format, arguments);
    va_end(arguments);
    return text;
}

void text_append(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *tail = formatted(format, arguments);
    va_end(arguments);

    size_t length = *text ? strlen(*text) : 0, added = strlen(tail) + 1;
    *text = allocated(realloc(*text, length + added));
    memcpy(*text + length, tail, added);
    free(tail);
}

char *text_replace(const char *text, const char *old, const char *replacement)
{
    char *result;
    size_t length;
    FILE *stream = allocated(open_memstream(&result, &length));
    for (const char *found; (found = strstr(text, old)); text = found + strlen(old))
        fprintf(stream, "%.*s%s", (int)(found - text), text, replacement);
    fputs(text, stream);
    fclose(stream);
    return result;
}

char *text_for_shell(const char *word)
{
    const char *end = word;
    while (isalnum((unsigned char)*end) || (*end && strchr("_-+=/.,:@%", *end)))
        end++;
    if (*word && !*end)
        return text_copy(word);

    char *escaped = text_replace(word, "'", "'\\''");
    char *quoted = text_format("'%s'", escaped);
    free(escaped);
    return quoted;
}

void text_add_option(char **command, const char *key, const char *value)
{
    char *quoted = text_for_shell(value);
    text_append(command, " --%s %s", key, quoted);
    free(quoted);
}

char *text_of_number(double value)
{
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    return text_copy(text);
}

char *text_of_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1000 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    return text_format("%.3g %s", bytes, units[unit]);
}

char *text_lower(char *text)
{
    for (char *letter = text; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return text;
}

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

uint64_t text_digest(uint64_t digest, const char *text, size_t length)
{
    digest = random_mix(digest + 256);
    for (size_t i = 0; i < length; i++)
        digest = random_mix(digest + (unsigned char)text[i]);
    return digest;
}

bool text_equal(const char *a, const char *b)
{
    return strcasecmp(a, b) == 0;
}

bool text_is_among(const char *word, const char *words)
{
    size_t length = strlen(word);
    for (const char *at = words; *at; at += strspn(at, " ")) {
        size_t own = strcspn(at, " ");
        if (own == length && length > 0 && strncasecmp(at, word, length) == 0)
            return true;
        at += own;
    }
    return false;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && text_equal(text + length - tail, suffix);
}

static bool is_blank(const char *text)
{
    return text[strspn(text, " \t\r\n")] == '\0';
}

bool text_to_whole(const char *text, uint64_t least, uint64_t most, uint64_t *value, failure *why)
{
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    if (end == text || !is_blank(end) || strchr(text, '-') || errno || *value < least ||
        *value > most)
        return fail(why, "'%.80s' is not a whole number from %" PRIu64 " to %" PRIu64, text, least,
                    most);
    return true;
}

bool text_to_real(const char *text, double *value, failure *why)
{
    char *end;
    *value = strtod(text, &end);
    if (end != text && *end == ',')
        return fail(why, "'%.80s' is not one number; write decimals with a point", text);
    if (end == text || !is_blank(end) || !isfinite(*value))
        return fail(why, "'%.80s' is not a finite number", text);
    return true;
}

bool text_to_seconds(const char *text, double *seconds, failure *why)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"us", 1e-6},   {"ms", 1e-3},   {"s", 1},       {"sec", 1},     {"second", 1},
                 {"seconds", 1}, {"m", 60},      {"min", 60},    {"minute", 60}, {"minutes", 60},
                 {"h", 3600},    {"hour", 3600}, {"hours", 3600}};
    char *end;
    *seconds = strtod(text, &end);
    const char *unit = end + strspn(end, " ");
    if (end == text || !isalpha((unsigned char)*unit) || !isfinite(*seconds))
        return text_to_real(text, seconds, why);
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (text_equal(unit, units[i].name)) {
            *seconds *= units[i].seconds;
            return true;
        }
    return fail(why, "'%.80s' is not a time, such as 0.5, 100ms, 30s or 2min", text);
}

static size_t least_of(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The edits that turn `a` into `b`: adding, dropping or changing a letter, or swapping two. */
static size_t edit_distance(const char *a, const char *b)
{
    enum { LONGEST = 64 };
    size_t cost[LONGEST + 1][LONGEST + 1], rows = strnlen(a, LONGEST),
                                           columns = strnlen(b, LONGEST);
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0)
                best = least_of(1 + least_of(cost[i - 1][j], cost[i][j - 1]),
                                cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = least_of(best, 1 + cost[i - 2][j - 2]);
            cost[i][j] = best;
        }
    return cost[rows][columns];
}

/* The name that `word` most likely misspells or abbreviates. NULL if there is none, or a tie. */
static const char *near_name(const char *word, const char *const *names, size_t count)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX, length = strlen(word);
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(word, names[i]);
        bool is_slip = 3 * distance <= length || 3 * distance <= strlen(names[i]);
        bool is_start = length >= 3 && strncasecmp(word, names[i], length) == 0;
        if ((!is_slip && !is_start) || distance > least)
            continue;
        bool is_tie = distance == least && !(nearest && strcmp(nearest, names[i]) == 0);
        nearest = is_tie ? NULL : names[i];
        least = distance;
    }
    return nearest;
}

bool text_choose(const char *kind, const char *word, const char *const *names, size_t count,
                 size_t *index, failure *why)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(word, names[i])) {
            *index = i;
            return true;
        }
    if (count == 0)
        return fail(why, "unknown %s '%.80s'; there are none", kind, word);
    const char *near = near_name(word, names, count);
    if (near)
        return fail(why, "unknown %s '%.80s'; did you mean '%s'?", kind, word, near);

    char *all = text_join(names, count, ", ");
    failure_set(why, "unknown %s '%.80s'; the choices are %s", kind, word, all);
    free(all);
    return false;
}

bool text_list_choose(const char *kind, const text_list *list, const char **word, failure *why)
{
    size_t index;
    if (text_list_has(list, *word)) /* letter case counts between two that differ in nothing else */
        return true;
    if (!text_choose(kind, *word, (const char *const *)list->items, list->count, &index, why))
        return false;
    *word = list->items[index];
    return true;
}

void text_list_take(text_list *list, char *text)
{
    list->items = grow(list->items, list->count, sizeof *list->items);
    list->items[list->count++] = text;
}

void text_list_add(text_list *list, const char *text)
{
    text_list_take(list, text_copy(text));
}

bool text_list_has(const text_list *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

text_list text_split(const char *text, const char *separators)
{
    text_list list = {0};
    char *copy = text_copy(text), *rest = copy;
    while (rest)
        text_list_add(&list, text_trim(strsep(&rest, separators)));
    free(copy);
    return list;
}

text_list text_split_list(const char *text)
{
    text_list list = {0};
    int depth = 0;
    for (const char *start = text, *at = text;; at++) {
        depth += *at == '[' || *at == '(';
        depth -= depth > 0 && (*at == ']' || *at == ')');
        if (*at && (*at != ',' || depth > 0))
            continue;
        char *item = text_format("%.*s", (int)(at - start), start);
        text_list_add(&list, text_trim(item));
        free(item);
        if (!*at)
            return list;
        start = at + 1;
    }
}

size_t text_line_length(const char *text)
{
    size_t length = strcspn(text, "\r\n");
    return length + (strncmp(text + length, "\r\n", 2) == 0 ? 2 : text[length] != '\0');
}

char *text_join(const char *const *items, size_t count, const char *separator)
{
    char *text = text_copy("");
    for (size_t i = 0; i < count; i++)
        text_append(&text, "%s%s", i ? separator : "", items[i]);
    return text;
}

void text_list_free(text_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (text_list){0};
}
