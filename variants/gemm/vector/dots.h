/* Inner products, for when A has few rows and B's columns are contiguous, as in a dense layer at a
 * small batch. B is read once, in place. */
#include "variants/gemm/stretch.h"
#include "variants/gemm/vector/dot_tile.h"

enum {
    DOT_LONG_COLUMN = 2048,             /* steps of k */
    LONG_ROW = 96 << 10,                /* bytes of a lone row of A... */
    LONG_ROW_COLUMNS = 2 * DOT_COLUMNS, /* ...and the width of its tiles */
};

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

/* Only AVX2 has tiles for a C whose rows are not contiguous. */
SIMD_INLINE bool scatters_dots(const gemm_block *block)
{
    return VECTOR_BYTES == GEMM_AVX2_BYTES && block->c.column != sizeof(real);
}

/* One tile's rows of C from `top` on, between two columns. */
SIMD_INLINE void multiply_dot_strip(tb_dtype type, bool scatters, dot_shape shape,
                                    const gemm_block *block, size_t top, size_t left, size_t right,
                                    dot_fetch fetch)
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
        for (int i = 0; i < shape.rows; i++) {
            if (scatters)
                scatter_dots(gemm_from(c, (size_t)i, left).data, c.column, sums_of_row(sums, i),
                             columns, block->accumulate);
            else
                store_dots((real *)(void *)(c.data + i * c.row) + left, sums_of_row(sums, i),
                           columns, block->accumulate);
        }
    }
}

/* B is cut into as many parts as a tile has columns, each of them `part` wide. A tile takes one
 * column from each, so that each of its streams runs on from one column into the next. `left` and
 * `right` are in the first part. */
SIMD_INLINE void multiply_far_dot_strip(tb_dtype type, bool scatters, dot_shape shape,
                                        const gemm_block *block, size_t top, size_t left,
                                        size_t right, size_t part, dot_fetch fetch)
{
    gemm_matrix a = gemm_from(block->a, top, 0), c = gemm_from(block->c, top, 0);
    ptrdiff_t step = scatters ? c.column : (ptrdiff_t)sizeof(real);
    for (; left < right; left++) {
        dot_columns b;
        SIMD_UNROLL
        for (size_t j = 0; j < (size_t)shape.columns; j++)
            b[j] = gemm_from(block->b, 0, left + j * part).data;

        dot_tile sums;
        multiply_dot_tile(type, shape, sums, a, b, block->k, fetch);
        SIMD_UNROLL
        for (int i = 0; i < shape.rows; i++)
            scatter_dots(c.data + i * c.row + (ptrdiff_t)left * step, (ptrdiff_t)part * step,
                         sums_of_row(sums, i), (size_t)shape.columns, block->accumulate);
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
                      (dot_fetch){.lead = STREAM_LEAD, .pace = fetches ? CACHE_LINE : 0});
    SIMD_UNROLL
    for (size_t i = 0; i < (size_t)shape.rows; i++) {
        SIMD_UNROLL
        for (size_t j = 0; j < columns; j += DOT_COLUMNS)
            scatter_dots(gemm_from(block->c, top + i, left + j).data, block->c.column,
                         sums_of_row(sums, (ptrdiff_t)i) + j, least(DOT_COLUMNS, columns - j),
                         block->accumulate);
    }
}

/* Only the last tile is shorter than the others. Cutting these rows evenly is no faster. */
SIMD_INLINE void multiply_last_dot_tiles(tb_dtype type, const gemm_block *block, size_t count)
{
    SIMD_UNROLL
    for (int columns = 3; columns <= LONG_ROW_COLUMNS; columns++)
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
                                  size_t piece, size_t share)
{
    if (reach == GEMM_NEAR)
        return (dot_fetch){0};
    if (reach == GEMM_FAR && strips == 1)
        return (dot_fetch){.lead = block->m <= 2 ? STREAM_LEAD : DOT_LEAD, .pace = CACHE_LINE};
    size_t pace =
        reach == GEMM_IN_ORDER ? divide_up(share, block->k / LANES) : divide_up(CACHE_LINE, strips);
    return (dot_fetch){.lead = (ptrdiff_t)piece * block->b.column, .pace = (ptrdiff_t)pace};
}

typedef struct {
    size_t top, rows, left, right;
    size_t part; /* for a far B */
    dot_fetch fetch;
} dot_strip;

SIMD_INLINE void multiply_any_dot_strip(tb_dtype type, bool scatters, gemm_reach reach,
                                        dot_shape shape, const gemm_block *block,
                                        const dot_strip *at)
{
    dot_fetch fetch = reach == GEMM_NEAR ? (dot_fetch){0} : at->fetch;
    fetch.is_in_order = reach == GEMM_IN_ORDER;
    if (reach == GEMM_FAR)
        multiply_far_dot_strip(type, scatters, shape, block, at->top, at->left, at->right, at->part,
                               fetch);
    else
        multiply_dot_strip(type, scatters, shape, block, at->top, at->left, at->right, fetch);
}

/* Each reach and height has a function of its own. In a larger one, gcc runs out of registers in
 * the loops, and clang keeps the sums in memory. Only wide tiles come in lesser heights, since
 * the rows of tall ones are a multiple of four. */
typedef void dot_kernel(const gemm_block *block, const dot_strip *at);

#define DEFINE_DOTS(reach, rows, columns)                                                          \
    static __attribute__((noinline)) void dots_##reach##_##rows##x##columns(                       \
        const gemm_block *restrict block, const dot_strip *restrict at)                            \
    {                                                                                              \
        dot_shape shape = {rows, columns};                                                         \
        if (scatters_dots(block))                                                                  \
            multiply_any_dot_strip(REAL, true, GEMM_##reach, shape, block, at);                    \
        else                                                                                       \
            WITH_TYPE(block->b_type, multiply_any_dot_strip, false, GEMM_##reach, shape, block,    \
                      at);                                                                         \
    }
#define LIST_DOTS(reach, rows, columns)                                                            \
    [GEMM_##reach][(rows)-1] = dots_##reach##_##rows##x##columns,

#define EACH_REACH(X, rows) X(NEAR, rows, 4) X(WALKING, rows, 4) X(FAR, rows, 4)
#if VECTOR_REGISTERS == 32
#define EACH_WIDE_DOTS(X)                                                                          \
    EACH_REACH(X, 1)                                                                               \
    EACH_REACH(X, 2) EACH_REACH(X, 3) EACH_REACH(X, 4) EACH_REACH(X, 5) EACH_REACH(X, 6)
#else
#define EACH_WIDE_DOTS(X)                                                                          \
    EACH_REACH(X, 1) EACH_REACH(X, 2) EACH_REACH(X, 3) X(IN_ORDER, 2, 4) X(IN_ORDER, 3, 4)
#endif
#define EACH_TALL_DOTS(X) X(NEAR, 4, 3) X(FAR, 4, 3) X(IN_ORDER, 4, 3)

EACH_WIDE_DOTS(DEFINE_DOTS)
EACH_TALL_DOTS(DEFINE_DOTS)

typedef dot_kernel *const dot_kernels[GEMM_REACHES][DOT_MOST_ROWS];
static dot_kernels wide_dots = {EACH_WIDE_DOTS(LIST_DOTS)}, tall_dots = {EACH_TALL_DOTS(LIST_DOTS)};

/* B goes by in pieces that stay in the cache for all the strips. For a far B, `end` is that of its
 * first part. */
SIMD_INLINE void multiply_dot_strips(gemm_reach reach, dot_shape largest, const gemm_block *block,
                                     size_t begin, size_t end)
{
    dot_kernel *const *by_height = (largest.columns == DOT_COLUMNS ? wide_dots : tall_dots)[reach];
    size_t strips = divide_up(block->m, (size_t)largest.rows);
    size_t height = block->m / strips, taller = block->m % strips;
    size_t bytes = block->k * (size_t)size_of(block->b_type);
    size_t piece = divide_up(DOT_LEAD, bytes) * (reach == GEMM_FAR ? 1 : (size_t)largest.columns);
    size_t width = strips == 1 ? block->n : piece;
    size_t fetched = reach == GEMM_IN_ORDER ? (size_t)(largest.columns * block->b.column) : bytes;
    size_t share = divide_up(fetched, strips); /* of each stream that a tile prefetches */
    dot_fetch fetch = first_fetch(reach, block, strips, piece, share);
    for (size_t left = begin; left < end; left += width) {
        dot_strip at = {
            .left = left, .right = least(left + width, end), .part = end, .fetch = fetch};
        for (size_t strip = 0; strip < strips; strip++, at.top += at.rows) {
            at.rows = height + (strip < taller);
            by_height[at.rows - 1](block, &at);
            at.fetch.lead += (ptrdiff_t)share;
        }
    }
}

/* The first `count` columns of a far B: in parts, and then any that those leave over. */
SIMD_INLINE void multiply_dot_parts(dot_shape largest, const gemm_block *block, size_t count)
{
    size_t parts = (size_t)largest.columns, part = gemm_stretch_of_columns(block->b, count, parts);
    multiply_dot_strips(GEMM_FAR, largest, block, 0, part);
    multiply_dot_strips(GEMM_NEAR, largest, block, parts * part, count);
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
    if (block->reach == GEMM_NEAR) {
        multiply_dot_strips(GEMM_NEAR, WIDE_DOTS, block, 0, count);
    } else if (block->reach == GEMM_IN_ORDER && VECTOR_REGISTERS < 32 && block->m > DOT_ROWS) {
        multiply_dot_strips(GEMM_IN_ORDER, WIDE_DOTS, block, 0, count);
    } else if (block->reach == GEMM_FAR && (block->m <= DOT_ROWS || block->k >= DOT_LONG_COLUMN)) {
        multiply_dot_parts(WIDE_DOTS, block, count);
    } else {
        multiply_dot_strips(GEMM_WALKING, WIDE_DOTS, block, 0, count);
    }
}

/* Likewise, for a whole number of tiles. Their columns are always long enough for parts. */
static void multiply_tall_dots(const gemm_block *restrict block, size_t count)
{
    if (block->reach == GEMM_NEAR)
        multiply_dot_strips(GEMM_NEAR, TALL_DOTS, block, 0, count);
    else if (block->reach == GEMM_IN_ORDER)
        multiply_dot_strips(GEMM_IN_ORDER, TALL_DOTS, block, 0, count);
    else
        multiply_dot_parts(TALL_DOTS, block, count);
}

/* Applies the epilogue to so many adjacent elements of C. */
SIMD_INLINE void finish_dots(const gemm_block *block, char *c, const char *bias, size_t count)
{
    typedef real four __attribute__((vector_size(DOT_COLUMNS * sizeof(real))));
    four totals = {0}, terms = {0};
    size_t bytes = count * sizeof(real);
    memcpy(&totals, c, bytes);
    memcpy(&terms, bias, bytes);
    totals += terms;
    if (block->to_addend) {
        memcpy(&terms, c + block->to_addend, bytes);
        totals += terms;
    }
    __typeof__(totals < 0) is_negative = totals < 0;
    if (block->relu)
        totals = (four)((__typeof__(is_negative))totals & ~is_negative);
    memcpy(c, &totals, bytes);
}

/* Tiles that did this themselves would be up to a tenth slower, even without an epilogue. A load
 * here is as wide as a tile's store, and so can take its value before the store reaches L1. */
static __attribute__((noinline)) void finish_all_dots(const gemm_block *restrict block)
{
    for (size_t i = 0; i < block->m; i++) {
        char *c = gemm_from(block->c, i, 0).data;
        size_t j = 0;
        for (; j + DOT_COLUMNS <= block->n; j += DOT_COLUMNS)
            finish_dots(block, c + j * sizeof(real), block->bias + j * sizeof(real), DOT_COLUMNS);
        SIMD_NO_UNROLL
        for (; j < block->n; j++)
            finish_dots(block, c + j * sizeof(real), block->bias + j * sizeof(real), 1);
    }
}

SIMD_INLINE void multiply_usual_dots(const gemm_block *restrict block)
{
    size_t last = last_dot_columns(block);
    if (last < block->n)
        (has_tall_dots(block) ? multiply_tall_dots : multiply_wide_dots)(block, block->n - last);
    if (last > 0)
        multiply_last_dots(block, last);
}

/* So long a row of A hardly stays in L2 from one tile to the next. With AVX2, it pays to read it
 * half as often, although B then has twice the streams. */
SIMD_INLINE bool has_long_row(const gemm_block *block)
{
    return VECTOR_BYTES == GEMM_AVX2_BYTES && block->m == 1 && block->k * sizeof(real) >= LONG_ROW;
}

static __attribute__((noinline)) void multiply_long_row(const gemm_block *restrict block)
{
    gemm_block rest = *block;
    for (; rest.n >= LONG_ROW_COLUMNS; rest.n -= LONG_ROW_COLUMNS)
        multiply_last_dots(&rest, LONG_ROW_COLUMNS);
    multiply_usual_dots(&rest);
}

static void multiply_by_dots(const gemm_block *restrict block)
{
    if (has_long_row(block))
        multiply_long_row(block);
    else
        multiply_usual_dots(block);
    if (block->bias)
        finish_all_dots(block);
}
