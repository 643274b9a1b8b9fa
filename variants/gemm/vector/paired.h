/* Register tiles for bf16, whose instruction takes two steps of k at once and so has twice the
 * speed of an FMA.
 *
 * That instruction flushes subnormals, which `fast` must not. So each strip of tiles first makes
 * sure that none can arise. If one might, its rows are widened and multiplied by FMAs instead. */
#include "variants/gemm/vector/lookahead.h"
#include "variants/gemm/vector/pack_pairs.h"
#include "variants/gemm/vector/tiles.h"

/* A bf16 with the exponent field e is a multiple of 2^(e - 134). If every product is a multiple of
 * the smallest normal number, 2^-126, then so is every sum, however it is rounded. */
static inline bool stays_normal(gemm_exponent a, gemm_exponent b)
{
    return a > 0 && b > 0 && a + b >= 2 * 134 - 126;
}

/* Tiles of one shape that cover part of a block, from this row and column on. */
typedef struct {
    const gemm_block *block;
    size_t top, left, down, across;
} paired_tiling;

/* ---- One tile ------------------------------------------------------------------------------ */

/* `bytes` are those of a pair, or of half of one in the last step of an odd k. */
SIMD_INLINE void add_pair_products(bool widens, int rows, int vectors, tile sums,
                                   const char *const a[], ptrdiff_t offset, size_t bytes,
                                   const char *b)
{
    vu32 b_row[TILE_VECTORS];
    SIMD_UNROLL
    for (ptrdiff_t j = 0; j < vectors; j++)
        b_row[j] = (vu32)load(REAL, b + j * VECTOR_BYTES, LANES);
    SIMD_UNROLL
    for (int i = 0; i < rows; i++) {
        uint32_t pair = 0;
        memcpy(&pair, a[i] + offset, bytes);
        vu32 a_pair = pair + (vu32){0};
        SIMD_UNROLL
        for (int j = 0; j < vectors; j++)
            sums[i][j] = widens
                             ? sums[i][j] + vf32_fma(pairs_first(a_pair), pairs_first(b_row[j]),
                                                     pairs_second(a_pair) * pairs_second(b_row[j]))
                             : pairs_accumulate(sums[i][j], a_pair, b_row[j]);
    }
}

/* A tile too small to hide the instruction's latency keeps the odd steps' sums apart. */
SIMD_INLINE void multiply_pair_tile(bool widens, int rows, int vectors, tile sums,
                                    const gemm_block *block, const char *const a[], const char *b,
                                    lookahead *ahead)
{
    bool is_small = rows * vectors < 12;
    ptrdiff_t a_step = 2 * block->a.column, b_row = block->panels.row, offset = 0;
    tile odd_sums;
    EACH_SUM(rows, vectors)
    sums[i][j] = odd_sums[i][j] = (vector){0};
    for (size_t turns = block->k / 2 / STEPS; turns > 0; turns--) {
        if (ahead->pace)
            fetch_ahead(false, ahead);
        SIMD_UNROLL
        for (size_t step = 0; step < STEPS; step++, offset += a_step, b += b_row) {
            __asm__("" : "+r"(offset), "+r"(b)); /* or each step gets pointers of its own */
            add_pair_products(widens, rows, vectors, is_small && step % 2 ? odd_sums : sums, a,
                              offset, sizeof(uint32_t), b);
        }
    }
    SIMD_NO_UNROLL
    for (size_t steps = block->k / 2 % STEPS; steps > 0; steps--, offset += a_step, b += b_row)
        add_pair_products(widens, rows, vectors, sums, a, offset, sizeof(uint32_t), b);
    if (block->k % 2)
        add_pair_products(widens, rows, vectors, sums, a, offset, HALF, b);
    if (is_small) {
        EACH_SUM(rows, vectors)
        sums[i][j] += odd_sums[i][j];
    }
}

/* Of a tile that has so many columns, those in the `span` vectors from j on. */
SIMD_INLINE size_t columns_in(int vectors, size_t columns, ptrdiff_t j, int span)
{
    return j + span < vectors ? (size_t)span * LANES : columns - (size_t)j * LANES;
}

SIMD_INLINE void apply_half_epilogue(int rows, int vectors, tile sums, const gemm_block *block,
                                     const char *out, size_t left, size_t columns)
{
    if (block->to_addend) {
        EACH_SUM(rows, vectors)
        sums[i][j] += load(TB_BF16, out + block->to_addend + i * block->out.row + j * LANES * HALF,
                           columns_in(vectors, columns, j, 1));
    }
    vector floor = floor_for(block->relu);
    SIMD_UNROLL
    for (ptrdiff_t j = 0; j < vectors; j++) {
        vector bias = load(TB_BF16, block->bias + left * HALF + j * LANES * HALF,
                           columns_in(vectors, columns, j, 1));
        SIMD_UNROLL
        for (int i = 0; i < rows; i++)
            sums[i][j] = vf32_max(floor, sums[i][j] + bias);
    }
}

SIMD_INLINE bool has_subnormals(int rows, int vectors, tile sums)
{
    unsigned lanes = 0;
    EACH_SUM(rows, vectors)
    lanes |= vf32_subnormals(sums[i][j]);
    return lanes;
}

SIMD_INLINE void narrow_tile(bool widens, int rows, int vectors, tile sums, char *out,
                             ptrdiff_t out_row, size_t columns)
{
    EACH_SUM(rows, vectors)
    {
        char *to = out + i * out_row + j * LANES * HALF;
        if (widens)
            store(TB_BF16, to, sums[i][j], columns_in(vectors, columns, j, 1));
        else if (j % 2 == 0)
            vector_store_bytes(to, pairs_narrow(sums[i][j], sums[i][j + (j + 1 < vectors)]),
                               HALF * columns_in(vectors, columns, j, 2));
    }
}

/* Stores a tile as sums or as output. An earlier block or the epilogue may have brought in a
 * subnormal, and then a tile that does not widen stores no output and returns false. */
SIMD_INLINE bool store_pair_tile(bool widens, int rows, int vectors, tile sums,
                                 const gemm_block *block, size_t top, size_t left)
{
    size_t columns = least(TILE_COLUMNS, block->n - left);
    if (block->accumulate) {
        const char *c = gemm_from(block->c, top, left).data;
        EACH_SUM(rows, vectors)
        sums[i][j] += load(REAL, c + i * block->c.row + j * VECTOR_BYTES, LANES);
    }
    if (!block->out.data) {
        gemm_matrix c = gemm_from(block->c, top, left);
        EACH_SUM(rows, vectors)
        store(REAL, c.data + i * c.row + j * VECTOR_BYTES, sums[i][j], LANES);
        return true;
    }
    char *out = gemm_from(block->out, top, left).data;
    if (block->bias)
        apply_half_epilogue(rows, vectors, sums, block, out, left, columns);
    if (!widens && (block->accumulate || block->bias) && has_subnormals(rows, vectors, sums))
        return false;
    narrow_tile(widens, rows, vectors, sums, out, block->out.row, columns);
    return true;
}

SIMD_INLINE bool take_pair_tile(bool widens, int rows, int vectors, const gemm_block *block,
                                size_t top, size_t left, lookahead *ahead)
{
    const char *a[TILE_ROWS];
    SIMD_UNROLL
    for (int i = 0; i < rows; i++)
        a[i] = gemm_from(block->a, top + (size_t)i, 0).data;
    tile sums;
    multiply_pair_tile(widens, rows, vectors, sums, block, a,
                       packed_address(block->panels, 0, left), ahead);
    return store_pair_tile(widens, rows, vectors, sums, block, top, left);
}

/* ---- Many tiles ---------------------------------------------------------------------------- */

/* Between two rows and two columns, without the instructions that flush. */
static __attribute__((noinline)) void multiply_widened(const gemm_block *block, size_t top,
                                                       size_t bottom, size_t left, size_t right)
{
    lookahead none = {0};
    for (; left < right; left += TILE_COLUMNS)
        for (size_t row = top; row < bottom; row++) {
            SIMD_UNROLL
            for (int vectors = 1; vectors <= TILE_VECTORS; vectors++)
                if (divide_up(least(TILE_COLUMNS, block->n - left), LANES) == (size_t)vectors)
                    take_pair_tile(true, 1, vectors, block, row, left, &none);
        }
}

SIMD_INLINE void multiply_pair_tiling(int rows, int vectors, const paired_tiling *t,
                                      lookahead *shared)
{
    const gemm_block *restrict block = t->block;
    lookahead ahead = *shared;
    size_t bottom = t->top + t->down * (size_t)rows, right = t->left + t->across * TILE_COLUMNS;
    for (size_t top = t->top; top < bottom; top += (size_t)rows)
        for (size_t left = t->left; left < right; left += TILE_COLUMNS)
            if (!take_pair_tile(false, rows, vectors, block, top, left, &ahead))
                multiply_widened(block, top, top + (size_t)rows, left, left + 1);
    *shared = ahead;
}

#define DEFINE_PAIRED(rows, vectors)                                                               \
    static void paired_##rows##x##vectors(const paired_tiling *t, lookahead *ahead)                \
    {                                                                                              \
        multiply_pair_tiling(rows, vectors, t, ahead);                                             \
    }
#define LIST_PAIRED(rows, vectors) [(rows)-1][(vectors)-1] = paired_##rows##x##vectors,

EACH_SHAPE(DEFINE_PAIRED)
static void (*const paired_kernels[TILE_ROWS][TILE_VECTORS])(const paired_tiling *, lookahead *) = {
    EACH_SHAPE(LIST_PAIRED)};

/* So many strips of equal height, from row `top` on. */
static void multiply_pair_strips(const gemm_block *block, size_t top, size_t rows, size_t down,
                                 lookahead *ahead)
{
    gemm_exponent of_a = block->a.column == HALF
                             ? least_exponent(gemm_from(block->a, top, 0), down * rows, block->k)
                             : block->a_exponent;
    if (!stays_normal(of_a, block->b_exponent)) {
        multiply_widened(block, top, top + down * rows, 0, block->n);
        return;
    }
    size_t vectors = divide_up(block->n, LANES), whole = vectors / TILE_VECTORS;
    if (whole)
        paired_kernels[rows - 1][TILE_VECTORS - 1](&(paired_tiling){block, top, 0, down, whole},
                                                   ahead);
    if (vectors % TILE_VECTORS)
        paired_kernels[rows - 1][vectors % TILE_VECTORS - 1](
            &(paired_tiling){block, top, whole * TILE_COLUMNS, down, 1}, ahead);
}

/* Strips go in groups, whose rows of A stay in L1 from their search to their use. Each group
 * prefetches the rows of the next, or its share of the next block. */
static void multiply_paired(const gemm_block *block)
{
    enum { GROUP_BYTES = 4096, MOST_STRIPS = 16 };
    size_t strips = divide_up(block->m, TILE_ROWS);
    size_t height = block->m / strips, taller = block->m % strips, row_bytes = block->k * HALF;
    size_t group = least(MOST_STRIPS, divide_up(GROUP_BYTES, TILE_ROWS * row_bytes));
    size_t turns = group * divide_up(block->n, TILE_COLUMNS) * (block->k / 2 / STEPS);
    for (size_t strip = 0, top = 0; strip < strips;) {
        size_t rows = height + (strip < taller);
        size_t down = least(group, (strip < taller ? taller : strips) - strip);
        lookahead ahead = {0};
        if (block->reach == GEMM_FAR) {
            gemm_runs below = {gemm_from(block->a, top + down * rows, 0).data, block->a.row,
                               down * rows, row_bytes};
            ahead =
                look_ahead(&below, &block->next, turns, strip / group, divide_up(strips, group));
        }
        multiply_pair_strips(block, top, rows, down, &ahead);
        strip += down;
        top += down * rows;
    }
}
