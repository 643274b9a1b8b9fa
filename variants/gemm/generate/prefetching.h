/* The prefetches in generated tiles, as tiling.c has chosen them. */
#ifndef VARIANTS_GEMM_GENERATE_PREFETCHING_H
#define VARIANTS_GEMM_GENERATE_PREFETCHING_H

#include "variants/gemm/generate/generator.h"

/* Sets what the current block prefetches of the next one. */
void prefetching_start_block(generator *self);

/* Of A and B, for one step of k. */
void prefetching_emit_step(generator *self, const tile *at, size_t step);

/* Of C and the addend, for row i of the tile. */
void prefetching_emit_sums(generator *self, const tile *at, size_t i);

/* How many of a tile's last steps prefetch the top of the tile to its right, which comes next. */
size_t prefetching_wrapped_steps(const generator *self);

/* The bytes by which AHEAD moves on in each of the product's loops. */
ptrdiff_t prefetching_per_step(const generator *self, const tile *at);
ptrdiff_t prefetching_per_tile(const generator *self, size_t rows, size_t pieces);
ptrdiff_t prefetching_per_strip(const generator *self, size_t rows);
ptrdiff_t prefetching_per_block(const generator *self);

#endif
