#include "variants/gemm/reading.h"

#include "variants/gemm/pieces.h"
#include "variants/gemm/reading/ways.h"

gemm_reading gemm_choose_reading(const gemm_problem *p, const gemm_tuning *tuning,
                                 const tb_machine *machine)
{
    const gemm_kernels *kernels = gemm_kernels_for(p->type, machine);
    if (gemm_span_of_b(p) <= machine->l1)
        return plainly;
    if (gemm_has_narrow_tiles(kernels))
        return gemm_narrow_reading(p, machine);
    if (tuning->waits_for_l2)
        return gemm_fetched_reading(p, tuning, machine);
    if (p->m <= GEMM_FAR_STREAMED_ROWS && p->k < GEMM_DOWN_K && has_long_streams(p, machine))
        return gemm_shallow_reading(p, machine); /* `streamed` would spend as long again on its C */
    return tuning->follows_strides ? gemm_followed_reading(p, machine) : plainly;
}

/* The hardware prefetches a copy well for narrow tiles only if they read it nearly in order. */
gemm_reading gemm_reading_of_copy(const gemm_plan *plan, const tb_machine *machine)
{
    size_t row = gemm_pitch(copy_of_b(plan, NULL));
    bool waits = gemm_has_narrow_tiles(plan->kernels) && row > GEMM_PANEL_ROW &&
                 plan->task.k * row > machine->l1;
    return waits ? down(plan->depth, true, GEMM_DOWN_LEAD) : plainly;
}

/* ---- The width of the blocks --------------------------------------------------------------- */

/* For tiles that prefetch down B. A narrow block stays in L1 for the later strips, and makes many
 * tasks for threads to even out. But each task reads all of A, and shares a line of each row of B
 * with the next task, which a deep one has evicted by then. A lone thread need not cut a B that is
 * one block deep and stays in L2. A CPU that follows strides needs long runs of a shallow B, and of
 * its C, to get under way. */
static size_t down_width(const gemm_plan *plan, gemm_sizes part, const tb_machine *machine)
{
    if (plan->threads == 1 && part.k <= plan->reading.depth &&
        gemm_b_stays_in_l2(plan, part, machine))
        return part.n;
    size_t size = plan->kernels->real_size;
    if (plan->tuning.follows_strides)
        return most(GEMM_FOLLOWED_DOWN_RUN, machine->l2 * GEMM_FOLLOWED_DOWN_IN_L2 / 16 / part.k) /
               size;
    bool stays_narrow =
        part.m > GEMM_MEMORY_BOUND_ROWS && (plan->threads > 1 || part.k <= GEMM_NARROW_DOWN_K);
    return (stays_narrow ? GEMM_NARROW_DOWN_RUN : GEMM_DOWN_RUN) / size;
}

/* For narrow tiles that prefetch along B. What they come back to takes half of L2: B for several
 * strips, or else C. */
static size_t along_width(const gemm_plan *plan, gemm_sizes part, const tb_machine *machine)
{
    return machine->l2 / 2 / plan->kernels->real_size /
           (part.m > GEMM_ONE_STRIP_ROWS ? part.k : part.m);
}

static size_t staged_run(const gemm_plan *plan)
{
    if (!gemm_has_narrow_tiles(plan->kernels))
        return GEMM_WIDE_STAGED_RUN;
    return plan->reading.depth == GEMM_STAGED_KC ? GEMM_STAGED_RUN : GEMM_SHALLOW_STAGED_RUN;
}

/* For a CPU that waits for L2. What its tiles come back to takes half of L2: B's block, and C.
 * A tall C just passes through. */
static size_t fetched_width(const gemm_plan *plan, gemm_sizes part, const tb_machine *machine)
{
    size_t rows = least(part.m, GEMM_IN_PLACE_ROWS) + least(part.k, plan->reading.depth);
    return machine->l2 / 2 / plan->kernels->real_size / rows;
}

size_t gemm_reading_width(const gemm_plan *plan, gemm_sizes part, const tb_machine *machine)
{
    if (plan->reading.way == GEMM_READS_BY_PANELS)
        return plan->kernels->tile_columns;
    if (plan->reading.way == GEMM_READS_IN_STAGES && !plan->reading.has_whole_rows)
        return staged_run(plan) / plan->kernels->real_size;
    if (plan->tuning.waits_for_l2)
        return fetched_width(plan, part, machine);
    if (plan->reading.way == GEMM_READS_ALONG && gemm_has_narrow_tiles(plan->kernels))
        return along_width(plan, part, machine);
    return plan->reading.has_whole_rows ? part.n : down_width(plan, part, machine);
}
