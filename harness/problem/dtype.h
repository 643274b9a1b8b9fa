/* The judge's own knowledge of the element types. It shares no conversion with the variants, so
 * that a fault in one of theirs cannot hide. */
#ifndef HARNESS_PROBLEM_DTYPE_H
#define HARNESS_PROBLEM_DTYPE_H

#include <stdint.h>
#include <string.h>

#include "harness/base/failure.h"
#include "variants/tbench.h"

typedef struct block_format block_format; /* in blocks.h */

/* A type is a row of these. */
typedef struct {
    const char *name;
    const char *aliases;    /* as C, NumPy and oneDNN call it, with spaces between */
    const char *npy;        /* NumPy's code, or NULL if files hold it as f32 */
    size_t bytes;           /* of an element */
    tb_dtype arithmetic;    /* what it is computed in, at the least */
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

/* One of the NaNs of a float type, picked by `random`. They include the signalling ones that
 * truncation turns into an infinity, and those with every bit set, which rounding carries over. */
void dtype_store_nan(tb_dtype dtype, void *element, uint64_t random);

void dtype_store_any(tb_dtype dtype, void *element, double value); /* rounded */

/* With a short cut, since most large tensors are f32. */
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
