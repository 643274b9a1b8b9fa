#include "harness/problem/dtype.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "harness/base/text.h"

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold any 64-bit integer");

typedef union {
    double value;
    uint64_t bits;
} f64_view;

/* "np.float32" as "float32", and "<f4" as "f4". */
static const char *without_library(const char *text)
{
    const char *dot = strrchr(text, '.');
    return dot && dot[1] ? dot + 1 : text + (*text && strchr("<=|", *text));
}

bool dtype_parse(const char *text, tb_dtype *dtype, failure *why)
{
    text_list names = {0};
    const char *word = without_library(text), *name = text;
    for (size_t i = 0; i < dtype_count; i++) {
        const dtype_traits *type = &dtype_table[i];
        text_list_add(&names, type->name);
        /* NumPy's i8 has 64 bits, and ours has 8. Only NumPy writes a byte order in front. */
        bool is_numpys =
            word == text + 1 && type->npy && !type->blocks && text_equal(word, type->npy);
        if (is_numpys || text_is_among(word, type->aliases))
            name = type->name;
    }
    size_t index = 0;
    bool ok =
        text_choose("dtype", name, (const char *const *)names.items, names.count, &index, why);
    *dtype = (tb_dtype)index;
    text_list_free(&names);
    return ok;
}

char *dtype_list(unsigned set)
{
    char *text = NULL;
    for (size_t i = 0; i < dtype_count; i++)
        if (set & TB_TYPE(i))
            text_append(&text, "%s%s", text ? " " : "", dtype_table[i].name);
    return text;
}

double dtype_spacing(tb_dtype dtype, double value)
{
    if (!dtype_is_float(dtype))
        return 1;
    f64_view power = {value};
    power.bits &= UINT64_C(0x7ff) << 52;
    if (power.value < dtype_of(dtype)->least_normal)
        power.value = dtype_of(dtype)->least_normal;
    f64_view epsilon = {.bits = (uint64_t)(1024 - dtype_of(dtype)->digits) << 52};
    return power.value * epsilon.value;
}

double dtype_round(tb_dtype dtype, double value)
{
    const dtype_traits *type = dtype_of(dtype);
    if (!dtype_is_float(dtype))
        return value <= type->lowest    ? type->lowest
               : value >= type->highest ? type->highest
               : isnan(value)           ? 0
                                        : rint(value);
    if (dtype == TB_F32)
        return (float)value;
    if (dtype == TB_F64 || !isfinite(value))
        return value;

    /* Doubles near `shift` are spaced like the type's values near `value`, so adding it rounds. */
    double shift = dtype_spacing(dtype, value) * 0x1p52, size = fabs(value) + shift - shift;
    return copysign(size <= type->highest ? size : INFINITY, value);
}

void dtype_store_bits(tb_dtype dtype, void *element, uint64_t bits)
{
    switch (dtype_bytes(dtype)) {
    case 1: *(uint8_t *)element = (uint8_t)(dtype == TB_BOOL ? bits & 1 : bits); break;
    case 2: *(uint16_t *)element = (uint16_t)bits; break;
    case 4: memcpy(element, &(uint32_t){(uint32_t)bits}, 4); break;
    default: memcpy(element, &bits, 8);
    }
}

void dtype_store_nan(tb_dtype dtype, void *element, uint64_t random)
{
    uint64_t sign = UINT64_C(1) << (8 * dtype_bytes(dtype) - 1);
    uint64_t fraction = (UINT64_C(1) << (dtype_of(dtype)->digits - 1)) - 1,
             quiet = fraction / 2 + 1;
    const uint64_t payloads[] = {quiet, 1, fraction, (random >> 3 & fraction) | 1};
    uint64_t exponent = (sign - 1) & ~fraction;
    dtype_store_bits(dtype, element, (random & 4 ? sign : 0) | exponent | payloads[random & 3]);
}

void dtype_store_any(tb_dtype dtype, void *element, double value)
{
    dtype_store_bits(dtype, element, dtype_of(dtype)->encode(dtype_round(dtype, value)));
}
