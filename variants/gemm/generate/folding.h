/* With AVX-512, the last few columns of a row would leave most of a vector empty. Such a tail is
 * folded: its register holds a group of two or four steps of k for each column.
 *
 *     B               b00 b10 b20 b30   b01 b11 b21 b31   b02 ...
 *     a row of A       a0  a1  a2  a3    a0  a1  a2  a3    a0 ...
 *
 * One multiply-add then does the whole group, and each column's lanes are added up at the end. The
 * `interleaved` strategy has the same layout, but packs B. Here every tile folds B as it reads. */
#ifndef VARIANTS_GEMM_GENERATE_FOLDING_H
#define VARIANTS_GEMM_GENERATE_FOLDING_H

#include "variants/gemm/generate/generator.h"

static inline bool has_folded_tail(const generator *self, const tile *at)
{
    return self->folding.steps > 1 && at->first_piece + at->pieces == self->pieces;
}

void folding_emit_masks(generator *self);

/* Loads the sums that earlier blocks left in C, for the tile's row i. */
void folding_emit_load(generator *self, const tile *at, size_t i);

/* The block's last step leaves each row's totals side by side, ready to be stored. */
void folding_emit_step(generator *self, const tile *at, size_t step);

#endif
