#include "harness/definition/signature.h"

#include <stdlib.h>

#define RESTRICT "restrict __restrict __restrict__"

typedef struct {
    const token *first, *name;
} function;

static const token *after_attributes(const token *at)
{
    while (token_is_among(at, "__attribute__ __attribute"))
        at = token_after_group(at + 1);
    return at;
}

/* The words of a type, without those that say how something is stored. */
static char *spell_type(const token *at, const token *end)
{
    char *type = NULL;
    for (; (at = after_attributes(at)) < end; at++)
        if (!token_is_among(at, "static extern inline __inline __inline__ register " RESTRICT))
            text_append(&type, "%s%.*s", type ? " " : "", at->length, at->start);
    return type ? type : text_copy("int");
}

static bool has_token(const token *at, const token *end, const char *text)
{
    while (at < end && !token_is(at, text))
        at++;
    return at < end;
}

/* ---- The function ---- */

/* Moves on to the next function that the user's own text defines. */
static bool next_function(const token **place, function *found)
{
    const token *first = *place;
    for (const token *at = first; (at = after_attributes(at))->length;) {
        const token *next = token_is_among(at, "( [ {") ? token_after_group(at) : at + 1;
        bool has_body = token_is(at, "(") && at[-1].is_word && token_is(next, "{");
        if (has_body)
            next = token_after_group(next);
        if (has_body && at->is_own) {
            *found = (function){first, at - 1};
            *place = next;
            return true;
        }
        first = has_body || token_is(at, ";") ? next : first;
        at = next;
    }
    return false;
}

static bool find_function(const token_list *source, const char *stem, function *found, failure *why)
{
    char *names = NULL;
    size_t count = 0;
    bool is_named = false;
    function each;
    for (const token *place = source->items; !is_named && next_function(&place, &each);) {
        is_named = token_is(each.name, stem);
        if (is_named ||
            (!has_token(each.first, each.name, "static") && !token_is(each.name, "main"))) {
            text_append(&names, "%s%.*s", count++ ? ", " : "", each.name->length, each.name->start);
            *found = each;
        }
    }
    if (count == 0)
        failure_set(why, "it defines no function that is not static; the op is one, such as "
                         "`void twice(size_t n, const float x[n], float y[n]) { ... }`");
    else if (!is_named && count > 1)
        failure_set(why,
                    "which of its functions is the op (%.400s)? Name that one as the file, or make "
                    "the others static",
                    names);
    free(names);
    return is_named || count == 1;
}

/* ---- Its parameters ---- */

static bool lacks_bounds(const token *first, const token *end, const declaration *own, failure *why)
{
    char *written = tokens_spell(first, end);
    failure_set(why,
                "`%.200s` is a pointer without bounds; write it as an array over the sizes, such "
                "as `%.100s %.64s[n]`. Only a kernel takes pointers",
                written, own->type, own->name);
    free(written);
    return false;
}

static bool read_bounds(const token *at, const token *end, declaration *own)
{
    for (; at < end && token_is(at, "["); at = token_after_group(at)) {
        const token *first = at + 1, *closing = token_after_group(at) - 1;
        while (token_is_among(first, "static const volatile " RESTRICT))
            first++;
        if (first == closing)
            return false;
        text_list_take(&own->bounds, tokens_spell(first, closing));
    }
    return true;
}

static bool read_parameter(const token *first, const token *end, declaration *own, failure *why)
{
    const token *name = NULL, *star = NULL, *at = first;
    for (; (at = after_attributes(at)) < end && !token_is(at, "["); at++) {
        name = at->is_word && !token_is_among(at, RESTRICT) ? at : name;
        if (!star && token_is(at, "*"))
            star = token_is(at - 1, "(") ? at - 1 : at;
    }
    if (!name || name == first)
        return fail(why, "each parameter needs a type and a name; `...` cannot be one");
    own->name = tokens_spell(name, name + 1);
    own->type = spell_type(first, star ? star : name);
    if (star || !read_bounds(at, end, own))
        return lacks_bounds(first, end, own, why);
    if (own->bounds.count > MAX_ARRAY_AXES)
        return fail(why, "%.64s has more than the limit of %d axes", own->name, MAX_ARRAY_AXES);
    return name->length < MAX_IDENTIFIER ||
           fail(why, "a name is longer than the limit of %d characters", MAX_IDENTIFIER - 1);
}

static bool read_parameters(const token *opening, signature *self, failure *why)
{
    const token *closing = token_after_group(opening) - 1, *first = opening + 1;
    if (first + 1 == closing && token_is(first, "void"))
        return true;
    while (first < closing) {
        const token *end = first;
        while (end < closing && !token_is(end, ","))
            end = token_is_among(end, "( [") ? token_after_group(end) : end + 1;
        if (self->count == MAX_PARAMETERS)
            return fail(why, "%s has more than the limit of %d parameters", self->name,
                        MAX_PARAMETERS);
        if (!read_parameter(first, end, &self->parameters[self->count++], why))
            return false;
        first = end + 1;
    }
    return true;
}

bool signature_read(const token_list *source, const char *stem, signature *self, failure *why)
{
    function found = {0};
    *self = (signature){0};
    if (!find_function(source, stem, &found, why))
        return false;
    self->name = tokens_spell(found.name, found.name + 1);
    self->returns = spell_type(found.first, found.name);
    if (strcmp(self->returns, "void") == 0) {
        free(self->returns);
        self->returns = NULL;
    }
    if (found.name->length >= MAX_IDENTIFIER)
        return fail(why, "a name is longer than the limit of %d characters", MAX_IDENTIFIER - 1);
    return read_parameters(found.name + 1, self, why);
}

void signature_free(signature *self)
{
    for (size_t i = 0; i < self->count; i++) {
        free(self->parameters[i].name);
        free(self->parameters[i].type);
        text_list_free(&self->parameters[i].bounds);
    }
    free(self->name);
    free(self->returns);
}

char *signature_with_pointers(const signature *self)
{
    char *text = text_format("%s %s(", self->returns ? self->returns : "void", self->name);
    for (const declaration *each = self->parameters; each < self->parameters + self->count; each++)
        text_append(&text, "%s%s %s%s", each > self->parameters ? ", " : "", each->type,
                    each->bounds.count ? "*" : "", each->name);
    text_append(&text, "%s)", self->count ? "" : "void");
    return text;
}
