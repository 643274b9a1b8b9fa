/* The element types. */
#include <float.h>
#include <math.h>

#include "harness/base/memory.h"
#include "harness/problem/blocks.h"

typedef union {
    float value;
    uint32_t bits;
} f32_view;

#define DECODER(name, type)                                                                        \
    static double decode_##name(const void *element)                                               \
    {                                                                                              \
        return (double)*(const type *)element;                                                     \
    }

DECODER(f32, float)
DECODER(f64, double)
DECODER(i8, int8_t)
DECODER(u8, uint8_t)
DECODER(i16, int16_t)
DECODER(u16, uint16_t)
DECODER(i32, int32_t)
DECODER(u32, uint32_t)
DECODER(i64, int64_t)
DECODER(u64, uint64_t)

static uint64_t encode_f32(double value)
{
    return (f32_view){(float)value}.bits;
}

static uint64_t encode_f64(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static double decode_f16(const void *element)
{
    uint16_t bits = *(const uint16_t *)element;
    unsigned exponent = bits >> 10 & 0x1fU, fraction = bits & 0x3ffU;
    float size = exponent == 0    ? (float)fraction * 0x1p-24F
                 : exponent == 31 ? (fraction ? NAN : INFINITY)
                                  : (float)(0x400 + fraction) * (float)(1U << exponent) * 0x1p-25F;
    return (f32_view){.bits = (f32_view){size}.bits | (bits & 0x8000U) << 16}.value;
}

static uint64_t encode_f16(double value)
{
    float size = fabsf((float)value);
    uint32_t bits = isnan(size)       ? 0x7e00
                    : isinf(size)     ? 0x7c00
                    : size < 0x1p-14F ? (uint32_t)(size * 0x1p24F)
                                      : (f32_view){size * 0x1p-112F}.bits >> 13;
    return bits | ((f32_view){(float)value}.bits >> 16 & 0x8000);
}

static double decode_bf16(const void *element)
{
    return (f32_view){.bits = (uint32_t)(*(const uint16_t *)element) << 16}.value;
}

static uint64_t encode_bf16(double value)
{
    return encode_f32(value) >> 16;
}

static uint64_t encode_whole(double value)
{
    return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

/* The 64-bit integers' limits are the nearest doubles inside their ranges. */
/* clang-format off */
const dtype_traits dtype_table[] = {
    [TB_F32]  = {"f32", "float float32 fp32 single f4", "f4", 4, TB_F32, -FLT_MAX, FLT_MAX,
                 decode_f32, encode_f32, 24, FLT_MIN, NULL},
    [TB_F64]  = {"f64", "double float64 fp64 f8", "f8", 8, TB_F64, -DBL_MAX, DBL_MAX,
                 decode_f64, encode_f64, 53, DBL_MIN, NULL},
    [TB_F16]  = {"f16", "half float16 fp16 f2", "f2", 2, TB_F32, -65504, 65504,
                 decode_f16, encode_f16, 11, 0x1p-14, NULL},
    [TB_BF16] = {"bf16", "bfloat16", NULL, 2, TB_F32, -0x1.fep127, 0x1.fep127,
                 decode_bf16, encode_bf16, 8, FLT_MIN, NULL},
#define WHOLE(decoder) decoder, encode_whole, 0, 0, NULL
    [TB_BOOL] = {"bool", "bool bool_ b1", "b1", 1, TB_F32, 0,         1,             WHOLE(decode_u8)},
    [TB_I8]   = {"i8",   "int8 s8 i1",    "i1", 1, TB_F32, INT8_MIN,  INT8_MAX,      WHOLE(decode_i8)},
    [TB_U8]   = {"u8",   "uint8 u1",      "u1", 1, TB_F32, 0,         UINT8_MAX,     WHOLE(decode_u8)},
    [TB_I16]  = {"i16",  "int16 s16 i2",  "i2", 2, TB_F32, INT16_MIN, INT16_MAX,     WHOLE(decode_i16)},
    [TB_U16]  = {"u16",  "uint16 u2",     "u2", 2, TB_F32, 0,         UINT16_MAX,    WHOLE(decode_u16)},
    [TB_I32]  = {"i32",  "int32 s32 i4",  "i4", 4, TB_F32, INT32_MIN, INT32_MAX,     WHOLE(decode_i32)},
    [TB_U32]  = {"u32",  "uint32 u4",     "u4", 4, TB_F32, 0,         UINT32_MAX,    WHOLE(decode_u32)},
    [TB_I64]  = {"i64",  "int64 s64",     "i8", 8, TB_F32, -0x1p63,   0x1p63 - 1024, WHOLE(decode_i64)},
    [TB_U64]  = {"u64",  "uint64",        "u8", 8, TB_F32, 0,         0x1p64 - 2048, WHOLE(decode_u64)},
#define QUANTISED(blocks) "u1", 1, TB_F32, 0, UINT8_MAX, decode_u8, encode_whole, 0, 0, blocks
    [TB_Q8_0] = {"q8_0", "q80", QUANTISED(&blocks_q8_0)},
    [TB_Q4_0] = {"q4_0", "q40", QUANTISED(&blocks_q4_0)},
    [TB_Q4_K] = {"q4_k", "q4k", QUANTISED(&blocks_q4_k)},
    [TB_Q6_K] = {"q6_k", "q6k", QUANTISED(&blocks_q6_k)},
};
/* clang-format on */

const size_t dtype_count = COUNT_OF(dtype_table);
