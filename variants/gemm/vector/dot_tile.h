/* A register tile of inner products. Its vectors lie along k, and their lanes are added up at the
 * end. */
#ifndef VARIANTS_GEMM_VECTOR_DOT_TILE_H
#define VARIANTS_GEMM_VECTOR_DOT_TILE_H

#include "variants/gemm/vector/real.h"

enum {
    DOT_ROWS = VECTOR_REGISTERS == 32 ? 6 : GEMM_NARROW_DOT_ROWS,
    DOT_COLUMNS = GEMM_DOT_COLUMNS
};
enum { DOT_MOST_ROWS = DOT_ROWS > DOT_COLUMNS ? DOT_ROWS : DOT_COLUMNS };

/* Each row has four sums, but a lone row may go on into those of a second. */
typedef vector dot_tile[DOT_MOST_ROWS * DOT_COLUMNS];
typedef const char *dot_rows[DOT_MOST_ROWS], *dot_columns[2 * DOT_COLUMNS];

SIMD_INLINE vector *sums_of_row(dot_tile sums, ptrdiff_t row)
{
    return sums + row * DOT_COLUMNS;
}

/* All ones in the last `count` lanes. gcc would not hoist a comparison of floats out of loops. */
SIMD_INLINE vu32 last_lanes_mask(size_t count)
{
    vu32 lane;
    for (size_t i = 0; i < VECTOR_BYTES / sizeof lane[0]; i++)
        lane[i] = (uint32_t)(i * sizeof lane[0] / sizeof(real));
    return (vu32)(lane >= (uint32_t)(LANES - count));
}

SIMD_INLINE vector load_masked(tb_dtype type, const char *row, size_t p, vu32 mask)
{
    return (vector)((vu32)load(type, row + (ptrdiff_t)p * size_of(type), LANES) & mask);
}

/* A tile of one or two columns has too few sums to hide the FMA's latency, so it has several sets
 * of them side by side, which take the vectors along k in turn. */
typedef struct {
    int rows, columns;
} dot_shape;

SIMD_INLINE int sets_of(dot_shape shape)
{
    return shape.columns < DOT_COLUMNS ? DOT_COLUMNS / shape.columns : 1;
}

/* Adds the products of a vector of steps of k, from step p on, in the lanes that `mask` keeps. The
 * tile's shorter side waits in registers while the other passes by, or some sums would spill. */
SIMD_INLINE void add_products(tb_dtype type, dot_shape shape, dot_tile sums, int set,
                              const dot_rows a, const dot_columns b, size_t p, vu32 mask)
{
    vector a_rows[DOT_MOST_ROWS], b_columns[2 * DOT_COLUMNS];
    bool holds_a = shape.rows <= shape.columns;
    SIMD_UNROLL
    for (int product = 0; product < shape.rows * shape.columns; product++) {
        int i = holds_a ? product % shape.rows : product / shape.columns,
            j = holds_a ? product / shape.rows : product % shape.columns;
        if (j == 0)
            a_rows[i] = load_masked(REAL, a[i], p, mask);
        if (i == 0)
            b_columns[j] = load_masked(type, b[j], p, mask);
        vector *sum = &sums_of_row(sums, i)[set * shape.columns + j];
        *sum = VECTOR(accumulate)(*sum, a_rows[i], b_columns[j]);
    }
}

SIMD_INLINE void store_dots(real *c, const vector sums[DOT_COLUMNS], size_t columns,
                            bool accumulate)
{
    typedef real four __attribute__((vector_size(DOT_COLUMNS * sizeof(real))));
    four totals, before = {0};
    VECTOR(sum_four)(sums, (real *)&totals);
    if (columns == DOT_COLUMNS) {
        if (accumulate)
            memcpy(&before, c, sizeof before);
        totals += before;
        memcpy(c, &totals, sizeof totals);
        return;
    }
    SIMD_UNROLL
    for (size_t j = 0; j < DOT_COLUMNS - 1; j++)
        if (j < columns)
            c[j] = accumulate ? c[j] + totals[j] : totals[j];
}

/* Likewise, `step` bytes apart. */
SIMD_INLINE void scatter_dots(char *c, ptrdiff_t step, const vector sums[DOT_COLUMNS],
                              size_t columns, bool accumulate)
{
    real totals[DOT_COLUMNS];
    VECTOR(sum_four)(sums, totals);
    SIMD_UNROLL
    for (size_t j = 0; j < DOT_COLUMNS; j++) {
        real *to = (real *)(void *)(c + (ptrdiff_t)j * step);
        if (j < columns)
            *to = accumulate ? *to + totals[j] : totals[j];
    }
}

enum { DOT_LEAD = 2048 }; /* bytes of each column: the least that cover the latency of memory */

/* A tile prefetches from `lead` bytes past the start of each of its columns, and moves on by `pace`
 * bytes for each line that it reads. With a pace of 0 it prefetches nothing. In order, there is
 * only the first column's stream, which moves on for each vector. */
typedef struct {
    ptrdiff_t lead, pace;
    bool is_in_order;
} dot_fetch;

SIMD_INLINE void prefetch_columns(dot_shape shape, const dot_columns b, dot_fetch *fetch)
{
    SIMD_UNROLL
    for (int j = 0; j < shape.columns; j++)
        __builtin_prefetch(b[j] + fetch->lead);
    fetch->lead += fetch->pace;
}

/* A tile that is taller than wide may be the only strip, and so have over a line to fetch. */
SIMD_INLINE void prefetch_in_order(dot_shape shape, const char **at, ptrdiff_t pace)
{
    __builtin_prefetch(*at);
    if (shape.rows > shape.columns)
        __builtin_prefetch(*at + CACHE_LINE);
    *at += pace;
}

/* A tile that fills the registers has no unrolled loop, in which gcc would spill some sums. */
SIMD_INLINE bool fills_registers(dot_shape shape)
{
    return shape.rows * shape.columns + DOT_COLUMNS >= VECTOR_REGISTERS;
}

/* With AVX2, a full tile's masked step is one register short. This keeps gcc from making room for
 * it in the code before. Without it, small products are 5 to 15% slower. */
SIMD_INLINE void settle(dot_shape shape, dot_tile sums)
{
#ifdef SIMD_ISA_avx2
    SIMD_UNROLL
    for (int i = 0; i < shape.rows * DOT_COLUMNS; i++)
        if (i % DOT_COLUMNS < shape.columns)
            __asm__ volatile("" : "+v"(sums[i]));
#else
    (void)shape, (void)sums;
#endif
}

/* Leaves the lanes of each dot product in the first set of sums. */
SIMD_INLINE void multiply_dot_tile(tb_dtype type, dot_shape shape, dot_tile sums, gemm_matrix strip,
                                   const dot_columns b, size_t k, dot_fetch fetch)
{
    if (k < LANES) /* which the planner does not allow */
        __builtin_unreachable();
    size_t p = 0, line = CACHE_LINE / (size_t)size_of(type), sets = (size_t)sets_of(shape);
    dot_rows a;
    SIMD_UNROLL
    for (int i = 0; i < shape.rows; i++) {
        a[i] = strip.data + i * strip.row;
        __asm__("" : "+r"(a[i])); /* or gcc works it out again in every step */
    }
    SIMD_UNROLL
    for (int i = 0; i < DOT_MOST_ROWS * DOT_COLUMNS; i++)
        sums[i] = (vector){0};
    bool unrolls = fetch.pace && !fetch.is_in_order && !fills_registers(shape);
    for (; p + line <= (unrolls ? k : 0); p += line) {
        prefetch_columns(shape, b, &fetch);
        SIMD_UNROLL
        for (size_t offset = 0; offset < line; offset += LANES)
            add_products(type, shape, sums, 0, a, b, p + offset, ~(vu32){0});
    }
    SIMD_NO_UNROLL
    for (size_t turns = sets > 1 ? (k - p) / (sets * LANES) : 0; turns > 0; turns--) {
        SIMD_UNROLL
        for (int set = 0; set < sets_of(shape); set++, p += LANES)
            add_products(type, shape, sums, set, a, b, p, ~(vu32){0});
    }
    for (const char *ahead = b[0] + fetch.lead; p + LANES <= k; p += LANES) {
        if (fetch.is_in_order)
            prefetch_in_order(shape, &ahead, fetch.pace);
        else if (fetch.pace && !unrolls && p % line == 0)
            prefetch_columns(shape, b, &fetch);
        add_products(type, shape, sums, 0, a, b, p, ~(vu32){0});
    }
    settle(shape, sums);
    if (p < k) /* the last vector overlaps the one before */
        add_products(type, shape, sums, sets_of(shape) - 1, a, b, k - LANES,
                     last_lanes_mask(k % LANES));
    SIMD_UNROLL
    for (int i = 0; i < shape.rows; i++) {
        SIMD_UNROLL
        for (int j = shape.columns; j < sets_of(shape) * shape.columns; j++)
            sums_of_row(sums, i)[j % shape.columns] += sums_of_row(sums, i)[j];
    }
}

#endif
