#include "harness/problem/npy_header.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/problem/dtype.h"

enum {
    NATIVE_ORDER = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>',
    FOREIGN_ORDER = NATIVE_ORDER == '<' ? '>' : '<',
    WORD_BYTES = 32,
};

/* Each `take` skips white space, and then moves past what it is asked for, if that is next. */
static bool take(const char **next, const char *token)
{
    *next += strspn(*next, " \t\r\n");
    bool found = strncmp(*next, token, strlen(token)) == 0;
    *next += found ? strlen(token) : 0;
    return found;
}

static bool take_string(const char **next, char word[WORD_BYTES])
{
    const char *quote = take(next, "'") ? "'" : take(next, "\"") ? "\"" : NULL;
    if (!quote)
        return false;
    size_t length = strcspn(*next, quote);
    if (length >= WORD_BYTES)
        return false;
    memcpy(word, *next, length);
    word[length] = '\0';
    *next += length;
    return take(next, quote);
}

static bool take_length(const char **next, size_t *length)
{
    take(next, "");
    if (!isdigit((unsigned char)**next))
        return false;
    char *end;
    *length = strtoul(*next, &end, 10); /* too large a number saturates, and is refused later */
    *next = end;
    take(next, "L"); /* as Python 2 wrote them */
    return true;
}

static bool malformed(const char *next, failure *why)
{
    if (!*next)
        return fail(why, "the header is malformed: it ends too soon");
    return fail(why, "the header is malformed at \"%.20s\"", next);
}

static bool refuse_type(const char *code, failure *why)
{
    static const struct {
        const char *kinds, *contents;
    } others[] = {
        {"O", "pickled Python objects"},
        {"c", "complex numbers"},
        {"SU", "strings"},
        {"mM", "dates or durations"},
        {"V", "raw bytes, as bfloat16 and other added types are saved"},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (*code && strchr(others[i].kinds, *code))
            return fail(why, "the array holds %s; save it with astype('float32') or the like",
                        others[i].contents);
    return fail(why, "the type '%s' is not supported", code);
}

static bool parse_type(const char **next, npy_header *header, failure *why)
{
    char word[WORD_BYTES];
    if (take(next, "[") || take(next, "("))
        return fail(why, "the array is structured; save one of its fields");
    if (!take_string(next, word))
        return malformed(*next, why);

    header->swapped = word[0] == FOREIGN_ORDER;
    const char *code = word + (word[0] && strchr("<>|=", word[0]));
    for (size_t dtype = 0; dtype < dtype_count; dtype++) {
        if (dtype_table[dtype].npy && strcmp(code, dtype_table[dtype].npy) == 0) {
            header->tensor.dtype = (tb_dtype)dtype;
            return true;
        }
    }
    return refuse_type(code, why);
}

static bool parse_order(const char **next, npy_header *header, failure *why)
{
    header->fortran_order = take(next, "True");
    return header->fortran_order || take(next, "False") || malformed(*next, why);
}

static bool parse_shape(const char **next, npy_header *header, failure *why)
{
    tb_tensor *tensor = &header->tensor;
    tensor->axes = 0;
    if (!take(next, "("))
        return malformed(*next, why);
    for (bool more = true; !take(next, ")"); more = take(next, ",")) {
        size_t length;
        if (!more || !take_length(next, &length))
            return malformed(*next, why);
        if (length == 0)
            return fail(why, "the array is empty: axis %d has length 0", tensor->axes);
        if (tensor->axes == TB_MAX_AXES)
            return fail(why, "the array has more than %d axes", TB_MAX_AXES);
        tensor->shape[tensor->axes++] = length;
    }
    return true;
}

static bool set_strides(npy_header *header, failure *why)
{
    tb_tensor *tensor = &header->tensor;
    size_t step = 1, most = PTRDIFF_MAX / dtype_bytes(tensor->dtype);
    for (int i = 0; i < tensor->axes; i++) {
        int axis = header->fortran_order ? i : tensor->axes - 1 - i;
        tensor->stride[axis] = (ptrdiff_t)step;
        if (__builtin_mul_overflow(step, tensor->shape[axis], &step) || step > most)
            return fail(why, "the shape is too large for any memory");
    }
    return true;
}

static const struct {
    const char *key;
    bool (*parse)(const char **next, npy_header *header, failure *why);
} entries[] = {{"descr", parse_type}, {"fortran_order", parse_order}, {"shape", parse_shape}};

static bool parse_entry(const char **next, npy_header *header, bool *seen, failure *why)
{
    char key[WORD_BYTES];
    if (!take_string(next, key) || !take(next, ":"))
        return malformed(*next, why);
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        if (strcmp(key, entries[i].key) == 0) {
            seen[i] = true;
            return entries[i].parse(next, header, why);
        }
    }
    return fail(why, "the header has the unknown key '%s'", key);
}

bool npy_header_parse(const char *text, npy_header *header, failure *why)
{
    bool seen[COUNT_OF(entries)] = {false};
    *header = (npy_header){0};
    if (!take(&text, "{"))
        return malformed(text, why);
    for (bool more = true; !take(&text, "}"); more = take(&text, ",")) {
        if (!more)
            return malformed(text, why);
        if (!parse_entry(&text, header, seen, why))
            return false;
    }
    take(&text, "");
    if (*text)
        return malformed(text, why);

    for (size_t i = 0; i < COUNT_OF(entries); i++)
        if (!seen[i])
            return fail(why, "the header lacks '%s'", entries[i].key);
    return set_strides(header, why);
}

char *npy_header_format(const tb_tensor *tensor)
{
    char *text = text_format("{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                             dtype_bytes(tensor->dtype) == 1 ? '|' : NATIVE_ORDER,
                             dtype_of(tensor->dtype)->npy);
    for (int axis = 0; axis < tensor->axes; axis++)
        text_append(&text, "%s%zu", axis ? ", " : "", tensor->shape[axis]);
    text_append(&text, "%s), }", tensor->axes == 1 ? "," : "");
    return text;
}
