/* A block of C, a panel at a time, for an A that is short enough to stay in the near caches. The
 * first strip of tiles packs a panel of B into L1, and the others use it there while they prefetch
 * the next. So B passes through L2 only once, and its copy not at all. */
#include "variants/gemm/vector/tiles.h"

/* A tile that also prefetches so many rows of a panel in each turn, from `ahead` down. */
SIMD_INLINE void multiply_fetching(int fetched_rows, int rows, const tiling *t, const char *ahead)
{
    const gemm_block *block = t->block;
    const real *a[TILE_ROWS];
    find_rows(rows, a, t->a, block->a.row);
    const char *b = t->b->data;
    ptrdiff_t b_row = block->unpacked.row;
    size_t depth = block->k, p = 0;
    tile sums;
    EACH_SUM(rows, TILE_VECTORS)
    sums[i][j] = (vector){0};
    for (; p < depth - depth % STEPS; p = next_turn(p), ahead += fetched_rows * b_row) {
        SIMD_UNROLL
        for (int i = 0; i < fetched_rows; i++)
            for (int last = PANEL_ROW - 1; last >= 0; last -= CACHE_LINE)
                prefetch(ahead + i * b_row + last);
        take_turn(rows, sums, a, p, &b);
    }
    SIMD_NO_UNROLL
    for (; p < depth; p++, b += PANEL_ROW)
        add_outer_product(rows, TILE_VECTORS, sums, a, p, b);
    store_tile(rows, TILE_VECTORS, block, sums, t->c, t->column);
}

enum { MOST_FETCHED_ROWS = 2 };

/* Only the usual heights have copies that prefetch. */
#define EACH_FETCHING(X) X(1, 4) X(1, 5) X(1, 6) X(2, 4) X(2, 5) X(2, 6)
#define DEFINE_FETCHING(fetched_rows, rows)                                                        \
    static void fetching_##fetched_rows##_##rows(const tiling *t, const char *ahead)               \
    {                                                                                              \
        multiply_fetching(fetched_rows, rows, t, ahead);                                           \
    }
#define LIST_FETCHING(fetched_rows, rows) [fetched_rows][rows] = fetching_##fetched_rows##_##rows,

EACH_FETCHING(DEFINE_FETCHING)
static void (*const fetching_kernels[MOST_FETCHED_ROWS + 1][TILE_ROWS + 1])(const tiling *,
                                                                            const char *) = {
    EACH_FETCHING(LIST_FETCHING)};

/* All strips of the whole panel at `column`. Between them they prefetch the panel at `ahead`, which
 * takes STEPS rows for each turn of one tile, and they hurry if they are too few. */
static void multiply_panel(const gemm_block *block, size_t column, const char *ahead)
{
    size_t strips = divide_up(block->m, TILE_ROWS), unfetched = STEPS;
    size_t height = block->m / strips, taller = block->m % strips;
    tiling t = {block, &block->panels, block->a.data, block->c.data + column, column, 1, 1, LANES};
    for (size_t i = 0; i < strips; i++) {
        size_t rows = height + (i < taller);
        size_t fetched = least(MOST_FETCHED_ROWS, divide_up(unfetched, strips - i));
        if (i == 0) {
            packing_kernel(rows, &t);
        } else if (fetching_kernels[fetched][rows]) {
            prefetch_sums(TILE_ROWS, block, t.c);
            fetching_kernels[fetched][rows](&t, ahead);
            ahead += (ptrdiff_t)(fetched * (block->k / STEPS)) * block->unpacked.row;
            unfetched -= fetched;
        } else {
            prefetch_sums(TILE_ROWS, block, t.c);
            near_kernels[rows - 1][TILE_VECTORS - 1](&t);
        }
        t.a += (ptrdiff_t)rows * block->a.row;
        t.c += (ptrdiff_t)rows * block->c.row;
    }
}

static void multiply_panelwise(const gemm_block *block)
{
    size_t whole = block->n / TILE_COLUMNS, rest = block->n % TILE_COLUMNS;
    for (size_t panel = 0; panel < whole; panel++)
        multiply_panel(block, panel * PANEL_ROW,
                       panel + 1 < whole || rest ? block->unpacked.data + (panel + 1) * PANEL_ROW
                                                 : block->next.data);
    if (rest == 0)
        return;
    gemm_block edge = *block;
    gemm_matrix b = gemm_from(block->unpacked, 0, block->n - rest);
    edge.n = rest;
    edge.edge = block->panels;
    edge.c.data += whole * PANEL_ROW;
    edge.bias = block->bias ? block->bias + whole * PANEL_ROW : NULL;
    pack(&edge.edge, &b, REAL, block->k, rest);
    multiply_strips(&edge);
}
