/* OpenMP: threads share out pieces of lines. With one type, the compiler vectorises the loop
 * wherever the steps turn out to be one element. */
#include "variants/elementwise/space.h"

static void add(size_t length, line x, line y, line out)
{
    for (size_t i = 0; i < length; i++)
        *line_f32(out, i) = *line_f32(x, i) + *line_f32(y, i);
}

static tb_status run(tb_call *call)
{
    const index_space *space = call->state;
    size_t pieces = space_pieces(space);
#pragma omp parallel for num_threads(call->threads) schedule(static)
    for (size_t piece = 0; piece < pieces; piece++)
        add(space_piece_length(space, piece), space_piece(space, call, 0, piece),
            space_piece(space, call, 1, piece), space_piece(space, call, 2, piece));
    return TB_OK;
}

static const tb_variant openmp = {
    .op = "add",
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
