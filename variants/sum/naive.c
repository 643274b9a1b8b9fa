/* Naive: one element at a time, line by line, looking at each operand's type as it goes. */
#include "variants/element.h"
#include "variants/elementwise/line.h"
#include "variants/elementwise/sum_kernels.h"

static double add_scaled(double total, double scale, double x, bool in_f64)
{
    return in_f64 ? total + scale * x : (float)total + (float)scale * (float)x;
}

static tb_status run(tb_call *call)
{
    bool in_f64 = computes_in_f64(call);
    size_t elements = tb_elements(&call->out), length = line_length(&call->out);
    for (size_t first = 0; first < elements; first += length) {
        line in[TB_MAX_INPUTS], out = line_from(&call->out, first);
        for (size_t k = 0; k < call->inputs; k++)
            in[k] = line_from(&call->in[k], first);

        for (size_t i = 0; i < length; i++) {
            double total = call->accumulate ? element_load(line_at(out, i), call->out.dtype) : -0.0;
            for (size_t k = 0; k < call->inputs; k++) {
                double x = element_load(line_at(in[k], i), call->in[k].dtype);
                total = add_scaled(total, call->scales[k], x, in_f64);
            }
            element_store(line_at(out, i), call->out.dtype, total);
        }
    }
    return TB_OK;
}

static const tb_variant naive = {
    .op = "sum",
    .name = "naive",
    .summary = "the definition, an element at a time",
    .order = 1,
    .dtypes = SUM_TYPES,
    .features = TB_STRIDED,
    .run = run,
};
TB_REGISTER(naive)
