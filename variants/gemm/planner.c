/* Three choices, in turn: a strategy, a share for each thread, and blocks that fit the caches. */
#include "variants/gemm/planner.h"

#include "variants/gemm/cost.h"

/* Bounds on A's rows. Each element of B is used once for each row, so they say how much a copy of
 * B, or a better pattern of reading it, can earn. */
enum {
    MEMORY_BOUND_ROWS = 2,
    ONE_STRIP_ROWS = 6, /* one strip of tiles uses a line of B too briefly to hide its fetch */
    STREAMED_ROWS = 20,
    IN_PLACE_ROWS = 40,
    SHORT_ROWS = 128, /* up to here, fetching the next block of B counts for more than C does */
    TASK_ROWS = 1024, /* beyond here, packing B once more is lost in the noise */
};

static const gemm_sizes uncut = {1, 1, 1};

/* ---- The strategy -------------------------------------------------------------------------- */

/* Among those whose vectors lie along B's rows. */
static gemm_strategy row_strategy(const gemm_problem *p, bool is_real, const tb_machine *machine)
{
    size_t size = tb_size_of(p->type), row = (size_t)labs(p->b.row), b_bytes = p->k * row;
    if (p->b.column != (ptrdiff_t)size)
        return GEMM_PACKED;

    /* A tile walks down B's columns. That is quick only while the rows are short, the lines do not
     * crowd into a few sets of the cache, and they are not in DRAM. */
    bool is_small = b_bytes <= machine->l1 && p->m * p->k * size <= machine->l2 / 2;
    bool is_narrow = p->n * size <= (size_t)4 * CACHE_LINE;
    bool is_walkable = row <= machine->l2 / 128 && row % ((size_t)8 * CACHE_LINE) != 0 &&
                       b_bytes <= machine->l3 / 8;
    bool has_few_rows =
        p->m <= IN_PLACE_ROWS && (is_narrow || (is_walkable && p->m > ONE_STRIP_ROWS));
    if (is_real && (is_small || has_few_rows))
        return GEMM_DIRECT;
    return p->m <= STREAMED_ROWS ? GEMM_STREAMED : GEMM_PACKED;
}

static gemm_plan plan_with(gemm_strategy strategy, const gemm_kernels *kernels, gemm_problem p)
{
    ptrdiff_t size = (ptrdiff_t)tb_size_of(p.type);
    bool is_real = size == (ptrdiff_t)kernels->real_size, streams = strategy == GEMM_STREAMED;
    /* Streaming revisits all rows of A and C so often that they must be in padded buffers, or a
     * stride of a power of two would put them all in one set of L1. */
    return (gemm_plan){
        .kernels = kernels,
        .problem = p,
        .strategy = strategy,
        .multiply = streams                 ? kernels->streams
                    : strategy == GEMM_DOTS ? kernels->dots
                                            : kernels->tiles,
        .copies_a =
            !is_real || (p.k > 1 && p.a.column != size) || (streams && p.m > MEMORY_BOUND_ROWS),
        .stages_c = !is_real || (p.n > 1 && p.c.column != size) || streams,
    };
}

static gemm_plan cheaper(gemm_plan first, gemm_plan second)
{
    return gemm_cycles(&second, uncut) < gemm_cycles(&first, uncut) ? second : first;
}

static gemm_plan choose_strategy(gemm_problem p, const tb_machine *machine)
{
    const gemm_kernels *kernels = gemm_kernels_for(p.type, machine);
    size_t size = tb_size_of(p.type);
    gemm_plan plan = plan_with(row_strategy(&p, size == kernels->real_size, machine), kernels, p);
    bool can_dot = p.b.row == (ptrdiff_t)size && p.k >= kernels->lanes && p.m <= STREAMED_ROWS;
    return can_dot ? cheaper(plan, plan_with(GEMM_DOTS, kernels, p)) : plan;
}

/* ---- Blocks -------------------------------------------------------------------------------- */

/* The equal steps, of about `limit` at most, that cover a length. */
static size_t even_step(size_t length, size_t limit)
{
    return divide_up(length, divide_up(length, most(limit, 1)));
}

/* How large a block may be, for a thread's `part` of the product. */
static gemm_sizes block_limits(const gemm_plan *plan, const tb_machine *machine, gemm_sizes part)
{
    size_t l1 = machine->l1 / plan->kernels->real_size, l2 = machine->l2 / plan->kernels->real_size;
    size_t strip = plan->kernels->tile_rows;
    bool is_short = part.m <= SHORT_ROWS;
    /* Shorter tasks let threads of unequal speed end together. */
    gemm_sizes block = {plan->threads > 1 ? TASK_ROWS / 2 : TASK_ROWS, part.n, part.k};
    switch (plan->strategy) {
    case GEMM_PACKED:
        /* The block of B takes well under half of L2, as physical pages fill its sets unevenly,
         * and less again where the next block is being fetched beside it for much of the time. A
         * deep block, with a strip of A still in L1, saves visits to C; a wide one, copies of A. */
        block.k = even_step(part.k, machine->l1 / (is_short || plan->copies_a ? 192 : 64));
        block.n = (is_short ? l2 / 4 : l2 * 3 / 8) / block.k;
        break;
    case GEMM_DIRECT: /* B's rows stay in L1 if they can, and loads of C stay rare if not */
        if (part.k * plan->problem.n > l1)
            block.k = even_step(part.k, most(part.m > strip ? 64 : 192, l1 / 2 / plan->problem.n));
        break;
    case GEMM_STREAMED: /* the longest streams for which C stays in L2 */
        block.k = 32 * strip;
        block.n = l2 / 2 / part.m;
        break;
    case GEMM_DOTS: /* the longest for which A does */
        block.k = even_step(part.k, l2 / 2 / (part.m + 4));
        block.n = l2 / 4 / part.m;
        break;
    }
    if (plan->stages_c)
        block.m = least(block.m, most(STREAMED_ROWS, 4 * l2 / most(1, least(block.n, part.n))));
    return block;
}

/* A task is one block wide, so it packs its own B and no thread ever waits for another. */
static void cut_into_tasks(gemm_plan *plan, const tb_machine *machine)
{
    enum { CLAIM_CYCLES = 100000, BAND_STRIPS = 16 };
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
            least(plan->band, least(BAND_STRIPS, most(1, cached_strips)) * kernels->tile_rows);

    plan->tasks = p->batch * plan->parts.m * plan->parts.n * plan->parts.k;
    size_t fair_share = divide_up(plan->tasks, (size_t)plan->threads);
    double claims = (double)fair_share * gemm_cycles(plan, plan->parts) / CLAIM_CYCLES;
    plan->tasks_per_claim = divide_up(fair_share, most(1, (size_t)claims));
}

/* Where k is shared, the epilogue waits until all threads have ended. */
static void choose_epilogue(gemm_plan *plan)
{
    const gemm_problem *p = &plan->problem;
    if (plan->parts.k > 1)
        return;
    plan->adds_bias = p->has_epilogue && !p->has_addend && plan->multiply == plan->kernels->tiles &&
                      !plan->stages_c && p->bias.row == 0 &&
                      p->bias.column == (ptrdiff_t)plan->kernels->real_size;
    plan->finishes = plan->stages_c || (p->has_epilogue && !plan->adds_bias);
}

static void choose_shortcuts(gemm_plan *plan, const tb_machine *machine)
{
    enum {
        PREFETCHING_DEPTH = 32, /* a shallower tile is over before a prefetch arrives */
        PEELING_DEPTH = 48,     /* to pack fewer rows costs less than another block */
    };
    const gemm_problem *p = &plan->problem;
    const gemm_kernels *kernels = plan->kernels;
    gemm_sizes task = plan->task;
    size_t bytes = p->batch * ((p->m + p->n) * p->k + p->m * p->n) * tb_size_of(p->type);

    if (plan->strategy == GEMM_PACKED && plan->depth >= PREFETCHING_DEPTH &&
        bytes > machine->l2 / 2)
        plan->reach = GEMM_FAR;
    if (plan->strategy == GEMM_DIRECT) {
        if (task.m > kernels->tile_rows && task.m <= IN_PLACE_ROWS &&
            plan->depth * task.n * kernels->real_size > machine->l1)
            plan->reach = GEMM_WALKING;
        plan->peels = p->n % kernels->lanes &&
                      plan->depth >= PEELING_DEPTH + task.m * task.n / kernels->lanes;
    }
    plan->is_tiny = plan->threads == 1 && plan->tasks == p->batch && plan->depth == p->k &&
                    plan->reach == GEMM_NEAR && !plan->peels && !plan->copies_a && !plan->finishes;
}

gemm_plan gemm_choose_plan(const gemm_problem *problem, const tb_machine *machine, int threads)
{
    gemm_plan swapped = choose_strategy(gemm_transposed_problem(*problem), machine);
    swapped.swapped = true;
    gemm_plan plan = cheaper(choose_strategy(*problem, machine), swapped);

    gemm_share_among_threads(&plan, (size_t)threads);
    choose_epilogue(&plan);
    cut_into_tasks(&plan, machine);
    choose_shortcuts(&plan, machine);
    return plan;
}
