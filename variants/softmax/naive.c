/* Naive: three passes over each row, an element at a time. With the row's maximum taken off, no exp
 * can overflow. */
#include "variants/element.h"
#include "variants/elementwise/line.h"

static void softmax(size_t cols, line x, line y, tb_dtype dtype)
{
    float most = -INFINITY, sum = 0;
    for (size_t i = 0; i < cols; i++)
        most = fmaxf(most, (float)element_load(line_at(x, i), dtype));
    for (size_t i = 0; i < cols; i++)
        sum += expf((float)element_load(line_at(x, i), dtype) - most);
    for (size_t i = 0; i < cols; i++)
        element_store(line_at(y, i), dtype,
                      expf((float)element_load(line_at(x, i), dtype) - most) / sum);
}

static tb_status run(tb_call *call)
{
    size_t elements = tb_elements(&call->out), cols = line_length(&call->out);
    for (size_t first = 0; first < elements; first += cols)
        softmax(cols, line_from(&call->in[0], first), line_from(&call->out, first),
                call->out.dtype);
    return TB_OK;
}

static const tb_variant naive = {
    .op = "softmax",
    .name = "naive",
    .summary = "the definition, an element at a time",
    .order = 1,
    .dtypes = F32_STORAGE_TYPES,
    .features = TB_STRIDED,
    .run = run,
};
TB_REGISTER(naive)
