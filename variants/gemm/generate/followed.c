/* The shapes of wide tiles on a CPU that follows strides, as a Zen 5 does. Each rule returns the
 * mr and nr that it asks for, and leaves either to the estimates by returning 0. */
#include "variants/gemm/crowding.h"
#include "variants/gemm/generate/generate.h"
#include "variants/gemm/generate/generator.h"

/* Where k is too deep or C too large for a small tile, one that spans a narrow C still gains a few
 * percent by being short. A folded tail and an epilogue need tall tiles. */
static gemm_tuning medium_tile(const generator *self, const gemm_tuning *tuning)
{
    const gemm_problem *p = self->problem;
    if (p->k > GEMM_MEDIUM_TILE_K || self->row_bytes >= GEMM_NARROW_ROW || p->has_epilogue ||
        gemm_turns_saved_by_folding(p, tuning) > 0)
        return (gemm_tuning){0};
    return (gemm_tuning){.mr = self->pieces == 2 ? GEMM_TWO_VECTORS_MR : GEMM_MEDIUM_MR,
                         .nr = self->pieces};
}

/* A shallow tile ends in a burst of stores, which the next tile's arithmetic hides only if it is
 * short. That counts for less where the stores straddle lines, and for nothing if C is far. A small
 * tile reads B so often that B must stay in L1. Beside an addend, long rows go one at a time. */
static gemm_tuning small_tile(const generator *self, const gemm_tuning *tuning,
                              const tb_machine *machine)
{
    const gemm_problem *p = self->problem;
    size_t nr = least(GEMM_BEST_NR, self->pieces), mr = GEMM_SMALL_TILE_SUMS / nr;
    size_t span = self->share_rows * gemm_pitch(p->c);
    bool is_aligned = gemm_has_aligned_rows(p->c);
    if (nr == 1 || p->m < 2 * mr || p->k * self->row_bytes > machine->l1 / GEMM_L1_PER_PANEL)
        return (gemm_tuning){0};
    if (is_aligned && p->has_addend && p->k <= GEMM_ONE_ROW_K &&
        self->row_bytes >= GEMM_FOLLOWED_C_RUN)
        return (gemm_tuning){.mr = 1, .nr = nr};
    bool pays = is_aligned ? p->k <= GEMM_SMALL_TILE_K && span <= machine->l2
                           : p->k <= GEMM_RAGGED_SMALL_TILE_K && span <= machine->l1;
    return pays ? (gemm_tuning){.mr = mr, .nr = nr} : medium_tile(self, tuning);
}

/* With a single step of k, the stores are all the work. They are quickest as one stream, if the
 * task has whole rows, and a row of C does not push B out of L1. A far C does that sooner. */
static gemm_tuning one_step_tile(const generator *self, const tb_machine *machine)
{
    size_t pitch = gemm_pitch(self->problem->c);
    if ((self->c_is_near ? 2 : GEMM_L1_PER_WHOLE_ROW) * self->row_bytes > machine->l1)
        return (gemm_tuning){.nr = GEMM_FOLLOWED_C_NR};
    bool has_cut_rows = 3 * self->row_bytes < 2 * pitch;
    bool is_beyond_l2 = self->share_rows * pitch > machine->l2;
    return (gemm_tuning){.mr = has_cut_rows && is_beyond_l2 ? GEMM_ONE_STRIP_ROWS : 1,
                         .nr = GEMM_BEST_NR};
}

/* Each strip brings such a B from L2 again, beside its stores, so the strips had better be tall. */
static bool waits_for_shallow_b(const generator *self, const tb_machine *machine)
{
    const gemm_problem *p = self->problem;
    return p->k * self->row_bytes > machine->l1 && p->m >= GEMM_LEAST_TALL_TILE_M &&
           p->k >= GEMM_LEAST_TALL_TILE_K && p->k <= GEMM_TALL_TILE_K && !p->has_epilogue &&
           !gemm_is_crowded(p->c, GEMM_MOST_MR);
}

/* Whether several strips find their block of B in L2, and not in L1. */
static bool has_long_block(const generator *self, const tb_machine *machine)
{
    const gemm_problem *p = self->problem;
    return (self->way == GEMM_READS_DOWN || self->fetches_beside) && p->m > GEMM_ONE_STRIP_ROWS &&
           p->k * self->row_bytes > machine->l1;
}

/* A short tile would wait for such a block. Over a shallow one, a tile that is narrow and fairly
 * tall is quickest. */
static gemm_tuning long_block_tile(const generator *self)
{
    return self->problem->k <= GEMM_LONG_BLOCK_K
               ? (gemm_tuning){.mr = GEMM_LONG_BLOCK_MR, .nr = GEMM_FOLLOWED_C_NR}
               : (gemm_tuning){0};
}

/* While the next block of a wide, deep B is on its way from afar, tall tiles are about a tenth
 * quicker. Where B's rows crowd L1, it takes wide ones to use each line before it is evicted. */
static bool waits_for_next_block(const generator *self)
{
    const gemm_problem *p = self->problem;
    return fetches_b(self) && !self->fetches_c && self->pieces > GEMM_MOST_NR &&
           p->k > GEMM_LONG_BLOCK_K && !gemm_is_crowded(p->b, GEMM_FEW_ROWS_KC);
}

/* A shallow C beyond L2 suits a square tile, or a short one for two steps of k. It takes a tall one
 * if it is prefetched, or if B's rows evict each other. */
static gemm_tuning tile_for_large_c(const generator *self)
{
    const gemm_problem *p = self->problem;
    if (self->fetches_c || gemm_crowding(p->b, p->k) > GEMM_FOLLOWED_WAYS)
        return (gemm_tuning){.mr = GEMM_FOLLOWED_C_MR, .nr = GEMM_FOLLOWED_C_NR};
    return (gemm_tuning){.mr = p->k == 2 ? GEMM_SMALL_TILE_SUMS / GEMM_BEST_NR : GEMM_SHALLOW_MR,
                         .nr = GEMM_BEST_NR};
}

gemm_tuning generator_followed_tile(const generator *self, const gemm_tuning *tuning,
                                    const tb_machine *machine)
{
    const gemm_problem *p = self->problem;
    size_t span = self->share_rows * gemm_pitch(p->c);
    if (waits_for_next_block(self))
        return (gemm_tuning){.nr = GEMM_FOLLOWED_C_NR};
    if (self->row_bytes < GEMM_NARROW_ROW || p->k > GEMM_FAR_C_K)
        return small_tile(self, tuning, machine);
    if (self->b_is_near && gemm_streams_addend(p, self->share_rows, tuning, machine))
        return (gemm_tuning){.mr = GEMM_SMALL_TILE_SUMS / GEMM_BEST_NR, .nr = GEMM_BEST_NR};
    if (p->k == 1 && span > machine->l1 && (self->b_is_near || !self->c_is_near))
        return one_step_tile(self, machine);
    bool is_crowded = gemm_is_crowded(p->c, GEMM_MOST_MR);
    if (is_crowded && self->way == GEMM_READS_DOWN && p->m > GEMM_STREAMED_ROWS)
        return (gemm_tuning){.nr = GEMM_BEST_NR}; /* in place of GEMM_FETCHED_NR */
    if (is_crowded && self->b_is_near && span > machine->l2 && p->k > 2 &&
        p->k <= GEMM_MEDIUM_TILE_K)
        return (gemm_tuning){.mr = GEMM_SHALLOW_MR, .nr = GEMM_BEST_NR}; /* few rows compete */
    if (!self->b_is_near && gemm_suits_one_tall_strip(p))
        return (gemm_tuning){.nr = GEMM_FOLLOWED_C_NR};
    if (!is_crowded && !self->fetches_c && has_long_block(self, machine))
        return long_block_tile(self);
    if (!is_crowded && span > machine->l2 && p->m >= GEMM_FOLLOWED_C_MR)
        return tile_for_large_c(self);
    if (waits_for_shallow_b(self, machine))
        return (gemm_tuning){.nr = GEMM_FOLLOWED_C_NR};
    return small_tile(self, tuning, machine);
}
