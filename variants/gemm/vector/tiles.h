/* A block of C, covered with register tiles. Each height and width of tile has its own copy of the
 * code, so the edges of a matrix waste no whole vector. */
#include "variants/gemm/vector/pack.h"
#include "variants/gemm/vector/tile.h"

/* Tiles of one shape that cover part of a block. */
typedef struct {
    const gemm_block *block;
    const gemm_panels *b;
    const char *a;
    char *c;
    size_t column; /* where `c` is in the block's rows, in bytes */
    size_t down, across;
    size_t last_lanes; /* in use in a tile's last vector */
} tiling;

/* ---- Tiles of one shape -------------------------------------------------------------------- */

SIMD_INLINE void find_rows(int rows, const real *a[], const char *first, ptrdiff_t a_row)
{
    SIMD_UNROLL
    for (int i = 0; i < rows; i++, first += a_row)
        a[i] = (const real *)first;
}

SIMD_INLINE void multiply_tiling(gemm_reach reach, int rows, int vectors, const tiling *t)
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
            multiply_tile(reach, rows, vectors, sums, a, block->k, b, t->b->row,
                          (lookahead){.data = b});
            if (reach == GEMM_NEAR && t->last_lanes < LANES)
                store_ragged_tile(rows, vectors, t->last_lanes % LANES, block, sums, c, t->column);
            else
                store_tile(rows, vectors, block, sums, c, t->column + (size_t)(c - c_strip));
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
        multiply_tile(GEMM_FAR, rows, TILE_VECTORS, sums, a, block->k, b, PANEL_ROW, ahead);
        store_tile(rows, TILE_VECTORS, block, sums, c, (size_t)(c - t->c));
        b += t->b->panel;
        ahead.data += ahead.tile;
    }
}

/* The first strip of whole tiles reads B where it lies, and packs it for the others on the way. The
 * stores hide behind the arithmetic. */
SIMD_INLINE void multiply_packing(int rows, const tiling *t)
{
    enum { PACKING_LEAD = 8 }; /* rows of B */
    const gemm_block *block = t->block;
    const real *a[TILE_ROWS];
    find_rows(rows, a, t->a, block->a.row);
    ptrdiff_t b_row = block->unpacked.row;
    for (size_t panel = 0, depth = block->k; panel < t->across; panel++) {
        const char *from = block->unpacked.data + panel * PANEL_ROW;
        char *to = t->b->data + (ptrdiff_t)panel * t->b->panel, *c = t->c + panel * PANEL_ROW;
        tile sums;
        prefetch_rows(rows, c, block->c.row);
        EACH_SUM(rows, TILE_VECTORS)
        sums[i][j] = (vector){0};
#pragma GCC unroll 2
        for (size_t p = 0; p < depth; p++, from += b_row, to += PANEL_ROW) {
            prefetch_rows(1, from + PACKING_LEAD * b_row, 0);
            vector copy[TILE_VECTORS];
            SIMD_UNROLL
            for (ptrdiff_t j = 0; j < TILE_VECTORS; j++)
                copy[j] = load(REAL, from + j * VECTOR_BYTES, LANES);
            add_outer_product(rows, TILE_VECTORS, sums, a, p, (const char *)copy);
            SIMD_UNROLL
            for (ptrdiff_t j = 0; j < TILE_VECTORS; j++)
                store(REAL, to + j * VECTOR_BYTES, copy[j], LANES);
        }
        store_tile(rows, TILE_VECTORS, block, sums, c, panel * PANEL_ROW);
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
        multiply_tiling(GEMM_NEAR, rows, vectors, t);                                              \
    }
#define LIST_NEAR(rows, vectors) [(rows)-1][(vectors)-1] = near_##rows##x##vectors,

EACH_SHAPE(DEFINE_NEAR)
static void (*const near_kernels[TILE_ROWS][TILE_VECTORS])(const tiling *) = {
    EACH_SHAPE(LIST_NEAR)};

/* Only the usual heights have copies that prefetch. */

static __attribute__((noinline)) void walking_kernel(size_t rows, const tiling *t)
{
    if (rows == TILE_ROWS)
        multiply_tiling(GEMM_WALKING, TILE_ROWS, TILE_VECTORS, t);
    else if (rows == TILE_ROWS - 1)
        multiply_tiling(GEMM_WALKING, TILE_ROWS - 1, TILE_VECTORS, t);
    else if (rows == TILE_ROWS - 2)
        multiply_tiling(GEMM_WALKING, TILE_ROWS - 2, TILE_VECTORS, t);
    else
        near_kernels[rows - 1][TILE_VECTORS - 1](t);
}

static __attribute__((noinline)) void far_kernel(size_t rows, const tiling *t, lookahead ahead)
{
    if (rows == TILE_ROWS)
        multiply_far(TILE_ROWS, t, ahead);
    else if (rows == TILE_ROWS - 1)
        multiply_far(TILE_ROWS - 1, t, ahead);
    else
        near_kernels[rows - 1][TILE_VECTORS - 1](t);
}

static __attribute__((noinline)) void packing_kernel(size_t rows, const tiling *t)
{
    if (rows == TILE_ROWS) {
        multiply_packing(TILE_ROWS, t);
    } else if (rows == TILE_ROWS - 1) {
        multiply_packing(TILE_ROWS - 1, t);
    } else {
        pack(t->b, &t->block->unpacked, REAL, t->block->k, t->across * TILE_COLUMNS);
        near_kernels[rows - 1][TILE_VECTORS - 1](t);
    }
}

/* ---- A block ------------------------------------------------------------------------------- */

/* Chooses what a strip prefetches. The last strips of a block fetch the next block of B. If that is
 * packed already, each tile fetches a stretch of the matching panel; otherwise it fetches a line
 * from each of k / STEPS runs of the source. The earlier strips fetch the next strip's rows of A:
 * one row for each tile, or two if there are fewer tiles than rows. */
static lookahead look_ahead(const tiling *t, size_t rows, size_t strips_left)
{
    const gemm_runs *next = &t->block->next;
    size_t turns = t->block->k / STEPS, span = t->across * CACHE_LINE;
    const gemm_panels *panels = &t->block->next_panels;
    if (panels->data && strips_left < STEPS * PANEL_ROW / CACHE_LINE)
        return (lookahead){panels->data + strips_left * turns * CACHE_LINE, CACHE_LINE,
                           panels->panel, 0};
    if (next->count && turns) {
        size_t strips_across = divide_up(next->bytes, span);
        size_t first = strips_left / strips_across * turns,
               offset = strips_left % strips_across * span;
        if (first < next->count)
            return (lookahead){next->data + (ptrdiff_t)first * next->stride + offset, next->stride,
                               CACHE_LINE, 0};
    }
    ptrdiff_t a_row = t->block->a.row;
    return (lookahead){t->a + (ptrdiff_t)rows * a_row, STEPS * sizeof(real), a_row,
                       t->across < rows ? (ptrdiff_t)t->across * a_row : 0};
}

/* Strips differ in height by one at most: 13 rows are 5 + 4 + 4, since in 6 + 6 + 1 the last would
 * have too few accumulators to hide the FMA's latency. */
static void multiply_strips(const gemm_block *block)
{
    enum { MOST_STRIPS = 16 }; /* in one call, so that the edge finds their A still in cache */
    size_t strips = divide_up(block->m, TILE_ROWS);
    size_t height = block->m / strips, taller = block->m % strips;
    size_t whole = block->n / TILE_COLUMNS, rest = block->n % TILE_COLUMNS;
    const char *a = block->a.data;
    char *c = block->c.data;
    for (size_t i = 0, down; i < strips; i += down) {
        size_t rows = height + (i < taller), alike = (i < taller ? taller : strips) - i;
        bool packs = i == 0 && block->unpacked.data;
        down = (packs || block->reach == GEMM_FAR) && whole ? 1 : least(MOST_STRIPS, alike);
        tiling body = {block, &block->panels, a, c, 0, down, whole, LANES};
        if (whole && packs)
            packing_kernel(rows, &body);
        else if (whole && block->reach == GEMM_FAR)
            far_kernel(rows, &body, look_ahead(&body, rows, strips - 1 - i));
        else if (whole && block->reach == GEMM_WALKING)
            walking_kernel(rows, &body);
        else if (whole)
            near_kernels[rows - 1][TILE_VECTORS - 1](&body);
        if (rest) {
            size_t column = whole * PANEL_ROW;
            tiling edge = {block,  &block->edge, a, c + column,
                           column, down,         1, (rest - 1) % LANES + 1};
            near_kernels[rows - 1][(rest - 1) / LANES](&edge);
        }
        a += (ptrdiff_t)(down * rows) * block->a.row;
        c += (ptrdiff_t)(down * rows) * block->c.row;
    }
}

/* For a few strips over a B that is read in place from beyond L1. All strips use a panel before it
 * leaves, and a later one is on its way meanwhile. */
static void multiply_panels(const gemm_block *block)
{
    gemm_block piece = *block;
    for (size_t j = 0; j < block->n; j += TILE_COLUMNS) {
        piece.n = least(TILE_COLUMNS, block->n - j);
        multiply_strips(&piece);
        piece.panels.data += piece.panels.panel;
        piece.c.data += PANEL_ROW;
        piece.bias = piece.bias ? piece.bias + PANEL_ROW : NULL;
    }
}

static void multiply_by_tiles(const gemm_block *block)
{
    (block->reach == GEMM_WALKING ? multiply_panels : multiply_strips)(block);
}
