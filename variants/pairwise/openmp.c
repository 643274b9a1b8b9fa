/* OpenMP: threads share out pieces of lines, and work out addresses once for each piece.
 * The predicate is still chosen anew for each element, which keeps the loop from vectorising. */
#include "variants/elementwise/space.h"
#include "variants/pairwise/predicate.h"

static void compare(const tb_call *call, size_t length, line x, line y, line out)
{
    tb_predicate predicate = call->predicate;
    float eps = (float)call->eps, falsy = (float)call->falsy;
    for (size_t i = 0; i < length; i++)
        *(bool *)line_at(out, i) =
            holds_in_f32(predicate, *line_f32(x, i), *line_f32(y, i), eps, falsy);
}

static tb_status run(tb_call *call)
{
    const index_space *space = call->state;
    size_t pieces = space_pieces(space);
#pragma omp parallel for num_threads(call->threads) schedule(static)
    for (size_t piece = 0; piece < pieces; piece++)
        compare(call, space_piece_length(space, piece), space_piece(space, call, 0, piece),
                space_piece(space, call, 1, piece), space_piece(space, call, 2, piece));
    return TB_OK;
}

static const tb_variant openmp = {
    .op = "pairwise",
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
