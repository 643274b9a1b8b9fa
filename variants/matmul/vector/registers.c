/* Registers: keep a patch of C in registers for the whole depth of a tile.
 * C is no longer loaded and stored around each multiply-add, and each vector of B that is loaded
 * serves all six rows of the patch. The arithmetic units now wait for little but B. */
#include "variants/matmul/ladder.h"
#include "variants/simd/floats.h"

enum { VECTORS = VECTOR_REGISTERS / 8, PATCH_COLUMNS = VECTORS * VF32_LANES };

/* With constant counts the loops unroll, and `sums` becomes so many registers. */
SIMD_INLINE void add_vectors(patch at, size_t rows, size_t vectors, size_t i0, size_t j0,
                             size_t lanes)
{
    vf32 sums[PATCH_ROWS][VECTORS] = {0};
    for (size_t p = 0; p < at.depth; p++) {
        SIMD_UNROLL
        for (size_t i = 0; i < rows; i++) {
            vf32 a = vf32_broadcast(at.a[(i0 + i) * at.a_pitch + p]);
            SIMD_UNROLL
            for (size_t v = 0; v < vectors; v++) {
                const float *b = &at.b[p * at.b_pitch + j0 + v * VF32_LANES];
                sums[i][v] = vf32_fma(a, vf32_read(b, 0, lanes, TB_F32), sums[i][v]);
            }
        }
    }
    SIMD_UNROLL
    for (size_t i = 0; i < rows; i++) {
        SIMD_UNROLL
        for (size_t v = 0; v < vectors; v++) {
            float *c = &at.c[(i0 + i) * at.c_pitch + j0 + v * VF32_LANES];
            vf32_store_partial(c, vf32_read(c, 0, lanes, TB_F32) + sums[i][v], lanes);
        }
    }
}

/* A patch at the edge of C goes a row at a time, or a vector at a time. */
void SIMD_NAME(registers_add_patch)(const patch *self)
{
    if (self->rows == PATCH_ROWS && self->columns == PATCH_COLUMNS)
        add_vectors(*self, PATCH_ROWS, VECTORS, 0, 0, VF32_LANES);
    else if (self->columns == PATCH_COLUMNS)
        for (size_t i = 0; i < self->rows; i++)
            add_vectors(*self, 1, VECTORS, i, 0, VF32_LANES);
    else
        for (size_t i = 0; i < self->rows; i++)
            for (size_t j = 0; j < self->columns; j += VF32_LANES)
                add_vectors(*self, 1, 1, i, j, smaller(VF32_LANES, self->columns - j));
}

SIMD_DECLARE(ladder_step, registers_multiply);

void SIMD_NAME(registers_multiply)(const tb_call *call, size_t m, size_t n, size_t k,
                                   const float *a, const float *b, float *c)
{
    (void)call;
    memset(c, 0, m * n * sizeof *c);
    for (size_t j0 = 0; j0 < n; j0 += TILE)
        for (size_t p0 = 0; p0 < k; p0 += TILE) {
            size_t j1 = smaller(j0 + TILE, n), depth = smaller(TILE, k - p0);
            for (size_t i = 0; i < m; i += PATCH_ROWS)
                for (size_t j = j0; j < j1; j += PATCH_COLUMNS) {
                    patch next = {.rows = smaller(PATCH_ROWS, m - i),
                                  .columns = smaller(PATCH_COLUMNS, j1 - j),
                                  .depth = depth,
                                  .a = &a[i * k + p0],
                                  .b = &b[p0 * n + j],
                                  .c = &c[i * n + j],
                                  .a_pitch = k,
                                  .b_pitch = n,
                                  .c_pitch = n};
                    SIMD_NAME(registers_add_patch)(&next);
                }
        }
}

/* The rest is needed only once, and picks the build that the CPU can run. */
#ifdef SIMD_ISA_portable
static tb_status run(tb_call *call)
{
    return for_each_product(call, SIMD_CHOOSE(registers_multiply, call->machine->isa));
}

static const tb_variant registers = {
    .op = "matmul",
    .name = "registers",
    .summary = "a patch of C held in registers",
    .order = 9,
    .features = TB_STEP,
    .prepare = simd_name_isa,
    .run = run,
    .step = {"simd", "256",
             "With one row there is nothing to share a load of B with:\n"
             "tbench matmul --variant simd,registers --size 1x256x256,6x256x256"},
};
TB_REGISTER(registers)
#endif
