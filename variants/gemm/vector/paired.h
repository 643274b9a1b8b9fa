/* A block of bf16, multiplied by an instruction that takes two steps of k at once, and so has twice
 * the speed of an FMA. Each group of rows first makes sure that no subnormal can arise. */
#include "variants/gemm/vector/pair_tile.h"

static bool may_store_subnormals(const gemm_block *block)
{
    gemm_matrix bias = {(char *)block->bias, 0, HALF};
    return block->accumulate || block->to_addend ||
           (bias.data && least_exponent(bias, 1, block->n) < LAST_BIT + SMALLEST_NORMAL);
}

/* ---- Tiles of one shape -------------------------------------------------------------------- */

/* Part of a block, from this row and column on. */
typedef struct {
    const gemm_block *block;
    size_t top, left, down, across; /* the last two count tiles */
    bool is_wary;
    lookahead ahead;
} pair_tiling;

typedef void pair_kernel(pair_tiling *t);

static void multiply_widened(const gemm_block *block, size_t top, size_t rows, size_t left,
                             size_t right);

SIMD_INLINE void multiply_pair_tiling(pair_shape shape, pair_tiling *t)
{
    const gemm_block *block = t->block;
    lookahead ahead = t->ahead;
    const char *panels = packed_address(block->panels, 0, t->left), *a[TILE_ROWS];
    const char *bias = block->bias ? block->bias + t->left * HALF : NULL;
    size_t columns = least(TILE_COLUMNS, block->n - t->left), rows = (size_t)shape.rows;
    for (size_t top = t->top; top < t->top + t->down * rows; top += rows) {
        SIMD_UNROLL
        for (size_t i = 0; i < rows; i++)
            a[i] = i ? a[i - 1] + block->a.row : gemm_from(block->a, top, 0).data;
        char *c = gemm_from(block->c, top, t->left).data;
        char *out = block->out.data ? gemm_from(block->out, top, t->left).data : c;
        const char *b = panels;
        for (size_t j = 0; j < t->across * TILE_COLUMNS; j += TILE_COLUMNS) {
            tile sums;
            multiply_pair_tile(shape, sums, block, a, b, &ahead);
            pair_target to = {c + j * sizeof(real), out + j * HALF, bias ? bias + j * HALF : NULL,
                              columns};
            if (!store_pair_tile(unfolded(shape), sums, block, to, t->is_wary))
                multiply_widened(block, top, rows, t->left + j, t->left + j + 1);
            b += block->panels.panel;
        }
    }
    t->ahead = ahead;
}

#define DEFINE_PAIRS(name, rows, vectors, is_folded, widens)                                       \
    static void name##_##rows##x##vectors(pair_tiling *t)                                          \
    {                                                                                              \
        multiply_pair_tiling((pair_shape){rows, vectors, is_folded, widens}, t);                   \
    }
#define DEFINE_PAIRED(rows, vectors) DEFINE_PAIRS(paired, rows, vectors, false, false)
#define DEFINE_FOLDED(rows, vectors) DEFINE_PAIRS(folded, rows, vectors, true, false)
#define LIST_PAIRED(rows, vectors) [(rows)-1][false][(vectors)-1] = paired_##rows##x##vectors,
#define LIST_FOLDED(rows, vectors) [(rows)-1][true][(vectors)-1] = folded_##rows##x##vectors,
#define EACH_FOLDED_SHAPE(X) EACH_HEIGHT(X, 1) EACH_HEIGHT(X, 2) EACH_HEIGHT(X, 3)

EACH_SHAPE(DEFINE_PAIRED)
EACH_FOLDED_SHAPE(DEFINE_FOLDED)

/* By whether a tile is folded, and by its vectors. */
typedef pair_kernel *const pair_kernels[2][TILE_VECTORS];
static pair_kernels kernels_by_height[TILE_ROWS] = {EACH_SHAPE(LIST_PAIRED)
                                                        EACH_FOLDED_SHAPE(LIST_FOLDED)};

DEFINE_PAIRS(widened, 1, 1, false, true)
DEFINE_PAIRS(widened, 1, 2, false, true)
DEFINE_PAIRS(widened, 1, 3, false, true)
DEFINE_PAIRS(widened, 1, 4, false, true)
DEFINE_PAIRS(widened_folded, 1, 1, true, true)
DEFINE_PAIRS(widened_folded, 1, 2, true, true)
DEFINE_PAIRS(widened_folded, 1, 3, true, true)
static pair_kernels widening_kernels = {
    {widened_1x1, widened_1x2, widened_1x3, widened_1x4},
    {widened_folded_1x1, widened_folded_1x2, widened_folded_1x3}};

/* For the panel that starts at this column. */
static inline pair_kernel *kernel_for(pair_kernels kernels, const gemm_block *block, size_t left)
{
    size_t columns = least(TILE_COLUMNS, block->n - left);
    bool is_folded = block->has_folded_edge && columns < TILE_COLUMNS;
    return kernels[is_folded][(columns - 1) / (is_folded ? LANES / 2 : LANES)];
}

/* ---- A block ------------------------------------------------------------------------------- */

static void multiply_widened(const gemm_block *block, size_t top, size_t rows, size_t left,
                             size_t right)
{
    for (; left < right; left += TILE_COLUMNS)
        kernel_for(widening_kernels, block, left)(
            &(pair_tiling){.block = block, .top = top, .left = left, .down = rows, .across = 1});
}

static void multiply_pair_group(pair_tiling *t, size_t rows)
{
    const gemm_block *block = t->block;
    gemm_exponent of_a = block->a.column == HALF ? least_exponent(gemm_from(block->a, t->top, 0),
                                                                  t->down * rows, block->k)
                                                 : block->a_exponent;
    if (!has_normal_products(of_a, block->b_exponent)) {
        multiply_widened(block, t->top, t->down * rows, 0, block->n);
        return;
    }
    t->left = 0, t->across = block->n / TILE_COLUMNS;
    if (t->across)
        kernel_for(kernels_by_height[rows - 1], block, 0)(t);
    t->left = t->across * TILE_COLUMNS, t->across = 1;
    if (t->left < block->n)
        kernel_for(kernels_by_height[rows - 1], block, t->left)(t);
}

/* Strips of one height go in groups, whose rows of A stay in L1 from their search to their use.
 * Each group prefetches the rows of the next, or its share of the next block. */
static void multiply_paired(const gemm_block *block)
{
    enum { GROUP_BYTES = 4096, MOST_STRIPS = 16 };
    size_t strips = divide_up(block->m, TILE_ROWS);
    size_t height = block->m / strips, taller = block->m % strips, row_bytes = block->k * HALF;
    size_t group = least(MOST_STRIPS, divide_up(GROUP_BYTES, TILE_ROWS * row_bytes));
    size_t turns = group * divide_up(block->n, TILE_COLUMNS) * (block->k / PAIR_TURN);
    pair_tiling t = {.block = block, .is_wary = may_store_subnormals(block)};
    for (size_t strip = 0; strip < strips; strip += t.down) {
        size_t rows = height + (strip < taller);
        t.down = least(group, (strip < taller ? taller : strips) - strip);
        if (block->reach == GEMM_FAR) {
            gemm_runs below = {gemm_from(block->a, t.top + t.down * rows, 0).data, block->a.row,
                               t.down * rows, row_bytes};
            t.ahead =
                look_ahead(&below, &block->next, turns, strip / group, divide_up(strips, group));
        }
        multiply_pair_group(&t, rows);
        t.top += t.down * rows;
    }
}
