/* What qmatmul's `fast` asks of an instruction set. The kernels know nothing of threads.
 *
 * W is packed in panels, each of a few of its rows, so that a lane of a vector is a column of Y and
 * nothing is ever added across lanes. X is rounded to 8 bits in groups of 32. */
#ifndef VARIANTS_QMATMUL_KERNELS_H
#define VARIANTS_QMATMUL_KERNELS_H

#include <stdint.h>

#include "variants/simd/isa.h"

enum { QMATMUL_GROUP = 32, QMATMUL_MOST_ROWS = 64 };

/* A group of one row of X, rounded. */
typedef struct {
    uint32_t words[QMATMUL_GROUP / 4]; /* four signed bytes each */
    uint32_t starts[2];                /* of partial sums, which take W's offset off beforehand */
    float step, minus_sum;             /* what a 1 stands for, and the values' sum, negated */
} qmatmul_group;

/* A band of rows of X, times one panel. */
typedef struct {
    tb_dtype type;
    size_t rows, columns, k;
    const qmatmul_group *x; /* the first group of each row, then the second, and so on */
    const char *panel;
    float *y;
    size_t y_row;
} qmatmul_tile;

typedef struct {
    const char *instructions;
    size_t panel_rows; /* of W */
    size_t (*panel_bytes)(tb_dtype type, size_t k);

    /* So many rows of W, from `blocks` on. The panel starts as zeros. */
    void (*pack)(tb_dtype type, size_t rows, size_t k, const uint8_t *blocks, char *panel);
    /* A row of X, into every `rows`-th of the groups. */
    void (*round)(tb_dtype type, size_t k, const float *x, qmatmul_group *groups, size_t rows);
    void (*multiply)(const qmatmul_tile *tile);
} qmatmul_kernels;

/* See simd/bytes.h. */
SIMD_DECLARE(const qmatmul_kernels, qmatmul_by_pairs);
SIMD_DECLARE(const qmatmul_kernels, qmatmul_by_dots);

#endif
