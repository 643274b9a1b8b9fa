#include "harness/problem/shape_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/file.h"
#include "harness/base/memory.h"

enum { MAX_BYTES = 16 << 20, MAX_DEPTH = 16, MAX_FILES = 1000 };

typedef struct {
    size_visitor *visit;
    void *context;
    int depth, files;
    size_t sizes;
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
            return fail(why, "'%.80s' is no size, such as 64x32x16 or mb64oc32ic16", text);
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

/* Cuts off a trailing n"name" or _n"name". */
static bool take_name(char *token, const char **name, failure *why)
{
    char *quote = strchr(token, '"'), *last = strchr(token, '\0') - 1;
    *name = NULL;
    if (!quote)
        return true;
    if (quote == token || quote[-1] != 'n' || last == quote || *last != '"')
        return fail(why, "a name is written n\"name\", right after its size");
    *name = quote + 1;
    *last = quote[-1] = '\0';
    if (quote - token >= 2 && quote[-2] == '_')
        quote[-2] = '\0';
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
              self->visit(self->context, size ? size : token, name, why);
    self->sizes++;
    free(size);
    return ok;
}

static bool joins_lengths(char letter)
{
    /* The last two are the bytes of a multiplication sign. */
    return letter && strchr("xX*:\xc3\x97", letter);
}

/* The next token of a line, or NULL. Spaces within "64 x 64" do not end one. */
static char *next_token(char **line)
{
    static const char gaps[] = " \t\f\v,";
    char *from = *line + strspn(*line, gaps), *token = from, *to = from;
    if (!*from || *from == '#')
        return NULL;
    for (bool quoted = false; *from && (quoted || *from != '#');) {
        if (!quoted && strchr(gaps, *from)) {
            char *after = from + strspn(from, " \t");
            if (after == from || !(joins_lengths(to[-1]) || joins_lengths(*after)))
                break;
            from = after;
        } else {
            quoted ^= *from == '"';
            *to++ = *from++;
        }
    }
    *line = *from && *from != '#' ? from + 1 : strchr(from, '\0');
    *to = '\0';
    return token;
}

static bool read_line(reader *self, const char *path, char *line, failure *why)
{
    int bare_numbers = 0;
    for (char *token; (token = next_token(&line));) {
        bare_numbers += token[strspn(token, "0123456789")] == '\0';
        if (bare_numbers > 1)
            return fail(why, "several numbers on a line: join one size's with x, as in 64x32x16");
        if (!read_token(self, path, token, why))
            return false;
    }
    return true;
}

static bool read_file(reader *self, const char *path, failure *why)
{
    char *text;
    if (!file_read_text(path, MAX_BYTES, &text, why))
        return false;
    bool ok = true;
    size_t number = 1;
    for (char *line = text; ok && *line; number++) {
        char *end = line + strcspn(line, "\r\n");
        char *next = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
        *end = '\0';
        ok = read_line(self, path, line, why) || fail_at(why, "%s:%zu", path, number);
        line = next;
    }
    free(text);
    return ok;
}

bool shape_file_read(const char *path, size_visitor *visit, void *context, failure *why)
{
    reader self = {.visit = visit, .context = context};
    return read_file(&self, path, why) && (self.sizes > 0 || fail(why, "%s has no sizes", path));
}
