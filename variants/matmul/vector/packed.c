/* Packed: copy each tile of B into the order in which the patches read it.
 * In place, a patch's rows of B lie N floats apart: each is on another page, the prefetcher cannot
 * follow, and they may crowd into a few sets of the cache. In the copy they follow one another. The
 * copy is on the clock, and is used by every row of A. */
#include "variants/matmul/ladder.h"
#include "variants/simd/vector.h"

enum { PATCH_COLUMNS = VECTOR_REGISTERS / 8 * VF32_LANES }; /* as in registers.c */

/* Strips as wide as a patch, each with all its rows together. */
static void pack(size_t columns, size_t depth, size_t n, const float *b, float *strips)
{
    for (size_t p = 0; p < depth; p++) {
        size_t j = 0;
        for (; j + PATCH_COLUMNS <= columns; j += PATCH_COLUMNS)
            memcpy(&strips[j * depth + p * PATCH_COLUMNS], &b[p * n + j],
                   PATCH_COLUMNS * sizeof *b);
        if (j < columns)
            memcpy(&strips[j * depth + p * PATCH_COLUMNS], &b[p * n + j],
                   (columns - j) * sizeof *b);
    }
}

void SIMD_NAME(packed_multiply_band)(size_t first, size_t end, size_t m, size_t n, size_t k,
                                     const float *a, const float *b, float *c)
{
    _Alignas(64) float strips[TILE * TILE];
    for (size_t i = 0; i < m; i++)
        memset(&c[i * n + first], 0, (end - first) * sizeof *c);
    for (size_t j0 = first; j0 < end; j0 += TILE)
        for (size_t p0 = 0; p0 < k; p0 += TILE) {
            size_t j1 = smaller(j0 + TILE, end), depth = smaller(TILE, k - p0);
            pack(j1 - j0, depth, n, &b[p0 * n + j0], strips);
            for (size_t i = 0; i < m; i += PATCH_ROWS)
                for (size_t j = j0; j < j1; j += PATCH_COLUMNS) {
                    patch next = {.rows = smaller(PATCH_ROWS, m - i),
                                  .columns = smaller(PATCH_COLUMNS, j1 - j),
                                  .depth = depth,
                                  .a = &a[i * k + p0],
                                  .b = &strips[(j - j0) * depth],
                                  .c = &c[i * n + j],
                                  .a_pitch = k,
                                  .b_pitch = PATCH_COLUMNS,
                                  .c_pitch = n};
                    SIMD_NAME(registers_add_patch)(&next);
                }
        }
}

/* The rest is needed only once, and picks the build that the CPU can run. */
#ifdef SIMD_ISA_portable
static void multiply(const tb_call *call, size_t m, size_t n, size_t k, const float *a,
                     const float *b, float *c)
{
    SIMD_CHOOSE(packed_multiply_band, call->machine->isa)(0, n, m, n, k, a, b, c);
}

static tb_status run(tb_call *call)
{
    return for_each_product(call, multiply);
}

static const tb_variant packed = {
    .op = "matmul",
    .name = "packed",
    .summary = "each tile of B copied into the order of its use",
    .order = 10,
    .features = TB_STEP,
    .prepare = simd_name_isa,
    .run = run,
    .step = {"registers", "1024",
             "A copy has to be used many times to pay. With few rows it does not:\n"
             "tbench matmul --variant registers,packed --size 6x1024x1024,1024"},
};
TB_REGISTER(packed)
#endif
