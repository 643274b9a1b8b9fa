/* One element of any type, to and from the types that arithmetic is done in.
 *
 * The half types are converted with integer operations, since not every compiler has _Float16.
 * Each conversion computes all its cases and then picks one, so loops over it vectorise. */
#ifndef VARIANTS_ELEMENT_H
#define VARIANTS_ELEMENT_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "variants/tbench.h"

/* The float types whose arithmetic is done in f32. */
#define F32_STORAGE_TYPES (TB_TYPE(TB_F32) | TB_TYPE(TB_F16) | TB_TYPE(TB_BF16))

static inline uint32_t f32_to_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float bits_to_f32(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* `condition ? yes : no`, in a form that gcc does not turn back into a branch. */
static inline uint32_t pick_bits(bool condition, uint32_t yes, uint32_t no)
{
    uint32_t mask = -(uint32_t)condition;
    return (yes & mask) | (no & ~mask);
}

/* bits / 2^dropped, to nearest even. */
static inline uint32_t round_off_bits(uint32_t bits, int dropped)
{
    return (bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
}

enum { F16_REBIAS = (127 - 15) << 23 }; /* the difference of the biases, in f32's exponent field */

static inline float f16_to_f32(uint16_t half)
{
    int32_t magnitude = half & 0x7fff;
    uint32_t normal = ((uint32_t)magnitude << 13) + F16_REBIAS;
    uint32_t bits = pick_bits(magnitude >= 0x7c00, normal + F16_REBIAS, normal);
    bits = pick_bits(magnitude < 0x0400, f32_to_bits((float)magnitude * 0x1p-24F), bits);
    return bits_to_f32((uint32_t)(half & 0x8000) << 16 | bits);
}

static inline uint16_t f32_to_f16(float value)
{
    float magnitude = fabsf(value);
    uint32_t normal = round_off_bits(f32_to_bits(magnitude) - F16_REBIAS, 13);
    /* Floats next to 0.5 are spaced as f16's subnormals are, so the addition does the rounding. */
    uint32_t subnormal = f32_to_bits(magnitude + 0.5F) - f32_to_bits(0.5F);
    uint32_t bits = pick_bits(magnitude < 0x1p-14F, subnormal, normal);
    bits = pick_bits(magnitude >= 0x1p16F, 0x7c00, bits);
    bits = pick_bits(isnan(value), 0x7e00, bits);
    return (uint16_t)((f32_to_bits(value) >> 16 & 0x8000) | bits);
}

static inline float bf16_to_f32(uint16_t half)
{
    return bits_to_f32((uint32_t)half << 16);
}

static inline uint16_t f32_to_bf16(float value)
{
    uint32_t bits = f32_to_bits(value);
    /* Rounding could carry a NaN over into an infinity or a zero. */
    return (uint16_t)pick_bits(isnan(value), bits >> 16 | 0x40, round_off_bits(bits, 16));
}

/* The first of two steps from f64 to a half type. Rounding to nearest twice can be wrong, because
 * the first rounding can create a tie. So this step truncates, and sets the last bit if anything
 * was lost (rounding to odd). */
static inline float f64_to_odd_f32(double value)
{
    float nearest = (float)value;
    uint32_t truncated = f32_to_bits(nearest) - (fabsf(nearest) > fabs(value));
    return bits_to_f32(truncated | (nearest != value));
}

/* To nearest even, within [least, most]. */
static inline double round_within(double value, double least, double most)
{
    return value > least ? (value < most ? rint(value) : most) : least;
}

/* Exact, but for 64-bit integers beyond 2^53. */
static inline double element_load(const void *element, tb_dtype dtype)
{
    switch (dtype) {
    case TB_F32: return *(const float *)element;
    case TB_F64: return *(const double *)element;
    case TB_F16: return f16_to_f32(*(const uint16_t *)element);
    case TB_BF16: return bf16_to_f32(*(const uint16_t *)element);
    case TB_I8: return *(const int8_t *)element;
    case TB_BOOL:
    case TB_U8: return *(const uint8_t *)element;
    case TB_I16: return *(const int16_t *)element;
    case TB_U16: return *(const uint16_t *)element;
    case TB_I32: return *(const int32_t *)element;
    case TB_U32: return *(const uint32_t *)element;
    case TB_I64: return (double)*(const int64_t *)element;
    case TB_U64: return (double)*(const uint64_t *)element;
    default: return 0; /* quantised types have blocks, and no elements */
    }
}

/* Rounds once, to nearest even. Integers saturate. */
static inline void element_store(void *element, tb_dtype dtype, double value)
{
    switch (dtype) {
    case TB_F32: *(float *)element = (float)value; break;
    case TB_F64: *(double *)element = value; break;
    case TB_F16: *(uint16_t *)element = f32_to_f16(f64_to_odd_f32(value)); break;
    case TB_BF16: *(uint16_t *)element = f32_to_bf16(f64_to_odd_f32(value)); break;
    case TB_BOOL: *(uint8_t *)element = value != 0; break;
    case TB_I8: *(int8_t *)element = (int8_t)round_within(value, INT8_MIN, INT8_MAX); break;
    case TB_U8: *(uint8_t *)element = (uint8_t)round_within(value, 0, UINT8_MAX); break;
    case TB_I16: *(int16_t *)element = (int16_t)round_within(value, INT16_MIN, INT16_MAX); break;
    case TB_U16: *(uint16_t *)element = (uint16_t)round_within(value, 0, UINT16_MAX); break;
    case TB_I32: *(int32_t *)element = (int32_t)round_within(value, INT32_MIN, INT32_MAX); break;
    case TB_U32: *(uint32_t *)element = (uint32_t)round_within(value, 0, UINT32_MAX); break;
    /* No double holds the largest 64-bit integers. */
    case TB_I64:
        *(int64_t *)element =
            value >= 0x1p63 ? INT64_MAX : (int64_t)round_within(value, -0x1p63, 0x1p63);
        break;
    case TB_U64:
        *(uint64_t *)element =
            value >= 0x1p64 ? UINT64_MAX : (uint64_t)round_within(value, 0, 0x1p64);
        break;
    default: break;
    }
}

#endif
