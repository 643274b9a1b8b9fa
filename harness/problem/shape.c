#include "harness/problem/shape.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool parse_lengths(const text_list *lengths, int least, shape *result, failure *why)
{
    if (lengths->count > TB_MAX_AXES)
        return fail(why, "a shape has at most %d axes", TB_MAX_AXES);
    for (size_t i = 0; i < lengths->count; i++) {
        uint64_t length;
        const char *text = lengths->items[i];
        if (!*text)
            return fail(why, "a length is missing");
        if (!text_to_whole(text, (uint64_t)least, SHAPE_MAX_ELEMENTS, &length, why))
            return fail(why, "'%.40s' is not a length: a whole number from %d to 2^46", text,
                        least);
        result->length[result->axes++] = length;
    }
    return true;
}

static bool parse(const char *text, int least, shape *result, failure *why)
{
    *result = (shape){0};
    if (text_equal(text, "scalar"))
        return true;
    char *plain = text_replace(text, "×", "x");
    text_list lengths = text_split(plain, "xX*");
    bool ok = parse_lengths(&lengths, least, result, why);
    text_list_free(&lengths);
    free(plain);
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

static bool too_many(size_t limit, failure *why)
{
    return fail(why, "more than the limit of %zu values", limit);
}

/* `step` is NULL for a range that doubles. */
static bool expand(const char *from, const char *to, const char *step, size_t limit,
                   text_list *list, failure *why)
{
    uint64_t first, last, stride = 0;
    if (!text_to_whole(from, 1, SHAPE_MAX_ELEMENTS, &first, why) ||
        !text_to_whole(to, 1, SHAPE_MAX_ELEMENTS, &last, why) ||
        (step && !text_to_whole(step, 1, SHAPE_MAX_ELEMENTS, &stride, why)))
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
    char *first = text_copy(text), *step = strstr(first, "..");
    *step = '\0';
    step += 2;
    const char *last = strsep(&step, "+");
    bool ok = expand(first, last, step, limit, list, why) || fail_at(why, "'%.80s'", text);
    free(first);
    return ok;
}
