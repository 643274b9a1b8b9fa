/* SIMD: vector instructions on one thread. The loops are in vector/simd.c, which is
 * compiled once for each instruction set; this file picks the one that the CPU has. */
#include "variants/matmul/vector/simd.h"

static tb_status run(tb_call *call)
{
    const tb_tensor *a = &call->in[0], *b = &call->in[1], *c = &call->out;
    simd_product *multiply = SIMD_CHOOSE(multiply_simd, call->machine->isa);
    int batch_axes = c->axes - 2;
    size_t m = c->shape[batch_axes], n = c->shape[batch_axes + 1], k = b->shape[batch_axes];
    for (size_t i = 0, batch = tb_elements(c) / (m * n); i < batch; i++)
        multiply(m, n, k, tb_locate(a, batch_axes, i), tb_locate(b, batch_axes, i),
                 tb_locate(c, batch_axes, i));
    return TB_OK;
}

static const tb_variant matmul_simd = {
    .op = "matmul",
    .name = "simd",
    .summary = "vector instructions, with a patch of C held in registers",
    .order = 8,
    .prepare = simd_name_isa,
    .run = run,
};
TB_REGISTER(matmul_simd)
