/* Fast: matmul's tuned GEMM. Bias, addend and ReLU are applied to each band of rows right after its
 * last block of K, while it is still in cache. */
#include "variants/gemm/gemm.h"

static const tb_variant dense_fast = {
    .op = "dense",
    .name = "fast",
    .summary = "the tuned GEMM, with the epilogue applied while the output is in cache",
    .order = 50,
    .dtypes = TB_FLOAT_TYPES,
    .features = TB_THREADED | TB_STRIDED | TB_STEP,
    .params = GEMM_PARAMS,
    .prepare = gemm_prepare,
    .run = gemm_run,
    .step = {.builds_on = "unfused"},
};
TB_REGISTER(dense_fast)
