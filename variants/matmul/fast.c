/* Fast: the whole of a tuned GEMM. Its parts are in variants/gemm/, which dense shares. */
#include "variants/gemm/gemm.h"

static const tb_variant matmul_fast = {
    .op = "matmul",
    .name = "fast",
    .summary = "register tiles, cache blocks, packing and threads, chosen to suit the shape",
    .order = 50,
    .dtypes = TB_FLOAT_TYPES,
    .features = TB_THREADED | TB_STRIDED,
    .prepare = gemm_prepare,
    .run = gemm_run,
};
TB_REGISTER(matmul_fast)
