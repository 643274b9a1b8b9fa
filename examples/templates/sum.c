/* out = the sum of scales[t] * in[t], in f32. This op has only the full form.
 * This kernel is right, and slow. Save it as mine.c, make it faster, and run:
 *
 *     tbench sum --kernel mine.c --baseline naive
 *     tbench check sum --kernel mine.c
 *
 * The output holds garbage on entry unless call->accumulate is set, and the arrays are aligned
 * only to their elements. */
#include "tbench.h"

static tb_status run(tb_call *call)
{
    float *out = call->out.data;
    for (size_t i = 0, count = tb_elements(&call->out); i < count; i++) {
        float sum = call->accumulate ? out[i] : 0;
        for (size_t t = 0; t < call->inputs; t++)
            sum += (float)call->scales[t] * ((const float *)call->in[t].data)[i];
        out[i] = sum;
    }
    return TB_OK;
}

static const tb_variant mine = {.op = "sum", .name = "mine", .run = run};
TB_REGISTER(mine)
