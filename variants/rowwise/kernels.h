/* The vector kernels behind softmax and rmsnorm, which work on plain rows, one after another. */
#ifndef VARIANTS_ROWWISE_KERNELS_H
#define VARIANTS_ROWWISE_KERNELS_H

#include "variants/simd/isa.h"

typedef struct {
    size_t rows, cols;
    tb_dtype dtype;
    const char *x;
    char *y;      /* softmax allows it to be x */
    bool streams; /* write past the caches */

    float scale;        /* softmax: of the scores, and above 0 */
    float *exps;        /* softmax: room for a row, rounded up to ROW_SLACK */
    const char *weight; /* rmsnorm */
    float eps;
} row_block;

enum { ROW_SLACK = 16 }; /* floats in the widest vector */

typedef void row_kernel(const row_block *block);

SIMD_DECLARE(row_kernel, softmax_rows);
SIMD_DECLARE(row_kernel, rmsnorm_rows);

#endif
