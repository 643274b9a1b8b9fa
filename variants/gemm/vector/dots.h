/* Inner products, for when A has few rows and B's columns are contiguous, as in a dense layer at a
 * small batch. B is read once, in place. */
#include "variants/gemm/vector/real.h"

enum {
    DOT_ROWS = VECTOR_REGISTERS == 32 ? 6 : GEMM_NARROW_DOT_ROWS,
    DOT_COLUMNS = GEMM_DOT_COLUMNS
};
enum {
    DOT_LEAD = 2048,        /* bytes of each column: the least that cover the latency of memory */
    DOT_LONG_COLUMN = 2048, /* steps of k */
};

enum { DOT_MOST_ROWS = DOT_ROWS > DOT_COLUMNS ? DOT_ROWS : DOT_COLUMNS };

/* Each row has four sums, but a lone row may go on into those of a second. */
typedef vector dot_tile[DOT_MOST_ROWS * DOT_COLUMNS];
typedef const char *dot_rows[DOT_MOST_ROWS], *dot_columns[2 * DOT_COLUMNS];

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

/* A tile prefetches from `lead` bytes past the start of each of its columns, and moves on by `pace`
 * bytes for each line that it reads. With a pace of 0 it prefetches nothing. */
typedef struct {
    ptrdiff_t lead, pace;
} dot_fetch;

/* With AVX2, a full tile's masked step is one register short. This keeps gcc from making room for
 * it in the loops before, where a spilled sum costs a third of the speed. */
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
    size_t p = 0, line = CACHE_LINE / (size_t)size_of(type);
    dot_rows a;
    SIMD_UNROLL
    for (int i = 0; i < shape.rows; i++) {
        a[i] = strip.data + i * strip.row;
        __asm__("" : "+r"(a[i])); /* or gcc works it out again in every step */
    }
    SIMD_UNROLL
    for (int i = 0; i < DOT_MOST_ROWS * DOT_COLUMNS; i++)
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

/* The largest tile. With AVX2, rows that come in fours and not in threes have it on its side. */
static const dot_shape WIDE_DOTS = {DOT_ROWS, DOT_COLUMNS},
                       TALL_DOTS = {DOT_COLUMNS, GEMM_NARROW_DOT_ROWS};

static inline bool has_tall_dots(const gemm_block *block)
{
    return gemm_has_tall_dots(VECTOR_BYTES, block->m, block->k / LANES);
}

/* How many of a block's last columns have tiles of their own width. For several rows, three
 * leftover columns are as quick in a tile of four. A lone row joins its leftovers to the four
 * before, and so reads A once less. */
static inline size_t last_dot_columns(const gemm_block *block)
{
    size_t rest =
        has_tall_dots(block) ? block->n % (size_t)TALL_DOTS.columns : block->n % DOT_COLUMNS;
    if (block->m > 1)
        return rest < 3 ? rest : 0;
    return rest && block->n > DOT_COLUMNS ? DOT_COLUMNS + rest : rest;
}

/* One tile's rows of C from `top` on, between two columns. */
SIMD_INLINE void multiply_dot_strip(tb_dtype type, dot_shape shape, const gemm_block *block,
                                    size_t top, size_t left, size_t right, dot_fetch fetch)
{
    gemm_matrix a = gemm_from(block->a, top, 0), c = gemm_from(block->c, top, 0);
    for (size_t width = (size_t)shape.columns; left < right; left += width) {
        size_t columns = least(width, right - left);
        dot_columns b = {gemm_from(block->b, 0, left).data};
        SIMD_UNROLL
        for (size_t j = 1; j < width; j++) /* the last stands in for any that are missing */
            b[j] = b[j - 1] + (j < columns ? block->b.column : 0);

        dot_tile sums;
        multiply_dot_tile(type, shape, sums, a, b, block->k, fetch);
        SIMD_UNROLL
        for (int i = 0; i < shape.rows; i++)
            store_dots((real *)(void *)(c.data + i * c.row) + left, sums_of_row(sums, i), columns,
                       block->accumulate);
    }
}

/* B is cut into as many parts as a tile has columns, each of them `part` wide. A tile takes one
 * column from each, so that each of its streams runs on from one column into the next. `left` and
 * `right` are in the first part. */
SIMD_INLINE void multiply_far_dot_strip(tb_dtype type, dot_shape shape, const gemm_block *block,
                                        size_t top, size_t left, size_t right, size_t part,
                                        dot_fetch fetch)
{
    gemm_matrix a = gemm_from(block->a, top, 0), c = gemm_from(block->c, top, 0);
    for (; left < right; left++) {
        dot_columns b;
        SIMD_UNROLL
        for (size_t j = 0; j < (size_t)shape.columns; j++)
            b[j] = gemm_from(block->b, 0, left + j * part).data;

        dot_tile sums;
        multiply_dot_tile(type, shape, sums, a, b, block->k, fetch);
        SIMD_UNROLL
        for (int i = 0; i < shape.rows; i++) {
            real totals[DOT_COLUMNS], *to = (real *)(void *)(c.data + i * c.row) + left;
            VECTOR(sum_four)(sums_of_row(sums, i), totals);
            SIMD_UNROLL
            for (size_t j = 0; j < (size_t)shape.columns; j++)
                to[j * part] = block->accumulate ? to[j * part] + totals[j] : totals[j];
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
 * an even pace. A lone strip in parts just looks ahead in its streams, and not far if it has so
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

typedef struct {
    size_t top, rows, left, right;
    size_t part; /* for a far B */
    dot_fetch fetch;
} dot_strip;

/* Only wide tiles come in lesser heights. */
SIMD_INLINE void multiply_any_dot_strip(tb_dtype type, gemm_reach reach, dot_shape largest,
                                        const gemm_block *block, const dot_strip *at)
{
    dot_fetch fetch = reach == GEMM_NEAR ? (dot_fetch){0} : at->fetch;
    SIMD_UNROLL
    for (int rows = largest.columns == DOT_COLUMNS ? 1 : largest.rows; rows <= largest.rows;
         rows++) {
        dot_shape shape = {rows, largest.columns};
        if (at->rows == (size_t)rows && reach == GEMM_FAR)
            multiply_far_dot_strip(type, shape, block, at->top, at->left, at->right, at->part,
                                   fetch);
        else if (at->rows == (size_t)rows)
            multiply_dot_strip(type, shape, block, at->top, at->left, at->right, fetch);
    }
}

/* Each is a function of its own, or the compiler would run out of registers in their loops. */
#define DEFINE_DOTS(name, reach, largest)                                                          \
    static __attribute__((noinline)) void name(const gemm_block *restrict block,                   \
                                               const dot_strip *restrict at)                       \
    {                                                                                              \
        WITH_TYPE(block->b_type, multiply_any_dot_strip, reach, largest, block, at);               \
    }
DEFINE_DOTS(multiply_near_dots, GEMM_NEAR, WIDE_DOTS)
DEFINE_DOTS(multiply_fetched_dots, GEMM_WALKING, WIDE_DOTS)
DEFINE_DOTS(multiply_far_dots, GEMM_FAR, WIDE_DOTS)
DEFINE_DOTS(multiply_near_tall_dots, GEMM_NEAR, TALL_DOTS)
DEFINE_DOTS(multiply_far_tall_dots, GEMM_FAR, TALL_DOTS)

typedef void dot_kernel(const gemm_block *block, const dot_strip *at);

/* B goes by in pieces that stay in the cache for all the strips. For a far B, `end` is that of its
 * first part. */
SIMD_INLINE void multiply_dot_strips(dot_kernel *kernel, gemm_reach reach, dot_shape largest,
                                     const gemm_block *block, size_t begin, size_t end)
{
    size_t strips = divide_up(block->m, (size_t)largest.rows), height = divide_up(block->m, strips);
    size_t bytes = block->k * (size_t)size_of(block->b_type);
    size_t piece = divide_up(DOT_LEAD, bytes) * (reach == GEMM_FAR ? 1 : (size_t)largest.columns);
    size_t width = strips == 1 ? block->n : piece;
    for (size_t left = begin; left < end; left += width) {
        dot_strip at = {.left = left,
                        .right = least(left + width, end),
                        .part = end,
                        .fetch = first_fetch(reach, block, strips, piece)};
        for (; at.top < block->m; at.top += height) {
            at.rows = least(height, block->m - at.top);
            kernel(block, &at);
            at.fetch.lead += (ptrdiff_t)divide_up(bytes, strips);
        }
    }
}

static __attribute__((noinline)) void multiply_last_dots(const gemm_block *restrict block,
                                                         size_t count)
{
    WITH_TYPE(block->b_type, multiply_last_dot_tiles, block, count);
}

/* The first `count` columns. Parts store their sums one at a time. That pays where little else is
 * done with each column of B, or the columns are long. */
static void multiply_wide_dots(const gemm_block *restrict block, size_t count)
{
    size_t part = count / DOT_COLUMNS;
    if (block->reach == GEMM_NEAR) {
        multiply_dot_strips(multiply_near_dots, GEMM_NEAR, WIDE_DOTS, block, 0, count);
    } else if (block->reach == GEMM_FAR && (block->m <= DOT_ROWS || block->k >= DOT_LONG_COLUMN)) {
        multiply_dot_strips(multiply_far_dots, GEMM_FAR, WIDE_DOTS, block, 0, part);
        multiply_dot_strips(multiply_near_dots, GEMM_NEAR, WIDE_DOTS, block, part * DOT_COLUMNS,
                            count);
    } else {
        multiply_dot_strips(multiply_fetched_dots, GEMM_WALKING, WIDE_DOTS, block, 0, count);
    }
}

/* Likewise, for a whole number of tiles. Their columns are always long enough for parts. */
static void multiply_tall_dots(const gemm_block *restrict block, size_t count)
{
    if (block->reach == GEMM_NEAR)
        multiply_dot_strips(multiply_near_tall_dots, GEMM_NEAR, TALL_DOTS, block, 0, count);
    else
        multiply_dot_strips(multiply_far_tall_dots, GEMM_FAR, TALL_DOTS, block, 0,
                            count / (size_t)TALL_DOTS.columns);
}

static void multiply_by_dots(const gemm_block *restrict block)
{
    size_t last = last_dot_columns(block);
    if (last < block->n)
        (has_tall_dots(block) ? multiply_tall_dots : multiply_wide_dots)(block, block->n - last);
    if (last > 0)
        multiply_last_dots(block, last);
}
