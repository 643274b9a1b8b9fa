#include "harness/problem/dtype.h"

#include <float.h>
#include <math.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold any 64-bit integer");

/* The 64-bit integers' limits are the nearest doubles inside their ranges. */
static const dtype_facts facts[] = {
    [TB_F32] = {"f32", -FLT_MAX, FLT_MAX, 24, FLT_MIN},
    [TB_F64] = {"f64", -DBL_MAX, DBL_MAX, 53, DBL_MIN},
    [TB_F16] = {"f16", -65504, 65504, 11, 0x1p-14},
    [TB_BF16] = {"bf16", -0x1.fep127, 0x1.fep127, 8, FLT_MIN},
    [TB_BOOL] = {"bool", 0, 1, 0, 0},
    [TB_I8] = {"i8", INT8_MIN, INT8_MAX, 0, 0},
    [TB_U8] = {"u8", 0, UINT8_MAX, 0, 0},
    [TB_I16] = {"i16", INT16_MIN, INT16_MAX, 0, 0},
    [TB_U16] = {"u16", 0, UINT16_MAX, 0, 0},
    [TB_I32] = {"i32", INT32_MIN, INT32_MAX, 0, 0},
    [TB_U32] = {"u32", 0, UINT32_MAX, 0, 0},
    [TB_I64] = {"i64", -0x1p63, 0x1p63 - 1024, 0, 0},
    [TB_U64] = {"u64", 0, 0x1p64 - 2048, 0, 0},
};

/* As C and NumPy call them. */
static const char *const other_names[][2] = {
    {"float", "f32"},   {"float32", "f32"},   {"fp32", "f32"},  {"double", "f64"},
    {"float64", "f64"}, {"fp64", "f64"},      {"half", "f16"},  {"float16", "f16"},
    {"fp16", "f16"},    {"bfloat16", "bf16"}, {"int8", "i8"},   {"uint8", "u8"},
    {"int16", "i16"},   {"uint16", "u16"},    {"int32", "i32"}, {"uint32", "u32"},
    {"int64", "i64"},   {"uint64", "u64"},
};

typedef union {
    float value;
    uint32_t bits;
} f32_view;

typedef union {
    double value;
    uint64_t bits;
} f64_view;

const dtype_facts *dtype_of(tb_dtype dtype)
{
    return &facts[dtype];
}

bool dtype_parse(const char *text, tb_dtype *dtype, failure *why)
{
    const char *names[COUNT_OF(facts)];
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        names[i] = facts[i].name;
    size_t index;
    for (size_t i = 0; i < COUNT_OF(other_names); i++)
        if (text_equal(text, other_names[i][0]))
            text = other_names[i][1];
    if (!text_choose("dtype", text, names, COUNT_OF(names), &index, why))
        return false;
    *dtype = (tb_dtype)index;
    return true;
}

char *dtype_list(unsigned set)
{
    char *text = NULL;
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (set & TB_TYPE(i))
            text_append(&text, "%s%s", text ? " " : "", facts[i].name);
    return text;
}

double dtype_spacing(tb_dtype dtype, double value)
{
    if (!dtype_is_float(dtype))
        return 1;
    f64_view power = {value};
    power.bits &= UINT64_C(0x7ff) << 52;
    if (power.value < facts[dtype].least_normal)
        power.value = facts[dtype].least_normal;
    f64_view epsilon = {.bits = (uint64_t)(1024 - facts[dtype].digits) << 52};
    return power.value * epsilon.value;
}

double dtype_round(tb_dtype dtype, double value)
{
    const dtype_facts *type = &facts[dtype];
    if (!dtype_is_float(dtype))
        return value <= type->lowest    ? type->lowest
               : value >= type->highest ? type->highest
               : isnan(value)           ? 0
                                        : rint(value);
    if (dtype == TB_F32)
        return (float)value;
    if (dtype == TB_F64 || !isfinite(value))
        return value;

    /* Next to this, doubles lie as far apart as the type's values do, so the addition rounds. */
    double shift = dtype_spacing(dtype, value) * 0x1p52, size = fabs(value) + shift - shift;
    return copysign(size <= type->highest ? size : INFINITY, value);
}

static float f16_value(uint16_t bits)
{
    unsigned exponent = bits >> 10 & 0x1fU, fraction = bits & 0x3ffU;
    float size = exponent == 0    ? (float)fraction * 0x1p-24F
                 : exponent == 31 ? (fraction ? NAN : INFINITY)
                                  : (float)(0x400 + fraction) * (float)(1U << exponent) * 0x1p-25F;
    return (f32_view){.bits = (f32_view){size}.bits | (bits & 0x8000U) << 16}.value;
}

/* Of a value that f16 can hold. */
static uint32_t f16_bits(float value)
{
    float size = fabsf(value);
    uint32_t bits = isnan(size)       ? 0x7e00
                    : isinf(size)     ? 0x7c00
                    : size < 0x1p-14F ? (uint32_t)(size * 0x1p24F)
                                      : (f32_view){size * 0x1p-112F}.bits >> 13;
    return bits | ((f32_view){value}.bits >> 16 & 0x8000);
}

double dtype_load_any(tb_dtype dtype, const void *element)
{
    switch (dtype) {
    case TB_F32: return *(const float *)element;
    case TB_F64: return *(const double *)element;
    case TB_F16: return f16_value(*(const uint16_t *)element);
    case TB_BF16: return (f32_view){.bits = (uint32_t)(*(const uint16_t *)element) << 16}.value;
    case TB_I8: return *(const int8_t *)element;
    case TB_I16: return *(const int16_t *)element;
    case TB_U16: return *(const uint16_t *)element;
    case TB_I32: return *(const int32_t *)element;
    case TB_U32: return *(const uint32_t *)element;
    case TB_I64: return (double)*(const int64_t *)element;
    case TB_U64: return (double)*(const uint64_t *)element;
    default: return *(const uint8_t *)element;
    }
}

void dtype_store_bits(tb_dtype dtype, void *element, uint64_t bits)
{
    switch (tb_size_of(dtype)) {
    case 1: *(uint8_t *)element = (uint8_t)(dtype == TB_BOOL ? bits & 1 : bits); break;
    case 2: *(uint16_t *)element = (uint16_t)bits; break;
    case 4: memcpy(element, &(uint32_t){(uint32_t)bits}, 4); break;
    default: memcpy(element, &bits, 8);
    }
}

void dtype_store_nan(tb_dtype dtype, void *element, uint64_t random)
{
    uint64_t sign = UINT64_C(1) << (8 * tb_size_of(dtype) - 1);
    uint64_t fraction = (UINT64_C(1) << (facts[dtype].digits - 1)) - 1, quiet = fraction / 2 + 1;
    const uint64_t payloads[] = {quiet, 1, fraction, (random >> 3 & fraction) | 1};
    uint64_t exponent = (sign - 1) & ~fraction;
    dtype_store_bits(dtype, element, (random & 4 ? sign : 0) | exponent | payloads[random & 3]);
}

static uint64_t bits_of(tb_dtype dtype, double value)
{
    switch (dtype) {
    case TB_F32: return (f32_view){(float)value}.bits;
    case TB_F64: return (f64_view){value}.bits;
    case TB_F16: return f16_bits((float)value);
    case TB_BF16: return (f32_view){(float)value}.bits >> 16;
    case TB_U64: return (uint64_t)value;
    default: return (uint64_t)(int64_t)value;
    }
}

void dtype_store_any(tb_dtype dtype, void *element, double value)
{
    dtype_store_bits(dtype, element, bits_of(dtype, dtype_round(dtype, value)));
}
