/* out = (x < y) and the other comparisons, a byte of 0 or 1 each. This op has only the full form.
 * This kernel is right, and slow. Save it as mine.c, make it faster, and run:
 *
 *     tbench pairwise --kernel mine.c --baseline naive
 *     tbench check pairwise --kernel mine.c
 *
 * The output holds garbage on entry, and the arrays are aligned only to their elements. */
#include "tbench.h"

static tb_status prepare(tb_call *call)
{
    return call->predicate <= TB_GE ? TB_OK : tb_fail(call, TB_UNSUPPORTED, "only comparisons");
}

static tb_status run(tb_call *call)
{
    const tb_tensor *xs = &call->in[0], *ys = &call->in[1];
    unsigned char *out = call->out.data;
    for (size_t i = 0, count = tb_elements(&call->out); i < count; i++) {
        float x = *(const float *)tb_locate(xs, xs->axes, i);
        float y = *(const float *)tb_locate(ys, ys->axes, i);
        int answers[] = {[TB_EQ] = x == y, [TB_NE] = x != y,  [TB_LT] = (x < y),
                         [TB_LE] = x <= y, [TB_GT] = (x > y), [TB_GE] = x >= y};
        out[i] = (unsigned char)answers[call->predicate];
    }
    return TB_OK;
}

static const tb_variant mine = {.op = "pairwise", .name = "mine", .prepare = prepare, .run = run};
TB_REGISTER(mine)
