/* qmatmul's reference and its bound.
 *
 * The bound has two parts. One is for arithmetic in f32. The other is for rounding X to 8 bits, and
 * is worked out from X itself, so it is next to nothing where such rounding would change nothing.
 *
 * In a large product, each row of W is first multiplied by checksums of X's rows. Elements are
 * worked out in full wherever a checksum is off, so no verdict rests on one. */
#ifndef HARNESS_OPS_QMATMUL_JUDGE_H
#define HARNESS_OPS_QMATMUL_JUDGE_H

#include "harness/check/judge.h"
#include "harness/problem/op.h"

void qmatmul_reference(const problem *self, const dataset *data, const tb_tensor *seen,
                       judge *verdict);

#endif
