/* OpenMP: threads share out the rows, and the exps wait in the output for their sum. */
#include <math.h>

#include "variants/elementwise/line.h"

static void softmax(size_t cols, const float *x, float *y)
{
    float most = -INFINITY, sum = 0;
#pragma omp simd reduction(max : most)
    for (size_t i = 0; i < cols; i++)
        most = x[i] > most ? x[i] : most;
    for (size_t i = 0; i < cols; i++)
        sum += y[i] = expf(x[i] - most);
    float inverse = 1 / sum;
    for (size_t i = 0; i < cols; i++)
        y[i] *= inverse;
}

static tb_status run(tb_call *call)
{
    size_t cols = line_length(&call->out), rows = tb_elements(&call->out) / cols;
    const float *x = call->in[0].data;
    float *y = call->out.data;
#pragma omp parallel for num_threads(call->threads) schedule(static)
    for (size_t row = 0; row < rows; row++)
        softmax(cols, x + row * cols, y + row * cols);
    return TB_OK;
}

static const tb_variant openmp = {
    .op = "softmax",
    .name = "openmp",
    .alias = "omp",
    .summary = "the plain loops under OpenMP",
    .order = 6,
    .features = TB_THREADED | TB_STEP,
    .run = run,
    .step = {.builds_on = "naive"},
};
TB_REGISTER(openmp)
