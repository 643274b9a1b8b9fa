/* SIMD: axes are merged, a transposed operand is turned round a block at a time, and the predicate
 * is chosen once for a whole run of vectors.
 *
 * Fast: the same on several threads. When the operands crowd the last cache it writes with
 * streaming stores, which spare reading the output's old contents from memory. */
#include "variants/elementwise/pairwise_kernels.h"

static tb_status prepare_simd(tb_call *call)
{
    return rows_prepare(call, pairwise_job(call, ROWS_CACHED));
}

static tb_status prepare_fast(tb_call *call)
{
    return rows_prepare(call, pairwise_job(call, ROWS_STREAMED));
}

static const tb_variant simd = {
    .op = "pairwise",
    .name = "simd",
    .summary = "vector instructions on one thread",
    .order = 8,
    .dtypes = TB_ALL_TYPES,
    .features = TB_STRIDED | TB_STEP,
    .prepare = prepare_simd,
    .run = rows_walk,
    .step = {.builds_on = "naive"},
};
TB_REGISTER(simd)

static const tb_variant fast = {
    .op = "pairwise",
    .name = "fast",
    .summary = "vector instructions, threads and streaming stores",
    .order = 50,
    .dtypes = TB_ALL_TYPES,
    .features = TB_THREADED | TB_STRIDED | TB_STEP,
    .prepare = prepare_fast,
    .run = rows_walk,
    .step = {.builds_on = "simd"},
};
TB_REGISTER(fast)
