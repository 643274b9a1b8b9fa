/* SIMD: each row of W is decoded to f32 just once, and then serves all the rows of X. The loops are
 * in vector/simd.c, which is compiled once for each instruction set. */
#include "variants/qmatmul/vector/simd.h"

static tb_status prepare(tb_call *call)
{
    call->state = call->machine->scratch(call->in[0].shape[1] * sizeof(float));
    return call->state ? simd_name_isa(call) : tb_fail(call, TB_ERROR, "no memory for a row");
}

static tb_status run(tb_call *call)
{
    tb_hook *multiply = SIMD_CHOOSE(qmatmul_by_rows, call->machine->isa);
    return multiply(call);
}

static const tb_variant qmatmul_simd = {
    .op = "qmatmul",
    .name = "simd",
    .summary = "decodes each row of W once, and takes vector dot products in f32",
    .order = 8,
    .dtypes = TB_QUANTISED_TYPES,
    .features = TB_SLOW | TB_STEP,
    .prepare = prepare,
    .run = run,
    .step = {.builds_on = "naive"},
};
TB_REGISTER(qmatmul_simd)
