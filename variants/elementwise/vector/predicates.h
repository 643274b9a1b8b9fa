/* The predicates on vectors. A vu32 here is just bits, which `dtype` says how to read, and an
 * answer is a mask: all ones in each lane where it is true. `dtype` and `predicate` are constants
 * wherever these functions are used, so each comes down to a few instructions. */
#ifndef VARIANTS_ELEMENTWISE_VECTOR_PREDICATES_H
#define VARIANTS_ELEMENTWISE_VECTOR_PREDICATES_H

#include "variants/simd/integers.h"

/* Defines `name`, which applies one of C's operators to lanes of any type. */
#define DEFINE_LANEWISE(name, op)                                                                  \
    SIMD_INLINE vu32 name(vu32 a, vu32 b, tb_dtype dtype)                                          \
    {                                                                                              \
        switch (dtype) {                                                                           \
        case TB_F64: return (vu32)((vf64)a op(vf64) b);                                            \
        case TB_I8: return (vu32)((vi8)a op(vi8) b);                                               \
        case TB_U8: return (vu32)((vu8)a op(vu8) b);                                               \
        case TB_I16: return (vu32)((vi16)a op(vi16) b);                                            \
        case TB_U16: return (vu32)((vu16)a op(vu16) b);                                            \
        case TB_I32: return (vu32)((vi32)a op(vi32) b);                                            \
        case TB_U32: return (vu32)(a op b);                                                        \
        case TB_I64: return (vu32)((vi64)a op(vi64) b);                                            \
        case TB_U64: return (vu32)((vu64)a op(vu64) b);                                            \
        default: return (vu32)((vf32)a op(vf32) b);                                                \
        }                                                                                          \
    }

DEFINE_LANEWISE(equal, ==)
DEFINE_LANEWISE(less, <)
DEFINE_LANEWISE(at_most, <=)
DEFINE_LANEWISE(minus, -)

/* What a predicate compares with, in every lane. */
typedef struct {
    vu32 eps; /* never negative; unsigned for integers */
    vu32 falsy, infinity;
    vu32 never_false; /* a mask, for integers: none of the type equals falsy */
} constants;

SIMD_INLINE vu32 logic(tb_predicate predicate, vu32 x_true, vu32 y_true)
{
    return predicate == TB_AND  ? x_true & y_true
           : predicate == TB_OR ? x_true | y_true
                                : x_true ^ y_true;
}

SIMD_INLINE vu32 float_magnitude(vu32 x, tb_dtype dtype)
{
    return dtype == TB_F64 ? (vu32)((vu64)x & INT64_MAX) : x & INT32_MAX;
}

SIMD_INLINE vu32 holds_of_floats(tb_predicate predicate, vu32 x, vu32 y, constants c,
                                 tb_dtype dtype)
{
    vu32 magnitude = float_magnitude(x, dtype);
    vu32 distance = float_magnitude(minus(x, y, dtype), dtype);
    switch (predicate) {
    case TB_EQ: return equal(x, y, dtype);
    case TB_LT: return less(x, y, dtype);
    case TB_LE: return at_most(x, y, dtype);
    case TB_CLOSE: return equal(x, y, dtype) | at_most(distance, c.eps, dtype);
    case TB_FAR: return less(c.eps, distance, dtype);
    case TB_ABS_LT: return less(magnitude, y, dtype);
    case TB_ABS_LE: return at_most(magnitude, y, dtype);
    case TB_ABS_GT: return less(y, magnitude, dtype);
    case TB_ABS_GE: return at_most(y, magnitude, dtype);
    case TB_ISINF: return equal(magnitude, c.infinity, dtype);
    case TB_FINITE: return less(magnitude, c.infinity, dtype);
    default: return logic(predicate, ~equal(x, c.falsy, dtype), ~equal(y, c.falsy, dtype));
    }
}

/* Each unsigned type follows its signed one in tb_dtype. */
SIMD_INLINE tb_dtype unsigned_type(tb_dtype dtype)
{
    bool is_signed = dtype == TB_I8 || dtype == TB_I16 || dtype == TB_I32 || dtype == TB_I64;
    return (tb_dtype)(dtype + is_signed);
}

/* |a - b| as an unsigned number, which always has room for it. */
SIMD_INLINE vu32 integer_distance(vu32 a, vu32 b, tb_dtype dtype)
{
    vu32 negate = less(a, b, dtype);
    return minus(minus(a, b, unsigned_type(dtype)) ^ negate, negate, unsigned_type(dtype));
}

SIMD_INLINE vu32 holds_of_integers(tb_predicate predicate, vu32 x, vu32 y, constants c,
                                   tb_dtype dtype)
{
    const vu32 zero = {0};
    vu32 magnitude = integer_distance(x, zero, dtype), y_negative = less(y, zero, dtype);
    switch (predicate) {
    case TB_EQ: return equal(x, y, dtype);
    case TB_LT: return less(x, y, dtype);
    case TB_FAR: return less(c.eps, integer_distance(x, y, dtype), unsigned_type(dtype));
    case TB_ABS_LT: return less(magnitude, y, unsigned_type(dtype)) & ~y_negative;
    case TB_ABS_GT: return less(y, magnitude, unsigned_type(dtype)) | y_negative;
    default:
        return logic(predicate, ~equal(x, c.falsy, dtype) | c.never_false,
                     ~equal(y, c.falsy, dtype) | c.never_false);
    }
}

#endif
