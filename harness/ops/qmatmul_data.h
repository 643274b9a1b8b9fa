/* qmatmul's data.
 *
 * A kernel may round X to 8 bits: it divides each block by a step, which is the block's largest
 * magnitude over 127, and takes the nearest whole numbers. Exact data comes through that unchanged.
 * It is whole numbers times a power of two, with 127 or -127 in every 16, and the power changes
 * only from one span of 256 to the next. */
#ifndef HARNESS_OPS_QMATMUL_DATA_H
#define HARNESS_OPS_QMATMUL_DATA_H

#include "harness/problem/op.h"

/* The blocks in which a kernel may round X, and the largest whole number that it rounds to. */
#define LARGEST_WHOLE 127
enum { SHORTEST_ROUNDED = 16, LONGEST_ROUNDED = 256 };

unsigned qmatmul_rounds(const problem *self, data_kind kind);
void qmatmul_fill(const problem *self, const dataset *data, const tb_tensor *stored);

/* Whether the signs of X are independent of W, so that errors mostly cancel. */
bool qmatmul_has_random_signs(const dataset *data);

#endif
