/* What qmatmul's `fast` asks of an instruction set. The kernels know nothing of threads.
 *
 * W is packed in panels of a few rows each. Each lane of a vector works on one row of W, and so on
 * one column of Y, and nothing is ever added across lanes. Each row of X is rounded to 8 bits in
 * groups of 32 values, and each group has its own scale, called its step. */
#ifndef VARIANTS_QMATMUL_KERNELS_H
#define VARIANTS_QMATMUL_KERNELS_H

#include <stdint.h>

#include "variants/simd/isa.h"

enum { QMATMUL_GROUP = 32, QMATMUL_MOST_ROWS = 64 };

/* A group of one row of X, rounded. */
typedef struct {
    uint32_t words[QMATMUL_GROUP / 4]; /* four signed bytes each */
    /* For each run of weights that the group meets, the initial value of the partial sum: -offset
     * times the sum of the bytes. The kernels can then multiply by W's quants without subtracting
     * the offset from each. */
    uint32_t starts[2];
    /* A value is step * byte. minus_sum is the negated sum of the rounded values, which W's minima
     * are multiplied by. */
    float step, minus_sum;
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

    /* Packs `rows` rows of W, starting at `blocks`, into a panel that the caller has zeroed. */
    void (*pack)(tb_dtype type, size_t rows, size_t k, const uint8_t *blocks, char *panel);
    /* Rounds k values of one row of X into groups[0], groups[rows], groups[2 * rows] and so on. */
    void (*round)(tb_dtype type, size_t k, const float *x, qmatmul_group *groups, size_t rows);
    void (*multiply)(const qmatmul_tile *tile);
} qmatmul_kernels;

/* by_dots needs VNNI or NEON's dot products. by_pairs needs neither, and keeps its partial sums in
 * pairs of i16. See simd/bytes.h. */
SIMD_DECLARE(const qmatmul_kernels, qmatmul_by_pairs);
SIMD_DECLARE(const qmatmul_kernels, qmatmul_by_dots);

#endif
