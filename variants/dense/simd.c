/* SIMD: vector instructions on one thread. The loops are in vector/simd.c, which is
 * compiled once for each instruction set; this file picks the one that the CPU has. */
#include "variants/dense/vector/simd.h"
#include "variants/gemm/problem.h"

static tb_status run(tb_call *call)
{
    const tb_tensor *x = &call->in[0], *w = &call->in[1];
    simd_product *multiply = SIMD_CHOOSE(multiply_transposed_simd, call->machine->isa);
    multiply(x->shape[0], w->shape[0], x->shape[1], x->data, w->data, call->out.data);
    gemm_epilogue_pass(call);
    return TB_OK;
}

static const tb_variant dense_simd = {
    .op = "dense",
    .name = "simd",
    .summary = "vector dot products, four at a time",
    .order = 8,
    .features = TB_STEP,
    .prepare = simd_name_isa,
    .run = run,
    .step = {.builds_on = "naive"},
};
TB_REGISTER(dense_simd)
