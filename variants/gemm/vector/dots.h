/* Inner products, for when A has few rows and B's columns are contiguous, as in a dense layer at a
 * small batch. B is read once, in place. */
#include "variants/gemm/vector/real.h"

enum { DOT_ROWS = VECTOR_REGISTERS == 32 ? 6 : GEMM_NARROW_DOT_ROWS, DOT_COLUMNS = 4 };
enum {
    DOT_LEAD = 2048,        /* bytes of each column: the least that cover the latency of memory */
    DOT_LONG_COLUMN = 2048, /* steps of k */
};

/* Each row has four sums, but a lone row may go on into those of a second. */
typedef vector dot_tile[DOT_ROWS * DOT_COLUMNS];
typedef const char *dot_columns[2 * DOT_COLUMNS];

SIMD_INLINE vector *sums_of_row(dot_tile sums, ptrdiff_t row)
{
    return sums + row * DOT_COLUMNS;
}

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
SIMD_INLINE void add_products(tb_dtype type, dot_shape shape, dot_tile sums, int set, gemm_matrix a,
                              const dot_columns b, size_t p, vu32 mask)
{
    vector a_rows[DOT_ROWS], b_columns[2 * DOT_COLUMNS];
    bool holds_a = shape.rows <= shape.columns;
    SIMD_UNROLL
    for (int product = 0; product < shape.rows * shape.columns; product++) {
        int i = holds_a ? product % shape.rows : product / shape.columns,
            j = holds_a ? product / shape.rows : product % shape.columns;
        if (j == 0)
            a_rows[i] = load_masked(REAL, a.data + i * a.row, p, mask);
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

/* A tile prefetches from `lead` bytes past the start of each of its columns, and moves on by `pace`
 * bytes for each line that it reads. With a pace of 0 it prefetches nothing. */
typedef struct {
    ptrdiff_t lead, pace;
} dot_fetch;

/* Leaves the lanes of each dot product in the first set of sums. */
SIMD_INLINE void multiply_dot_tile(tb_dtype type, dot_shape shape, dot_tile sums, gemm_matrix a,
                                   const dot_columns b, size_t k, dot_fetch fetch)
{
    size_t p = 0, line = CACHE_LINE / (size_t)size_of(type);
    SIMD_UNROLL
    for (int i = 0; i < DOT_ROWS * DOT_COLUMNS; i++)
        sums[i] = (vector){0};
    for (; p + line <= (fetch.pace ? k : 0); p += line, fetch.lead += fetch.pace) {
        SIMD_UNROLL
        for (int j = 0; j < shape.columns; j++)
            __builtin_prefetch(b[j] + fetch.lead);
        SIMD_UNROLL
        for (size_t offset = 0; offset < line; offset += LANES)
            add_products(type, shape, sums, 0, a, b, p + offset, ~(vu32){0});
    }
    while (sets_of(shape) > 1 && p + (size_t)sets_of(shape) * LANES <= k) {
        SIMD_UNROLL
        for (int set = 0; set < sets_of(shape); set++, p += LANES)
            add_products(type, shape, sums, set, a, b, p, ~(vu32){0});
    }
    for (; p + LANES <= k; p += LANES)
        add_products(type, shape, sums, 0, a, b, p, ~(vu32){0});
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

/* How many of a block's last columns have tiles of their own width. For several rows, three
 * leftover columns are as quick in a tile of four. A lone row joins its leftovers to the four
 * before, and so reads A once less. */
static inline size_t last_dot_columns(const gemm_block *block)
{
    size_t rest = block->n % DOT_COLUMNS;
    if (block->m > 1)
        return rest < 3 ? rest : 0;
    return rest && block->n > DOT_COLUMNS ? DOT_COLUMNS + rest : rest;
}

/* `rows` rows of C from `top` on, between two columns. */
SIMD_INLINE void multiply_dot_strip(tb_dtype type, int rows, const gemm_block *block, size_t top,
                                    size_t left, size_t right, dot_fetch fetch)
{
    gemm_matrix a = gemm_from(block->a, top, 0), c = gemm_from(block->c, top, 0);
    for (; left < right; left += DOT_COLUMNS) {
        size_t columns = least(DOT_COLUMNS, right - left);
        dot_columns b = {gemm_from(block->b, 0, left).data};
        SIMD_UNROLL
        for (size_t j = 1; j < DOT_COLUMNS; j++) /* the last stands in for any that are missing */
            b[j] = b[j - 1] + (j < columns ? block->b.column : 0);

        dot_tile sums;
        multiply_dot_tile(type, (dot_shape){rows, DOT_COLUMNS}, sums, a, b, block->k, fetch);
        SIMD_UNROLL
        for (int i = 0; i < rows; i++)
            store_dots((real *)(void *)(c.data + i * c.row) + left, sums_of_row(sums, i), columns,
                       block->accumulate);
    }
}

/* Likewise between two columns of B's first quarter. A tile takes one column from each quarter, so
 * that each of the four streams runs on from one column into the next. */
SIMD_INLINE void multiply_far_dot_strip(tb_dtype type, int rows, const gemm_block *block,
                                        size_t top, size_t left, size_t right, size_t quarter,
                                        dot_fetch fetch)
{
    gemm_matrix a = gemm_from(block->a, top, 0), c = gemm_from(block->c, top, 0);
    for (; left < right; left++) {
        dot_columns b;
        SIMD_UNROLL
        for (size_t j = 0; j < DOT_COLUMNS; j++)
            b[j] = gemm_from(block->b, 0, left + j * quarter).data;

        dot_tile sums;
        multiply_dot_tile(type, (dot_shape){rows, DOT_COLUMNS}, sums, a, b, block->k, fetch);
        SIMD_UNROLL
        for (int i = 0; i < rows; i++) {
            real totals[DOT_COLUMNS], *to = (real *)(void *)(c.data + i * c.row) + left;
            VECTOR(sum_four)(sums_of_row(sums, i), totals);
            SIMD_UNROLL
            for (size_t j = 0; j < DOT_COLUMNS; j++)
                to[j * quarter] = block->accumulate ? to[j * quarter] + totals[j] : totals[j];
        }
    }
}

/* One tile of the block's last columns, from row `top` on. */
SIMD_INLINE void multiply_last_dot_tile(tb_dtype type, dot_shape shape, const gemm_block *block,
                                        size_t top)
{
    size_t columns = (size_t)shape.columns, left = block->n - columns;
    dot_columns b;
    SIMD_UNROLL
    for (size_t j = 0; j < columns; j++)
        b[j] = gemm_from(block->b, 0, left + j).data;
    bool fetches = sets_of(shape) == 1 && block->reach != GEMM_NEAR;
    dot_tile sums;
    multiply_dot_tile(type, shape, sums, gemm_from(block->a, top, 0), b, block->k,
                      (dot_fetch){STREAM_LEAD, fetches ? CACHE_LINE : 0});
    SIMD_UNROLL
    for (size_t i = 0; i < (size_t)shape.rows; i++) {
        real *c = (real *)(void *)gemm_from(block->c, top + i, 0).data + left;
        SIMD_UNROLL
        for (size_t j = 0; j < columns; j += DOT_COLUMNS)
            store_dots(c + j, sums_of_row(sums, (ptrdiff_t)i) + j, least(DOT_COLUMNS, columns - j),
                       block->accumulate);
    }
}

SIMD_INLINE void multiply_last_dot_tiles(tb_dtype type, const gemm_block *block, size_t count)
{
    SIMD_UNROLL
    for (int columns = 3; columns < 2 * DOT_COLUMNS; columns++)
        if (columns != DOT_COLUMNS && count == (size_t)columns)
            multiply_last_dot_tile(type, (dot_shape){1, columns}, block, 0);
    size_t height = even_step(block->m, DOT_ROWS);
    for (size_t top = 0; top < block->m && count < 3; top += height) {
        SIMD_UNROLL
        for (int rows = 1; rows <= DOT_ROWS; rows++) {
            if (least(height, block->m - top) == (size_t)rows && count == 1)
                multiply_last_dot_tile(type, (dot_shape){rows, 1}, block, top);
            if (least(height, block->m - top) == (size_t)rows && count == 2)
                multiply_last_dot_tile(type, (dot_shape){rows, 2}, block, top);
        }
    }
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

/* B goes by in pieces that stay in the cache for all the strips. For a far B, `end` is that of its
 * first quarter. */
SIMD_INLINE void multiply_dot_strips(tb_dtype type, gemm_reach reach, const gemm_block *block,
                                     size_t begin, size_t end)
{
    size_t strips = divide_up(block->m, DOT_ROWS), height = divide_up(block->m, strips);
    size_t bytes = block->k * (size_t)size_of(type);
    size_t piece = divide_up(DOT_LEAD, bytes) * (reach == GEMM_FAR ? 1 : DOT_COLUMNS);
    size_t width = strips == 1 ? block->n : piece;
    for (size_t left = begin; left < end; left += width) {
        size_t right = least(left + width, end);
        dot_fetch fetch = first_fetch(reach, block, strips, piece);
        for (size_t top = 0; top < block->m; top += height) {
            SIMD_UNROLL
            for (int rows = 1; rows <= DOT_ROWS; rows++) {
                if (least(height, block->m - top) != (size_t)rows)
                    continue;
                if (reach == GEMM_FAR)
                    multiply_far_dot_strip(type, rows, block, top, left, right, end, fetch);
                else
                    multiply_dot_strip(type, rows, block, top, left, right, fetch);
            }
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

static __attribute__((noinline)) void multiply_last_dots(const gemm_block *restrict block,
                                                         size_t count)
{
    WITH_TYPE(block->b_type, multiply_last_dot_tiles, block, count);
}

/* The first `count` columns. Quarters store their sums one at a time. That pays where little else
 * is done with each column of B, or the columns are long. */
static void multiply_first_dots(const gemm_block *restrict block, size_t count)
{
    if (block->reach == GEMM_NEAR) {
        multiply_near_dots(block, 0, count);
    } else if (block->reach == GEMM_FAR && (block->m <= DOT_ROWS || block->k >= DOT_LONG_COLUMN)) {
        multiply_dots_in_quarters(block, 0, count / DOT_COLUMNS);
        multiply_near_dots(block, count - count % DOT_COLUMNS, count);
    } else {
        multiply_fetched_dots(block, 0, count);
    }
}

static void multiply_by_dots(const gemm_block *restrict block)
{
    size_t last = last_dot_columns(block);
    if (last < block->n)
        multiply_first_dots(block, block->n - last);
    if (last > 0)
        multiply_last_dots(block, last);
}
