/* Unfused: the same GEMM as `fast`, but the epilogue is a pass of its own over the finished output.
 * The gap between the two is what fusion saves, and it grows as K shrinks. With constant weights it
 * also includes packing, which only `fast` does beforehand. The half types are left out, since the
 * product would be rounded on its way through the output, and then again. */
#include "variants/gemm/gemm.h"

static tb_status prepare(tb_call *call)
{
    gemm_problem product = gemm_bare_product(gemm_problem_of(call));
    return gemm_prepare_problem(call, &product);
}

static tb_status run(tb_call *call)
{
    gemm_run(call);
    gemm_epilogue_pass(call);
    return TB_OK;
}

static const tb_variant dense_unfused = {
    .op = "dense",
    .name = "unfused",
    .summary = "the tuned GEMM, and then a separate pass for bias, addend and ReLU",
    .order = 40,
    .dtypes = TB_TYPE(TB_F32) | TB_TYPE(TB_F64),
    .features = TB_THREADED | TB_STRIDED,
    .prepare = prepare,
    .run = run,
};
TB_REGISTER(dense_unfused)
