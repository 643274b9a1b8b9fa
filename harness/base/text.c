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

/* Levenshtein's distance between the words' beginnings, ignoring case. */
static size_t edit_distance(const char *a, const char *b)
{
    enum { LONGEST = 64 };
    size_t row[LONGEST + 1], width = strnlen(b, LONGEST);
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (size_t i = 0; i < LONGEST && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            size_t change = diagonal + (strncasecmp(a + i, b + j - 1, 1) != 0);
            size_t gap = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = change < gap ? change : gap;
        }
    }
    return row[width];
}

bool text_choose(const char *kind, const char *word, const char *const *names, size_t count,
                 size_t *index, failure *why)
{
    size_t nearest = 0, least = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        if (text_equal(word, names[i])) {
            *index = i;
            return true;
        }
        size_t distance = edit_distance(word, names[i]);
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    if (count == 0)
        return fail(why, "unknown %s '%.80s'; there are none", kind, word);
    if (least <= 1 + strlen(word) / 3 || count > 20)
        return fail(why, "unknown %s '%.80s'; did you mean '%s'?", kind, word, names[nearest]);

    char *all = text_join(names, count, ", ");
    failure_set(why, "unknown %s '%.80s'; did you mean '%s'? The choices are %s", kind, word,
                names[nearest], all);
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
