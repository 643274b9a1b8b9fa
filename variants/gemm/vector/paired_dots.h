/* Inner products of bf16, two steps of k to a lane. The kernel copies A's few rows, and reads B
 * once, in place, four columns at a time. The first strip also searches those columns, and the
 * others follow only if no subnormal can arise. */
#include "variants/gemm/vector/dot_tile.h"
#include "variants/gemm/vector/subnormals.h"

/* One tile: some rows of the copy of A, and four columns of B. */
typedef struct {
    const gemm_block *block;
    size_t top, left;
    dot_columns b;
    dot_fetch fetch;
    gemm_exponent of_a;
} pair_dots;

typedef enum { TRUSTS, SEARCHES, WIDENS } pair_care;

/* Aligns the rows, and pads them with zeros to whole vectors. */
static gemm_exponent copy_halves(gemm_panels to, gemm_matrix from, size_t rows, size_t columns)
{
    smallest seen = nothing_seen();
    for (size_t i = 0; i < rows; i++, to.data += to.row)
        for (size_t j = 0; j < columns; j += VU16_LANES)
            *(vu16 *)(void *)(to.data + j * HALF) =
                seeing(&seen, load_halves(gemm_from(from, i, j).data, from.column, columns - j));
    return exponent_of(seen);
}

/* Of so many `steps` of k, from `offset` bytes along. */
SIMD_INLINE void add_pair_dots(int rows, pair_care care, dot_tile sums, const dot_rows a,
                               const dot_columns b, size_t offset, size_t steps, smallest *seen)
{
    vu32 b_columns[DOT_COLUMNS];
    SIMD_UNROLL
    for (int j = 0; j < DOT_COLUMNS; j++) {
        vu16 column = load_halves(b[j] + offset, HALF, steps);
        b_columns[j] = (vu32)(care == SEARCHES ? seeing(seen, column) : column);
    }
    SIMD_UNROLL
    for (int i = 0; i < rows; i++) {
        vu32 row = (vu32)load_halves(a[i] + offset, HALF, VU16_LANES);
        vector *sum = sums_of_row(sums, i);
        SIMD_UNROLL
        for (int j = 0; j < DOT_COLUMNS; j++)
            sum[j] = add_pairs_to(sum[j], row, b_columns[j], care == WIDENS);
    }
}

/* A search that finds a risk stores nothing, and returns false. */
SIMD_INLINE bool multiply_pair_dots(int rows, pair_care care, const pair_dots *at)
{
    const gemm_block *block = at->block;
    dot_rows a;
    SIMD_UNROLL
    for (int i = 0; i < rows; i++) {
        a[i] = i ? a[i - 1] + block->panels.row
                 : block->panels.data + (ptrdiff_t)at->top * block->panels.row;
        __asm__("" : "+r"(a[i])); /* or gcc works it out again in every step */
    }
    dot_columns b = {at->b[0], at->b[1], at->b[2], at->b[3]};
    dot_tile sums;
    SIMD_UNROLL
    for (int i = 0; i < rows * DOT_COLUMNS; i++)
        sums[i] = (vector){0};

    smallest seen = nothing_seen();
    dot_fetch fetch = at->fetch;
    size_t rest = block->k % VU16_LANES, end = (block->k - rest) * HALF;
    SIMD_NO_UNROLL
    for (size_t offset = 0; offset < end; offset += VECTOR_BYTES) {
        if (fetch.pace)
            prefetch_columns((dot_shape){rows, DOT_COLUMNS}, b, &fetch);
        add_pair_dots(rows, care, sums, a, b, offset, VU16_LANES, &seen);
    }
    if (rest)
        add_pair_dots(rows, care, sums, a, b, end, rest, &seen);
    if (care == SEARCHES && !has_normal_products(at->of_a, exponent_of(seen)))
        return false;

    gemm_matrix c = gemm_from(block->c, at->top, at->left);
    bool accumulate = block->accumulate;
    SIMD_UNROLL
    for (int i = 0; i < rows; i++)
        store_dots((real *)(void *)(c.data + i * c.row), sums_of_row(sums, i), DOT_COLUMNS,
                   accumulate);
    return true;
}

typedef bool pair_dots_kernel(const pair_dots *at);

#define DEFINE_PAIR_DOTS(care, rows)                                                               \
    static bool pair_dots_##care##_##rows(const pair_dots *at)                                     \
    {                                                                                              \
        return multiply_pair_dots(rows, care, at);                                                 \
    }
#define LIST_PAIR_DOTS(care, rows) [care][(rows)-1] = pair_dots_##care##_##rows,
#define EACH_PAIR_HEIGHT(X, care) X(care, 1) X(care, 2) X(care, 3) X(care, 4) X(care, 5) X(care, 6)
#define EACH_PAIR_DOTS(X) EACH_PAIR_HEIGHT(X, TRUSTS) EACH_PAIR_HEIGHT(X, SEARCHES) X(WIDENS, 1)

EACH_PAIR_DOTS(DEFINE_PAIR_DOTS)
static pair_dots_kernel *const pair_dots_kernels[][DOT_ROWS] = {EACH_PAIR_DOTS(LIST_PAIR_DOTS)};

/* Each strip prefetches its share of some later columns, so that B comes at an even pace. C's rows
 * have room for a whole last tile. */
static void multiply_paired_dots(const gemm_block *block)
{
    size_t strips = divide_up(block->m, DOT_ROWS), bytes = block->k * HALF;
    size_t height = block->m / strips, taller = block->m % strips, share = divide_up(bytes, strips);
    dot_fetch first = {
        .lead = (ptrdiff_t)(DOT_COLUMNS * divide_up(DOT_LEAD, bytes)) * block->b.column,
        .pace = block->reach == GEMM_NEAR ? 0 : (ptrdiff_t)divide_up(CACHE_LINE, strips)};
    pair_dots at = {.block = block,
                    .of_a = copy_halves(block->panels, block->a, block->m, block->k)};
    for (; at.left < block->n; at.left += DOT_COLUMNS) {
        for (size_t j = 0; j < DOT_COLUMNS; j++) /* the last stands in for any that are missing */
            at.b[j] = gemm_from(block->b, 0, least(at.left + j, block->n - 1)).data;
        at.top = 0, at.fetch = first;
        for (size_t strip = 0; strip < strips; strip++, at.fetch.lead += (ptrdiff_t)share) {
            size_t rows = height + (strip < taller);
            if (!pair_dots_kernels[strip ? TRUSTS : SEARCHES][rows - 1](&at))
                break;
            at.top += rows;
        }
        for (; at.top < block->m; at.top++)
            pair_dots_kernels[WIDENS][0](&at);
    }
}
