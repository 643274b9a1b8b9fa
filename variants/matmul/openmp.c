/* OpenMP: share the rows of C out among threads, with one pragma.
 * No two threads write the same row, so they need no locks. OpenMP keeps its threads between
 * calls. The loops are called and not copied here: a compiler moves the body of a parallel loop to
 * a function of its own, and there it forgets `restrict`. */
#include "variants/matmul/ladder.h"

static void multiply(const tb_call *call, size_t m, size_t n, size_t k, const float *a,
                     const float *b, float *c)
{
#pragma omp parallel for schedule(static) num_threads(call->threads)
    for (size_t i = 0; i < m; i++)
        reorder_multiply(call, 1, n, k, &a[i * k], b, &c[i * n]);
}

static tb_status run(tb_call *call)
{
    return for_each_product(call, multiply);
}

static const tb_variant openmp = {
    .op = "matmul",
    .name = "openmp",
    .alias = "omp",
    .summary = "rows shared out among threads by OpenMP",
    .order = 5,
    .features = TB_THREADED | TB_STEP,
    .run = run,
    .step = {"reorder", "256",
             "Waking threads takes time. Find the size at which they begin to pay:\n"
             "tbench matmul --variant openmp --size 8..128 --threads 1,max"},
};
TB_REGISTER(openmp)
