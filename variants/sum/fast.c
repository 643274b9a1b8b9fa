/* SIMD: the totals of a strip stay in vector registers while a batch of inputs is added to them,
 * so each operand passes through memory once.
 *
 * Fast: the same on several threads. When the operands crowd the last cache it writes with
 * streaming stores, which spare reading the output's old contents from memory. */
#include "variants/elementwise/sum_kernels.h"

static tb_status prepare_simd(tb_call *call)
{
    return rows_prepare(call, sum_job(call, ROWS_CACHED));
}

static tb_status prepare_fast(tb_call *call)
{
    return rows_prepare(call, sum_job(call, ROWS_STREAMED));
}

static const tb_variant simd = {
    .op = "sum",
    .name = "simd",
    .summary = "vector instructions on one thread",
    .order = 8,
    .dtypes = SUM_TYPES,
    .features = TB_STRIDED | TB_STEP,
    .prepare = prepare_simd,
    .run = rows_walk,
    .step = {.builds_on = "naive"},
};
TB_REGISTER(simd)

static const tb_variant fast = {
    .op = "sum",
    .name = "fast",
    .summary = "vector instructions, threads and streaming stores",
    .order = 50,
    .dtypes = SUM_TYPES,
    .features = TB_THREADED | TB_STRIDED | TB_STEP,
    .prepare = prepare_fast,
    .run = rows_walk,
    .step = {.builds_on = "unfused"},
};
TB_REGISTER(fast)
