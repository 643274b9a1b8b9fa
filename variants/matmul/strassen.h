/* What Strassen's method asks of an instruction set: the GEMM's packing and tiles, with sums folded
 * in. */
#ifndef VARIANTS_MATMUL_STRASSEN_H
#define VARIANTS_MATMUL_STRASSEN_H

#include "variants/gemm/kernels.h"

enum { STRASSEN_MOST_LEVELS = 2, STRASSEN_MOST_TERMS = 1 << STRASSEN_MOST_LEVELS };

/* A part of a row-major f32 matrix. At the matrix's edge it may be smaller than the block that it
 * stands for; the rest reads as zeros, and is not written. */
typedef struct {
    gemm_matrix matrix;
    size_t rows, columns;
    float sign;
    bool accumulates; /* of C: it holds something already */
} strassen_term;

typedef struct {
    strassen_term terms[STRASSEN_MOST_TERMS];
    size_t count;
} strassen_sum;

/* A sum to pack. Its rows are padded with zeros to whole vectors. */
typedef struct {
    gemm_panels to;
    strassen_sum from;
    size_t rows, columns;
} strassen_packing;

typedef struct {
    void (*pack)(const strassen_packing *packing);
    /* Adds the block's product to each term. Whole tiles are read from both packed operands. */
    void (*multiply)(const gemm_block *block, const strassen_sum *into);
} strassen_kernels;

enum { STRASSEN_OPERANDS = 2 };

typedef struct {
    /* Multiplies likewise, and does a few rows of the packings after each tile. The block must not
     * be empty. */
    void (*multiply_and_pack)(const gemm_block *block, const strassen_sum *into,
                              const strassen_packing next[STRASSEN_OPERANDS]);
} strassen_overlapped;

SIMD_DECLARE(const strassen_kernels, strassen_table);
SIMD_DECLARE(const strassen_overlapped, strassen_overlapped_table);

#endif
