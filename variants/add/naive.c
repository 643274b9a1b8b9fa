/* Naive: one element at a time, line by line, looking at each operand's type as it goes. */
#include "variants/element.h"
#include "variants/elementwise/line.h"
#include "variants/elementwise/sum_kernels.h"

static tb_status run(tb_call *call)
{
    bool in_f64 = computes_in_f64(call);
    size_t elements = tb_elements(&call->out), length = line_length(&call->out);
    for (size_t first = 0; first < elements; first += length) {
        line xs = line_from(&call->in[0], first), ys = line_from(&call->in[1], first);
        line out = line_from(&call->out, first);
        for (size_t i = 0; i < length; i++) {
            double x = element_load(line_at(xs, i), call->in[0].dtype);
            double y = element_load(line_at(ys, i), call->in[1].dtype);
            element_store(line_at(out, i), call->out.dtype, in_f64 ? x + y : (float)x + (float)y);
        }
    }
    return TB_OK;
}

static const tb_variant naive = {
    .op = "add",
    .name = "naive",
    .summary = "the definition, an element at a time",
    .order = 1,
    .dtypes = TB_FLOAT_TYPES,
    .features = TB_STRIDED,
    .run = run,
};
TB_REGISTER(naive)
