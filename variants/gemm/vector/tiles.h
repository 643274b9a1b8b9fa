/* A block of C, covered with register tiles. Each height and width of tile has its own copy of the
 * code, so the edges of a matrix waste no whole vector. */
#ifndef VARIANTS_GEMM_VECTOR_TILES_H
#define VARIANTS_GEMM_VECTOR_TILES_H

#include "variants/gemm/vector/lookahead.h"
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
            multiply_tile(reach, rows, vectors, sums, a, block->k, b, t->b->row);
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
SIMD_INLINE void multiply_far(bool into_l1, int rows, const tiling *t, lookahead ahead)
{
    const gemm_block *block = t->block;
    const real *a[TILE_ROWS];
    find_rows(rows, a, t->a, block->a.row);
    size_t depth = block->k, c_lines = (size_t)rows * ROW_LINES;
    c_lines = c_lines * STEPS <= depth ? c_lines : 0;
    for (size_t panel = 0; panel < t->across; panel++) {
        const char *b = t->b->data + (ptrdiff_t)panel * t->b->panel;
        char *c = t->c + panel * PANEL_ROW;
        if (c_lines == 0)
            prefetch_sums(rows, block, c);
        tile sums;
        EACH_SUM(rows, TILE_VECTORS)
        sums[i][j] = (vector){0};
        size_t p = 0;
        SIMD_NO_UNROLL
        for (size_t line = 0; line < c_lines; line++, p = next_turn(p)) {
            prefetch_line_of_sums(into_l1, block, c, line);
            fetch_ahead(into_l1, &ahead);
            take_turn(rows, sums, a, p, &b);
        }
        for (; p < depth - depth % STEPS; p = next_turn(p)) {
            fetch_ahead(into_l1, &ahead);
            take_turn(rows, sums, a, p, &b);
        }
        SIMD_NO_UNROLL
        for (; p < depth; p++, b += PANEL_ROW)
            add_outer_product(rows, TILE_VECTORS, sums, a, p, b);
        store_tile(rows, TILE_VECTORS, block, sums, c, panel * PANEL_ROW);
    }
}

/* One step of a whole tile, which reads B where it lies and packs it on the way. B is usually
 * in L2 by then. With AVX2, a short lead brings it from there before crowded rows evict it, and a
 * second prefetch covers the first line of an unaligned row. */
SIMD_INLINE void take_packing_step(int rows, tile sums, const real *const a[], size_t p,
                                   const char **from, ptrdiff_t b_row, char **to)
{
    enum { IS_AVX2 = VECTOR_BYTES == GEMM_AVX2_BYTES, PACKING_LEAD = IS_AVX2 ? 2 : 8 };
    prefetch_rows(1, *from + PACKING_LEAD * b_row, 0);
    if (IS_AVX2)
        __builtin_prefetch(*from + PACKING_LEAD * b_row);
    vector copy[TILE_VECTORS];
    SIMD_UNROLL
    for (ptrdiff_t j = 0; j < TILE_VECTORS; j++)
        copy[j] = load(REAL, *from + j * VECTOR_BYTES, LANES);
    add_outer_product(rows, TILE_VECTORS, sums, a, p, (const char *)copy);
    SIMD_UNROLL
    for (ptrdiff_t j = 0; j < TILE_VECTORS; j++)
        store(REAL, *to + j * VECTOR_BYTES, copy[j], LANES);
    *from += b_row;
    *to += PANEL_ROW;
    __asm__("" : "+r"(*from)); /* or else each step of a turn gets a pointer of its own */
}

/* The first strip of whole tiles packs B for the others. */
SIMD_INLINE void multiply_packing(int rows, const tiling *t)
{
    const gemm_block *block = t->block;
    const real *a[TILE_ROWS];
    find_rows(rows, a, t->a, block->a.row);
    ptrdiff_t b_row = block->unpacked.row;
    for (size_t panel = 0, depth = block->k; panel < t->across; panel++) {
        size_t column = t->column + panel * PANEL_ROW, p = 0;
        const char *from = block->unpacked.data + column;
        char *to = t->b->data + (ptrdiff_t)panel * t->b->panel, *c = t->c + panel * PANEL_ROW;
        tile sums;
        prefetch_sums(rows, block, c);
        EACH_SUM(rows, TILE_VECTORS)
        sums[i][j] = (vector){0};
        for (; p < depth - depth % STEPS; p = next_turn(p)) {
            SIMD_UNROLL
            for (size_t step = 0; step < STEPS; step++)
                take_packing_step(rows, sums, a, p + step, &from, b_row, &to);
        }
        SIMD_NO_UNROLL
        for (; p < depth; p++)
            take_packing_step(rows, sums, a, p, &from, b_row, &to);
        store_tile(rows, TILE_VECTORS, block, sums, c, column);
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

static __attribute__((noinline)) void far_kernel(size_t rows, const tiling *t, size_t strip,
                                                 size_t strips)
{
    const gemm_block *block = t->block;
    gemm_runs next_rows = {t->a + (ptrdiff_t)rows * block->a.row, block->a.row, rows,
                           block->k * sizeof(real)};
    lookahead ahead =
        look_ahead(&next_rows, &block->next, t->across * (block->k / STEPS), strip, strips);
    if (rows == TILE_ROWS && VECTOR_BYTES == CACHE_LINE && block->fetches_into_l1)
        multiply_far(true, TILE_ROWS, t, ahead);
    else if (rows == TILE_ROWS)
        multiply_far(false, TILE_ROWS, t, ahead);
    else if (rows == TILE_ROWS - 1)
        multiply_far(false, TILE_ROWS - 1, t, ahead);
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
        gemm_matrix b = gemm_from(t->block->unpacked, 0, t->column / sizeof(real));
        pack(t->b, &b, REAL, t->block->k, t->across * TILE_COLUMNS);
        near_kernels[rows - 1][TILE_VECTORS - 1](t);
    }
}

/* ---- A block ------------------------------------------------------------------------------- */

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
            far_kernel(rows, &body, i, strips);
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
static void multiply_walking(const gemm_block *block)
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
    (block->reach == GEMM_WALKING ? multiply_walking : multiply_strips)(block);
}

#endif
