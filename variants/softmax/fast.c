/* Fast: a polynomial exp on vectors, and three rows in flight at once. See
 * rowwise/vector/softmax.c. */
#include "variants/element.h"
#include "variants/rowwise/driver.h"

static tb_status prepare(tb_call *call)
{
    return rowwise_prepare(call, SIMD_CHOOSE(softmax_rows, call->machine->isa));
}

static const tb_variant fast = {
    .op = "softmax",
    .name = "fast",
    .summary = "a vector exp, and three rows in one loop",
    .order = 50,
    .dtypes = F32_STORAGE_TYPES,
    .features = TB_THREADED | TB_STRIDED | TB_STEP,
    .prepare = prepare,
    .run = rowwise_run,
    .step = {.builds_on = "openmp"},
};
TB_REGISTER(fast)
