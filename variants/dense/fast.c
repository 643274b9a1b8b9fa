/* Fast: matmul's tuned GEMM. Bias, addend and ReLU are applied right after the last block of K,
 * while the sums are still in registers or in cache. Constant weights are packed beforehand. */
#include "variants/gemm/gemm.h"

static tb_status prepare(tb_call *call)
{
    gemm_problem problem = gemm_problem_of(call);
    problem.has_constant_b = call->constants != 0;
    return gemm_prepare_problem(call, &problem);
}

static const tb_variant dense_fast = {
    .op = "dense",
    .name = "fast",
    .summary = "the tuned GEMM, with the epilogue applied while the output is in cache",
    .order = 50,
    .dtypes = TB_FLOAT_TYPES,
    .features = TB_THREADED | TB_STRIDED | TB_STEP | TB_PACKS,
    .params = GEMM_PARAMS,
    .prepare = prepare,
    .pack = gemm_pack,
    .run = gemm_run,
    .step = {.builds_on = "unfused"},
};
TB_REGISTER(dense_fast)
