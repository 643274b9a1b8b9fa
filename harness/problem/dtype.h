/* The judge's own knowledge of the element types. It shares no conversion with the variants, so
 * that a fault in one of theirs cannot hide. */
#ifndef HARNESS_PROBLEM_DTYPE_H
#define HARNESS_PROBLEM_DTYPE_H

#include <stdint.h>
#include <string.h>

#include "harness/base/failure.h"
#include "variants/tbench.h"

typedef struct {
    const char *name;
    double lowest, highest; /* finite */
    int digits;             /* of a float's significand, in bits; 0 for an integer */
    double least_normal;
} dtype_facts;

const dtype_facts *dtype_of(tb_dtype dtype);

static inline bool dtype_is_float(tb_dtype dtype)
{
    return TB_TYPE(dtype) & TB_FLOAT_TYPES;
}

bool dtype_parse(const char *text, tb_dtype *dtype, failure *why);
char *dtype_list(unsigned set); /* "f32 f64" */

/* The gap between neighbouring values of the type around `value`. */
double dtype_spacing(tb_dtype dtype, double value);

/* The type's nearest value, ties to even. Integers saturate; floats overflow to infinity. */
double dtype_round(tb_dtype dtype, double value);

/* Integers wrap here, so that any bits can be stored. */
void dtype_store_bits(tb_dtype dtype, void *element, uint64_t bits);

/* One of the NaNs of a float type, picked by `random`. They include the signalling ones that
 * truncation turns into an infinity, and those with every bit set, which rounding carries over. */
void dtype_store_nan(tb_dtype dtype, void *element, uint64_t random);

double dtype_load_any(tb_dtype dtype, const void *element);
void dtype_store_any(tb_dtype dtype, void *element, double value); /* rounded */

/* The same two with a short cut, since most large tensors are f32. */
static inline double dtype_load(tb_dtype dtype, const void *element)
{
    return dtype == TB_F32 ? *(const float *)element : dtype_load_any(dtype, element);
}

static inline void dtype_store(tb_dtype dtype, void *element, double value)
{
    if (dtype == TB_F32)
        *(float *)element = (float)value;
    else
        dtype_store_any(dtype, element, value);
}

/* A long double holds every 64-bit integer, on both x86-64 and arm64. */
static inline long double dtype_load_exactly(tb_dtype dtype, const void *element)
{
    return dtype == TB_I64   ? (long double)*(const int64_t *)element
           : dtype == TB_U64 ? (long double)*(const uint64_t *)element
                             : dtype_load(dtype, element);
}

#endif
