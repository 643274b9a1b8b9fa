#include "harness/problem/shape.h"

#include <stdlib.h>
#include <string.h>

static bool parse_lengths(const text_list *lengths, bool in_brackets, int least, shape *result,
                          failure *why)
{
    if (lengths->count > TB_MAX_AXES)
        return fail(why, "a shape has at most %d axes", TB_MAX_AXES);
    for (size_t i = 0; i < lengths->count; i++) {
        uint64_t length;
        const char *text = lengths->items[i];
        if (!*text)
            return fail(why, "a length is missing");
        if (in_brackets && i > 0 && length_is_cut_off(text))
            return fail(why, "commas within brackets separate axes; write a number without them");
        if (strchr(text, ',') && !strstr(text, ",0")) /* only "1,024" has just one meaning */
            return fail(why, "'%.40s' could be one length or two; leave out the comma, or write x",
                        text);
        if (!length_parse(text, (uint64_t)least, &length, why))
            return false;
        result->length[result->axes++] = length;
    }
    return true;
}

static bool is_bracketed(const char *text)
{
    return (*text == '[' && text_ends_with(text, "]")) ||
           (*text == '(' && text_ends_with(text, ")"));
}

/* As Python prints a list, a tuple or an array: "[3, 4]", "(3,)" or "[3 4]". */
static text_list split_bracketed(const char *text)
{
    char *inside = text_format("%.*s", (int)strlen(text) - 2, text + 1), *rest;
    text_list lengths = {0};
    for (char *word = strtok_r(inside, ", ", &rest); word; word = strtok_r(NULL, ", ", &rest))
        text_list_add(&lengths, word);
    free(inside);
    return lengths;
}

static text_list split_product(const char *text)
{
    char *with_powers = text_replace(text, "**", "^"), *plain = text_replace(with_powers, "×", "x");
    text_list lengths = text_split(plain, "xX*");
    free(plain);
    free(with_powers);
    return lengths;
}

static bool parse(const char *text, int least, shape *result, failure *why)
{
    *result = (shape){0};
    if (text_equal(text, "scalar"))
        return true;
    text_list lengths = is_bracketed(text) ? split_bracketed(text) : split_product(text);
    bool ok = parse_lengths(&lengths, is_bracketed(text), least, result, why);
    text_list_free(&lengths);
    return ok;
}

bool shape_parse(const char *text, shape *result, failure *why)
{
    return parse(text, 1, result, why);
}

bool shape_parse_with_zeros(const char *text, shape *result, failure *why)
{
    return parse(text, 0, result, why);
}

bool shape_parse_pair(const char *text, shape pair[2], bool *is_pair, failure *why)
{
    text_list halves = text_split(text, ":");
    *is_pair = halves.count == 2;
    bool ok = halves.count > 2 ? fail(why, "a size has at most two shapes")
                               : shape_parse(halves.items[0], &pair[0], why) &&
                                     shape_parse(halves.items[halves.count - 1], &pair[1], why);
    text_list_free(&halves);
    return ok;
}

char *shape_text(const shape *self)
{
    char *text = text_copy(self->axes ? "" : "scalar");
    for (int axis = 0; axis < self->axes; axis++)
        text_append(&text, "%s%zu", axis ? "x" : "", self->length[axis]);
    return text;
}

char *shape_pair_text(const shape *first, const shape *second)
{
    char *text = shape_text(first), *tail = shape_text(second);
    text_append(&text, ":%s", tail);
    free(tail);
    return text;
}

shape shape_of(const tb_tensor *tensor)
{
    shape result = {.axes = tensor->axes};
    memcpy(result.length, tensor->shape, sizeof result.length);
    return result;
}

double shape_elements(const shape *self)
{
    double count = 1;
    for (int axis = 0; axis < self->axes; axis++)
        count *= (double)self->length[axis];
    return count;
}

bool shape_equal(const shape *a, const shape *b)
{
    return a->axes == b->axes &&
           memcmp(a->length, b->length, (size_t)a->axes * sizeof *a->length) == 0;
}

bool shape_broadcast(const shape *a, const shape *b, shape *result, failure *why)
{
    const shape *shorter = a->axes < b->axes ? a : b;
    *result = shorter == a ? *b : *a;
    size_t *aligned = result->length + (result->axes - shorter->axes);
    for (int axis = 0; axis < shorter->axes; axis++) {
        size_t length = shorter->length[axis];
        if (aligned[axis] == 1)
            aligned[axis] = length;
        else if (length != 1 && length != aligned[axis])
            return fail(why,
                        "the shapes do not broadcast: an axis is %zu in one and %zu in the other",
                        aligned[axis], length);
    }
    return true;
}
