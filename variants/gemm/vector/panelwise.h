/* A block of C, a panel at a time, for an A that is short enough to stay in the near caches. The
 * first strip of tiles packs a panel of B into L1, and the others use it there while they prefetch
 * the next. So B passes through L2 only once, and its copy not at all. */
#include "variants/gemm/vector/tiles.h"

/* The rest of the next panel. Each turn of a tile prefetches a row of it, or two in a hurry. */
typedef struct {
    const char *at;
    size_t strips; /* still needed to fetch it */
    bool hurries;
} next_panel;

SIMD_INLINE void fetch_panel_rows(const char *first, ptrdiff_t to_second)
{
    for (int last = PANEL_ROW - 1; last >= 0; last -= CACHE_LINE) {
        prefetch(first + last);
        prefetch(first + to_second + last);
    }
}

/* Tiles of one height, down a packed panel. Once the next panel has come, they go on prefetching
 * one address, which costs less than a call of another kernel. */
SIMD_INLINE void multiply_fetching(int rows, const tiling *t, next_panel *next)
{
    const gemm_block *block = t->block;
    size_t depth = block->k, c_lines = least((size_t)rows * ROW_LINES, depth / STEPS);
    const char *a_strip = t->a, *ahead = next->at;
    char *c = t->c;
    for (size_t strip = 0; strip < t->down; strip++) {
        const real *a[TILE_ROWS];
        find_rows(rows, a, a_strip, block->a.row);
        const char *b = t->b->data;
        ptrdiff_t b_row = strip < next->strips ? block->unpacked.row : 0;
        ptrdiff_t to_second = next->hurries ? b_row : 0, pace = b_row + to_second;
        tile sums;
        EACH_SUM(rows, TILE_VECTORS)
        sums[i][j] = (vector){0};
        size_t p = 0;
        SIMD_NO_UNROLL
        for (size_t line = 0; line < c_lines; line++, p = next_turn(p), ahead += pace) {
            prefetch_line_of_sums(true, block, c, line);
            fetch_panel_rows(ahead, to_second);
            take_turn(rows, sums, a, p, &b);
        }
        for (; p < depth - depth % STEPS; p = next_turn(p), ahead += pace) {
            fetch_panel_rows(ahead, to_second);
            take_turn(rows, sums, a, p, &b);
        }
        SIMD_NO_UNROLL
        for (; p < depth; p++, b += PANEL_ROW)
            add_outer_product(rows, TILE_VECTORS, sums, a, p, b);
        store_tile(rows, TILE_VECTORS, block, sums, c, t->column);
        a_strip += rows * block->a.row;
        c += rows * block->c.row;
    }
    next->at = ahead;
    next->strips -= least(next->strips, t->down);
}

/* Only the usual heights have copies that prefetch. */
static __attribute__((noinline)) void fetching_kernel(size_t rows, const tiling *t,
                                                      next_panel *next)
{
    if (rows == TILE_ROWS)
        multiply_fetching(TILE_ROWS, t, next);
    else if (rows == TILE_ROWS - 1)
        multiply_fetching(TILE_ROWS - 1, t, next);
    else if (rows == TILE_ROWS - 2)
        multiply_fetching(TILE_ROWS - 2, t, next);
    else
        near_kernels[rows - 1][TILE_VECTORS - 1](t);
}

/* All strips of the whole panel at `column`. A tile has a turn for every STEPS rows, so STEPS
 * strips prefetch the whole panel at `ahead`. They hurry if they are too few. */
static void multiply_panel(const gemm_block *block, size_t column, const char *ahead)
{
    size_t strips = divide_up(block->m, TILE_ROWS);
    size_t height = block->m / strips, taller = block->m % strips;
    bool hurries = strips <= STEPS;
    next_panel next = {ahead, hurries ? STEPS / 2 : STEPS, hurries};
    tiling t = {block, &block->panels, block->a.data, block->c.data + column, column, 1, 1, LANES};
    for (size_t i = 0; i < strips; i += t.down) {
        size_t rows = height + (i < taller);
        if (i == 0) {
            packing_kernel(rows, &t);
        } else {
            t.down = (i < taller ? taller : strips) - i;
            fetching_kernel(rows, &t, &next);
        }
        t.a += (ptrdiff_t)(t.down * rows) * block->a.row;
        t.c += (ptrdiff_t)(t.down * rows) * block->c.row;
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
