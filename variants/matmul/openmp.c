/* OpenMP: the reordered loops, with the rows of C shared out among threads by one pragma.
 * No two threads write the same row, so they need no locks. OpenMP keeps its threads between
 * calls. */
#include "variants/matmul/ladder.h"

static void multiply(const tb_call *call, size_t m, size_t n, size_t k, const float *restrict a,
                     const float *restrict b, float *restrict c)
{
#pragma omp parallel for schedule(static) num_threads(call->threads)
    for (size_t i = 0; i < m; i++) {
        for (size_t j = 0; j < n; j++)
            c[i * n + j] = 0;
        for (size_t p = 0; p < k; p++)
            for (size_t j = 0; j < n; j++)
                c[i * n + j] += a[i * k + p] * b[p * n + j];
    }
}

static tb_status run(tb_call *call)
{
    return for_each_product(call, multiply);
}

static const tb_variant openmp = {
    .op = "matmul",
    .name = "openmp",
    .alias = "omp",
    .summary = "the reordered loops, their rows shared out by OpenMP",
    .order = 6,
    .features = TB_THREADED,
    .run = run,
};
TB_REGISTER(openmp)
