/* The element types, as the judge sees them. It shares no conversion code with the variants, so a
 * bug in their conversions cannot cancel out. */
#ifndef HARNESS_PROBLEM_DTYPE_H
#define HARNESS_PROBLEM_DTYPE_H

#include <stdint.h>
#include <string.h>

#include "harness/base/failure.h"
#include "variants/tbench.h"

typedef struct block_format block_format; /* in blocks.h */

/* One row of dtype_table. */
typedef struct {
    const char *name;
    const char *aliases;    /* as C, NumPy and oneDNN call it, with spaces between */
    const char *npy;        /* NumPy's code, or NULL if files hold it as f32 */
    size_t bytes;           /* of an element */
    tb_dtype arithmetic;    /* the narrowest type that it may be computed in */
    double lowest, highest; /* finite */
    double (*decode)(const void *element);
    uint64_t (*encode)(double value); /* the bits of a value that the type holds */
    int digits;                       /* of a float's significand, in bits; 0 for an integer */
    double least_normal;
    const block_format *blocks; /* of a quantised type, whose elements are its bytes */
} dtype_traits;

extern const dtype_traits dtype_table[];
extern const size_t dtype_count;

static inline const dtype_traits *dtype_of(tb_dtype dtype)
{
    return &dtype_table[dtype];
}

static inline size_t dtype_bytes(tb_dtype dtype)
{
    return dtype_of(dtype)->bytes;
}

static inline bool dtype_is_float(tb_dtype dtype)
{
    return dtype_of(dtype)->digits > 0;
}

/* What a tensor's address is a multiple of. Blocks have scales in f16. */
static inline size_t dtype_alignment(tb_dtype dtype)
{
    return dtype_of(dtype)->blocks ? 2 : dtype_bytes(dtype);
}

/* What a .npy file calls the type's elements. */
static inline tb_dtype dtype_in_files(tb_dtype dtype)
{
    return dtype_of(dtype)->blocks ? TB_U8 : dtype;
}

bool dtype_parse(const char *text, tb_dtype *dtype, failure *why);
char *dtype_list(unsigned set); /* "f32 f64" */

/* The gap between neighbouring values of the type around `value`. */
double dtype_spacing(tb_dtype dtype, double value);

/* The type's nearest value, ties to even. Integers saturate; floats overflow to infinity. */
double dtype_round(tb_dtype dtype, double value);

/* Integers wrap here, so that any bits can be stored. */
void dtype_store_bits(tb_dtype dtype, void *element, uint64_t bits);

/* Stores a NaN of a float type, picked by `random`. The choices include signalling NaNs, which
 * careless truncation turns into infinity, and all-ones NaNs, which careless rounding overflows. */
void dtype_store_nan(tb_dtype dtype, void *element, uint64_t random);

void dtype_store_any(tb_dtype dtype, void *element, double value); /* rounded */

/* f32 has a fast path, since most large tensors are f32. */
static inline double dtype_load(tb_dtype dtype, const void *element)
{
    return dtype == TB_F32 ? *(const float *)element : dtype_of(dtype)->decode(element);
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
