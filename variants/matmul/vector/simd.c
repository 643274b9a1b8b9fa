/* SIMD: write the inner loop in the CPU's widest vectors, with a fused multiply-add.
 * The steps so far are built for any CPU, which on x86-64 means four floats at a time. AVX2 has
 * eight, and AVX-512 sixteen. But each multiply-add still loads C and stores it again. */
#include "variants/matmul/ladder.h"
#include "variants/simd/vector.h"

/* c[count] += a * b[count] */
SIMD_INLINE void add_scaled(size_t count, float a, const float *b, float *c)
{
    size_t j = 0;
    for (; j + VF32_LANES <= count; j += VF32_LANES)
        vf32_store(&c[j], vf32_fma(vf32_broadcast(a), vf32_load(&b[j]), vf32_load(&c[j])));
    for (; j < count; j++)
        c[j] += a * b[j];
}

SIMD_DECLARE(ladder_step, simd_multiply);

void SIMD_NAME(simd_multiply)(const tb_call *call, size_t m, size_t n, size_t k, const float *a,
                              const float *b, float *c)
{
    (void)call;
    memset(c, 0, m * n * sizeof *c);
    for (size_t j0 = 0; j0 < n; j0 += TILE)
        for (size_t p0 = 0; p0 < k; p0 += TILE) {
            size_t j1 = smaller(j0 + TILE, n), p1 = smaller(p0 + TILE, k);
            for (size_t i = 0; i < m; i++)
                for (size_t p = p0; p < p1; p++)
                    add_scaled(j1 - j0, a[i * k + p], &b[p * n + j0], &c[i * n + j0]);
        }
}

/* The rest is needed only once, and picks the build that the CPU can run. */
#ifdef SIMD_ISA_portable
static tb_status run(tb_call *call)
{
    return for_each_product(call, SIMD_CHOOSE(simd_multiply, call->machine->isa));
}

static const tb_variant simd = {
    .op = "matmul",
    .name = "simd",
    .summary = "the inner loop in the CPU's widest vectors",
    .order = 8,
    .features = TB_STEP,
    .prepare = simd_name_isa,
    .run = run,
    .step = {"tiled", "256",
             "See how much of the gain is the width of the vectors:\n"
             "tbench matmul --variant tiled,simd --isa portable"},
};
TB_REGISTER(simd)
#endif
