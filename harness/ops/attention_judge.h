/* Attention's data and reference.
 *
 * Working out every row of a large problem would take as long as the naive variant. So in the sharp
 * trials each head has only a few distinct queries, dealt out at random, and all rows are judged.
 * Plain data is timed and so must not repeat queries; there, only a few rows of each head are
 * judged. */
#ifndef HARNESS_OPS_ATTENTION_JUDGE_H
#define HARNESS_OPS_ATTENTION_JUDGE_H

#include "harness/check/judge.h"
#include "harness/problem/op.h"

enum { ATTENTION_Q, ATTENTION_K, ATTENTION_V };

unsigned attention_rounds(const problem *self, data_kind kind);
void attention_fill(const problem *self, const dataset *data, const tb_tensor *stored);
void attention_reference(const problem *self, const dataset *data, const tb_tensor *seen,
                         judge *verdict);

#endif
