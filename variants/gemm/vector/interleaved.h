/* For a B so narrow that a row of C fits one vector. A vector holds several steps of k for each of
 * a few columns instead, which fills more lanes and needs fewer loads of A:
 *
 *     B, packed       b00 b10 b20 b30   b01 b11 b21 b31   b02 ...
 *     a row of A       a0  a1  a2  a3    a0  a1  a2  a3    a0 ...
 *
 * A's steps are repeated by the load itself, and adjacent lanes are added up once, at the end. That
 * takes fewer shuffles than whole dot products do. gemm/interleaving.h chooses the numbers. */
#ifndef VARIANTS_GEMM_VECTOR_INTERLEAVED_H
#define VARIANTS_GEMM_VECTOR_INTERLEAVED_H

#include "variants/gemm/interleaving.h"
#include "variants/gemm/tuning.h"
#include "variants/gemm/vector/lookahead.h"

/* The most that any form has. */
enum {
    INTERLEAVED_ROWS = GEMM_TALL_FORM_ROWS,
    INTERLEAVED_VECTORS = GEMM_BROAD_FORM_VECTORS,
    INTERLEAVED_SUMS = 24
};

/* Row after row, with no gaps. */
typedef vector interleaved_tile[INTERLEAVED_SUMS];

typedef gemm_interleaving interleaving;

/* For the numbers and masks of lanes. */
#if REAL_BITS == 64
typedef uint64_t lane;
typedef vu64 lane_vector;
static const lane_vector lane_numbers = {0, 1, 2, 3, 4, 5, 6, 7};
#else
typedef uint32_t lane;
typedef vu32 lane_vector;
static const lane_vector lane_numbers = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
#endif

/* All ones in the last `count` steps of each column. */
SIMD_INLINE lane_vector last_steps_mask(interleaving form, size_t count)
{
    return (lane_vector)(lane_numbers % (lane)form.steps >= (lane)(form.steps - count));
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

/* Likewise where B's rows are contiguous. A permutation sends a row to its step's lanes. */
SIMD_INLINE void interleave_rows(interleaving form, real *to, gemm_matrix b, size_t p,
                                 size_t skipped)
{
    lane_vector groups[INTERLEAVED_VECTORS] = {0};
    SIMD_UNROLL
    for (size_t step = 0; step < form.steps; step++) {
        vector row =
            step < skipped ? (vector){0} : load(REAL, gemm_from(b, p + step, 0).data, form.n);
        lane_vector own = (lane_vector)(lane_numbers % (lane)form.steps == (lane)step);
        SIMD_UNROLL
        for (size_t v = 0; v < form.vectors; v++)
            groups[v] |= (lane_vector)VECTOR(permute)(row, lane_numbers / (lane)form.steps +
                                                               (lane)(v * form.columns)) &
                         own;
    }
    SIMD_UNROLL
    for (size_t v = 0; v < form.vectors; v++)
        store(REAL, to + v * LANES, (vector)groups[v], LANES);
}

/* Likewise where B's columns are contiguous, as in dense. Each column gives its lanes of a load. */
SIMD_INLINE void interleave_columns(interleaving form, real *to, gemm_matrix b, size_t p,
                                    size_t skipped)
{
    lane_vector groups[INTERLEAVED_VECTORS] = {0};
    SIMD_UNROLL
    for (size_t j = 0; j < form.n; j++) {
        vector steps =
            VECTOR(load_repeated)((const real *)(void *)gemm_from(b, p, j).data, form.steps);
        groups[j / form.columns] |=
            (lane_vector)steps &
            (lane_vector)(lane_numbers / (lane)form.steps == (lane)(j % form.columns));
    }
    SIMD_UNROLL
    for (size_t v = 0; v < form.vectors; v++)
        store(REAL, to + v * LANES,
              (vector)(groups[v] & last_steps_mask(form, form.steps - skipped)), LANES);
}

SIMD_INLINE void interleave_group(interleaving form, real *to, gemm_matrix b, size_t p,
                                  size_t skipped)
{
    if (b.column == sizeof(real))
        interleave_rows(form, to, b, p, skipped);
    else if (b.row == sizeof(real))
        interleave_columns(form, to, b, p, skipped);
    else
        interleave_elements(form, to, b, p, skipped);
}

/* Picks lanes from `count` vectors, as if they were one. */
SIMD_INLINE vector pick_lanes(const vector *from, size_t count, lane_vector sources)
{
    lane_vector picked = (lane_vector)VECTOR(permute)(from[0], sources);
    SIMD_UNROLL
    for (lane v = 1; v < count; v++) {
        lane_vector is_here = (lane_vector)(sources / LANES == v);
        picked = (picked & ~is_here) | ((lane_vector)VECTOR(permute)(from[v], sources) & is_here);
    }
    return (vector)picked;
}

/* Likewise where B's rows adjoin too, so that a whole group is a few vectors. Any lanes beyond B's
 * columns then hold other elements, but are never stored. */
SIMD_INLINE void interleave_run(interleaving form, real *to, const real *run)
{
    size_t length = form.steps * form.n;
    vector group[INTERLEAVED_VECTORS];
    SIMD_UNROLL
    for (size_t v = 0; v < form.vectors; v++)
        group[v] = load(REAL, run + v * LANES, least(LANES, length - v * LANES));
    lane_vector sources =
        lane_numbers % (lane)form.steps * (lane)form.n + lane_numbers / (lane)form.steps;
    SIMD_UNROLL
    for (size_t v = 0; v < form.vectors; v++)
        store(REAL, to + v * LANES,
              pick_lanes(group, form.vectors, sources + (lane)(v * form.columns)), LANES);
}

/* The last group overlaps the one before it. */
SIMD_INLINE void interleave(interleaving form, real *restrict to, gemm_matrix b, size_t k)
{
    size_t p = 0;
    if (b.column == sizeof(real) && b.row == (ptrdiff_t)form.n * b.column)
        for (; p + form.steps <= k; p += form.steps, to += form.vectors * LANES)
            interleave_run(form, to, (const real *)(void *)gemm_from(b, p, 0).data);
    if (b.row == sizeof(real))
        for (; p + form.steps <= k; p += form.steps, to += form.vectors * LANES)
            interleave_columns(form, to, b, p, 0);
    for (; p + form.steps <= k; p += form.steps, to += form.vectors * LANES)
        interleave_group(form, to, b, p, 0);
    if (p < k)
        interleave_group(form, to, b, k - form.steps, p + form.steps - k);
}

/* Adds the products of the group at step p, in the lanes that `mask` keeps. */
SIMD_INLINE void add_group(interleaving form, interleaved_tile sums,
                           const real *const a[INTERLEAVED_ROWS], const real *b, size_t p,
                           lane_vector mask)
{
    SIMD_UNROLL
    for (size_t i = 0; i < form.rows; i++) {
        vector steps = (vector)((lane_vector)VECTOR(load_repeated)(a[i] + p, form.steps) & mask);
        KEEP_IN_REGISTER(steps); /* or gcc loads it again for each vector */
        SIMD_UNROLL
        for (size_t v = 0; v < form.vectors; v++)
            sums[i * form.vectors + v] =
                VECTOR(accumulate)(sums[i * form.vectors + v], steps, VECTOR(load)(b + v * LANES));
    }
}

/* `to` may be `from`. Returns how many vectors that leaves. */
SIMD_INLINE size_t add_adjacent_lanes(vector *to, const vector *from, size_t count)
{
    SIMD_UNROLL
    for (size_t i = 0; i < count; i += 2)
        to[i / 2] = VECTOR(add_pairs)(from[i], from[least(i + 1, count - 1)]);
    return divide_up(count, 2);
}

/* As add_up_steps, for columns that span several quarters of a vector. Shuffles within the quarters
 * are quicker, and so come first. That leaves each column's totals from adjacent vectors together,
 * which a last permutation undoes. */
SIMD_INLINE void add_up_quarters(interleaving form, interleaved_tile totals,
                                 const interleaved_tile sums)
{
    enum { QUARTER = LANES / 4 };
    size_t count = form.rows * form.vectors / QUARTER;
    SIMD_UNROLL
    for (size_t i = 0; i < count; i++)
        totals[i] = VECTOR(add_within_quarters)(sums + i * QUARTER);
    SIMD_UNROLL
    for (size_t quarters = form.steps / QUARTER; quarters > 1; quarters /= 2) {
        SIMD_UNROLL
        for (size_t i = 0; i < count; i += 2)
            totals[i / 2] = VECTOR(add_quarters)(totals[i], totals[least(i + 1, count - 1)]);
        count = divide_up(count, 2);
    }
    lane columns = (lane)form.columns, group = QUARTER * columns;
    lane_vector sources = lane_numbers / group * group + lane_numbers % columns * QUARTER +
                          lane_numbers % group / columns;
    SIMD_UNROLL
    for (size_t i = 0; i < count; i++)
        totals[i] = columns > 1 ? VECTOR(permute)(totals[i], sources) : totals[i];
}

/* Adds up the steps of each column, which leaves the rows' totals one after another. Done in place,
 * this would make clang keep the sums in memory all along. */
SIMD_INLINE void add_up_steps(interleaving form, interleaved_tile totals,
                              const interleaved_tile sums)
{
    if (form.columns <= 2) {
        add_up_quarters(form, totals, sums);
        return;
    }
    size_t count = add_adjacent_lanes(totals, sums, form.rows * form.vectors);
    SIMD_UNROLL
    for (int round = 1; round < __builtin_ctzl(form.steps); round++)
        count = add_adjacent_lanes(totals, totals, count);
}

/* Applies the epilogue to `count` of a tile's elements, which go to `c`. */
SIMD_INLINE vector finish_elements(interleaving form, const gemm_block *restrict block,
                                   const real *c, vector lanes, size_t first, size_t count)
{
    if (block->to_addend)
        lanes += load(REAL, (const char *)c + block->to_addend, count);
    lane_vector columns = (lane_numbers + (lane)first) % (lane)form.n;
    lanes += VECTOR(permute)(load(REAL, block->bias, form.n), columns);
    return VECTOR(max)(floor_for(block->relu), lanes);
}

/* Stores `count` of a tile's elements, from `first` on, as numbered row after row. */
SIMD_INLINE void store_elements(interleaving form, const gemm_block *restrict block, real *c,
                                const vector *totals, size_t first, size_t count)
{
    lane n = (lane)form.n, gap = (lane)(form.vectors * form.columns) - n;
    lane_vector sources = lane_numbers + (lane)first;
    sources += sources / n * gap;
    size_t lowest = sources[0] / LANES, highest = sources[count - 1] / LANES;
    vector lanes = !gap && first % LANES == 0 ? totals[lowest]
                                              : pick_lanes(totals + lowest, highest - lowest + 1,
                                                           sources - (lane)(lowest * LANES));
    if (block->accumulate)
        lanes += load(REAL, c, count);
    if (block->bias)
        lanes = finish_elements(form, block, c, lanes, first, count);
    if (count & (count - 1)) /* a copy of such a length would go by way of the stack */
        store(REAL, c, lanes, count);
    else
        memcpy(c, &lanes, count * sizeof(real));
}

/* A whole tile goes out in whole vectors, if C's rows adjoin. */
SIMD_INLINE void store_totals(interleaving form, const gemm_block *restrict block, size_t top,
                              size_t rows, const vector *totals)
{
    size_t all = form.rows * form.n;
    char *c = gemm_from(block->c, top, 0).data;
    if (rows == form.rows && block->c.row == (ptrdiff_t)(form.n * sizeof(real))) {
        SIMD_UNROLL
        for (size_t first = 0; first < all; first += LANES)
            store_elements(form, block, (real *)(void *)c + first, totals, first,
                           least(LANES, all - first));
        return;
    }
    SIMD_UNROLL
    for (size_t i = 0; i < form.rows; i++, c += block->c.row) {
        if (i == rows)
            break;
        store_elements(form, block, (real *)(void *)c, totals, i * form.n, form.n);
    }
}

/* The lines of A that a full tile reads for each group of steps. */
SIMD_INLINE size_t lines_of_a_group(interleaving form)
{
    return most(1, form.rows / form.columns);
}

/* The rows of A that lie a tile or more below `top`: as one run, if they adjoin. */
SIMD_INLINE lookahead look_below(interleaving form, const gemm_block *block, size_t top)
{
    size_t bytes = block->k * sizeof(real);
    size_t lead = most(form.rows, divide_up(GEMM_FETCHED_LEAD, bytes));
    gemm_runs rows = {gemm_from(block->a, top + lead, 0).data, block->a.row, form.rows,
                      block->a.row == (ptrdiff_t)bytes ? form.rows * bytes : bytes};
    return look_from(&rows, 0, least(2, lines_of_a_group(form)) * CACHE_LINE);
}

SIMD_INLINE void multiply_interleaved_tile(interleaving form, const gemm_block *restrict block,
                                           size_t top, size_t rows, lane_vector last_mask)
{
    const real *a[INTERLEAVED_ROWS], *b = (const real *)(void *)block->panels.data;
    interleaved_tile sums;
    size_t k = block->k, p = 0;
    const char *row = gemm_from(block->a, top, 0).data;
    SIMD_UNROLL
    for (size_t i = 0; i < form.rows; i++) {
        a[i] = (const real *)(const void *)row;
        row += i + 1 < rows ? block->a.row : 0; /* the last stands in for any that are missing */
        SIMD_UNROLL
        for (size_t v = 0; v < form.vectors; v++)
            sums[i * form.vectors + v] = (vector){0};
    }
    if (block->reach == GEMM_FAR) {
        lookahead below = look_below(form, block, top);
        for (; p + form.steps <= k; p += form.steps, b += form.vectors * LANES) {
            SIMD_UNROLL
            for (size_t turn = 0; turn < divide_up(lines_of_a_group(form), 2); turn++)
                fetch_ahead(block->fetches_into_l1, &below);
            add_group(form, sums, a, b, p, ~(lane_vector){0});
        }
    }
    for (; p + form.steps <= k; p += form.steps, b += form.vectors * LANES)
        add_group(form, sums, a, b, p, ~(lane_vector){0});
    if (p < k)
        add_group(form, sums, a, b, k - form.steps, last_mask);

    interleaved_tile totals;
    add_up_steps(form, totals, sums);
    store_totals(form, block, top, rows, totals);
}

SIMD_INLINE void multiply_interleaved_as(interleaving form, const gemm_block *restrict block)
{
    lane_vector last_mask = last_steps_mask(form, block->k % form.steps);
    interleave(form, (real *)(void *)block->panels.data, block->unpacked, block->k);
    size_t unit = gemm_shortest_tile(form), top = 0;
    for (; top + form.rows <= round_up(block->m, unit); top += form.rows)
        multiply_interleaved_tile(form, block, top, least(form.rows, block->m - top), last_mask);
    if (unit == form.rows || top >= block->m)
        return;
    form.rows = unit;
    multiply_interleaved_tile(form, block, top, block->m - top, last_mask);
}

/* Some widths have two tall forms. */
SIMD_INLINE void multiply_tall(size_t n, const gemm_block *restrict block)
{
    interleaving usual = gemm_tall_form(n, 0, LANES);
    if (gemm_tall_form(n, block->k, LANES).steps == usual.steps)
        multiply_interleaved_as(usual, block);
    else
        multiply_interleaved_as(gemm_tall_form(n, SIZE_MAX, LANES), block);
}

#if REAL_BITS == 64
#define EACH_WIDTH(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8)
#else
#define EACH_WIDTH(X)                                                                              \
    X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16)
#endif
#define DEFINE_INTERLEAVED(n)                                                                      \
    static void tall_##n(const gemm_block *restrict block)                                         \
    {                                                                                              \
        multiply_tall(n, block);                                                                   \
    }                                                                                              \
    static void broad_##n(const gemm_block *restrict block)                                        \
    {                                                                                              \
        if (gemm_has_broad_form(n, LANES))                                                         \
            multiply_interleaved_as(gemm_broad_form(n, LANES), block);                             \
        else                                                                                       \
            tall_##n(block);                                                                       \
    }
#define LIST_TALL(n) tall_##n,
#define LIST_BROAD(n) broad_##n,

EACH_WIDTH(DEFINE_INTERLEAVED)

static void multiply_interleaved(const gemm_block *block)
{
    static gemm_multiply *const widths[] = {EACH_WIDTH(LIST_TALL)};
    widths[block->n - 1](block);
}

static void multiply_broad(const gemm_block *block)
{
    static gemm_multiply *const widths[] = {EACH_WIDTH(LIST_BROAD)};
    widths[block->n - 1](block);
}

#endif
