/* Code that copies a matrix with contiguous columns into contiguous rows. It uses AVX2 unless it
 * may be wide: loads of half a vector spare it the shuffles across halves, which are slow. */
#ifndef VARIANTS_GEMM_GENERATE_TRANSPOSE_H
#define VARIANTS_GEMM_GENERATE_TRANSPOSE_H

#include "variants/gemm/generate/x86.h"
#include "variants/gemm/kernels.h"

typedef struct {
    size_t rows, columns;  /* there are at least two rows */
    ptrdiff_t from_column; /* strides, in bytes */
    ptrdiff_t to_row;
    /* Nothing is stored beyond a row's last column, and there are at least two columns.
     * Otherwise, a row has room for a whole number of vectors. */
    bool is_exact;
    bool prefetches;
    bool may_be_wide; /* it uses AVX-512 if it is large enough; not with `is_exact` */
} transposition;

/* From where RSI points to where R9 does. It spoils RSI, RAX, R10, R11, a mask and the vector
 * registers. */
void transposition_emit(x86_code *code, const transposition *job);

#endif
