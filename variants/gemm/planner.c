/* Three choices, in turn: a strategy, a share for each thread, and blocks that fit the caches. */
#include "variants/gemm/planner.h"

#include "variants/gemm/blocks.h"
#include "variants/gemm/cost.h"
#include "variants/gemm/crowding.h"
#include "variants/gemm/finishing.h"
#include "variants/gemm/reach.h"
#include "variants/gemm/strategy.h"
#include "variants/gemm/teams.h"

/* Where k is shared, the epilogue waits until all threads have ended. */
static void choose_epilogue(gemm_plan *plan)
{
    const gemm_problem *p = &plan->problem;
    if (plan->parts.k > 1)
        return;
    plan->tiles_finish = gemm_kernel_finishes(plan);
    plan->finishes = (plan->stages_c || p->has_epilogue) && !plan->tiles_finish;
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

    plan->reach = gemm_choose_reach(plan, machine);
    plan->tiles_pack = plan->strategy == GEMM_PACKED && largest.m <= GEMM_TILES_PACK_ROWS &&
                       tb_size_of(p->type) == kernels->real_size &&
                       p->b.column == (ptrdiff_t)kernels->real_size;
    plan->pads_c = plan->strategy == GEMM_PACKED && plan->stages_c && !plan->tiles_pack;
    if (is_lone_dot_in_l2(plan, machine)) {
        tb_machine narrower = *machine;
        narrower.isa = TB_AVX2;
        plan->multiply = gemm_kernels_for(p->type, &narrower)->dots;
    }
    plan->peels = plan->strategy == GEMM_DIRECT && p->n % kernels->lanes &&
                  plan->depth >= GEMM_PEELING_KC + largest.m * largest.n / kernels->lanes;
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

/* On a Sapphire Rapids, threads that go down their own columns of a large B lose a tenth. */
static bool divides_deep_b(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    bool is_large = p->k > GEMM_FETCHED_KC || !gemm_is_b_within(p, GEMM_UNBLOCKED_B_IN_L2, machine);
    return plan->parts.n > 1 && p->m > GEMM_IN_PLACE_ROWS && p->k > GEMM_FAR_C_K && is_large &&
           gemm_goes_down_in_place(p, &plan->tuning, machine);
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

/* The strategy that serves several threads better than this generated code, if any does. */
static gemm_strategy for_threads(const gemm_plan *shared, const gemm_plan *cut,
                                 const tb_machine *machine)
{
    if (shared->copies_b || shared->tuning.strategy)
        return GEMM_GENERATED;
    if (!shared->tuning.l2s_share_lines &&
        (shares_b_in_l2(shared, machine) || divides_deep_b(shared, machine)))
        return GEMM_PACKED;
    return contends_for_c(cut, machine) ? GEMM_STREAMED : GEMM_GENERATED;
}

gemm_plan gemm_choose_plan(const gemm_problem *problem, const gemm_tuning *tuning,
                           const tb_machine *machine, int threads)
{
    gemm_plan plan = gemm_choose_strategy(problem, tuning, machine);
    if (gemm_streams_far_b(&plan, machine))
        plan.reach = GEMM_FAR;
    gemm_share_among_threads(&plan, machine, (size_t)threads);
    if (plan.strategy == GEMM_GENERATED) {
        gemm_plan cut = plan;
        gemm_cut_for_generated_code(&cut, machine);
        cut.b_fetcher = gemm_choose_b_fetcher(&cut, machine);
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
