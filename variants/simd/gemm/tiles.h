/* The register tile: a few rows of C, a few vectors wide, stay in registers while outer products of
 * a column of A and a row of B are added to them. Each height and width has its own copy of the
 * code, so the edges of a matrix waste no whole vector. */
#include "variants/simd/gemm/real.h"

enum {
    PANEL_ROW = TILE_VECTORS * VECTOR_BYTES,
    STEPS = 4, /* of k in one turn of the inner loop */
};

/* Each turn prefetches a line from far memory: from `data` on, `turn` bytes apart, and `tile` bytes
 * further along for each tile. Spread so thinly, they hide behind the arithmetic. */
typedef struct {
    const char *data;
    ptrdiff_t turn, tile;
} lookahead;

/* Tiles of one shape that cover part of a block. */
typedef struct {
    const gemm_block *block;
    const gemm_panels *b;
    const char *a;
    char *c;
    size_t down, across;
    size_t last_lanes; /* in use in a tile's last vector */
} tiling;

typedef vector tile[TILE_ROWS][TILE_VECTORS];

/* ---- One tile ------------------------------------------------------------------------------ */

SIMD_INLINE void add_outer_product(int rows, int vectors, tile sums, const real *const a[],
                                   size_t p, const char *b)
{
    vector b_row[TILE_VECTORS];
    SIMD_UNROLL
    for (ptrdiff_t j = 0; j < vectors; j++)
        b_row[j] = load(REAL, b + j * VECTOR_BYTES, LANES);
    SIMD_UNROLL
    for (int i = 0; i < rows; i++) {
        vector a_element = VECTOR(broadcast)(a[i][p]);
        SIMD_UNROLL
        for (int j = 0; j < vectors; j++)
            sums[i][j] = VECTOR(accumulate)(sums[i][j], a_element, b_row[j]);
    }
}

SIMD_INLINE void prefetch_rows(int rows, const char *data, ptrdiff_t row)
{
    SIMD_UNROLL
    for (int i = 0; i < rows; i++)
        for (int last = PANEL_ROW - 1; last >= 0; last -= CACHE_LINE)
            __builtin_prefetch(data + i * row + last);
}

/* `ahead` is NULL where everything is in the cache already. */
SIMD_INLINE void multiply_tile(int rows, int vectors, tile sums, const real *const a[],
                               size_t depth, const char *b, ptrdiff_t b_row, const lookahead *ahead)
{
    /* A tile too small to hide the FMA's latency keeps the odd steps' sums apart. */
    bool is_small = rows * vectors <= 4;
    tile odd_sums;
    SIMD_UNROLL
    for (int i = 0; i < rows * vectors; i++)
        sums[i / vectors][i % vectors] = odd_sums[i / vectors][i % vectors] = (vector){0};
    size_t p = 0;
    for (const char *far = ahead ? ahead->data : NULL; p < depth - depth % STEPS; p += STEPS) {
        if (ahead) {
            prefetch(far);
            far += ahead->turn;
        }
        SIMD_UNROLL
        for (size_t step = 0; step < STEPS; step++, b += b_row)
            add_outer_product(rows, vectors, is_small && step % 2 ? odd_sums : sums, a, p + step,
                              b);
    }
    SIMD_NO_UNROLL
    for (; p < depth; p++, b += b_row)
        add_outer_product(rows, vectors, sums, a, p, b);
    SIMD_UNROLL
    for (int i = 0; i < rows * vectors; i++)
        if (is_small)
            sums[i / vectors][i % vectors] += odd_sums[i / vectors][i % vectors];
}

SIMD_INLINE void store_rows(int rows, int vectors, bool accumulate, tile sums, char *c,
                            ptrdiff_t c_row)
{
    SIMD_UNROLL
    for (int i = 0; i < rows; i++, c += c_row) {
        SIMD_UNROLL
        for (ptrdiff_t j = 0; j < vectors; j++) {
            char *to = c + j * VECTOR_BYTES;
            store(REAL, to, accumulate ? sums[i][j] + load(REAL, to, LANES) : sums[i][j], LANES);
        }
    }
}

SIMD_INLINE void store_tile(int rows, int vectors, const gemm_block *block, tile sums, char *c)
{
    if (block->accumulate)
        store_rows(rows, vectors, true, sums, c, block->c.row);
    else
        store_rows(rows, vectors, false, sums, c, block->c.row);
}

/* The last vectors go out in pieces of a half, a quarter and so on, with one decision for all rows.
 */
SIMD_INLINE void store_ragged_tile(int rows, int vectors, size_t lanes, const gemm_block *block,
                                   tile sums, char *c)
{
    ptrdiff_t c_row = block->c.row;
    vector last[TILE_ROWS];
    store_tile(rows, vectors - 1, block, sums, c);
    c += (ptrdiff_t)(vectors - 1) * VECTOR_BYTES;
    SIMD_UNROLL
    for (int i = 0; i < rows; i++)
        last[i] = sums[i][vectors - 1];
    if (block->accumulate) {
        SIMD_NO_UNROLL
        for (int i = 0; i < rows; i++)
            last[i] += load(REAL, c + i * c_row, lanes);
    }

    size_t done = 0;
    SIMD_UNROLL
    for (size_t shift = 1; shift <= (size_t)__builtin_ctz(LANES); shift++) {
        size_t piece = (size_t)VECTOR_BYTES >> shift;
        if (lanes & (size_t)LANES >> shift) {
            SIMD_UNROLL
            for (int i = 0; i < rows; i++)
                memcpy(c + i * c_row + done, (char *)&last[i] + done, piece);
            done += piece;
        }
    }
}

/* ---- Tiles of one shape -------------------------------------------------------------------- */

SIMD_INLINE void find_rows(int rows, const real *a[], const char *first, ptrdiff_t a_row)
{
    SIMD_UNROLL
    for (int i = 0; i < rows; i++, first += a_row)
        a[i] = (const real *)first;
}

/* For operands in the cache, and for the edge of any block. */
SIMD_INLINE void multiply_near(int rows, int vectors, const tiling *t)
{
    const gemm_block *block = t->block;
    const char *a_strip = t->a;
    char *c_strip = t->c;
    size_t strips = t->down;
    do {
        const real *a[TILE_ROWS];
        find_rows(rows, a, a_strip, block->a.row);
        const char *b = t->b->data;
        char *c = c_strip, *end = c + t->across * (size_t)vectors * VECTOR_BYTES;
        do {
            tile sums;
            multiply_tile(rows, vectors, sums, a, block->k, b, t->b->row, NULL);
            if (t->last_lanes < LANES)
                store_ragged_tile(rows, vectors, t->last_lanes % LANES, block, sums, c);
            else
                store_tile(rows, vectors, block, sums, c);
            b += t->b->panel;
        } while ((c += (ptrdiff_t)vectors * VECTOR_BYTES) != end);
        a_strip += rows * block->a.row;
        c_strip += rows * block->c.row;
    } while (--strips);
}

/* One strip of whole tiles over packed panels, for operands that come from beyond L2. */
SIMD_INLINE void multiply_far(int rows, const tiling *t, lookahead ahead)
{
    const gemm_block *block = t->block;
    const real *a[TILE_ROWS];
    find_rows(rows, a, t->a, block->a.row);
    const char *b = t->b->data;
    for (char *c = t->c, *end = c + t->across * PANEL_ROW; c != end; c += PANEL_ROW) {
        tile sums;
        prefetch_rows(rows, c, block->c.row);
        multiply_tile(rows, TILE_VECTORS, sums, a, block->k, b, PANEL_ROW, &ahead);
        store_tile(rows, TILE_VECTORS, block, sums, c);
        b += t->b->panel;
        ahead.data += ahead.tile;
    }
}

#define EACH_HEIGHT(X, vectors)                                                                    \
    X(1, vectors) X(2, vectors) X(3, vectors) X(4, vectors) X(5, vectors) X(6, vectors)
#if VECTOR_REGISTERS == 32
#define EACH_SHAPE(X) EACH_HEIGHT(X, 1) EACH_HEIGHT(X, 2) EACH_HEIGHT(X, 3) EACH_HEIGHT(X, 4)
#else
#define EACH_SHAPE(X) EACH_HEIGHT(X, 1) EACH_HEIGHT(X, 2)
#endif

#define DEFINE_NEAR(rows, vectors)                                                                 \
    static void near_##rows##x##vectors(const tiling *t)                                           \
    {                                                                                              \
        multiply_near(rows, vectors, t);                                                           \
    }
#define LIST_NEAR(rows, vectors) [(rows)-1][(vectors)-1] = near_##rows##x##vectors,

EACH_SHAPE(DEFINE_NEAR)
static void (*const near_kernels[TILE_ROWS][TILE_VECTORS])(const tiling *) = {
    EACH_SHAPE(LIST_NEAR)};

static __attribute__((noinline)) void far_kernel(size_t rows, const tiling *t, lookahead ahead)
{
    if (rows == TILE_ROWS)
        multiply_far(TILE_ROWS, t, ahead);
    else if (rows == TILE_ROWS - 1)
        multiply_far(TILE_ROWS - 1, t, ahead);
    else
        near_kernels[rows - 1][TILE_VECTORS - 1](t);
}

/* ---- A block ------------------------------------------------------------------------------- */

/* The last strips of a block fetch the memory that the next block is packed from: each tile takes a
 * line from each of k / STEPS runs. The earlier ones fetch their successor's rows of A, one for
 * each tile. */
static lookahead look_ahead(const tiling *t, size_t rows, size_t strips_left)
{
    const gemm_runs *next = &t->block->next;
    size_t turns = t->block->k / STEPS, span = t->across * CACHE_LINE;
    if (next->count && turns) {
        size_t strips_across = divide_up(next->bytes, span);
        size_t first = strips_left / strips_across * turns,
               offset = strips_left % strips_across * span;
        if (first < next->count)
            return (lookahead){next->data + (ptrdiff_t)first * next->stride + offset, next->stride,
                               CACHE_LINE};
    }
    ptrdiff_t a_row = t->block->a.row;
    return (lookahead){t->a + (ptrdiff_t)rows * a_row, STEPS * sizeof(real), a_row};
}

/* Strips differ in height by one at most: 13 rows are 5 + 4 + 4, since in 6 + 6 + 1 the last would
 * have too few accumulators to hide the FMA's latency. */
static void multiply_by_tiles(const gemm_block *block)
{
    enum { MOST_STRIPS = 16 }; /* in one call, so that the edge finds their A still in cache */
    size_t strips = divide_up(block->m, TILE_ROWS);
    size_t height = block->m / strips, taller = block->m - height * strips;
    size_t whole = block->n / TILE_COLUMNS, rest = block->n % TILE_COLUMNS;
    const char *a = block->a.data;
    char *c = block->c.data;
    for (size_t i = 0, down; i < strips; i += down) {
        size_t rows = height + (i < taller);
        down = block->is_far && whole ? 1 : least(MOST_STRIPS, (i < taller ? taller : strips) - i);
        if (whole) {
            tiling body = {block, &block->panels, a, c, down, whole, LANES};
            if (block->is_far)
                far_kernel(rows, &body, look_ahead(&body, rows, strips - 1 - i));
            else
                near_kernels[rows - 1][TILE_VECTORS - 1](&body);
        }
        if (rest) {
            tiling edge = {
                block, &block->edge,          a, c + (block->n - rest) * sizeof(real), down,
                1,     (rest - 1) % LANES + 1};
            near_kernels[rows - 1][(rest - 1) / LANES](&edge);
        }
        a += (ptrdiff_t)(down * rows) * block->a.row;
        c += (ptrdiff_t)(down * rows) * block->c.row;
    }
}
