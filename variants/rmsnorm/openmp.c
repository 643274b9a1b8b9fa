/* OpenMP: threads share out the rows, and the compiler may reorder the sum to vectorise it. */
#include <math.h>

#include "variants/elementwise/line.h"

static void rmsnorm(size_t cols, float eps, const float *x, const float *weight, float *restrict y)
{
    float squares = 0;
#pragma omp simd reduction(+ : squares)
    for (size_t i = 0; i < cols; i++)
        squares += x[i] * x[i];
    float scale = 1 / sqrtf(squares / (float)cols + eps);
    for (size_t i = 0; i < cols; i++)
        y[i] = x[i] * scale * weight[i];
}

static tb_status run(tb_call *call)
{
    size_t cols = line_length(&call->out), rows = tb_elements(&call->out) / cols;
    const float *x = call->in[0].data, *weight = call->in[1].data;
    float *y = call->out.data, eps = (float)tb_attribute_of(call, "eps");
#pragma omp parallel for num_threads(call->threads) schedule(static)
    for (size_t row = 0; row < rows; row++)
        rmsnorm(cols, eps, x + row * cols, weight, y + row * cols);
    return TB_OK;
}

static const tb_variant openmp = {
    .op = "rmsnorm",
    .name = "openmp",
    .alias = "omp",
    .summary = "the plain loops under OpenMP",
    .order = 6,
    .features = TB_THREADED | TB_STEP,
    .run = run,
    .step = {.builds_on = "naive"},
};
TB_REGISTER(openmp)
