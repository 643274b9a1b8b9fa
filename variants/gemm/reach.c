#include "variants/gemm/reach.h"

#include "variants/gemm/cost.h"

/* Of an operand that is read once, and has so many elements in each product. */
static bool is_worth_fetching(const gemm_plan *plan, size_t elements, const tb_machine *machine)
{
    return plan->problem.batch * elements * tb_size_of(plan->problem.type) >
           most(GEMM_FETCHED_IN_L2S, (size_t)plan->threads) * machine->l2;
}

/* ---- Dots ------------------------------------------------------------------------------------ */

/* A CPU that waits for L2 prefetches even from there, unless B is small or aligned. A row or two of
 * A read long columns quickest as streams. For a far B, gemm_streams_far_b has decided that. */
static gemm_reach reach_of_waiting_dots(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    size_t near = gemm_has_aligned_rows(gemm_transposed(p->b)) ? machine->l2 : 2 * machine->l1;
    if (gemm_bytes_of_b(p) <= (size_t)plan->threads * near)
        return GEMM_NEAR;
    bool streams = p->m <= GEMM_MEMORY_BOUND_ROWS && p->k >= GEMM_QUARTERED_DOTS_K &&
                   !gemm_is_b_far(p, machine);
    return streams ? GEMM_FAR : GEMM_WALKING;
}

/* With AVX2, more rows of dots than fill a wide tile have no load slots to spare. The hardware
 * brings them a B from L3 quicker than prefetches do. It brings columns of a page or more nearly as
 * well from memory, so those need not be so surely in L3. */
static bool dots_find_b_in_l3(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    size_t size = tb_size_of(p->type);
    bool is_in_l3 = p->k * size >= PAGE ? gemm_bytes_of_b(p) <= machine->l3 / 2
                                        : gemm_is_b_resident(p, machine);
    return plan->strategy == GEMM_DOTS && gemm_is_avx2(plan->kernels) &&
           size == plan->kernels->real_size && p->m > GEMM_NARROW_DOT_ROWS && is_in_l3;
}

/* Up to three rows of dots use B faster than a CPU that follows strides brings whole columns from
 * L2. Streams that run on from one column into the next are up to half as quick again. They end
 * with each product, so the length of a batch does not count. */
static bool outruns_l2_by_columns(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    return plan->tuning.follows_strides && p->m <= GEMM_NARROW_DOT_ROWS &&
           p->k > (p->m == 1 ? GEMM_ONE_ROW_STREAMS_K : GEMM_DOTS_STREAMS_K) &&
           !gemm_dots_depth(plan, machine) &&
           p->n * p->k * tb_size_of(p->type) > (size_t)plan->threads * machine->l1;
}

/* A row or two of dots are quicker with a short lead in each column than with a lead of whole
 * columns, even from L3, if the CPU follows strides. Narrow tiles are so even from L2, and with a
 * full strip that needs no converting, unless the columns are too short to pay for their stores. */
static gemm_reach reach_of_dots(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    size_t size = tb_size_of(p->type);
    size_t rows = size == plan->kernels->real_size ? GEMM_NARROW_DOT_ROWS : GEMM_MEMORY_BOUND_ROWS;
    if (gemm_has_narrow_tiles(plan->kernels) && p->m <= rows && p->k >= GEMM_STEADY_DOTS_K &&
        gemm_bytes_of_b(p) > (size_t)plan->threads * machine->l2 * GEMM_STEADY_B_IN_L2 / 16)
        return GEMM_FAR;
    if (outruns_l2_by_columns(plan, machine))
        return GEMM_FAR;
    if (!is_worth_fetching(plan, p->n * p->k, machine) || dots_find_b_in_l3(plan, machine))
        return GEMM_NEAR;
    return plan->tuning.follows_strides && p->m <= GEMM_MEMORY_BOUND_ROWS ? GEMM_FAR : GEMM_WALKING;
}

/* A single stream comes from memory more slowly than several. The fewer rows A has, and the longer
 * B's columns are, the more that counts. */
static bool is_one_stream_enough(const gemm_plan *plan, size_t column, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    if (plan->task.m <= GEMM_FAR_STREAMED_ROWS)
        return gemm_is_b_resident(p, machine);
    return plan->task.m > GEMM_TWO_STRIP_ROWS || column <= GEMM_FAR_ORDERED_COLUMN ||
           gemm_bytes_of_b(p) <= machine->l3 / 2;
}

/* With AVX2, prefetching in memory's own order takes only one load slot in eight, and the hardware
 * runs ahead of it. The next columns must fit in L1 beside those in use. Tiles of two rows have
 * the fewest slots to spare, and need longer columns. */
static bool dots_fetch_in_order(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    size_t column = plan->depth * tb_size_of(p->type), l2s = (size_t)plan->threads * machine->l2;
    size_t shortest = plan->task.m < GEMM_ONE_STRIP_ROWS ? GEMM_SHORT_COLUMN : GEMM_NARROW_ROW;
    bool has_room = 2 * column * GEMM_DOT_COLUMNS <= machine->l1 * GEMM_ORDERED_DOTS_IN_L1 / 16;
    return gemm_is_avx2(plan->kernels) && plan->task.m > GEMM_NARROW_DOT_ROWS &&
           gemm_nearly_adjoin(p->b.column, column) && column >= shortest && has_room &&
           gemm_bytes_of_b(p) > l2s * GEMM_ORDERED_DOTS_B_IN_L2 / 16 &&
           is_one_stream_enough(plan, column, machine);
}

/* ---- All strategies -------------------------------------------------------------------------- */

/* Streams are usually the quickest way to read a far B. But for a row or two of dots on a CPU that
 * waits for L2, memory serves the next four columns as well, if those are not far apart. With
 * narrow tiles, very long rows come from L3 quicker in their own order. */
bool gemm_streams_far_b(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    bool walks = gemm_dots_depth(plan, machine) || dots_find_b_in_l3(plan, machine) ||
                 (plan->tuning.waits_for_l2 && p->m <= GEMM_MEMORY_BOUND_ROWS &&
                  p->k * tb_size_of(p->type) <= machine->l1);
    bool keeps_order = gemm_has_narrow_tiles(plan->kernels) && gemm_is_b_in_l3(p, machine) &&
                       gemm_pitch(p->b) >= GEMM_OWN_STREAM_ROW;
    return ((plan->strategy == GEMM_STREAMED && !keeps_order) ||
            (plan->strategy == GEMM_DOTS && !walks)) &&
           gemm_is_b_far(p, machine);
}

/* With AVX2, a single row gains by prefetching its streams even from L3, if it need not convert
 * them. */
static bool streams_from_l3(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    return gemm_is_avx2(plan->kernels) && p->m == 1 &&
           tb_size_of(p->type) == plan->kernels->real_size &&
           gemm_pitch(p->b) < GEMM_OWN_STREAM_ROW &&
           !gemm_b_stays_in_l2(plan, gemm_largest_part(plan, plan->parts), machine);
}

/* Whether `interleaved` prefetches A. A CPU that follows strides brings long rows from L3 quicker
 * by itself. But two or three columns use shorter rows faster than it brings them even from L2.
 * Beyond four columns, the broad form has loads to spare, and gains by half if A is in memory. */
static bool is_a_worth_fetching(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    size_t row = p->k * plan->kernels->real_size;
    bool leaves_l1 = p->m * row > 2 * machine->l1 * (size_t)plan->threads;
    if (plan->multiply == plan->kernels->broad && p->n >= GEMM_FETCHING_COLUMNS && leaves_l1)
        return true;
    if (plan->tuning.follows_strides && row >= GEMM_FOLLOWED_ROW)
        return p->batch * p->m * row > GEMM_FAR_B_IN_L2S * machine->l2;
    bool outruns_l2 = plan->tuning.follows_strides && (p->n == 2 || p->n == 3) &&
                      p->k >= GEMM_OUTRUNNING_K && leaves_l1;
    return outruns_l2 || is_worth_fetching(plan, p->m * p->k, machine);
}

static bool is_packed_product_far(const gemm_plan *plan, const tb_machine *machine)
{
    return plan->depth >= GEMM_PREFETCHING_KC &&
           gemm_bytes_of_operands(&plan->problem) > machine->l2 / 2;
}

/* Whether a few strips go through a B that they read in place from beyond L1. */
static bool walks_in_place(const gemm_plan *plan, const tb_machine *machine)
{
    return plan->task.m > plan->kernels->tile_rows && plan->task.m <= GEMM_IN_PLACE_ROWS &&
           plan->depth * plan->task.n * plan->kernels->real_size > machine->l1;
}

gemm_reach gemm_choose_reach(const gemm_plan *plan, const tb_machine *machine)
{
    if (plan->strategy == GEMM_DOTS && dots_fetch_in_order(plan, machine))
        return GEMM_IN_ORDER;
    if (gemm_streams_far_b(plan, machine))
        return GEMM_FAR;
    switch (plan->strategy) {
    case GEMM_PAIRED:
    case GEMM_PACKED: return is_packed_product_far(plan, machine) ? GEMM_FAR : GEMM_NEAR;
    case GEMM_DIRECT: return walks_in_place(plan, machine) ? GEMM_WALKING : GEMM_NEAR;
    case GEMM_STREAMED: return streams_from_l3(plan, machine) ? GEMM_FAR : GEMM_NEAR;
    case GEMM_INTERLEAVED: return is_a_worth_fetching(plan, machine) ? GEMM_FAR : GEMM_NEAR;
    case GEMM_PAIRED_DOTS:
        return is_worth_fetching(plan, plan->problem.n * plan->problem.k, machine) ? GEMM_WALKING
                                                                                   : GEMM_NEAR;
    case GEMM_DOTS:
        return (plan->tuning.waits_for_l2 ? reach_of_waiting_dots : reach_of_dots)(plan, machine);
    default: return GEMM_NEAR;
    }
}

/* Where the code transposes B, tiles can bring the next task's columns while they compute, if those
 * nearly adjoin and A has rows enough to take the time. A tall A hardly notices the wait. In a long
 * batch they bring the next B if it is the larger operand. */
gemm_b_fetcher gemm_choose_b_fetcher(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    if (!plan->copies_b && gemm_runs_through_batch(plan, machine))
        return p->n >= p->m ? GEMM_TILES_FETCH : GEMM_NO_FETCHER;
    if (!gemm_code_transposes_b(plan) || !is_worth_fetching(plan, p->n * p->k, machine))
        return GEMM_NO_FETCHER;
    if (plan->task.m >= GEMM_FETCHING_ROWS && plan->task.m <= GEMM_SHORT_MC &&
        gemm_nearly_adjoin(p->b.column, plan->task.k * plan->kernels->real_size))
        return GEMM_TILES_FETCH;
    return gemm_fetches_columns(gemm_vector_bytes(plan->kernels), p->b.column) ? GEMM_COPY_FETCHES
                                                                               : GEMM_NO_FETCHER;
}
