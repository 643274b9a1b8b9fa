/* Inner products, for when A has few rows and B's columns are contiguous, as in a dense layer at a
 * small batch. B is read once, in place. */
#include "variants/gemm/vector/real.h"

enum { DOT_ROWS = VECTOR_REGISTERS == 32 ? 6 : GEMM_NARROW_DOT_ROWS, DOT_COLUMNS = 4 };
enum {
    DOT_LEAD = 2048,        /* bytes of each column: the least that cover the latency of memory */
    DOT_LONG_COLUMN = 2048, /* steps of k */
};

typedef vector dot_tile[DOT_ROWS][DOT_COLUMNS];

/* All ones in the last `count` lanes. */
SIMD_INLINE vu32 last_lanes_mask(size_t count)
{
    vector lane;
    for (int i = 0; i < LANES; i++)
        lane[i] = (real)i;
    return (vu32)(lane >= (real)(LANES - count));
}

SIMD_INLINE vector load_masked(tb_dtype type, const char *row, size_t p, vu32 mask)
{
    return (vector)((vu32)load(type, row + (ptrdiff_t)p * size_of(type), LANES) & mask);
}

/* Adds the products of a vector of steps of k, from step p on, in the lanes that `mask` keeps. The
 * tile's shorter side waits in registers while the other passes by, or some sums would spill. */
SIMD_INLINE void add_products(tb_dtype type, int rows, dot_tile sums, gemm_matrix a,
                              const char *const b[DOT_COLUMNS], size_t p, vu32 mask)
{
    vector a_rows[DOT_ROWS], b_columns[DOT_COLUMNS];
    bool holds_a = rows <= DOT_COLUMNS;
    SIMD_UNROLL
    for (int product = 0; product < rows * DOT_COLUMNS; product++) {
        int i = holds_a ? product % rows : product / DOT_COLUMNS,
            j = holds_a ? product / rows : product % DOT_COLUMNS;
        if (j == 0)
            a_rows[i] = load_masked(REAL, a.data + i * a.row, p, mask);
        if (i == 0)
            b_columns[j] = load_masked(type, b[j], p, mask);
        sums[i][j] = VECTOR(accumulate)(sums[i][j], a_rows[i], b_columns[j]);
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

/* A tile prefetches from `lead` bytes past the start of each of its columns, and moves on by `pace`
 * bytes for each line that it reads. With a pace of 0 it prefetches nothing. */
typedef struct {
    ptrdiff_t lead, pace;
} dot_fetch;

/* The dot products of `rows` rows of A with four columns of B. */
SIMD_INLINE void multiply_dot_tile(tb_dtype type, int rows, dot_tile sums, gemm_matrix a,
                                   const char *const b[DOT_COLUMNS], size_t k, dot_fetch fetch)
{
    size_t p = 0, line = CACHE_LINE / (size_t)size_of(type);
    SIMD_UNROLL
    for (int i = 0; i < rows * DOT_COLUMNS; i++)
        sums[i / DOT_COLUMNS][i % DOT_COLUMNS] = (vector){0};
    for (; p + line <= (fetch.pace ? k : 0); p += line, fetch.lead += fetch.pace) {
        SIMD_UNROLL
        for (size_t j = 0; j < DOT_COLUMNS; j++)
            __builtin_prefetch(b[j] + fetch.lead);
        SIMD_UNROLL
        for (size_t offset = 0; offset < line; offset += LANES)
            add_products(type, rows, sums, a, b, p + offset, ~(vu32){0});
    }
    for (; p + LANES <= k; p += LANES)
        add_products(type, rows, sums, a, b, p, ~(vu32){0});
    if (p < k) /* the last vector overlaps the one before */
        add_products(type, rows, sums, a, b, k - LANES, last_lanes_mask(k % LANES));
}

/* `rows` rows of C from `top` on, between two columns. */
SIMD_INLINE void multiply_dot_strip(tb_dtype type, int rows, const gemm_block *block, size_t top,
                                    size_t left, size_t right, dot_fetch fetch)
{
    gemm_matrix a = gemm_from(block->a, top, 0), c = gemm_from(block->c, top, 0);
    for (; left < right; left += DOT_COLUMNS) {
        size_t columns = least(DOT_COLUMNS, right - left);
        const char *b[DOT_COLUMNS] = {gemm_from(block->b, 0, left).data};
        SIMD_UNROLL
        for (size_t j = 1; j < DOT_COLUMNS; j++) /* the last stands in for any that are missing */
            b[j] = b[j - 1] + (j < columns ? block->b.column : 0);

        dot_tile sums;
        multiply_dot_tile(type, rows, sums, a, b, block->k, fetch);
        SIMD_UNROLL
        for (int i = 0; i < rows; i++)
            store_dots((real *)(void *)(c.data + i * c.row) + left, sums[i], columns,
                       block->accumulate);
    }
}

/* Likewise between two columns of B's first quarter. A tile takes one column from each quarter, so
 * that each of the four streams runs on from one column into the next. */
SIMD_INLINE void multiply_far_dot_strip(tb_dtype type, int rows, const gemm_block *block,
                                        size_t top, size_t left, size_t right, dot_fetch fetch)
{
    gemm_matrix a = gemm_from(block->a, top, 0), c = gemm_from(block->c, top, 0);
    size_t quarter = block->n / DOT_COLUMNS;
    for (; left < right; left++) {
        const char *b[DOT_COLUMNS];
        SIMD_UNROLL
        for (size_t j = 0; j < DOT_COLUMNS; j++)
            b[j] = gemm_from(block->b, 0, left + j * quarter).data;

        dot_tile sums;
        multiply_dot_tile(type, rows, sums, a, b, block->k, fetch);
        SIMD_UNROLL
        for (int i = 0; i < rows; i++) {
            real totals[DOT_COLUMNS], *to = (real *)(void *)(c.data + i * c.row) + left;
            VECTOR(sum_four)(sums[i], totals);
            SIMD_UNROLL
            for (size_t j = 0; j < DOT_COLUMNS; j++)
                to[j * quarter] = block->accumulate ? to[j * quarter] + totals[j] : totals[j];
        }
    }
}

/* A lone product has no other columns to hide the FMA's latency behind, so vectors along k stand in
 * for them. */
SIMD_INLINE void multiply_lone_dot(tb_dtype type, const gemm_block *block)
{
    vector sums[DOT_COLUMNS] = {0};
    const real *a = (const real *)(void *)block->a.data;
    size_t p = 0;
    for (; p + (size_t)DOT_COLUMNS * LANES <= block->k;) {
        SIMD_UNROLL
        for (size_t j = 0; j < DOT_COLUMNS; j++, p += LANES)
            sums[j] = VECTOR(fma)(load(REAL, a + p, LANES),
                                  load(type, block->b.data + (ptrdiff_t)p * size_of(type), LANES),
                                  sums[j]);
    }
    for (size_t lanes; (lanes = least(LANES, block->k - p)); p += lanes)
        sums[0] =
            VECTOR(fma)(load(REAL, a + p, lanes),
                        load(type, block->b.data + (ptrdiff_t)p * size_of(type), lanes), sums[0]);
    sums[0] += sums[1] + (sums[2] + sums[3]);
    store_dots((real *)(void *)block->c.data, sums, 1, block->accumulate);
}

/* What the first strip prefetches. Each strip takes its share of the next piece, so that B comes at
 * an even pace. A lone strip in quarters just looks ahead in its streams, and not far if it has so
 * little arithmetic that the core runs ahead by itself. */
SIMD_INLINE dot_fetch first_fetch(gemm_reach reach, const gemm_block *block, size_t strips,
                                  size_t piece)
{
    if (reach == GEMM_NEAR)
        return (dot_fetch){0};
    if (reach == GEMM_FAR && strips == 1)
        return (dot_fetch){block->m <= 2 ? STREAM_LEAD : DOT_LEAD, CACHE_LINE};
    return (dot_fetch){(ptrdiff_t)piece * block->b.column,
                       (ptrdiff_t)divide_up(CACHE_LINE, strips)};
}

/* B goes by in pieces that stay in the cache for all the strips. */
SIMD_INLINE void multiply_dot_strips(tb_dtype type, gemm_reach reach, const gemm_block *block,
                                     size_t begin, size_t end)
{
    size_t strips = divide_up(block->m, DOT_ROWS), height = divide_up(block->m, strips);
    size_t bytes = block->k * (size_t)size_of(type);
    size_t piece = divide_up(DOT_LEAD, bytes) * (reach == GEMM_FAR ? 1 : DOT_COLUMNS);
    size_t width = strips == 1 ? block->n : piece;
    for (size_t left = begin; left < end; left += width) {
        dot_fetch fetch = first_fetch(reach, block, strips, piece);
        for (size_t top = 0; top < block->m; top += height) {
            SIMD_UNROLL
            for (int rows = 1; rows <= DOT_ROWS; rows++)
                if (least(height, block->m - top) == (size_t)rows)
                    (reach == GEMM_FAR ? multiply_far_dot_strip : multiply_dot_strip)(
                        type, rows, block, top, left, least(left + width, end), fetch);
            fetch.lead += (ptrdiff_t)divide_up(bytes, strips);
        }
    }
}

/* Each is a function of its own, or the compiler would run out of registers in their loops. */
#define DEFINE_DOTS(name, reach)                                                                   \
    static __attribute__((noinline)) void name(const gemm_block *restrict block, size_t begin,     \
                                               size_t end)                                         \
    {                                                                                              \
        WITH_TYPE(block->b_type, multiply_dot_strips, reach, block, begin, end);                   \
    }
DEFINE_DOTS(multiply_near_dots, GEMM_NEAR)
DEFINE_DOTS(multiply_fetched_dots, GEMM_WALKING)
DEFINE_DOTS(multiply_dots_in_quarters, GEMM_FAR)

/* Quarters store their sums one at a time. That pays where little else is done with each column of
 * B, or the columns are long. */
static void multiply_by_dots(const gemm_block *restrict block)
{
    if (block->m == 1 && block->n == 1) {
        WITH_TYPE(block->b_type, multiply_lone_dot, block);
    } else if (block->reach == GEMM_NEAR) {
        multiply_near_dots(block, 0, block->n);
    } else if (block->reach == GEMM_FAR && (block->m <= DOT_ROWS || block->k >= DOT_LONG_COLUMN)) {
        multiply_dots_in_quarters(block, 0, block->n / DOT_COLUMNS);
        multiply_near_dots(block, block->n - block->n % DOT_COLUMNS, block->n);
    } else {
        multiply_fetched_dots(block, 0, block->n);
    }
}
