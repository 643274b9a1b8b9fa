/* Reorder: swap the two inner loops, so that B and C are walked along their rows.
 * Every cache line is now used whole, no addition waits for the last, and the compiler can
 * vectorise the inner loop. */
#include <string.h>

#include "variants/matmul/ladder.h"

/* Never inlined, so that the steps that build on this one run the very same instructions. */
__attribute__((noinline)) void reorder_multiply(const tb_call *call, size_t m, size_t n, size_t k,
                                                const float *restrict a, const float *restrict b,
                                                float *restrict c)
{
    (void)call;
    memset(c, 0, m * n * sizeof *c);
    for (size_t i = 0; i < m; i++)
        for (size_t p = 0; p < k; p++)
            for (size_t j = 0; j < n; j++)
                c[i * n + j] += a[i * k + p] * b[p * n + j];
}

static tb_status run(tb_call *call)
{
    return for_each_product(call, reorder_multiply);
}

static const tb_variant reorder = {
    .op = "matmul",
    .name = "reorder",
    .summary = "loops swapped, so that all walks are along rows",
    .order = 4,
    .features = TB_STEP,
    .run = run,
    .step = {"naive", "256",
             "Columns that lie a power of two apart crowd into a few sets of the cache. That hurts "
             "naive, and not reorder:\n"
             "tbench matmul --variant naive,reorder --size 500,512"},
};
TB_REGISTER(reorder)
