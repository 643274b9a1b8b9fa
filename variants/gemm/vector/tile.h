/* The register tile: a few rows of C, a few vectors wide, stay in registers while outer products of
 * a column of A and a row of B are added to them. */
#include "variants/gemm/vector/real.h"

enum {
    PANEL_ROW = TILE_VECTORS * VECTOR_BYTES,
    ROW_LINES = (PANEL_ROW + CACHE_LINE - 1) / CACHE_LINE,
    WALKING_LEAD = 2 * PANEL_ROW,
    PANEL_LEAD = 8 * PANEL_ROW,
    STEPS = 4, /* of k in one turn of the inner loop */
};

typedef vector tile[TILE_ROWS][TILE_VECTORS];

/* Loops over row i and vector j. */
// clang-format off
#define EACH_SUM(rows, vectors)                                                                    \
    SIMD_UNROLL for (ptrdiff_t i = 0; i < (rows); i++)                                             \
    SIMD_UNROLL for (ptrdiff_t j = 0; j < (vectors); j++)
// clang-format on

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

/* The empty statement hides the index from the compiler, which would otherwise advance each row of
 * A by itself. Where two threads share a core, those additions take slots from the multiply-adds.
 */
SIMD_INLINE size_t next_turn(size_t p)
{
    p += STEPS;
    __asm__("" : "+r"(p));
    return p;
}

/* One turn of a whole tile over a packed panel, from step p on. */
SIMD_INLINE void take_turn(int rows, tile sums, const real *const a[], size_t p, const char **b)
{
    SIMD_UNROLL
    for (size_t step = 0; step < STEPS; step++, *b += PANEL_ROW) {
        if (VECTOR_BYTES == GEMM_AVX2_BYTES) /* which has the load slots for it */
            __builtin_prefetch(*b + PANEL_LEAD);
        add_outer_product(rows, TILE_VECTORS, sums, a, p + step, *b);
    }
}

SIMD_INLINE void prefetch_rows(int rows, const char *data, ptrdiff_t row)
{
    SIMD_UNROLL
    for (int i = 0; i < rows; i++)
        for (int last = PANEL_ROW - 1; last >= 0; last -= CACHE_LINE)
            __builtin_prefetch(data + i * row + last);
}

/* A tile's C, and its addend. */
SIMD_INLINE void prefetch_sums(int rows, const gemm_block *block, const char *c)
{
    prefetch_rows(rows, c, block->c.row);
    if (block->to_addend)
        prefetch_rows(rows, c + block->to_addend, block->c.row);
}

/* One line of a tile's C, and of its addend. A deep tile asks for those in its first turns, since
 * all at once would stall its loads of B. */
SIMD_INLINE void prefetch_line_of_sums(bool into_l1, const gemm_block *block, const char *c,
                                       size_t line)
{
    c += (ptrdiff_t)(line / ROW_LINES) * block->c.row + PANEL_ROW - 1 -
         (ptrdiff_t)(line % ROW_LINES) * CACHE_LINE;
    prefetch_far(into_l1, c);
    prefetch_far(into_l1, c + block->to_addend);
}

SIMD_INLINE void multiply_tile(gemm_reach reach, int rows, int vectors, tile sums,
                               const real *const a[], size_t depth, const char *b, ptrdiff_t b_row)
{
    /* A tile too small to hide the FMA's latency keeps the odd steps' sums apart. */
    bool is_small = rows * vectors <= 6;
    tile odd_sums;
    EACH_SUM(rows, vectors)
    sums[i][j] = odd_sums[i][j] = (vector){0};
    size_t p = 0;
    for (; p < depth - depth % STEPS; p += STEPS) {
        SIMD_UNROLL
        for (size_t step = 0; step < STEPS; step++, b += b_row) {
            if (reach == GEMM_WALKING)
                prefetch_rows(1, b + WALKING_LEAD, 0);
            add_outer_product(rows, vectors, is_small && step % 2 ? odd_sums : sums, a, p + step,
                              b);
        }
    }
    SIMD_NO_UNROLL
    for (; p < depth; p++, b += b_row)
        add_outer_product(rows, vectors, sums, a, p, b);
    if (is_small) {
        EACH_SUM(rows, vectors)
        sums[i][j] += odd_sums[i][j];
    }
}

/* All loads come before all stores: rows 4 KiB apart would look to the CPU as if they overlapped.
 */
SIMD_INLINE void store_tile(int rows, int vectors, const gemm_block *block, tile sums, char *c,
                            size_t column)
{
    ptrdiff_t c_row = block->c.row;
    if (block->accumulate) {
        EACH_SUM(rows, vectors)
        sums[i][j] += load(REAL, c + i * c_row + j * VECTOR_BYTES, LANES);
    }
    if (block->to_addend) {
        EACH_SUM(rows, vectors)
        sums[i][j] += load(REAL, c + block->to_addend + i * c_row + j * VECTOR_BYTES, LANES);
    }
    if (block->bias) {
        vector floor = floor_for(block->relu);
        const char *bias = block->bias + column;
        EACH_SUM(rows, vectors)
        sums[i][j] = VECTOR(max)(floor, sums[i][j] + load(REAL, bias + j * VECTOR_BYTES, LANES));
    }
    EACH_SUM(rows, vectors)
    store(REAL, c + i * c_row + j * VECTOR_BYTES, sums[i][j], LANES);
}

/* The same additions for the last vector of each row, where only `lanes` are in use. */
static __attribute__((noinline)) void complete_ragged(int rows, size_t lanes,
                                                      const gemm_block *block, vector last[],
                                                      const char *c, size_t column)
{
    for (int i = 0; i < rows && block->accumulate; i++)
        last[i] += load(REAL, c + i * block->c.row, lanes % LANES);
    for (int i = 0; i < rows && block->to_addend; i++)
        last[i] += load(REAL, c + block->to_addend + i * block->c.row, lanes % LANES);
    for (int i = 0; i < rows && block->bias; i++)
        last[i] = VECTOR(max)(floor_for(block->relu),
                              last[i] + load(REAL, block->bias + column, lanes % LANES));
}

/* Each row's last vector goes out in pieces: a half, a quarter and so on. */
SIMD_INLINE void store_ragged_tile(int rows, int vectors, size_t lanes, const gemm_block *block,
                                   tile sums, char *c, size_t column)
{
    ptrdiff_t c_row = block->c.row;
    vector last[TILE_ROWS];
    store_tile(rows, vectors - 1, block, sums, c, column);
    c += (ptrdiff_t)(vectors - 1) * VECTOR_BYTES;
    SIMD_UNROLL
    for (int i = 0; i < rows; i++)
        last[i] = sums[i][vectors - 1];
    if (block->accumulate || block->bias)
        complete_ragged(rows, lanes, block, last, c, column + (size_t)(vectors - 1) * VECTOR_BYTES);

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
