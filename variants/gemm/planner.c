/* Three choices, in turn: a strategy, a share for each thread, and blocks that fit the caches. */
#include "variants/gemm/planner.h"

#include "variants/gemm/blocks.h"
#include "variants/gemm/cost.h"
#include "variants/gemm/crowding.h"
#include "variants/gemm/finishing.h"
#include "variants/gemm/strategy.h"
#include "variants/gemm/teams.h"

/* Where k is shared, the epilogue waits until all threads have ended. */
static void choose_epilogue(gemm_plan *plan)
{
    const gemm_problem *p = &plan->problem;
    if (plan->parts.k > 1)
        return;
    plan->tiles_finish = gemm_kernel_finishes(plan);
    plan->finishes = plan->stages_c || (p->has_epilogue && !plan->tiles_finish);
}

/* Of an operand that is read once, and has so many elements in each product. */
static bool is_worth_fetching(const gemm_plan *plan, size_t elements, const tb_machine *machine)
{
    return plan->problem.batch * elements * tb_size_of(plan->problem.type) >
           most(GEMM_FETCHED_IN_L2S, (size_t)plan->threads) * machine->l2;
}

/* Whether `interleaved` prefetches A. A CPU that follows strides brings long rows from L3 quicker
 * by itself. But two or three columns use shorter rows faster than it brings them even from L2. */
static bool is_a_worth_fetching(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    size_t row = p->k * plan->kernels->real_size;
    if (plan->tuning.follows_strides && row >= GEMM_FOLLOWED_ROW)
        return p->batch * p->m * row > GEMM_FAR_B_IN_L2S * machine->l2;
    bool outruns_l2 = plan->tuning.follows_strides && (p->n == 2 || p->n == 3) &&
                      p->k >= GEMM_OUTRUNNING_K &&
                      p->m * row > 2 * machine->l1 * (size_t)plan->threads;
    return outruns_l2 || is_worth_fetching(plan, p->m * p->k, machine);
}

/* A CPU that waits for L2 prefetches even from there, unless B is small or aligned. A row or two of
 * A read long columns quickest as streams. For a far B, streams_far_b has decided that. */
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

/* With AVX2, a single row gains by prefetching its streams even from L3, if it need not convert
 * them. */
static bool streams_from_l3(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    return plan->strategy == GEMM_STREAMED && gemm_is_avx2(plan->kernels) && p->m == 1 &&
           tb_size_of(p->type) == plan->kernels->real_size &&
           gemm_pitch(p->b) < GEMM_OWN_STREAM_ROW &&
           !gemm_b_stays_in_l2(plan, gemm_largest_part(plan, plan->parts), machine);
}

/* A Zen 5 reads the two operands of a single dot product a sixth quicker with AVX2's loads, if they
 * come from L2 and take only a small part of it. */
static bool is_lone_dot_in_l2(const gemm_plan *plan, const tb_machine *machine)
{
    size_t bytes = 2 * gemm_bytes_of_b(&plan->problem) / (size_t)plan->threads;
    return plan->strategy == GEMM_DOTS && plan->tuning.follows_strides && !plan->stages_c &&
           plan->problem.batch * plan->problem.m * plan->problem.n == 1 &&
           bytes > machine->l1 * 5 / 4 && bytes <= machine->l2 * GEMM_NARROW_LOADS_IN_L2 / 16;
}

static void choose_shortcuts(gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    const gemm_kernels *kernels = plan->kernels;
    gemm_sizes largest = plan->task;
    size_t bytes = p->batch * ((p->m + p->n) * p->k + p->m * p->n) * tb_size_of(p->type);

    if (plan->strategy == GEMM_PACKED && plan->depth >= GEMM_PREFETCHING_KC &&
        bytes > machine->l2 / 2)
        plan->reach = GEMM_FAR;
    plan->tiles_pack = plan->strategy == GEMM_PACKED && largest.m <= GEMM_TILES_PACK_ROWS &&
                       tb_size_of(p->type) == kernels->real_size &&
                       p->b.column == (ptrdiff_t)kernels->real_size;
    if (plan->strategy == GEMM_DOTS && plan->reach == GEMM_NEAR)
        plan->reach =
            (plan->tuning.waits_for_l2 ? reach_of_waiting_dots : reach_of_dots)(plan, machine);
    if (is_lone_dot_in_l2(plan, machine)) {
        tb_machine narrower = *machine;
        narrower.isa = TB_AVX2;
        plan->multiply = gemm_kernels_for(p->type, &narrower)->dots;
    }
    if (streams_from_l3(plan, machine) ||
        (plan->strategy == GEMM_INTERLEAVED && is_a_worth_fetching(plan, machine)))
        plan->reach = GEMM_FAR;
    if (plan->strategy == GEMM_DIRECT) {
        if (largest.m > kernels->tile_rows && largest.m <= GEMM_IN_PLACE_ROWS &&
            plan->depth * largest.n * kernels->real_size > machine->l1)
            plan->reach = GEMM_WALKING;
        plan->peels = p->n % kernels->lanes &&
                      plan->depth >= GEMM_PEELING_KC + largest.m * largest.n / kernels->lanes;
    }
    plan->is_tiny = plan->threads == 1 && plan->tasks == p->batch && plan->depth == p->k &&
                    plan->reach == GEMM_NEAR && plan->strategy != GEMM_PANELWISE && !plan->peels &&
                    !plan->copies_a && !plan->finishes;
}

/* Whether A is worth copying once, as teams do, though few threads share the copy. Tasks either
 * read it in place, where rows that lie whole pages apart fall in one set of L1, or copy it again
 * for each block of B. Wide tiles use each element of A for longer, and suffer less. */
static bool is_a_worth_packing(const gemm_plan *plan)
{
    const gemm_problem *p = &plan->problem;
    return gemm_has_narrow_tiles(plan->kernels) && !plan->is_prepacked &&
           p->m >= GEMM_PACKED_A_ROWS && p->n >= GEMM_PACKED_A_COLUMNS &&
           (plan->copies_a || gemm_is_crowded(p->a, plan->kernels->tile_rows));
}

/* Teams write the output in place, and each of their members must have enough to do between two
 * barriers. */
static void consider_teams(gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    if (plan->strategy != GEMM_PACKED || plan->stages_c || p->batch > 1 ||
        (plan->tuning.strategy && plan->tuning.strategy != GEMM_SHARED + 1))
        return;
    gemm_plan shared = *plan;
    shared.strategy = GEMM_SHARED;
    shared.is_prepacked = false;
    shared.teams = gemm_form_teams((gemm_sizes){p->m, p->n, p->k}, plan->kernels, &plan->tuning,
                                   machine, (size_t)plan->threads);
    shared.threads = (int)gemm_team_threads(&shared.teams);
    shared.task = (gemm_sizes){shared.teams.mc, shared.teams.nc, p->k};
    shared.depth = shared.teams.kc;
    shared.parts = gemm_uncut;
    choose_epilogue(&shared);
    bool pays = (plan->threads >= GEMM_TEAM_THREADS && gemm_teams_pay(&shared, plan, machine)) ||
                (shared.threads == plan->threads && is_a_worth_packing(plan));
    if (plan->tuning.strategy ||
        (pays && p->m * p->n >= (size_t)plan->threads * GEMM_MEMBER_ELEMENTS))
        *plan = shared;
}

/* A Sapphire Rapids does not keep lines in the L2 of several cores for long. Threads that all read
 * one B from there can be slower than a single thread, so each had better pack a copy. */
static bool shares_b_in_l2(const gemm_plan *plan, const tb_machine *machine)
{
    gemm_sizes part = gemm_largest_part(plan, plan->parts);
    size_t bytes = part.k * part.n * plan->kernels->real_size;
    bool has_blocks_in_l1 =
        plan->reading.way && plan->reading.depth * part.n * plan->kernels->real_size <= machine->l1;
    return plan->parts.m > 1 && part.n > plan->kernels->tile_columns / 2 && bytes > GEMM_SHARED_B &&
           gemm_b_stays_in_l2(plan, part, machine) && !has_blocks_in_l1;
}

/* Whether the kernel reads a far B as a few long streams. For a row or two of dots on a CPU that
 * waits for L2, memory serves the next four columns as well, if those are not far apart. With
 * narrow tiles, very long rows come from L3 quicker in their own order. */
static bool streams_far_b(const gemm_plan *plan, const tb_machine *machine)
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

/* Narrow tiles that read along B pass over C for every few steps, and each pass prefetches into the
 * next thread's columns. Dividing k instead gains less than `streamed`, whose sums are private. */
static bool contends_for_c(const gemm_plan *plan, const tb_machine *machine)
{
    return plan->reading.way == GEMM_READS_ALONG && gemm_has_narrow_tiles(plan->kernels) &&
           plan->threads > 1 && plan->problem.batch == 1 &&
           plan->problem.k >= GEMM_CONTENDED_PASSES * plan->depth &&
           plan->task.n * plan->depth * plan->kernels->real_size <= machine->l2 / 2;
}

/* For code that transposes B. Tiles can bring the next task's columns while they compute, if those
 * nearly adjoin and A has rows enough to take the time. A tall A hardly notices the wait. */
static gemm_b_fetcher fetcher_of_given_b(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    if (!gemm_code_transposes_b(plan) || !is_worth_fetching(plan, p->n * p->k, machine))
        return GEMM_NO_FETCHER;
    if (plan->task.m >= GEMM_FETCHING_ROWS && plan->task.m <= GEMM_SHORT_MC &&
        gemm_nearly_adjoin(p->b.column, plan->task.k * plan->kernels->real_size))
        return GEMM_TILES_FETCH;
    return gemm_fetches_columns(gemm_vector_bytes(plan->kernels), p->b.column) ? GEMM_COPY_FETCHES
                                                                               : GEMM_NO_FETCHER;
}

/* The strategy that serves several threads better than this generated code, if any does. */
static gemm_strategy for_threads(const gemm_plan *shared, const gemm_plan *cut,
                                 const tb_machine *machine)
{
    if (shared->copies_b || shared->tuning.strategy)
        return GEMM_GENERATED;
    if (!shared->tuning.l2s_share_lines && shares_b_in_l2(shared, machine))
        return GEMM_PACKED;
    return contends_for_c(cut, machine) ? GEMM_STREAMED : GEMM_GENERATED;
}

gemm_plan gemm_choose_plan(const gemm_problem *problem, const gemm_tuning *tuning,
                           const tb_machine *machine, int threads)
{
    gemm_plan plan = gemm_choose_strategy(problem, tuning, machine);
    if (streams_far_b(&plan, machine))
        plan.reach = GEMM_FAR;
    gemm_share_among_threads(&plan, machine, (size_t)threads);
    if (plan.strategy == GEMM_GENERATED) {
        gemm_plan cut = plan;
        gemm_cut_for_generated_code(&cut, machine);
        cut.b_fetcher = fetcher_of_given_b(&cut, machine);
        gemm_strategy best = for_threads(&plan, &cut, machine);
        if (best == GEMM_GENERATED)
            return cut;
        gemm_tuning asked = *tuning;
        asked.strategy = best + 1;
        asked.transposes = plan.swapped ? 2 : 1;
        return gemm_choose_plan(problem, &asked, machine, threads);
    }
    choose_epilogue(&plan);
    gemm_cut_into_tasks(&plan, machine);
    choose_shortcuts(&plan, machine);
    consider_teams(&plan, machine);
    return plan;
}
