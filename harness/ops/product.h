/* What matmul and dense share: the reference of a matrix product, and its edge cases.
 *
 * A full reference costs as much as the naive kernel. If the terms cancel in pairs (see
 * product_data.h), only the few live terms are summed. In a large product of wholly random data, a
 * checksum picks the rows that are furthest off, and those are worked out in full. So no verdict
 * rests on a checksum, and a reference costs about 1/256 of the product. */
#ifndef HARNESS_OPS_PRODUCT_H
#define HARNESS_OPS_PRODUCT_H

#include "harness/check/judge.h"
#include "harness/problem/op.h"

/* A[..., M, K] B[..., K, N] + each of the addends[M, N], perhaps through a ReLU */
typedef struct {
    tb_tensor a, b;
    tb_tensor addends[2];
    size_t addend_count;
    bool relu;
} product;

void product_set_sizes(problem *self, size_t m, size_t n, size_t k);
/* For an op's `build`: a size of N or MxNxK. */
bool product_read_size(problem *self, const settings *chosen, failure *why);

void product_reference(const problem *self, const dataset *data, const product *terms,
                       judge *verdict);

/* Sizes as MxNxK in every dtype and layout. Layout lists are for A and B, then `more_layouts`. */
void product_edge_cases(text_list *cases, const char *more_layouts);

#endif
