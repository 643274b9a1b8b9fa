#include "harness/problem/shape_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/problem/length.h"

#define DIGITS "0123456789"

enum { MAX_BYTES = 16 << 20, MAX_DEPTH = 16, MAX_FILES = 1000 };

typedef struct {
    const size_receiver *to;
    int depth, files;
    size_t sizes;
    bool has_doubted; /* one warning is enough */
} reader;

static bool read_file(reader *self, const char *path, failure *why);

/* benchdnn's inner product, such as "mb32ic256ih6oc4096". */
static bool read_inner_product(const char *text, char **size, failure *why)
{
    enum { MB, OC, IC, ID, IH, IW };
    static const char *const keys[] = {"mb", "oc", "ic", "id", "ih", "iw"};
    double lengths[COUNT_OF(keys)] = {[MB] = 2};
    for (const char *at = text; *at; at += strspn(at, "_")) {
        size_t key = 0;
        while (key < COUNT_OF(keys) && strncasecmp(at, keys[key], 2) != 0)
            key++;
        char *end;
        if (key == COUNT_OF(keys) || !isdigit((unsigned char)at[2]) ||
            (lengths[key] = (double)strtoull(at + 2, &end, 10)) == 0)
            return fail(why,
                        "'%.80s' is neither a size, such as 64x32x16 or mb64oc32ic16, nor part of "
                        "a table's header",
                        text);
        at = end;
    }
    if (lengths[OC] == 0 || lengths[IC] == 0)
        return fail(why, "'%.80s' needs both ic and oc", text);

    double depth = lengths[IC], above = 1;
    for (int key = ID; key <= IW; key++) {
        above = lengths[key] > 0 ? lengths[key] : above;
        depth *= above;
    }
    *size = text_format("%.0fx%.0fx%.0f", lengths[MB], lengths[OC], depth);
    return true;
}

/* Cuts off a trailing nNAME or _nNAME, whose NAME may be in quotes. No size has an n. */
static bool take_name(char *token, const char **name, failure *why)
{
    char *mark = strchr(token, 'n'), *quote = strchr(token, '"'), *last = strchr(token, '\0') - 1;
    *name = NULL;
    if (quote && (!mark || quote != mark + 1 || last == quote || *last != '"'))
        return fail(why, "a name is written n\"name\", right after its size");
    if (!mark || (!quote && token + strcspn(token, "0123456789") > mark)) /* a word, not a size */
        return true;
    *name = quote ? quote + 1 : mark + 1;
    if (quote)
        *last = '\0';
    mark[mark > token && mark[-1] == '_' ? -1 : 0] = '\0';
    return true;
}

static bool include(reader *self, const char *path, const char *name, failure *why)
{
    if (self->depth >= MAX_DEPTH || ++self->files > MAX_FILES)
        return fail(why, "more than %d levels or %d files of --batch; do they include each other?",
                    MAX_DEPTH, MAX_FILES);
    char *beside = file_beside(path, name);
    self->depth++;
    bool ok = read_file(self, beside, why);
    self->depth--;
    free(beside);
    return ok;
}

static bool read_token(reader *self, const char *path, char *token, failure *why)
{
    static const char batch[] = "--batch=";
    if (strncasecmp(token, batch, strlen(batch)) == 0)
        return include(self, path, token + strlen(batch), why);
    if (strncmp(token, "--", 2) == 0)
        return text_equal(token, "--reset") ||
               fail(why, "'%.80s': of benchdnn's options, only --batch=FILE is read", token);

    const char *name;
    char *size = NULL;
    if (!take_name(token, &name, why))
        return false;
    bool is_keyed = isalpha((unsigned char)*token) && strncasecmp(token, "scalar", 6) != 0;
    bool ok = (!is_keyed || read_inner_product(token, &size, why)) &&
              self->to->take(self->to->context, size ? size : token, name, why);
    self->sizes++;
    free(size);
    return ok;
}

static bool joins_lengths(char letter)
{
    /* The last two are the bytes of a multiplication sign. */
    return letter && strchr("xX*:\xc3\x97", letter);
}

/* The length of the comma-grouped number that starts the text, or 0. It counts only if a group
 * starts with 0, as in 1,024, since otherwise it could be a list. */
static size_t grouped_number(const char *text)
{
    size_t length = strspn(text, DIGITS);
    bool is_certain = false;
    if (length == 0 || length > 3)
        return 0;
    for (; text[length] == ',' && strspn(text + length + 1, DIGITS) == 3; length += 4)
        is_certain |= length_is_cut_off(text + length + 1);
    return is_certain ? length : 0;
}

/* The next token of a line, or NULL. Neither the spaces in "64 x 64" nor the commas in "1,024" and
 * "[64, 64]" end one. */
static char *next_token(char **line)
{
    static const char gaps[] = " \t\f\v,;";
    char *from = *line + strspn(*line, gaps), *token = from, *to = from;
    if (!*from || *from == '#')
        return NULL;
    const char *number_end = from;
    bool in_quotes = false, in_brackets = false, in_name = false;
    while (*from && (in_quotes || *from != '#')) {
        if (!in_name && (to == token || !isdigit((unsigned char)to[-1])) && from >= number_end)
            number_end = from + grouped_number(from);
        if (!in_quotes && !in_brackets && from >= number_end && strchr(gaps, *from)) {
            char *after = from + strspn(from, " \t");
            if (after == from || in_name || !(joins_lengths(to[-1]) || joins_lengths(*after)))
                break;
            from = after;
        } else {
            in_quotes ^= *from == '"';
            in_name |= *from == 'n';
            in_brackets =
                !in_name && (strchr("[(", *from) || (in_brackets && !strchr("])", *from)));
            *to++ = *from++;
        }
    }
    *line = *from && *from != '#' ? from + 1 : strchr(from, '\0');
    *to = '\0';
    return token;
}

/* A line may hold several sizes. A bare number among them may really be a count or part of another
 * size, so one gets a warning and two are an error. */
static bool read_line(reader *self, const char *path, size_t number, char *line, failure *why)
{
    const char *doubt = length_seems_cut(line) ? "a comma in a number" : NULL;
    size_t tokens = 0, lone_numbers = 0;
    for (char *token; (token = next_token(&line)); tokens++) {
        uint64_t length;
        failure is_more;
        lone_numbers += length_parse(token, 0, &length, &is_more);
        if (lone_numbers > 1)
            return fail(why,
                        "several numbers on a line: join a size's lengths with x, as in 64x32x16, "
                        "or put a header above them, such as '%s'",
                        self->to->size_names);
        if (!read_token(self, path, token, why))
            return false;
    }
    doubt = doubt ? doubt : lone_numbers ? "a lone number" : NULL;
    if (doubt && tokens > 1 && !self->has_doubted) {
        text_list_take(self->to->warnings,
                       text_format("%s:%zu has %s, and is read as %zu sizes; put each size on a "
                                   "line of its own, with no commas",
                                   path, number, doubt, tokens));
        self->has_doubted = true;
    }
    return true;
}

static bool read_list(reader *self, const char *path, char *text, failure *why)
{
    for (size_t number = 1; *text; number++) {
        char *line = text;
        text += text_line_length(line);
        line[strcspn(line, "\r\n")] = '\0';
        if (!read_line(self, path, number, line, why))
            return fail_at(why, "%s:%zu", path, number);
    }
    return true;
}

static bool read_file(reader *self, const char *path, failure *why)
{
    char *text;
    if (!file_read_text(path, MAX_BYTES, &text, why))
        return false;
    bool ok = shape_table_is_meant(text, self->to->size_names)
                  ? shape_table_read(path, text, self->to, &self->sizes, why)
                  : read_list(self, path, text, why);
    free(text);
    return ok;
}

bool shape_file_read(const char *path, const size_receiver *to, failure *why)
{
    reader self = {.to = to};
    return read_file(&self, path, why) && (self.sizes > 0 || fail(why, "%s has no sizes", path));
}
