/* What softmax and rmsnorm share: rows along the last axis, and a sum of positive terms in each. */
#ifndef HARNESS_OPS_ROWWISE_H
#define HARNESS_OPS_ROWWISE_H

#include "harness/base/random.h"
#include "harness/check/judge.h"
#include "harness/problem/op.h"

#define F32_ROUNDING 0x1p-24
#define F32_STORAGE_TYPES (TB_TYPE(TB_F32) | TB_TYPE(TB_F16) | TB_TYPE(TB_BF16))

/* Reads "size", and sets the attributes "rows" and "cols". */
bool rowwise_read_size(problem *self, const settings *chosen, shape *size, failure *why);
/* The size is the first file's shape. */
bool rowwise_fit_inputs(const shape *shapes, size_t count, settings *chosen, failure *why);
void rowwise_cases(text_list *cases);

/* Whether this is one of a few elements that should outweigh the rest of their row, so that losing
 * one shows at any length. The row's ends are among them. */
bool rowwise_is_peak(generator *random, size_t index, size_t cols);

/* The relative error that adding up these terms in f32 may have, in any order. */
double rowwise_sum_error(const problem *self, const dataset *data, const double *terms,
                         size_t count, double sum);

#endif
