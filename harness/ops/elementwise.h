/* What add, sum and pairwise share: their data, and the shapes of two broadcast operands. */
#ifndef HARNESS_OPS_ELEMENTWISE_H
#define HARNESS_OPS_ELEMENTWISE_H

#include "harness/check/judge.h"
#include "harness/problem/op.h"

#define ELEMENTWISE_PAIR_SIZES "SHAPE, or XSHAPE:YSHAPE as in 512x768:768 or 100:scalar"

/* Adds x, y and out, from "size". One operation counts for each element. */
bool elementwise_build_pair(problem *self, const settings *chosen, failure *why);

/* For requires=: n is the number of elements, and m and k are 1. */
void elementwise_set_sizes(problem *self);

data_kind elementwise_dumped_data(const problem *self);

/* Fills the first `count` tensors. Of sharp data, about one element in `rarity` is sharp. */
void elementwise_fill(const dataset *data, const tb_tensor *stored, size_t count, size_t rarity);

/* Lengths, broadcasts and layouts for two operands, each with these further options. */
void elementwise_pair_cases(text_list *cases, const char *options);

#endif
