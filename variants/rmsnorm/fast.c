/* Fast: it reads the next row while it writes this one. See rowwise/vector/rmsnorm.c. */
#include "variants/element.h"
#include "variants/rowwise/driver.h"

static tb_status prepare(tb_call *call)
{
    return rowwise_prepare(call, SIMD_CHOOSE(rmsnorm_rows, call->machine->isa));
}

static const tb_variant fast = {
    .op = "rmsnorm",
    .name = "fast",
    .summary = "vector instructions, and two rows in one loop",
    .order = 50,
    .dtypes = F32_STORAGE_TYPES,
    .features = TB_THREADED | TB_STRIDED | TB_STEP,
    .prepare = prepare,
    .run = rowwise_run,
    .step = {.builds_on = "openmp"},
};
TB_REGISTER(fast)
