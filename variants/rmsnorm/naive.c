/* Naive: two passes over each row, an element at a time. */
#include "variants/element.h"
#include "variants/elementwise/line.h"

static void rmsnorm(size_t cols, float eps, line x, line weight, line y, tb_dtype dtype)
{
    float squares = 0;
    for (size_t i = 0; i < cols; i++) {
        float value = (float)element_load(line_at(x, i), dtype);
        squares += value * value;
    }
    float root = sqrtf(squares / (float)cols + eps);
    for (size_t i = 0; i < cols; i++)
        element_store(line_at(y, i), dtype,
                      (float)element_load(line_at(x, i), dtype) / root *
                          (float)element_load(line_at(weight, i), dtype));
}

static tb_status run(tb_call *call)
{
    size_t elements = tb_elements(&call->out), cols = line_length(&call->out);
    float eps = (float)tb_attribute_of(call, "eps");
    for (size_t first = 0; first < elements; first += cols)
        rmsnorm(cols, eps, line_from(&call->in[0], first), line_from(&call->in[1], 0),
                line_from(&call->out, first), call->out.dtype);
    return TB_OK;
}

static const tb_variant naive = {
    .op = "rmsnorm",
    .name = "naive",
    .summary = "the definition, an element at a time",
    .order = 1,
    .dtypes = F32_STORAGE_TYPES,
    .features = TB_STRIDED,
    .run = run,
};
TB_REGISTER(naive)
