#include "tests/kernels/fault.h"

static float rounded_to(tb_dtype dtype, float value)
{
    uint16_t half;
    element_store(&half, dtype, value);
    return (float)element_load(&half, dtype);
}

static float scale_of(size_t cols, float eps, const float *x)
{
    size_t terms = FAULT("tail-dropped") && cols > 64 ? cols - cols % 4 : cols;
    float squares = 0;
    for (size_t i = 0; i < terms; i++)
        squares += FAULT("squares-in-f16") ? rounded_to(TB_F16, x[i] * x[i]) : x[i] * x[i];
    float mean = squares / (float)(FAULT("one-term-fewer") && cols > 99 ? cols - 1 : cols);
    if (FAULT("eps-outside-the-root"))
        return 1 / (sqrtf(mean) + eps);
    if (FAULT("eps-as-a-floor"))
        return 1 / sqrtf(fmaxf(mean, eps));
    float scale = 1 / sqrtf(mean + (FAULT("no-eps") ? 0 : FAULT("fixed-eps") ? 1e-5F : eps));
    return FAULT("rough-root") ? rounded_to(TB_F16, scale) : scale;
}

void rmsnorm(size_t rows, size_t cols, float eps, const float *x, const float *weight, float *y)
{
    for (size_t row = 0; row < rows; row++) {
        bool is_stale = FAULT("last-row-takes-the-scale-before") && row > 1 && row + 1 == rows;
        float scale = scale_of(cols, eps, x + (row - is_stale) * cols);
        for (size_t i = 0; i < cols; i++) {
            float own = weight[FAULT("weights-wrap") ? i % 1024 : i];
            own = FAULT("weights-in-bf16") ? rounded_to(TB_BF16, own) : own;
            y[row * cols + i] = x[row * cols + i] * scale * own;
        }
    }
}
