/* SIMD: vectors of half types are widened and narrowed in registers, and a short row that is
 * broadcast is repeated in a buffer until it fills them.
 *
 * Fast: the same on several threads. When the operands crowd the last cache it writes with
 * streaming stores, which spare reading the output's old contents from memory. */
#include "variants/elementwise/add_kernels.h"
#include "variants/elementwise/space.h"

static tb_status prepare_simd(tb_call *call)
{
    return rows_prepare(call, (rows_job){add_kernel_for(call), 2, ROWS_CACHED});
}

/* Whether to use a scalar loop. If every operand has gaps, the vector kernel needs a copy of each,
 * made one after another. Beyond the caches that is slower, since memory then serves only one
 * operand at a time. */
static bool goes_by_elements(const tb_call *call)
{
    const tb_tensor *tensors[] = {&call->in[0], &call->in[1], &call->out};
    if (call->out.axes == 0 || call->out.stride[call->out.axes - 1] < 2)
        return false;
    for (size_t i = 0; i < 3; i++)
        if (tensors[i]->dtype != TB_F32 || tensors[i]->stride[call->out.axes - 1] < 2)
            return false;
    return line_length(&call->out) >= ROWS_LINE &&
           6 * sizeof(float) * tb_elements(&call->out) > call->machine->l3 / 2;
}

static void add_elements(void *argument, int thread, int threads)
{
    const tb_call *call = argument;
    const index_space *space = call->state;
    size_t pieces = space_pieces(space), end = pieces * (size_t)(thread + 1) / (size_t)threads;
    for (size_t piece = pieces * (size_t)thread / (size_t)threads; piece < end; piece++) {
        line x = space_piece(space, call, 0, piece), y = space_piece(space, call, 1, piece),
             out = space_piece(space, call, 2, piece);
        for (size_t i = 0, length = space_piece_length(space, piece); i < length; i++)
            *line_f32(out, i) = *line_f32(x, i) + *line_f32(y, i);
    }
}

static tb_status prepare_fast(tb_call *call)
{
    return goes_by_elements(call)
               ? space_prepare(call)
               : rows_prepare(call, (rows_job){add_kernel_for(call), 2, ROWS_STREAMED});
}

static tb_status run_fast(tb_call *call)
{
    if (!goes_by_elements(call))
        return rows_walk(call);
    call->machine->parallel(call->threads, add_elements, call);
    return TB_OK;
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
