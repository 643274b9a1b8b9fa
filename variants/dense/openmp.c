/* OpenMP: the definition, shared out among threads. Both loops are shared, since a layer that
 * decodes one token has only one row. */
#include "variants/dense/definition.h"

static tb_status run(tb_call *call)
{
    size_t m = call->out.shape[0], n = call->out.shape[1];
#pragma omp parallel for collapse(2) schedule(static) num_threads(call->threads)
    for (size_t i = 0; i < m; i++)
        for (size_t j = 0; j < n; j++)
            dense_element(call, i, j);
    return TB_OK;
}

static const tb_variant openmp = {
    .op = "dense",
    .name = "openmp",
    .alias = "omp",
    .summary = "the definition, its elements shared out by OpenMP",
    .order = 6,
    .dtypes = TB_FLOAT_TYPES,
    .features = TB_THREADED | TB_STRIDED | TB_STEP,
    .run = run,
    .step = {.builds_on = "naive"},
};
TB_REGISTER(openmp)
