/* SIMD: vectors of half types are widened and narrowed in registers, and a short row that is
 * broadcast is repeated in a buffer until it fills them.
 *
 * Fast: the same on several threads. When the operands crowd the last cache it writes with
 * streaming stores, which spare reading the output's old contents from memory. */
#include "variants/add/gapped.h"
#include "variants/elementwise/add_kernels.h"
#include "variants/elementwise/space.h"

static tb_status prepare_simd(tb_call *call)
{
    return rows_prepare(call, add_job(call, ROWS_CACHED));
}

static tb_status prepare_fast(tb_call *call)
{
    return gapped_add_suits(call) ? space_prepare(call)
                                  : rows_prepare(call, add_job(call, ROWS_STREAMED));
}

static tb_status run_fast(tb_call *call)
{
    return gapped_add_suits(call) ? gapped_add_run(call) : rows_walk(call);
}

static const tb_variant simd = {
    .op = "add",
    .name = "simd",
    .summary = "vector instructions on one thread",
    .order = 8,
    .dtypes = TB_FLOAT_TYPES,
    .features = TB_STRIDED | TB_STEP,
    .prepare = prepare_simd,
    .run = rows_walk,
    .step = {.builds_on = "naive"},
};
TB_REGISTER(simd)

static const tb_variant fast = {
    .op = "add",
    .name = "fast",
    .summary = "vector instructions, threads and streaming stores",
    .order = 50,
    .dtypes = TB_FLOAT_TYPES,
    .features = TB_THREADED | TB_STRIDED | TB_STEP,
    .prepare = prepare_fast,
    .run = run_fast,
    .step = {.builds_on = "simd"},
};
TB_REGISTER(fast)
