/* OpenMP: threads share out pieces of lines. A piece of the output stays in the first cache while
 * one input after another is added to it. */
#include "variants/elementwise/space.h"

static void sum_piece(const tb_call *call, const index_space *space, size_t piece)
{
    size_t length = space_piece_length(space, piece);
    line out = space_piece(space, call, call->inputs, piece);
    for (size_t i = 0; !call->accumulate && i < length; i++)
        *line_f32(out, i) = -0.0F;
    for (size_t k = 0; k < call->inputs; k++) {
        line in = space_piece(space, call, k, piece);
        float scale = (float)call->scales[k];
        for (size_t i = 0; i < length; i++)
            *line_f32(out, i) += scale * *line_f32(in, i);
    }
}

static tb_status run(tb_call *call)
{
    size_t pieces = space_pieces(call->state);
#pragma omp parallel for num_threads(call->threads) schedule(static)
    for (size_t piece = 0; piece < pieces; piece++)
        sum_piece(call, call->state, piece);
    return TB_OK;
}

static const tb_variant openmp = {
    .op = "sum",
    .name = "openmp",
    .alias = "omp",
    .summary = "the plain loop under OpenMP",
    .order = 6,
    .features = TB_THREADED | TB_STRIDED | TB_STEP,
    .prepare = space_prepare,
    .run = run,
    .step = {.builds_on = "naive"},
};
TB_REGISTER(openmp)
