/* Threads in teams that share a packed panel of A, as in BLIS (Smith et al., "Anatomy of
 * High-Performance Many-Threaded Matrix Multiplication", 2014). What is packed and multiplied is
 * the caller's affair. */
#ifndef VARIANTS_GEMM_TEAMS_H
#define VARIANTS_GEMM_TEAMS_H

#include <stdatomic.h>

#include "variants/gemm/pieces.h"

gemm_teams gemm_form_teams(gemm_sizes product, const gemm_kernels *kernels,
                           const gemm_tuning *tuning, const tb_machine *machine, size_t threads);

static inline size_t gemm_team_threads(const gemm_teams *self)
{
    return self->down * self->across * self->members;
}

/* A part of one of the products. */
typedef struct {
    size_t product;
    range m, n, k;
} team_piece;

/* What a later block needs packed: some rows of a panel of A, and a block of B. */
typedef struct {
    team_piece a, b;
    gemm_panels a_to, b_to;
} team_packing;

typedef struct team_work team_work;
struct team_work {
    gemm_teams teams;
    gemm_sizes sizes;
    size_t products; /* of those sizes, one after another */
    const gemm_kernels *kernels;
    const tb_call *call;

    void (*pack_a)(const team_work *self, const team_piece *at, const gemm_panels *to);
    void (*pack_b)(const team_work *self, const team_piece *at, const gemm_panels *to);
    /* Set one of these two. `block` arrives with only its sizes, `a`, `accumulate` and `panels`
     * set. The second also does the packing for a later block, and so can hide its loads behind the
     * arithmetic. That packing may have no rows. */
    void (*multiply)(const team_work *self, const team_piece *at, gemm_block *block);
    void (*multiply_and_pack)(const team_work *self, const team_piece *at, const gemm_block *block,
                              const team_packing *next);

    /* Set by team_work_allocate. */
    char *panels, *blocks;
    size_t a_row, panel_size, block_size;
    struct team_claims *claims;
};

bool team_work_allocate(team_work *self, const tb_machine *machine);
void team_work_run(team_work *self, const tb_call *call);

#endif
