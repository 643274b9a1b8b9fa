/* Three choices, in turn: a strategy, a share for each thread, and blocks that fit the caches. */
#include "variants/gemm/planner.h"

#include "variants/gemm/cost.h"
#include "variants/gemm/crowding.h"
#include "variants/gemm/generate/generate.h"
#include "variants/gemm/teams.h"

static const gemm_sizes uncut = {1, 1, 1};

/* ---- The strategy -------------------------------------------------------------------------- */

/* Whether B comes from memory, or from a last-level cache so large that it is hardly quicker. */
static bool is_b_far(const gemm_problem *p, const tb_machine *machine)
{
    return p->batch * p->n * p->k * tb_size_of(p->type) >
           least(machine->l3 / 2, GEMM_FAR_B_IN_L2S * machine->l2);
}

/* Chooses among packed, direct and streamed. */
static gemm_strategy compiled_strategy(const gemm_problem *p, bool is_real,
                                       const tb_machine *machine)
{
    size_t size = tb_size_of(p->type), row = (size_t)labs(p->b.row), b_bytes = p->k * row;
    if (p->b.column != (ptrdiff_t)size)
        return GEMM_PACKED;

    /* A tile walks down B's columns. That is quick only while the rows are short, the lines do not
     * crowd into a few sets of the cache, and they are not in DRAM. */
    bool is_small = b_bytes <= machine->l1 && p->m * p->k * size <= machine->l2 / 2;
    bool is_narrow = p->n * size <= GEMM_NARROW_ROW;
    bool is_walkable = row <= machine->l2 / GEMM_L2_PER_WALKED_ROW &&
                       gemm_crowding(p->b, GEMM_DIRECT_KC) < (size_t)2 * GEMM_SPARE_WAYS &&
                       b_bytes <= machine->l3 / GEMM_L3_PER_WALKED_B;
    bool has_few_rows =
        p->m <= GEMM_IN_PLACE_ROWS && (is_narrow || (is_walkable && p->m > GEMM_ONE_STRIP_ROWS));
    if (is_real && (is_small || has_few_rows))
        return GEMM_DIRECT;
    return p->m <= GEMM_STREAMED_ROWS ? GEMM_STREAMED : GEMM_PACKED;
}

static gemm_plan plan_with(gemm_strategy strategy, const gemm_kernels *kernels, gemm_problem p)
{
    ptrdiff_t size = (ptrdiff_t)tb_size_of(p.type);
    if (strategy == GEMM_GENERATED)
        return (gemm_plan){.kernels = kernels, .problem = p, .strategy = strategy};
    bool is_real = size == (ptrdiff_t)kernels->real_size, streams = strategy == GEMM_STREAMED;
    /* Streaming revisits all rows of A and C so often that they must be in padded buffers, or a
     * stride of a power of two would put them all in one set of L1. */
    return (gemm_plan){
        .kernels = kernels,
        .problem = p,
        .strategy = strategy,
        .multiply = streams                      ? kernels->streams
                    : strategy == GEMM_DOTS      ? kernels->dots
                    : strategy == GEMM_PANELWISE ? kernels->panelwise
                                                 : kernels->tiles,
        .is_prepacked = strategy == GEMM_PACKED && p.has_constant_b,
        .copies_a = !is_real || (p.k > 1 && p.a.column != size) ||
                    (streams && p.m > GEMM_MEMORY_BOUND_ROWS),
        .stages_c = !is_real || (p.n > 1 && p.c.column != size) || streams,
    };
}

static gemm_plan cheaper(gemm_plan first, gemm_plan second)
{
    return gemm_cycles(&second, uncut) < gemm_cycles(&first, uncut) ? second : first;
}

static bool allows(gemm_strategy strategy, const gemm_problem *p, const gemm_tuning *tuning,
                   const tb_machine *machine)
{
    const gemm_kernels *kernels = gemm_kernels_for(p->type, machine);
    ptrdiff_t size = (ptrdiff_t)tb_size_of(p->type);
    switch (strategy) {
    case GEMM_DIRECT:
    case GEMM_PANELWISE: return p->b.column == size && size == (ptrdiff_t)kernels->real_size;
    case GEMM_STREAMED: return p->b.column == size;
    case GEMM_DOTS: return p->b.row == size && p->k >= kernels->lanes;
    case GEMM_GENERATED: return !tuning->cannot_generate && gemm_can_generate(p, machine);
    default: return true;
    }
}

static bool has_narrow_tiles(const gemm_kernels *kernels)
{
    return kernels->tile_columns * kernels->real_size <= CACHE_LINE;
}

/* A crowded B is read in shallow blocks. Below this depth another strategy is quicker: streaming
 * for the fewest rows of A, and packing for many. */
static size_t least_paying_depth(size_t rows)
{
    return rows <= GEMM_FAR_STREAMED_ROWS ? GEMM_FEW_ROWS_KC
           : rows <= GEMM_STREAMED_ROWS   ? GEMM_THIN_KC
                                          : GEMM_LEAST_KC;
}

/* Where B's rows do not start on a vector, loads from them straddle lines. Narrow tiles load B so
 * often that they wait for these, once a panel is too deep to stay in L1 for long. */
static bool is_b_worth_aligning(const gemm_problem *p, const gemm_kernels *kernels)
{
    return has_narrow_tiles(kernels) &&
           (size_t)labs(p->b.row) % (kernels->lanes * kernels->real_size) != 0 &&
           p->m > GEMM_SHORT_MC && p->n > 2 * kernels->tile_columns && p->k >= GEMM_ALIGNING_KC;
}

/* Generated code reads B in place. That is as good as a packed copy while B stays in L2, and
 * quicker while A has few rows. For a single row of A the streaming kernel is better, if B has long
 * rows. A tile that is only a cache line wide suffers more from B's stride. */
static bool suits_generated(const gemm_problem *p, const gemm_kernels *kernels,
                            const tb_machine *machine)
{
    size_t row = (size_t)labs(p->b.row), b_bytes = p->k * row;
    bool is_shallow = p->k < GEMM_PREFETCHING_KC;
    if (is_b_worth_aligning(p, kernels))
        return false;
    if (b_bytes <=
        machine->l2 * (is_shallow ? GEMM_UNBLOCKED_B_IN_L2 : GEMM_GENERATED_B_IN_L2) / 16)
        return true;
    if (p->m == 1)
        return p->n < GEMM_STREAMED_TILES * kernels->tile_columns;
    if (has_narrow_tiles(kernels))
        return p->m <= GEMM_IN_PLACE_ROWS && !gemm_is_crowded(p->b, least_paying_depth(p->m));
    return p->m <= (b_bytes <= machine->l2 ? GEMM_SHORT_MC : GEMM_GENERATED_ROWS);
}

/* It takes three strips of tiles to prefetch a panel, and a few deep panels to get under way. Wide
 * tiles leave too little depth to a panel that fits L1. */
static bool suits_panelwise(const gemm_problem *p, const gemm_kernels *kernels)
{
    return has_narrow_tiles(kernels) && p->m > GEMM_FEW_ROWS && p->m <= GEMM_PANELWISE_ROWS &&
           p->n * kernels->real_size > GEMM_NARROW_ROW && p->k >= GEMM_PANELWISE_K;
}

/* Of the strategies whose vectors lie along B's rows. */
static gemm_strategy best_along_rows(const gemm_problem *p, const gemm_tuning *tuning,
                                     const tb_machine *machine)
{
    const gemm_kernels *kernels = gemm_kernels_for(p->type, machine);
    size_t size = tb_size_of(p->type);
    gemm_strategy usual =
        allows(GEMM_GENERATED, p, tuning, machine) && suits_generated(p, kernels, machine)
            ? GEMM_GENERATED
            : compiled_strategy(p, size == kernels->real_size, machine);
    bool moves_b = usual == GEMM_PACKED || p->k * p->n * size > machine->l2;
    return moves_b && allows(GEMM_PANELWISE, p, tuning, machine) && suits_panelwise(p, kernels)
               ? GEMM_PANELWISE
               : usual;
}

/* Whether B comes from so far away that fetching it sets the pace. Packing it beforehand then gains
 * nothing: dots read several rows at once, while a panel is a single stream. */
static bool waits_for_b(const gemm_problem *p, const tb_machine *machine)
{
    size_t near = p->m <= GEMM_MEMORY_BOUND_ROWS ? machine->l2 : machine->l3 / 2;
    return p->m <= GEMM_UNPACKED_ROWS && p->n * p->k * tb_size_of(p->type) > near;
}

/* Never chooses GEMM_SHARED: consider_teams makes that later, from a GEMM_PACKED plan. */
static gemm_plan choose_strategy(gemm_problem p, const gemm_tuning *tuning,
                                 const tb_machine *machine)
{
    const gemm_kernels *kernels = gemm_kernels_for(p.type, machine);
    gemm_strategy asked = (gemm_strategy)(tuning->strategy - 1);
    if (tuning->strategy && allows(asked, &p, tuning, machine))
        return plan_with(asked == GEMM_SHARED ? GEMM_PACKED : asked, kernels, p);

    if (p.has_constant_b && p.m > GEMM_STREAMED_ROWS)
        return plan_with(GEMM_PACKED, kernels, p);

    if (p.m <= GEMM_FAR_STREAMED_ROWS && is_b_far(&p, machine) &&
        p.n * tb_size_of(p.type) >= p.m * GEMM_FAR_STREAMED_ROW &&
        allows(GEMM_STREAMED, &p, tuning, machine))
        return plan_with(GEMM_STREAMED, kernels, p);

    gemm_plan plan = plan_with(best_along_rows(&p, tuning, machine), kernels, p);
    bool can_dot = allows(GEMM_DOTS, &p, tuning, machine) && p.m <= GEMM_STREAMED_ROWS;
    if (!can_dot)
        return plan;
    gemm_plan dots = plan_with(GEMM_DOTS, kernels, p), as_priced = plan;
    as_priced.is_prepacked &= !waits_for_b(&p, machine);
    return gemm_cycles(&dots, uncut) < gemm_cycles(&as_priced, uncut) ? dots : plan;
}

static gemm_plan choose_orientation(const gemm_problem *problem, const gemm_tuning *tuning,
                                    const tb_machine *machine)
{
    gemm_plan plain = choose_strategy(*problem, tuning, machine),
              swapped = choose_strategy(gemm_transposed_problem(*problem), tuning, machine);
    swapped.swapped = true;
    bool is_plain_as_asked = plain.strategy + 1 == tuning->strategy,
         is_swapped_as_asked = swapped.strategy + 1 == tuning->strategy;
    if (tuning->transposes)
        return tuning->transposes == 2 ? swapped : plain;
    return is_plain_as_asked == is_swapped_as_asked ? cheaper(plain, swapped)
           : is_plain_as_asked                      ? plain
                                                    : swapped;
}

/* ---- Blocks -------------------------------------------------------------------------------- */

/* How large a block may be, for a thread's `part` of the product. */
static gemm_sizes block_limits(const gemm_plan *plan, const tb_machine *machine, gemm_sizes part)
{
    size_t l1 = machine->l1 / plan->kernels->real_size, l2 = machine->l2 / plan->kernels->real_size;
    size_t strip = plan->kernels->tile_rows;
    const gemm_tuning *asked = &plan->tuning;
    bool is_short = part.m <= GEMM_SHORT_MC;
    /* Shorter tasks let threads of unequal speed end together. */
    gemm_sizes block = {plan->threads > 1 ? GEMM_MC / 2 : GEMM_MC, part.n, part.k};
    switch (plan->strategy) {
    case GEMM_PACKED:
        block.k = even_step(part.k, asked->kc ? asked->kc
                                              : machine->l1 / (is_short || plan->copies_a
                                                                   ? GEMM_L1_PER_SHORT_KC
                                                                   : GEMM_L1_PER_KC));
        block.n = l2 * (is_short ? GEMM_SHORT_BLOCK_IN_L2 : GEMM_BLOCK_IN_L2) / 16 / block.k;
        break;
    case GEMM_DIRECT: /* B's rows stay in L1 if they can, and loads of C stay rare if not */
        if (part.k * plan->problem.n > l1)
            block.k = even_step(part.k, most(part.m > strip ? GEMM_DIRECT_KC : GEMM_ONE_STRIP_KC,
                                             l1 / 2 / plan->problem.n));
        break;
    case GEMM_PANELWISE:
        block.k = even_step(part.k, l1 / GEMM_L1_PER_PANEL / plan->kernels->tile_columns);
        block.n = l2 / 2 / part.m;
        break;
    case GEMM_STREAMED: /* the longest streams for which C stays in L2 */
        block.k = GEMM_STREAMED_KC;
        block.n = l2 / 2 / part.m;
        break;
    default: /* for dots, the deepest block for which A stays in L2 */
        block.k = even_step(part.k, l2 / 2 / (part.m + 4));
        block.n = l2 / 4 / part.m;
        break;
    }
    block = (gemm_sizes){asked->mc ? asked->mc : block.m, asked->nc ? asked->nc : block.n,
                         asked->kc ? even_step(part.k, asked->kc) : block.k};
    if (plan->stages_c)
        block.m =
            least(block.m, most(GEMM_STREAMED_ROWS, 4 * l2 / most(1, least(block.n, part.n))));
    return block;
}

/* A task is one block wide, so it packs its own B and no thread ever waits for another. */
static void cut_into_tasks(gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    const gemm_kernels *kernels = plan->kernels;
    gemm_sizes part = gemm_largest_part(plan, plan->parts),
               block = block_limits(plan, machine, part);

    size_t panel = kernels->tile_columns, block_panels = most(1, block.n / panel);
    plan->parts.m *= divide_up(part.m, block.m);
    if (block.n < part.n)
        plan->parts.n =
            least(divide_up(p->n, panel), plan->parts.n * divide_up(part.n, block_panels * panel));
    plan->task = gemm_largest_part(plan, plan->parts);
    plan->depth = least(part.k, round_up(block.k, kernels->lanes));

    size_t cached_strips =
        machine->l2 / 4 / (kernels->tile_rows * plan->task.n * kernels->real_size);
    plan->band = plan->task.m;
    if ((plan->copies_a || plan->finishes) && plan->multiply == kernels->tiles)
        plan->band =
            least(plan->band, least(GEMM_BAND_STRIPS, most(1, cached_strips)) * kernels->tile_rows);

    plan->tasks = p->batch * plan->parts.m * plan->parts.n * plan->parts.k;
    size_t fair_share = divide_up(plan->tasks, (size_t)plan->threads);
    double claims = (double)fair_share * gemm_cycles(plan, plan->parts) / GEMM_CLAIM_CYCLES;
    plan->tasks_per_claim = divide_up(fair_share, most(1, (size_t)claims));
}

/* Each row of a block of B is a stream. The hardware follows only so many, and L1 has room for only
 * so many that crowd. That counts when the tiles take a line from each in turn, and have few rows
 * of A to keep them busy. Returns the depth that this allows, or 0 where it does not count. */
static size_t streams_followed(const gemm_plan *plan, size_t rows)
{
    gemm_matrix b = plan->problem.b;
    if (!has_narrow_tiles(plan->kernels))
        return rows <= GEMM_MEMORY_BOUND_ROWS ? GEMM_THIN_KC : 0;
    if (rows < GEMM_FAR_STREAMED_ROWS || gemm_is_crowded(b, GEMM_FEW_ROWS_KC))
        return GEMM_THIN_KC;
    return rows <= GEMM_FEW_ROWS || gemm_is_crowded(b, GEMM_LEAST_KC) ? GEMM_FEW_ROWS_KC : 0;
}

/* A B that does not fit L2 is cut into blocks, so that two of them fit there beside C. */
static void cut_for_generated_code(gemm_plan *plan, const tb_machine *machine)
{
    const gemm_tuning *asked = &plan->tuning;
    gemm_sizes part = gemm_largest_part(plan, plan->parts);
    size_t panel = plan->kernels->tile_columns, l2 = machine->l2 / plan->kernels->real_size;
    size_t streams = streams_followed(plan, part.m), least_kc = streams ? streams : GEMM_LEAST_KC;
    bool stays = gemm_b_stays_in_l2(plan, part, machine);
    size_t nc = asked->nc ? asked->nc : stays ? part.n : l2 / 2 / (part.m + 2 * least_kc);
    plan->parts.n = least(divide_up(plan->problem.n, panel),
                          plan->parts.n * divide_up(part.n, round_up(most(nc, 1), panel)));
    plan->task = gemm_largest_part(plan, plan->parts);
    size_t kc = asked->kc ? asked->kc
                : stays   ? part.k
                : streams ? streams
                          : most(GEMM_LEAST_KC, l2 * GEMM_FETCHED_BLOCK_IN_L2 / 16 / plan->task.n);
    plan->depth = least(part.k, round_up(even_step(part.k, kc), GEMM_KU));
}

/* Where k is shared, the epilogue waits until all threads have ended. */
static void choose_epilogue(gemm_plan *plan)
{
    const gemm_problem *p = &plan->problem;
    if (plan->parts.k > 1)
        return;
    bool uses_tiles = plan->multiply == plan->kernels->tiles || plan->strategy == GEMM_PANELWISE;
    plan->adds_bias = p->has_epilogue && !p->has_addend && uses_tiles && !plan->stages_c &&
                      p->bias.row == 0 && p->bias.column == (ptrdiff_t)plan->kernels->real_size;
    plan->finishes = plan->stages_c || (p->has_epilogue && !plan->adds_bias);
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
    return has_narrow_tiles(plan->kernels) && !plan->is_prepacked && p->m >= GEMM_PACKED_A_ROWS &&
           p->n >= GEMM_PACKED_A_COLUMNS &&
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
    shared.parts = uncut;
    choose_epilogue(&shared);
    bool pays = (plan->threads >= GEMM_TEAM_THREADS && gemm_teams_pay(&shared, plan, machine)) ||
                (shared.threads == plan->threads && is_a_worth_packing(plan));
    if (plan->tuning.strategy ||
        (pays && p->m * p->n >= (size_t)plan->threads * GEMM_MEMBER_ELEMENTS))
        *plan = shared;
}

/* Intel's servers do not keep lines in the L2 of several cores for long. Threads that all read one
 * B from there can be slower than a single thread, so each had better pack a copy. */
static bool shares_b_in_l2(const gemm_plan *plan, const tb_machine *machine)
{
    gemm_sizes part = gemm_largest_part(plan, plan->parts);
    size_t bytes = part.k * part.n * plan->kernels->real_size;
    return plan->parts.m > 1 && part.n > plan->kernels->tile_columns / 2 && bytes > GEMM_SHARED_B &&
           gemm_b_stays_in_l2(plan, part, machine);
}

gemm_plan gemm_choose_plan(const gemm_problem *problem, const gemm_tuning *tuning,
                           const tb_machine *machine, int threads)
{
    gemm_plan plan = choose_orientation(problem, tuning, machine);
    plan.tuning = *tuning;
    if ((plan.strategy == GEMM_STREAMED || plan.strategy == GEMM_DOTS) &&
        is_b_far(&plan.problem, machine))
        plan.reach = GEMM_FAR;
    gemm_share_among_threads(&plan, machine, (size_t)threads);
    if (plan.strategy == GEMM_GENERATED && !tuning->strategy && shares_b_in_l2(&plan, machine)) {
        gemm_tuning packing = *tuning;
        packing.strategy = GEMM_PACKED + 1;
        packing.transposes = plan.swapped ? 2 : 1;
        return gemm_choose_plan(problem, &packing, machine, threads);
    }
    if (plan.strategy == GEMM_GENERATED) {
        cut_for_generated_code(&plan, machine);
        return plan;
    }
    choose_epilogue(&plan);
    cut_into_tasks(&plan, machine);
    choose_shortcuts(&plan, machine);
    consider_teams(&plan, machine);
    return plan;
}
