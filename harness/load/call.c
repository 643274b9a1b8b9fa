#include "harness/load/call.h"

#include <math.h>

#include "harness/base/memory.h"

/* These attributes had fields of their own in the first contract. Newer attributes get none. */
static void fill_named_fields(tb_call *call, const problem *of)
{
    const tb_attribute *scales = problem_attribute(of, "scales");
    call->relu = problem_get(of, "relu") != 0;
    call->accumulate = problem_output(of)->role == ROLE_UPDATED;
    call->scales = scales ? scales->values : NULL;
    call->predicate = (tb_predicate)fmin(fabs(problem_get(of, "predicate")), TB_NONFINITE);
    call->eps = problem_get(of, "eps");
    call->falsy = problem_get(of, "falsy");
}

tb_tensor *call_describe(tb_call *call, const problem *of)
{
    tb_tensor *tensors = allocate(of->operand_count, sizeof *tensors);
    call->constants = 0;
    for (size_t i = 0; i < of->operand_count; i++) {
        tensors[i] = operand_seen(&of->operands[i], NULL);
        if (of->operands[i].is_constant)
            call->constants |= 1U << i;
    }
    call->packed_bytes = 0;
    call->packed = NULL;
    call->op = of->op->name;
    call->in = tensors;
    call->inputs = of->input_count;
    call->outs = tensors + of->input_count;
    call->outputs = problem_outputs(of);
    call->out = call->outs[0];
    call->attributes = of->attributes;
    call->attribute_count = of->attribute_count;
    fill_named_fields(call, of);
    return tensors;
}
