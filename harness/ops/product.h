/* What matmul and dense share: data for a matrix product, and its reference.
 *
 * A full reference costs as much as the naive kernel. So in a large product each column of A is
 * ±1 or ±2 times one of its first 16 columns, while B is wholly random. Summing the rows of B
 * that meet like columns leaves a product of depth 16 with the same value, and every element gets
 * an expected value and a bound in O(MN + KN). A variant still has all the work to do. */
#ifndef HARNESS_OPS_PRODUCT_H
#define HARNESS_OPS_PRODUCT_H

#include "harness/check/judge.h"
#include "harness/problem/op.h"

/* relu(A[..., M, K] B[..., K, N] + each of the addends[M, N]) */
typedef struct {
    tb_tensor a, b;
    tb_tensor addends[2];
    size_t addend_count;
} product;

/* Fills A, B, and whatever inputs follow them. B may be stored either way round. */
void product_fill(const problem *self, const dataset *data, const tb_tensor *stored);

void product_reference(const problem *self, const dataset *data, const product *terms,
                       judge *verdict);

/* Sizes as MxNxK in every dtype and layout. Layout lists are for A and B, then `more_layouts`. */
void product_edge_cases(text_list *cases, const char *more_layouts);

#endif
