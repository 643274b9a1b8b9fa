/* For a B so narrow that a row of C would leave most of a vector empty. A vector holds several
 * steps of k for each of a few columns instead:
 *
 *     B, packed       b00 b10 b20 b30   b01 b11 b21 b31   b02 ...
 *     a row of A       a0  a1  a2  a3    a0  a1  a2  a3    a0 ...
 *
 * A's steps are repeated by the load itself, and adjacent lanes are added up once, at the end. That
 * takes fewer shuffles than whole dot products do. */
#ifndef VARIANTS_GEMM_VECTOR_INTERLEAVED_H
#define VARIANTS_GEMM_VECTOR_INTERLEAVED_H

#include "variants/gemm/tuning.h"
#include "variants/gemm/vector/lookahead.h"

enum { INTERLEAVED_ROWS = GEMM_INTERLEAVED_ROWS, INTERLEAVED_VECTORS = 3 };

typedef vector interleaved_tile[INTERLEAVED_VECTORS][INTERLEAVED_ROWS];

typedef struct {
    size_t n;       /* columns of B */
    size_t steps;   /* of k in a vector */
    size_t columns; /* in a vector */
    size_t vectors; /* across B */
} interleaving;

static const vu32 lane_numbers = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

SIMD_INLINE interleaving interleaving_of(size_t n)
{
    size_t steps = gemm_interleaved_steps(n), columns = LANES / steps;
    return (interleaving){n, steps, columns, divide_up(n, columns)};
}

/* Packs the group at step p, without its first `skipped` steps. */
SIMD_INLINE void interleave_elements(interleaving form, real *to, gemm_matrix b, size_t p,
                                     size_t skipped)
{
    if (skipped || form.n % form.columns)
        memset(to, 0, form.vectors * sizeof(vector));
    SIMD_UNROLL
    for (size_t step = 0; step < form.steps; step++) {
        SIMD_UNROLL
        for (size_t j = 0; j < form.n; j++)
            if (step >= skipped)
                to[j * form.steps + step] = *(const real *)(void *)gemm_from(b, p + step, j).data;
    }
}

/* Likewise where B's rows are contiguous. A permutation sends a row to its step's lanes, and fills
 * the others from the zeros after the row. */
SIMD_INLINE void interleave_rows(interleaving form, real *to, gemm_matrix b, size_t p,
                                 size_t skipped)
{
    vu32 groups[INTERLEAVED_VECTORS] = {0};
    SIMD_UNROLL
    for (size_t step = 0; step < form.steps; step++) {
        vector row =
            step < skipped ? (vector){0} : load(REAL, gemm_from(b, p + step, 0).data, form.n);
        vu32 others = (vu32)(lane_numbers % (uint32_t)form.steps != (uint32_t)step) & (LANES - 1);
        SIMD_UNROLL
        for (size_t v = 0; v < form.vectors; v++)
            groups[v] |= (vu32)vf32_permute(
                row, (lane_numbers / (uint32_t)form.steps + (uint32_t)(v * form.columns)) | others);
    }
    SIMD_UNROLL
    for (size_t v = 0; v < form.vectors; v++)
        vf32_store(to + v * LANES, (vector)groups[v]);
}

SIMD_INLINE void interleave_group(interleaving form, real *to, gemm_matrix b, size_t p,
                                  size_t skipped)
{
    if (b.column == sizeof(real))
        interleave_rows(form, to, b, p, skipped);
    else
        interleave_elements(form, to, b, p, skipped);
}

/* The last group overlaps the one before it. Where a group lies in one vector of B, a permutation
 * packs it. Any lanes beyond B's columns then hold other elements, but are never stored. */
SIMD_INLINE void interleave(interleaving form, real *restrict to, gemm_matrix b, size_t k)
{
    size_t p = 0;
    if (form.vectors == 1 && b.column == sizeof(real) && b.row == (ptrdiff_t)form.n * b.column) {
        vu32 sources = lane_numbers % (uint32_t)form.steps * (uint32_t)form.n +
                       lane_numbers / (uint32_t)form.steps;
        for (; p + form.steps <= k; p += form.steps, to += LANES)
            vf32_store(to, vf32_permute(load(REAL, gemm_from(b, p, 0).data, form.steps * form.n),
                                        sources));
    }
    for (; p + form.steps <= k; p += form.steps, to += form.vectors * LANES)
        interleave_group(form, to, b, p, 0);
    if (p < k)
        interleave_group(form, to, b, k - form.steps, p + form.steps - k);
}

/* All ones in the last `count` steps of each column. */
SIMD_INLINE vu32 last_steps_mask(interleaving form, size_t count)
{
    return (vu32)(lane_numbers % (uint32_t)form.steps >= (uint32_t)(form.steps - count));
}

/* Adds the products of the group at step p, in the lanes that `mask` keeps. */
SIMD_INLINE void add_group(interleaving form, interleaved_tile sums,
                           const real *const a[INTERLEAVED_ROWS], const real *b, size_t p,
                           vu32 mask)
{
    SIMD_UNROLL
    for (size_t i = 0; i < INTERLEAVED_ROWS; i++) {
        vector steps = (vector)((vu32)vf32_load_repeated(a[i] + p, form.steps) & mask);
        SIMD_UNROLL
        for (size_t v = 0; v < form.vectors; v++)
            sums[v][i] = vf32_fma(steps, vf32_load(b + v * LANES), sums[v][i]);
    }
}

/* Adds up the steps of each column. That leaves the rows' totals one after another, from the start
 * of `sums`. */
SIMD_INLINE void add_up_steps(interleaving form, vector sums[INTERLEAVED_ROWS])
{
    SIMD_UNROLL
    for (size_t i = 0; i < 4; i++)
        sums[i] = vf32_add_pairs(sums[2 * i], sums[2 * i + 1]);
    sums[0] = vf32_add_pairs(sums[0], sums[1]);
    sums[1] = vf32_add_pairs(sums[2], sums[3]);
    if (form.steps == 8)
        sums[0] = vf32_add_pairs(sums[0], sums[1]);
}

/* Stores `count` lanes, from `first` on. */
SIMD_INLINE void store_lanes(real *c, vector totals, size_t first, size_t count, bool accumulate)
{
    vector lanes = first ? vf32_permute(totals, lane_numbers + (uint32_t)first) : totals;
    if (accumulate)
        lanes += load(REAL, c, count);
    memcpy(c, &lanes, count * sizeof(real));
}

/* The rows of A that lie a tile or more below `top`: as one run, if they adjoin. */
SIMD_INLINE lookahead look_below(const gemm_block *block, size_t top)
{
    size_t bytes = block->k * sizeof(real);
    size_t lead = most(INTERLEAVED_ROWS, divide_up(GEMM_FAR_A_LEAD, bytes));
    gemm_runs rows = {gemm_from(block->a, top + lead, 0).data, block->a.row, INTERLEAVED_ROWS,
                      block->a.row == (ptrdiff_t)bytes ? INTERLEAVED_ROWS * bytes : bytes};
    return look_from(&rows, 0, (size_t)2 * CACHE_LINE);
}

SIMD_INLINE void multiply_interleaved_tile(interleaving form, const gemm_block *restrict block,
                                           size_t top, size_t rows, vu32 last_mask)
{
    const real *a[INTERLEAVED_ROWS], *b = (const real *)(void *)block->panels.data;
    interleaved_tile sums;
    size_t k = block->k, p = 0;
    const char *row = gemm_from(block->a, top, 0).data;
    SIMD_UNROLL
    for (size_t i = 0; i < INTERLEAVED_ROWS; i++) {
        a[i] = (const real *)(const void *)row;
        row += i + 1 < rows ? block->a.row : 0; /* the last stands in for any that are missing */
        SIMD_UNROLL
        for (size_t v = 0; v < form.vectors; v++)
            sums[v][i] = (vector){0};
    }
    if (block->reach == GEMM_FAR) {
        lookahead below = look_below(block, top);
        for (; p + form.steps <= k; p += form.steps, b += form.vectors * LANES) {
            SIMD_UNROLL
            for (size_t turn = 0; turn < form.steps / 4; turn++) /* as much as the group reads */
                fetch_ahead(block->fetches_into_l1, &below);
            add_group(form, sums, a, b, p, ~(vu32){0});
        }
    }
    for (; p + form.steps <= k; p += form.steps, b += form.vectors * LANES)
        add_group(form, sums, a, b, p, ~(vu32){0});
    if (p < k)
        add_group(form, sums, a, b, k - form.steps, last_mask);

    SIMD_UNROLL
    for (size_t v = 0; v < form.vectors; v++)
        add_up_steps(form, sums[v]);
    char *c = gemm_from(block->c, top, 0).data;
    SIMD_UNROLL
    for (size_t i = 0; i < INTERLEAVED_ROWS; i++) {
        if (i == rows)
            break;
        SIMD_UNROLL
        for (size_t v = 0; v < form.vectors; v++) {
            size_t left = v * form.columns, lane = i * form.columns;
            store_lanes((real *)(void *)(c + (ptrdiff_t)i * block->c.row) + left,
                        sums[v][lane / LANES], lane % LANES, least(form.columns, form.n - left),
                        block->accumulate);
        }
    }
}

SIMD_INLINE void multiply_interleaved_as(interleaving form, const gemm_block *restrict block)
{
    vu32 last_mask = last_steps_mask(form, block->k % form.steps);
    interleave(form, (real *)(void *)block->panels.data, block->unpacked, block->k);
    for (size_t top = 0; top < block->m; top += INTERLEAVED_ROWS)
        multiply_interleaved_tile(form, block, top, least(INTERLEAVED_ROWS, block->m - top),
                                  last_mask);
}

#define EACH_WIDTH(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12)
#define DEFINE_INTERLEAVED(n)                                                                      \
    static void interleaved_##n(const gemm_block *restrict block)                                  \
    {                                                                                              \
        multiply_interleaved_as(interleaving_of(n), block);                                        \
    }
#define LIST_INTERLEAVED(n) interleaved_##n,

EACH_WIDTH(DEFINE_INTERLEAVED)

static void multiply_interleaved(const gemm_block *block)
{
    static gemm_multiply *const widths[GEMM_INTERLEAVED_COLUMNS] = {EACH_WIDTH(LIST_INTERLEAVED)};
    widths[block->n - 1](block);
}

#endif
