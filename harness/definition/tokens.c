#include "harness/definition/tokens.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"

typedef struct {
    text_list system_headers;
    bool is_own;
} origin;

static bool is_letter(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '$' ||
           character & 0x80;
}

static const char *after_quoted(const char *at)
{
    char quote = *at++;
    for (; *at && *at != quote && *at != '\n'; at++)
        at += *at == '\\' && at[1];
    return at + (*at == quote);
}

static const char *after_token(const char *at)
{
    if (*at == '"' || *at == '\'')
        return after_quoted(at);
    if (!is_letter(*at))
        return at + 1;
    bool is_number = isdigit((unsigned char)*at);
    while (is_letter(*at) || (is_number && *at == '.'))
        at++;
    return at;
}

/* `# 1 "/usr/include/math.h" 1 3` enters a system header. The 3 alone does not tell, since gcc also
 * gives it to a header's macro wherever that is used. */
static void follow_marker(origin *self, const char *line, const char *end)
{
    const char *quote = memchr(line, '"', (size_t)(end - line));
    if (!quote || !isdigit((unsigned char)line[1 + strspn(line + 1, " ")]))
        return;
    const char *flags = after_quoted(quote);
    char *file = text_format("%.*s", (int)(flags - quote), quote);
    bool is_known = text_list_has(&self->system_headers, file);
    bool is_entered = strncmp(flags, " 1 3", 4) == 0;
    if (is_entered && !is_known)
        text_list_add(&self->system_headers, file);
    self->is_own = !is_known && !is_entered;
    free(file);
}

static void add(token **items, size_t *count, token added)
{
    *items = grow(*items, *count, sizeof added);
    (*items)[(*count)++] = added;
}

token_list tokens_of(char *text)
{
    origin from = {.is_own = true};
    token *items = NULL;
    size_t count = 0;
    add(&items, &count, (token){.start = text});
    const char *at = text;
    for (const char *end; *(at += strspn(at, " \t\r\n\f\v")); at = end) {
        end = *at == '#' ? strchrnul(at, '\n') : after_token(at);
        bool is_word = is_letter(*at) && !isdigit((unsigned char)*at);
        if (*at == '#')
            follow_marker(&from, at, end);
        else
            add(&items, &count, (token){at, (int)(end - at), is_word, from.is_own});
    }
    add(&items, &count, (token){.start = at});
    text_list_free(&from.system_headers);
    return (token_list){text, items + 1, count - 2};
}

void tokens_free(token_list *self)
{
    free(self->text);
    free(self->items ? self->items - 1 : NULL);
    *self = (token_list){0};
}

bool token_is(const token *self, const char *text)
{
    return strlen(text) == (size_t)self->length && memcmp(self->start, text, strlen(text)) == 0;
}

bool token_is_among(const token *self, const char *words)
{
    for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] == ' '))
        if (length == (size_t)self->length && memcmp(self->start, words, length) == 0)
            return true;
    return false;
}

const token *token_after_group(const token *opening)
{
    const token *at = opening;
    for (int depth = 0; at->length && (at == opening || depth > 0); at++)
        depth += token_is_among(at, "( [ {") - token_is_among(at, ") ] }");
    return at;
}

char *tokens_spell(const token *first, const token *end)
{
    char *text = text_copy("");
    for (const token *at = first; at < end; at++) {
        bool is_apart = at > first && at[-1].start + at[-1].length < at->start;
        text_append(&text, "%s%.*s", is_apart ? " " : "", at->length, at->start);
    }
    return text;
}
