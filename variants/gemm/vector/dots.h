/* Inner products, for when A has few rows and B's columns are contiguous, as in a dense layer at a
 * small batch. B is read once, in place. */
#include "variants/gemm/vector/real.h"

enum { DOT_ROWS = VECTOR_REGISTERS == 32 ? 6 : 3, DOT_COLUMNS = 4 };

typedef vector dot_tile[DOT_ROWS][DOT_COLUMNS];

/* All ones in the last `count` lanes. */
SIMD_INLINE vu32 last_lanes_mask(size_t count)
{
    vector lane;
    for (int i = 0; i < LANES; i++)
        lane[i] = (real)i;
    return (vu32)(lane >= (real)(LANES - count));
}

/* Adds the products of a vector of steps of k, from step p on, in the lanes that `mask` keeps. */
SIMD_INLINE void add_products(tb_dtype type, int rows, dot_tile sums, gemm_matrix a,
                              const char *const b[DOT_COLUMNS], size_t p, vu32 mask)
{
    vector a_rows[DOT_ROWS];
    SIMD_UNROLL
    for (int i = 0; i < rows; i++)
        a_rows[i] = (vector)((vu32)load(REAL, a.data + i * a.row + p * sizeof(real), LANES) & mask);
    SIMD_UNROLL
    for (int j = 0; j < DOT_COLUMNS; j++) {
        const char *from = b[j] + (ptrdiff_t)p * size_of(type);
        vector b_column = (vector)((vu32)load(type, from, LANES) & mask);
        SIMD_UNROLL
        for (int i = 0; i < rows; i++)
            sums[i][j] = VECTOR(accumulate)(sums[i][j], a_rows[i], b_column);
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

/* The dot products of `rows` rows of A with four columns of B. */
SIMD_INLINE void multiply_dot_tile(tb_dtype type, bool is_far, int rows, dot_tile sums,
                                   gemm_matrix a, const char *const b[DOT_COLUMNS], size_t k)
{
    size_t p = 0, line = CACHE_LINE / (size_t)size_of(type);
    SIMD_UNROLL
    for (int i = 0; i < rows * DOT_COLUMNS; i++)
        sums[i / DOT_COLUMNS][i % DOT_COLUMNS] = (vector){0};
    for (; p + line <= (is_far ? k : 0); p += line) {
        SIMD_UNROLL
        for (size_t j = 0; j < DOT_COLUMNS; j++)
            __builtin_prefetch(b[j] + (ptrdiff_t)p * size_of(type) + STREAM_LEAD);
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
                                    size_t left, size_t right)
{
    gemm_matrix a = gemm_from(block->a, top, 0), c = gemm_from(block->c, top, 0);
    for (; left < right; left += DOT_COLUMNS) {
        size_t columns = least(DOT_COLUMNS, right - left);
        const char *b[DOT_COLUMNS] = {gemm_from(block->b, 0, left).data};
        SIMD_UNROLL
        for (size_t j = 1; j < DOT_COLUMNS; j++) /* the last stands in for any that are missing */
            b[j] = b[j - 1] + (j < columns ? block->b.column : 0);

        dot_tile sums;
        multiply_dot_tile(type, false, rows, sums, a, b, block->k);
        SIMD_UNROLL
        for (int i = 0; i < rows; i++)
            store_dots((real *)(void *)(c.data + i * c.row) + left, sums[i], columns,
                       block->accumulate);
    }
}

/* Likewise for a B that is far away, and between two columns of its first quarter. A tile takes one
 * column from each quarter, so that each of the four streams runs on from one column into the next.
 */
SIMD_INLINE void multiply_far_dot_strip(tb_dtype type, int rows, const gemm_block *block,
                                        size_t top, size_t left, size_t right)
{
    gemm_matrix a = gemm_from(block->a, top, 0), c = gemm_from(block->c, top, 0);
    size_t quarter = block->n / DOT_COLUMNS;
    for (; left < right; left++) {
        const char *b[DOT_COLUMNS];
        SIMD_UNROLL
        for (size_t j = 0; j < DOT_COLUMNS; j++)
            b[j] = gemm_from(block->b, 0, left + j * quarter).data;

        dot_tile sums;
        multiply_dot_tile(type, true, rows, sums, a, b, block->k);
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

/* With more rows than a tile has, B goes by in pieces that stay in the cache for them all. */
SIMD_INLINE void multiply_dot_strips(tb_dtype type, bool is_far, const gemm_block *block,
                                     size_t begin, size_t end)
{
    enum { PIECE = 2048 };
    size_t strips = divide_up(block->m, DOT_ROWS), height = divide_up(block->m, strips);
    size_t width = strips == 1
                       ? block->n
                       : divide_up(PIECE / DOT_COLUMNS, block->k) * (is_far ? 1 : DOT_COLUMNS);
    for (size_t left = begin; left < end; left += width)
        for (size_t top = 0; top < block->m; top += height) {
            SIMD_UNROLL
            for (int rows = 1; rows <= DOT_ROWS; rows++)
                if (least(height, block->m - top) == (size_t)rows)
                    (is_far ? multiply_far_dot_strip : multiply_dot_strip)(
                        type, rows, block, top, left, least(left + width, end));
        }
}

static void multiply_by_dots(const gemm_block *restrict block)
{
    size_t quarter = block->reach == GEMM_FAR ? block->n / DOT_COLUMNS : 0;
    if (quarter)
        WITH_TYPE(block->b_type, multiply_dot_strips, true, block, 0, quarter);
    if (block->m == 1 && block->n == 1)
        WITH_TYPE(block->b_type, multiply_lone_dot, block);
    else
        WITH_TYPE(block->b_type, multiply_dot_strips, false, block, quarter * DOT_COLUMNS,
                  block->n);
}
