/* The register tile of `paired`. Its instructions flush subnormals, unless it *widens* its operands
 * to f32 instead. */
#include "variants/gemm/vector/lookahead.h"
#include "variants/gemm/vector/pack_pairs.h"
#include "variants/gemm/vector/tiles.h"

enum { PAIR_TURN = 8 }; /* steps of k in one turn of the inner loop */

typedef struct {
    int rows, vectors; /* of sums, which in a folded tile have half as many columns each */
    bool is_folded, widens;
} pair_shape;

/* Once a folded tile has added up its lanes. */
SIMD_INLINE pair_shape unfolded(pair_shape shape)
{
    shape.vectors = shape.is_folded ? (shape.vectors + 1) / 2 : shape.vectors;
    shape.is_folded = false;
    return shape;
}

/* ---- Multiplying --------------------------------------------------------------------------- */

/* A's so many `steps` along k, again and again. An odd one is paired with a zero. */
SIMD_INLINE vu32 repeat_steps(const char *from, size_t steps)
{
    if (steps == GEMM_FOLDED_STEPS)
        return (vu32)vf32_load_repeated((const void *)from, 2);
    uint32_t pair = 0;
    memcpy(&pair, from, steps * HALF);
    return pair + (vu32){0};
}

SIMD_INLINE void add_pair_products(pair_shape shape, tile sums, const char *const a[],
                                   ptrdiff_t offset, size_t steps, const char *b)
{
    vu32 b_row[TILE_VECTORS];
    SIMD_UNROLL
    for (ptrdiff_t j = 0; j < shape.vectors; j++)
        b_row[j] = (vu32)load(REAL, b + j * VECTOR_BYTES, LANES);
    SIMD_UNROLL
    for (int i = 0; i < shape.rows; i++) {
        vu32 of_a = repeat_steps(a[i] + offset, steps);
        SIMD_UNROLL
        for (int j = 0; j < shape.vectors; j++)
            sums[i][j] = add_pairs_to(sums[i][j], of_a, b_row[j], shape.widens);
    }
}

SIMD_INLINE void unfold_tile(pair_shape shape, tile sums)
{
    EACH_SUM(shape.rows, unfolded(shape).vectors)
    sums[i][j] = vf32_add_pairs(sums[i][2 * j], sums[i][2 * j + (2 * j + 1 < shape.vectors)]);
}

/* A tile too small to hide the instruction's latency has a second set of sums. */
SIMD_INLINE void multiply_pair_tile(pair_shape shape, tile sums, const gemm_block *block,
                                    const char *const a[], const char *b, lookahead *ahead)
{
    bool is_small = shape.rows * shape.vectors < 12;
    ptrdiff_t steps = shape.is_folded ? GEMM_FOLDED_STEPS : 2, offset = 0;
    ptrdiff_t a_stride = steps * block->a.column, b_stride = steps / 2 * block->panels.row;
    tile odd_sums;
    EACH_SUM(shape.rows, shape.vectors)
    sums[i][j] = odd_sums[i][j] = (vector){0};
    for (size_t turns = block->k / PAIR_TURN; turns > 0; turns--) {
        if (ahead->pace)
            fetch_ahead(true, ahead);
        SIMD_UNROLL
        for (int i = 0; i < PAIR_TURN / steps; i++, offset += a_stride, b += b_stride) {
            __asm__("" : "+r"(offset), "+r"(b)); /* or each step gets pointers of its own */
            add_pair_products(shape, is_small && i % 2 ? odd_sums : sums, a, offset, (size_t)steps,
                              b);
        }
    }
    SIMD_NO_UNROLL
    for (size_t left = block->k % PAIR_TURN / (size_t)steps; left > 0;
         left--, offset += a_stride, b += b_stride)
        add_pair_products(shape, sums, a, offset, (size_t)steps, b);
    if (is_small) {
        EACH_SUM(shape.rows, shape.vectors)
        sums[i][j] += odd_sums[i][j];
    }
    if (shape.is_folded)
        unfold_tile(shape, sums);
    if (shape.is_folded && block->k & 2) {
        add_pair_products(unfolded(shape), sums, a, offset, 2, b);
        offset += GEMM_PAIR, b += block->panels.row;
    }
    if (block->k & 1)
        add_pair_products(unfolded(shape), sums, a, offset, 1, b);
}

/* ---- Storing ------------------------------------------------------------------------------- */

/* Where a tile's results go: to the output if the block has one, and otherwise to C. */
typedef struct {
    char *c, *out;
    const char *bias;
    size_t columns;
} pair_target;

/* Of a tile's columns, those in the `span` vectors from j on. */
SIMD_INLINE size_t columns_in(pair_shape shape, pair_target to, ptrdiff_t j, int span)
{
    return j + span < shape.vectors ? (size_t)span * LANES : to.columns - (size_t)j * LANES;
}

SIMD_INLINE vector load_term(pair_shape shape, pair_target to, const char *row, ptrdiff_t j)
{
    const void *from = row + j * LANES * HALF;
    return j + 1 < shape.vectors ? vf32_load_bf16(from)
                                 : vf32_load_bf16_partial(from, columns_in(shape, to, j, 1));
}

SIMD_INLINE void apply_half_epilogue(pair_shape shape, tile sums, const gemm_block *block,
                                     pair_target to)
{
    if (block->to_addend) {
        EACH_SUM(shape.rows, shape.vectors)
        sums[i][j] += load_term(shape, to, to.out + block->to_addend + i * block->out.row, j);
    }
    vector floor = floor_for(block->relu);
    EACH_SUM(shape.rows, shape.vectors)
    sums[i][j] = vf32_max(floor, sums[i][j] + load_term(shape, to, to.bias, j));
}

SIMD_INLINE bool has_subnormals(pair_shape shape, tile sums)
{
    vf32_lanes found = 0;
    EACH_SUM(shape.rows, shape.vectors)
    found = vf32_or_subnormals(found, sums[i][j]);
    return found;
}

SIMD_INLINE void narrow_tile(pair_shape shape, tile sums, ptrdiff_t out_row, pair_target to)
{
    EACH_SUM(shape.rows, shape.vectors)
    {
        void *at = to.out + i * out_row + j * LANES * HALF;
        if (shape.widens)
            vf32_store_bf16_partial(at, sums[i][j], columns_in(shape, to, j, 1));
        else if (j % 2 == 0)
            vector_store_bytes(at, pairs_narrow(sums[i][j], sums[i][j + (j + 1 < shape.vectors)]),
                               HALF * columns_in(shape, to, j, 2));
    }
}

/* A `wary` tile looks for subnormals that an earlier block or the epilogue has brought in. If it
 * finds one, it stores nothing and returns false. */
SIMD_INLINE bool store_pair_tile(pair_shape shape, tile sums, const gemm_block *block,
                                 pair_target to, bool is_wary)
{
    ptrdiff_t c_row = block->c.row;
    if (block->accumulate) {
        EACH_SUM(shape.rows, shape.vectors)
        sums[i][j] += load(REAL, to.c + i * c_row + j * VECTOR_BYTES, LANES);
    }
    if (!block->out.data) {
        EACH_SUM(shape.rows, shape.vectors)
        store(REAL, to.c + i * c_row + j * VECTOR_BYTES, sums[i][j], LANES);
        return true;
    }
    if (block->bias)
        apply_half_epilogue(shape, sums, block, to);
    if (is_wary && has_subnormals(shape, sums))
        return false;
    narrow_tile(shape, sums, block->out.row, to);
    return true;
}
