#include "harness/base/json.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"

static const char blanks[] = " \t\r\n";

/* cJSON tells only roughly where it gave up, so the text is walked again to learn why. */
typedef struct {
    const char *at;
    const char *previous; /* the start of the token before */
    int depth;
    bool closed; /* the outermost value has ended */
} cursor;

/* Past the token at `at`, or NULL if the text ends inside it. */
static const char *token_end(const char *at)
{
    if (*at != '"') {
        size_t length = strcspn(at, " \t\r\n\"{}[],:/");
        return at + (length ? length : 1);
    }
    for (at++; *at != '"'; at++)
        if (!*at || (*at == '\\' && !*++at))
            return NULL;
    return at + 1;
}

/* What is wrong with the token under the cursor, where that can be told without the grammar. */
static const char *fault_of_token(cursor *self)
{
    const char *at = self->at;
    if (*at == '#' || strncmp(at, "//", 2) == 0 || strncmp(at, "/*", 2) == 0)
        return "JSON has no comments";
    if (self->closed)
        return "more text follows the end of the JSON";
    if (*at == '\'' || strncmp(at, "“", strlen("“")) == 0)
        return "JSON needs straight double quotes";
    if (isalpha((unsigned char)*at) && *token_end(at) == ':')
        return "a key needs double quotes";
    if ((*at == '[' || *at == '{') && self->depth >= CJSON_NESTING_LIMIT)
        return "the JSON is nested too deep";
    if ((*at == ']' || *at == '}') && *self->previous == ',') {
        self->at = self->previous;
        return "JSON allows no trailing comma";
    }
    return NULL;
}

static bool ends_value(const char *token)
{
    return !strchr("{[,:", *token);
}

static const char *find_fault(cursor *self, const char *stop)
{
    static const char truncated[] = "the JSON is truncated";
    for (; *self->at; self->at += strspn(self->at, blanks)) {
        const char *fault = fault_of_token(self), *end = token_end(self->at);
        if (fault)
            return fault;
        if (!end || (!end[strspn(end, blanks)] && self->depth > 0 && !strchr("]}", *self->at)))
            return truncated;
        if (end > stop) {
            bool adjacent = self->depth > 0 && ends_value(self->previous);
            return adjacent && !strchr("]},:", *self->at) ? "a comma or a colon is missing" : NULL;
        }
        self->depth += (*self->at == '[' || *self->at == '{') - (strchr("]}", *self->at) != NULL);
        self->closed = self->depth == 0;
        self->previous = self->at;
        self->at = end;
    }
    self->at = self->previous;
    return truncated;
}

static bool explain(const char *text, const char *stop, failure *why)
{
    const char *start = text + strspn(text, blanks);
    if (!*start)
        return fail(why, "the file is empty");

    cursor self = {.at = start, .previous = start};
    const char *fault = find_fault(&self, stop);
    size_t line = 1;
    for (const char *at = text; at < self.at; at++)
        line += *at == '\n';
    if (fault)
        return fail(why, "line %zu: %s", line, fault);
    int length = (int)strcspn(self.at, "\r\n");
    return fail(why, "line %zu: not valid JSON near '%.*s'", line, length < 24 ? length : 24,
                self.at);
}

bool json_parse(const char *text, cJSON **root, failure *why)
{
    const char *stop = text;
    *root = cJSON_ParseWithOpts(text, &stop, true);
    return *root || explain(text, stop, why);
}

cJSON *json_of_text(const char *text)
{
    if (!text)
        return allocated(cJSON_CreateNull());

    static const char replacement[] = "\xef\xbf\xbd";
    char *valid = allocate(strlen(text) + 1, strlen(replacement)), *end = valid;
    while (*text) {
        size_t length = text_character_length(text);
        end = length ? mempcpy(end, text, length) : stpcpy(end, replacement);
        text += length ? length : 1;
    }
    cJSON *item = allocated(cJSON_CreateString(valid));
    free(valid);
    return item;
}

cJSON *json_of_number(double value)
{
    if (!isfinite(value))
        return allocated(cJSON_CreateNull());

    /* cJSON's own printing loses the last digit of one double in six. */
    char *text = text_of_number(value);
    cJSON *item = allocated(cJSON_CreateRaw(text));
    free(text);
    return item;
}

cJSON *json_add(cJSON *parent, const char *name, cJSON *child)
{
    bool added =
        name ? cJSON_AddItemToObject(parent, name, child) : cJSON_AddItemToArray(parent, child);
    return allocated(added ? child : NULL);
}

cJSON *json_add_text(cJSON *parent, const char *name, const char *text)
{
    return json_add(parent, name, json_of_text(text));
}

cJSON *json_add_number(cJSON *parent, const char *name, double value)
{
    return json_add(parent, name, json_of_number(value));
}

void json_write(FILE *stream, cJSON *root)
{
    char *text = allocated(cJSON_Print(root));
    fprintf(stream, "%s\n", text);
    free(text);
    cJSON_Delete(root);
}
