/* Data for a matrix product.
 *
 * Plain and sharp data are wholly random. In the other kinds, the terms of each sum cancel in
 * pairs, except for a few "live" ones. So each element's exact value takes only a few
 * multiplications, whatever K is. That value is small, so if a term is dropped, doubled or
 * misplaced, its uncancelled partner shows even in a half type. In exact data it is also positive,
 * so that no ReLU hides it. Such data is never timed. */
#ifndef HARNESS_OPS_PRODUCT_DATA_H
#define HARNESS_OPS_PRODUCT_DATA_H

#include "harness/problem/op.h"

/* A shuffle of the places along K, which gives each a rank. The first ranks are live, and each
 * two after them are a pair. */
typedef struct {
    size_t depth, live;
    size_t first_rank, step;
} pairing;

pairing pairing_of(const problem *self, const dataset *data);

/* The rank of the next place along K. */
static inline size_t pairing_next(const pairing *self, size_t rank)
{
    return rank + self->step - (rank + self->step < self->depth ? 0 : self->depth);
}

unsigned product_rounds(const problem *self, data_kind kind);
data_kind product_dumped_data(const problem *self);

/* Fills A, B, and the addends that follow them. B is [..., K, N], or if transposed [N, K]. */
void product_fill(const problem *self, const dataset *data, const tb_tensor *stored,
                  bool b_is_transposed);

#endif
