/* Fast: choose the patch, the tiles, what to pack and how to share the work, for each shape.
 * On a large cube that adds little to the last step. It pays where fixed choices do not fit: on
 * small or thin matrices, at ragged edges, and in other types and layouts. Its parts are in
 * variants/gemm/, which dense shares. */
#include "variants/gemm/gemm.h"

static const tb_variant matmul_fast = {
    .op = "matmul",
    .name = "fast",
    .summary = "patches, tiles, packing and threads chosen for the shape",
    .order = 50,
    .dtypes = TB_FLOAT_TYPES,
    .features = TB_THREADED | TB_STRIDED | TB_STEP,
    .params = GEMM_PARAMS,
    .prepare = gemm_prepare,
    .run = gemm_run,
    .step = {"parallel", "50",
             "See where choosing pays, and where it does not:\n"
             "tbench matmul --variant parallel,fast --size 16,1x4096x4096,1024"},
};
TB_REGISTER(matmul_fast)
