#include "harness/problem/length.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"

#define DIGITS "0123456789"

/* Whether the whole text is a number with `mark` as its thousands separator, as in 1,024. */
static bool is_grouped(const char *text, const char *mark)
{
    size_t first = strspn(text, DIGITS), width = strlen(mark);
    const char *at = text + first;
    while (strncmp(at, mark, width) == 0 && strspn(at + width, DIGITS) == 3)
        at += width + 3;
    return first >= 1 && first <= 3 && *text != '0' && at > text + first && !*at;
}

/* A copy without thousands separators. If it has none, a comma is taken for a decimal point. */
static char *in_plain_digits(const char *text)
{
    static const char *const marks[] = {",", ".", "_", "'", " ", "\u2019", "\u00a0", "\u202f"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (is_grouped(text, marks[i]))
            return text_replace(text, marks[i], "");
    const char *comma = strchr(text, ',');
    return comma && strspn(comma + 1, DIGITS) == 3 ? text_copy(text) /* "1,000k" is refused */
                                                   : text_replace(text, ",", ".");
}

/* NAN if the text is not a number. */
static double value_of(const char *text)
{
    static const char *const units[] = {"k ki", "m mi", "g gi"};
    char *end;
    if (!isdigit((unsigned char)text[*text == '+']) || strpbrk(text, "xX"))
        return NAN;
    double value = strtod(text, &end);
    if (*end == '^' && isdigit((unsigned char)end[1]))
        value = pow(value, (double)strtoul(end + 1, &end, 10));
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (text_is_among(end + strspn(end, " "), units[i]))
            return ldexp(value, 10 * ((int)i + 1));
    return *end ? NAN : value;
}

bool length_parse(const char *text, uint64_t least, uint64_t *length, failure *why)
{
    char *copy = text_replace(text, "**", "^"), *word = text_trim(copy);
    bool is_doubtful = is_grouped(word, ".") && strcmp(strchr(word, '.'), ".000") == 0;
    char *plain = in_plain_digits(word);
    double value = value_of(plain);
    free(plain);
    free(copy);

    if (is_doubtful)
        return fail(why, "'%.40s' could mean %.0f or %.0f; write it without the point", text,
                    value / 1000, value);
    if (!(value >= (double)least && value <= (double)MAX_LENGTH && value == floor(value)))
        return fail(why, "'%.40s' is not a length: a whole number from %" PRIu64 " to 2^46", text,
                    least);
    *length = (uint64_t)value;
    return true;
}

bool length_is_cut_off(const char *text)
{
    return text[0] == '0' && strspn(text, DIGITS) == 3;
}

static uint64_t lowest_bit(uint64_t value)
{
    return value & -value;
}

/* Lengths tend to be multiples of a large power of two. So the comma seems to group digits if the
 * joined number is a multiple of 128, and the part after the comma is less round than that and is
 * not itself a power of two. */
static bool seems_cut_at(const char *text, const char *comma)
{
    const char *start = comma;
    while (start > text && isdigit((unsigned char)start[-1]))
        start--;
    if (start == comma || comma - start > 3 || strspn(comma + 1, DIGITS) != 3)
        return false;
    uint64_t tail = strtoull(comma + 1, NULL, 10), whole = 1000 * strtoull(start, NULL, 10) + tail;
    return whole % 128 == 0 && lowest_bit(whole) > lowest_bit(tail) && tail != lowest_bit(tail);
}

bool length_seems_cut(const char *list)
{
    bool in_brackets = false;
    for (const char *at = list; *at && *at != '#' && *at != '"'; at++) {
        in_brackets = strchr("[(", *at) || (in_brackets && !strchr("])", *at));
        if (*at == ',' && !in_brackets && seems_cut_at(list, at))
            return true;
    }
    return false;
}

/* ---- Ranges ---- */

static bool too_many(size_t limit, failure *why)
{
    return fail(why, "more than the limit of %zu values", limit);
}

/* `step` is NULL for a range that doubles. */
static bool expand(const char *from, const char *to, const char *step, size_t limit,
                   text_list *list, failure *why)
{
    uint64_t first, last, stride = 0;
    if (!length_parse(from, 1, &first, why) || !length_parse(to, 1, &last, why) ||
        (step && !length_parse(step, 1, &stride, why)))
        return fail(why, "a range is FIRST..LAST or FIRST..LAST+STEP, in whole numbers from 1");
    if (first > last)
        return fail(why, "the range ends before it starts");
    for (uint64_t value = first; value <= last; value += step ? stride : value) {
        if (list->count >= limit)
            return too_many(limit, why);
        text_list_take(list, text_format("%" PRIu64, value));
    }
    return true;
}

bool range_expand(const char *text, size_t limit, text_list *list, failure *why)
{
    if (!strstr(text, "..")) {
        text_list_add(list, text);
        return list->count <= limit || too_many(limit, why);
    }
    char *first = text_copy(text), *last = strstr(first, "..");
    *last = '\0';
    last += 2;
    char *step = strchr(last, '+');
    if (step && tolower((unsigned char)step[-1]) == 'e') /* an exponent's sign */
        step = strchr(step + 1, '+');
    if (step)
        *step++ = '\0';
    bool ok = expand(first, last, step, limit, list, why) || fail_at(why, "'%.80s'", text);
    free(first);
    return ok;
}
