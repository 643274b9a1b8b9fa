/* The predicates, one pair of numbers at a time. */
#ifndef VARIANTS_PAIRWISE_PREDICATE_H
#define VARIANTS_PAIRWISE_PREDICATE_H

#include <tgmath.h>

#include "variants/tbench.h"

/* Defines `name` for a floating-point type. */
#define DEFINE_PREDICATE(name, real)                                                               \
    static inline bool name(tb_predicate predicate, real x, real y, real eps, real falsy)          \
    {                                                                                              \
        switch (predicate) {                                                                       \
        case TB_EQ: return x == y;                                                                 \
        case TB_NE: return x != y;                                                                 \
        case TB_LT: return x < y;                                                                  \
        case TB_LE: return x <= y;                                                                 \
        case TB_GT: return x > y;                                                                  \
        case TB_GE: return x >= y;                                                                 \
        case TB_CLOSE: return x == y || fabs(x - y) <= eps;                                        \
        case TB_FAR: return fabs(x - y) > eps;                                                     \
        case TB_AND: return (x != falsy) & (y != falsy);                                           \
        case TB_OR: return (x != falsy) | (y != falsy);                                            \
        case TB_XOR: return (x != falsy) ^ (y != falsy);                                           \
        case TB_ABS_LT: return fabs(x) < y;                                                        \
        case TB_ABS_LE: return fabs(x) <= y;                                                       \
        case TB_ABS_GT: return fabs(x) > y;                                                        \
        case TB_ABS_GE: return fabs(x) >= y;                                                       \
        case TB_ISINF: return isinf(x);                                                            \
        case TB_ISNAN: return isnan(x);                                                            \
        case TB_FINITE: return isfinite(x);                                                        \
        case TB_NONFINITE: return !isfinite(x);                                                    \
        }                                                                                          \
        return false;                                                                              \
    }

DEFINE_PREDICATE(holds_in_f32, float)
DEFINE_PREDICATE(holds_in_f64, double)
/* With a significand of 64 bits or more, as on x86-64 and 64-bit Arm, this type holds any 64-bit
 * integer exactly, and the difference between any two of one type. */
DEFINE_PREDICATE(holds_exactly, long double)

#endif
