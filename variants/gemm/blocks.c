#include "variants/gemm/blocks.h"

#include "variants/gemm/copying.h"
#include "variants/gemm/cost.h"
#include "variants/gemm/crowding.h"
#include "variants/gemm/generate/generate.h"
#include "variants/gemm/reading.h"
#include "variants/gemm/stretch.h"

/* AVX2's tiles gain more by fewer passes over C than by a wide block, unless that block would come
 * from memory in short runs, or A would be copied again for each. */
static bool has_deep_panels(const gemm_plan *plan, const tb_machine *machine)
{
    return gemm_is_avx2(plan->kernels) && !plan->copies_a &&
           (plan->is_prepacked || gemm_is_b_resident(&plan->problem, machine));
}

/* A B that is packed beforehand has each panel in one piece. Where the CPU follows many streams, a
 * short A reads it quickest in that order, and so in blocks that are deep and narrow. */
static size_t packed_kc(const gemm_plan *plan, bool is_short, const tb_machine *machine)
{
    if (has_deep_panels(plan, machine))
        return least(GEMM_DEEPEST_KC, machine->l2 * GEMM_BLOCK_IN_L2 / 16 / GEMM_DEEP_PANELS_ROW);
    bool goes_deep = is_short && gemm_follows_many_streams(&plan->tuning);
    if (goes_deep && plan->is_prepacked)
        return GEMM_FOLLOWED_DOWN_KC;
    if (goes_deep && !plan->copies_a)
        return machine->l1 / GEMM_L1_PER_FOLLOWED_SHORT_KC;
    return machine->l1 / (is_short || plan->copies_a ? GEMM_L1_PER_SHORT_KC : GEMM_L1_PER_KC);
}

static size_t paired_kc(const gemm_plan *plan, gemm_sizes part)
{
    bool waits_for_rows = part.m <= GEMM_SHORT_PAIRED_MC && !plan->is_prepacked &&
                          gemm_has_contiguous_b(&plan->problem);
    return waits_for_rows ? GEMM_SHORT_PAIRED_KC : GEMM_PAIRED_KC;
}

/* In sixteenths. */
static size_t packed_in_l2(const gemm_plan *plan, bool is_short, const tb_machine *machine)
{
    return is_short && !has_deep_panels(plan, machine) ? GEMM_SHORT_BLOCK_IN_L2 : GEMM_BLOCK_IN_L2;
}

/* The deepest block for which A stays in L1, or else in L2. A tall A beside one tile's columns is
 * read only once, so there it is B that should stay in L2. */
static size_t dots_kc(const gemm_plan *plan, gemm_sizes part, const tb_machine *machine)
{
    size_t for_l1 = gemm_dots_depth(plan, machine);
    bool is_a_passing = part.m > GEMM_DOTS_ROWS && part.n == GEMM_DOT_COLUMNS && !plan->copies_a;
    size_t rows = is_a_passing ? part.n : part.m;
    return for_l1 ? for_l1 : machine->l2 / plan->kernels->real_size / 2 / least(2 * rows, rows + 4);
}

/* How large a block may be, for a thread's `part` of the product. */
static gemm_sizes block_limits(const gemm_plan *plan, const tb_machine *machine, gemm_sizes part)
{
    size_t l1 = machine->l1 / plan->kernels->real_size, l2 = machine->l2 / plan->kernels->real_size;
    size_t strip = plan->kernels->tile_rows;
    const gemm_tuning *asked = &plan->tuning;
    bool is_short = part.m <= GEMM_SHORT_MC;
    gemm_sizes block = {plan->threads > 1 ? GEMM_THREADED_MC : GEMM_MC, part.n, part.k};
    switch (plan->strategy) {
    case GEMM_PACKED:
        block.k = even_step(part.k, asked->kc ? asked->kc : packed_kc(plan, is_short, machine));
        block.n = l2 * packed_in_l2(plan, is_short, machine) / 16 / block.k;
        break;
    case GEMM_PAIRED:
        block.k = even_step(part.k, asked->kc ? asked->kc : paired_kc(plan, part));
        block.n =
            machine->l2 * packed_in_l2(plan, is_short, machine) / 16 / (GEMM_PAIR / 2) / block.k;
        break;
    case GEMM_PAIRED_DOTS: /* the copy of A and the sums both stay in L2 */
        block.m = least(part.m, GEMM_PAIRED_DOTS_ROWS);
        block.k = even_step(part.k, machine->l2 / 4 / (GEMM_PAIR / 2) / block.m);
        block.n = l2 / 4 / block.m;
        break;
    case GEMM_DIRECT: /* B's rows stay in L1 if they can, and loads of C stay rare if not */
        if (part.k * plan->problem.n > l1)
            block.k = even_step(part.k, most(part.m > strip ? GEMM_DIRECT_KC : GEMM_ONE_STRIP_KC,
                                             l1 / 2 / plan->problem.n));
        break;
    case GEMM_PANELWISE:
        block.k = even_step(part.k, l1 * GEMM_PANELWISE_IN_L1 / 16 / plan->kernels->tile_columns);
        block.n = l2 / 2 / part.m;
        break;
    case GEMM_INTERLEAVED: /* the copy of B stays in L1 */
        block.k = even_step(part.k, l1 / GEMM_L1_PER_PANEL / round_up(part.n, 4));
        if (plan->multiply == plan->kernels->short_rows) /* its unit of work is a vector of rows */
            block.m *= plan->kernels->lanes;
        break;
    case GEMM_STREAMED: /* the longest streams for which C stays in L2 */
        block.k = part.m <= GEMM_ONE_STRIP_ROWS ? GEMM_STRETCHED_KC : GEMM_STREAMED_KC;
        block.n = l2 / 2 / part.m;
        break;
    default:
        block.k = even_step(part.k, dots_kc(plan, part, machine));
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

static void count_tasks(gemm_plan *plan)
{
    plan->tasks = plan->problem.batch * plan->parts.m * plan->parts.n * plan->parts.k;
    plan->tasks_per_claim = most(1, (size_t)(GEMM_CLAIM_CYCLES / gemm_cycles(plan, plan->parts)));
}

void gemm_cut_into_tasks(gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    const gemm_kernels *kernels = plan->kernels;
    gemm_sizes part = gemm_largest_part(plan, plan->parts),
               block = block_limits(plan, machine, part);

    size_t unit = gemm_column_unit(plan), block_units = most(1, block.n / unit);
    plan->parts.m *= divide_up(part.m, block.m);
    if (block.n < part.n)
        plan->parts.n =
            least(divide_up(p->n, unit), plan->parts.n * divide_up(part.n, block_units * unit));
    plan->task = gemm_largest_part(plan, plan->parts);
    plan->depth = least(part.k, round_up(block.k, kernels->lanes));

    size_t cached_strips =
        machine->l2 / 4 / (kernels->tile_rows * plan->task.n * kernels->real_size);
    plan->band = plan->task.m;
    if ((plan->copies_a || plan->finishes) &&
        (plan->multiply == kernels->tiles || plan->strategy == GEMM_PAIRED))
        plan->band =
            least(plan->band, least(GEMM_BAND_STRIPS, most(1, cached_strips)) * kernels->tile_rows);

    count_tasks(plan);
}

/* As gemm_streams_for, for tiles of any width. Short rows run together into one stream, and L1 has
 * room for only so many that crowd. */
static size_t streams_followed(const gemm_plan *plan, size_t rows, const tb_machine *machine)
{
    gemm_matrix b = plan->problem.b;
    if (!gemm_has_narrow_tiles(plan->kernels))
        return rows <= GEMM_MEMORY_BOUND_ROWS
                   ? most(GEMM_THIN_KC, gemm_rows_for_l1(&plan->problem, machine))
                   : 0;
    if (gemm_crowds_badly(b))
        return GEMM_THIN_KC;
    size_t streams = gemm_streams_for(rows);
    return !streams && gemm_is_crowded(b, GEMM_LEAST_KC) ? GEMM_FEW_ROWS_KC : streams;
}

/* Whether a block has only a short run of each of its rows, so that it and the next fit in L1. That
 * pays for few rows of A, but not if the runs come from memory or from too many pages. */
static bool walks_in_runs(const gemm_plan *plan, gemm_sizes part, size_t depth,
                          const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    size_t size = plan->kernels->real_size;
    return gemm_has_narrow_tiles(plan->kernels) && part.m <= GEMM_FEW_ROWS &&
           part.k <= GEMM_WALKED_K && gemm_is_b_resident(p, machine) &&
           gemm_blocks_overflow_l1(part.n * size, depth, machine);
}

/* Every block passes over the task's C. With wide tiles and enough rows of A, those passes cost
 * more than reading B in shorter runs. */
static bool takes_deep_blocks(const gemm_plan *plan, gemm_sizes part)
{
    return !gemm_has_narrow_tiles(plan->kernels) && part.m > GEMM_SHALLOW_BLOCK_ROWS;
}

/* A shallow product waits for its C. Where walking down C costs nothing, narrow tasks are quickest.
 * A C that comes from memory is better stored in whole rows, and so is one whose rows crowd L1,
 * unless they are very long. Runs keep B in L1, which a single strip does not need. */
static bool stores_c_in_runs(const gemm_plan *plan, gemm_sizes part, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    size_t size = plan->kernels->real_size;
    return plan->tuning.follows_strides && part.k <= GEMM_FAR_C_K &&
           !gemm_suits_one_tall_strip(p) && gemm_takes_b_whole(plan, part, machine) &&
           part.m * part.n * size > machine->l2 && p->batch * p->m * p->n * size <= machine->l3 &&
           (!gemm_is_crowded(p->c, GEMM_CROWDED_MR) || part.n * size > (size_t)2 * PAGE);
}

/* A near C is stored in the longest runs for which B stays in L1. A farther one is prefetched, and
 * short runs keep those lines in L1 until their use. Crowded rows need a page to use all its sets.
 * With a single step, whole rows make one stream, and pages are the next best. */
static size_t run_of_c(const gemm_plan *plan, gemm_sizes part, const tb_machine *machine)
{
    size_t row = part.n * plan->kernels->real_size;
    if (part.k == 1)
        return row <= machine->l1 / GEMM_L1_PER_WHOLE_ROW ? row : PAGE;
    if (gemm_is_crowded(plan->problem.c, GEMM_CROWDED_MR))
        return GEMM_L1_WAY;
    return gemm_is_c_near(&plan->problem, machine)
               ? most(GEMM_FOLLOWED_C_RUN, machine->l1 / GEMM_L1_PER_SHALLOW_B / part.k)
               : GEMM_FOLLOWED_C_RUN;
}

/* The longest run of C, down to one tile, for which a copy of B stays in L1. The short tiles that
 * stream an addend read B so often that it must. */
static size_t run_for_b_in_l1(gemm_sizes part, const tb_machine *machine)
{
    size_t run = GEMM_FOLLOWED_C_RUN;
    while (run > GEMM_NARROW_ROW && run * part.k > machine->l1 * GEMM_COPIED_B_IN_L1 / 16)
        run /= 2;
    return run;
}

/* On a CPU that waits for L2, shallow tiles prefetch C along its rows. */
static bool needs_long_runs(const gemm_plan *plan, gemm_sizes part, const tb_machine *machine)
{
    return part.k <= (gemm_is_c_late(&plan->problem, part.m, machine) ? GEMM_FAR_C_K
                                                                      : GEMM_NEAR_B_STORE_BOUND_K);
}

/* For such a CPU, and many rows of A. Deeper tiles gain more from a piece of B that is small. */
static size_t fetched_run(const gemm_plan *plan, gemm_sizes part, const tb_machine *machine)
{
    size_t longest = machine->l2 * GEMM_BLOCK_IN_L2 / 16 / part.k;
    return needs_long_runs(plan, part, machine) ? longest : least(longest, GEMM_FETCHED_RUN);
}

/* The elements in a block of B that is prefetched while the one before it is in use. */
static size_t fetched_block(const gemm_plan *plan, const tb_machine *machine)
{
    return machine->l2 / plan->kernels->real_size * GEMM_FETCHED_BLOCK_IN_L2 / 16;
}

/* Whether a CPU that follows strides needs long runs of a far C: where nothing prefetches it, as
 * with a single step, or where a few strips prefetch it along their rows. */
static bool streams_far_c(const gemm_plan *plan, gemm_sizes part, const tb_machine *machine)
{
    bool has_few_strips =
        part.m > GEMM_TALL_STRIP_ROWS && part.m <= GEMM_SHORT_MC && part.k <= GEMM_SHALLOW_K;
    return plan->tuning.follows_strides && !gemm_is_c_near(&plan->problem, machine) &&
           (part.k == 1 || has_few_strips);
}

/* For a B that is not prefetched in blocks. It is still cut if it would leave L2 between strips. */
static size_t unfetched_nc(const gemm_plan *plan, gemm_sizes part, const tb_machine *machine)
{
    size_t size = plan->kernels->real_size;
    if (plan->tuning.waits_for_l2 && part.m > GEMM_IN_PLACE_ROWS && part.k <= GEMM_FAR_C_K)
        return fetched_run(plan, part, machine) / size;
    bool has_strips = part.m > GEMM_ONE_STRIP_ROWS && !gemm_suits_one_tall_strip(&plan->problem);
    bool leaves_l2 = part.k * part.n * size > machine->l2 * GEMM_UNCUT_B_IN_L2 / 16;
    return has_strips && leaves_l2 ? GEMM_FOLLOWED_RUN / size : part.n;
}

/* Where nothing else decides, two blocks of B fit in half of L2 beside C. */
static size_t generated_nc(const gemm_plan *plan, gemm_sizes part, const tb_machine *machine)
{
    size_t size = plan->kernels->real_size, streams = streams_followed(plan, part.m, machine);
    if (plan->reading.way)
        return gemm_reading_width(plan, part, machine);
    if (streams_far_c(plan, part, machine))
        return part.k == 1 ? part.n : GEMM_FAR_C_RUN / size;
    if (stores_c_in_runs(plan, part, machine))
        return run_of_c(plan, part, machine) / size;
    if (gemm_takes_b_whole(plan, part, machine))
        return unfetched_nc(plan, part, machine);
    if (plan->tuning.follows_strides)
        return gemm_followed_block(plan, part, machine).n;
    if (walks_in_runs(plan, part, streams, machine))
        return (streams == GEMM_THIN_KC ? GEMM_NARROW_ROW : GEMM_WALKED_RUN) / size;
    if (takes_deep_blocks(plan, part))
        return fetched_block(plan, machine) / least(part.k, GEMM_DEEP_KC);
    return machine->l2 / size / 2 / (part.m + 2 * (streams ? streams : GEMM_LEAST_KC));
}

static size_t generated_kc(const gemm_plan *plan, gemm_sizes part, const tb_machine *machine)
{
    size_t streams = streams_followed(plan, part.m, machine);
    if (plan->reading.way)
        return plan->reading.depth;
    bool is_shallow = gemm_is_b_shallow(&plan->problem, plan->kernels, part.k) &&
                      !gemm_is_b_far(&plan->problem, machine);
    if (is_shallow || gemm_takes_b_whole(plan, part, machine))
        return part.k;
    if (plan->tuning.follows_strides)
        return gemm_followed_block(plan, part, machine).k;
    if (plan->tuning.waits_for_l2 && part.m <= GEMM_IN_PLACE_ROWS)
        return GEMM_DOWN_KC;
    size_t least_kc = takes_deep_blocks(plan, part) ? GEMM_DEEP_KC : GEMM_LEAST_KC;
    return streams ? streams : most(least_kc, fetched_block(plan, machine) / plan->task.n);
}

/* Each column of a column-major A is a stream, and the hardware follows only so many. That sets the
 * pace of narrow tiles if A is far and B is narrow. */
static bool streams_a(const gemm_plan *plan, gemm_sizes part, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    return gemm_has_narrow_tiles(plan->kernels) && gemm_by_columns(p->a, part.m) &&
           part.m > GEMM_MC && p->n * plan->kernels->real_size <= GEMM_NARROW_ROW &&
           part.k > GEMM_SHALLOW_K && gemm_is_a_far(p, machine);
}

/* The thin blocks of such an A pass over C often, so its rows are cut into pieces that stay in L2.
 */
static size_t pieces_for_c(const gemm_plan *plan, gemm_sizes part, const tb_machine *machine)
{
    size_t rows = most(GEMM_SHORT_MC, machine->l2 / 2 / (part.n * plan->kernels->real_size));
    return streams_a(plan, part, machine) ? divide_up(part.m, rows) : 1;
}

/* A narrow tile uses only part of a line from each column of a column-major A, and the tiles beside
 * it and below it come back for that line. Returns a depth at which it stays in L1 for them. Short
 * columns come in whole, since the hardware prefetches the lines between. */
static size_t kc_for_a(const gemm_plan *plan, gemm_sizes part, size_t kc, const tb_machine *machine)
{
    gemm_matrix a = plan->problem.a;
    if (!gemm_has_narrow_tiles(plan->kernels) || !gemm_by_columns(a, part.m))
        return kc;
    if (streams_a(plan, part, machine))
        return least(kc, GEMM_FEW_ROWS_KC);
    size_t column = gemm_pitch(gemm_transposed(a));
    bool has_tiles_beside = plan->task.n * plan->kernels->real_size > GEMM_THREE_VECTORS_ROW;
    if (column < GEMM_NARROW_ROW ? kc * column > machine->l1 / 2
                                 : has_tiles_beside && kc > GEMM_REVISITED_A_KC)
        return least(kc, GEMM_COLUMN_MAJOR_KC);
    return kc * CACHE_LINE > machine->l1 * 3 / 4 ? least(kc, GEMM_LONE_TILE_KC) : kc;
}

/* Whether a thread does so little with its part of C, and keeps so much of it in its own caches,
 * that a thief would mostly wait for those lines. That can halve the speed. Where the thief may
 * have another L3, all of L3 counts as a thread's own. */
static bool is_c_dear_to_steal(const gemm_plan *plan, gemm_sizes part, const tb_machine *machine)
{
    if (plan->tuning.has_several_l3s && part.k <= GEMM_KEPT_K &&
        gemm_fits_l3(&plan->problem, machine))
        return true;
    return !plan->tuning.waits_for_l2 && plan->problem.batch == 1 && part.k <= GEMM_SHALLOW_K &&
           part.m * part.n * plan->kernels->real_size <= GEMM_KEPT_C;
}

/* A CPU that follows strides prefetches many strips beyond a task's last, and so takes the next
 * thread's C from it in every call. Between two L3s that costs about 4 µs. The first of two threads
 * avoids it by going upwards, but a middle one has a neighbour either way. Going upwards costs more
 * than it saves if C is large and tall, or is one stream: with short rows, or a single step. */
static bool gains_by_ascending(const gemm_plan *plan, gemm_sizes part)
{
    size_t row = part.n * plan->kernels->real_size;
    bool halves_rows = plan->threads == 2 && plan->problem.batch == 1 && part.m < plan->problem.m;
    return plan->tuning.follows_strides && halves_rows && part.k > 1 && part.k <= GEMM_FAR_C_K &&
           row >= GEMM_ASCENDING_ROW &&
           (part.m * row <= GEMM_KEPT_C || part.m <= GEMM_ASCENDING_ROWS);
}

/* Into how many pieces to cut the rows of each task, so that a thread that ends early finds some to
 * steal. That is free where threads divide only the rows, and B stays in L2. But a Zen 5 loses up
 * to a tenth on the short strips that a very short piece has. */
static size_t pieces_to_steal(const gemm_plan *plan, gemm_sizes part, size_t across,
                              const tb_machine *machine)
{
    if (plan->parts.m == 1 || plan->parts.n > 1 || !gemm_b_stays_in_l2(plan, part, machine) ||
        is_c_dear_to_steal(plan, part, machine))
        return 1;
    size_t claims = (size_t)(gemm_cycles(plan, plan->parts) / GEMM_CLAIM_CYCLES);
    size_t pieces = most(1, least(claims, GEMM_SHARE_TASKS) / across);
    if (plan->copies_b && !plan->is_prepacked) /* each piece makes its own copy */
        pieces = least(pieces, divide_up(part.m, GEMM_MC / 2));
    size_t unit = plan->tuning.follows_strides ? 2 * GEMM_STOLEN_ROWS : GEMM_STOLEN_ROWS;
    return divide_up(part.m, round_up(divide_up(part.m, pieces), unit));
}

/* A task copies its piece of B, at full depth. For a short A that copy stays in L1, or is one
 * panel. A tall one is often better served by long runs of C. A CPU that follows strides has its
 * usual ones, or shorter ones if C is near and A can be read again for each. */
static size_t copied_nc(const gemm_plan *plan, gemm_sizes part, const tb_machine *machine)
{
    size_t size = plan->kernels->real_size;
    if (plan->tuning.waits_for_l2 &&
        (part.m > GEMM_SHORT_MC || needs_long_runs(plan, part, machine)))
        return fetched_run(plan, part, machine) / size;
    if (part.m <= GEMM_SHORT_MC ||
        (gemm_has_narrow_tiles(plan->kernels) && gemm_suits_narrow_copies(&plan->problem, machine)))
        return least(PAGE, machine->l1 / GEMM_L1_PER_PANEL / part.k) / size;
    size_t run = machine->l2 * GEMM_BLOCK_IN_L2 / 16 / part.k;
    /* Rounded up to a panel, a deep copy would crowd L2. */
    if (gemm_has_narrow_tiles(plan->kernels))
        return (run - run % CACHE_LINE) / size;
    if (!plan->tuning.follows_strides)
        return run / size;
    bool is_near = gemm_is_c_near(&plan->problem, machine) &&
                   part.m * part.k * size <= GEMM_FETCHED_IN_L2S * machine->l2;
    return (is_near ? run_for_b_in_l1(part, machine) : GEMM_FOLLOWED_C_RUN) / size;
}

static size_t task_width(const gemm_plan *plan, gemm_sizes part, const tb_machine *machine)
{
    if (plan->tuning.nc)
        return plan->tuning.nc;
    if (part.m > GEMM_SHORT_MC &&
        gemm_streams_addend(&plan->problem, part.m, &plan->tuning, machine))
        return run_for_b_in_l1(part, machine) / plan->kernels->real_size;
    return (plan->copies_b ? copied_nc : generated_nc)(plan, part, machine);
}

void gemm_cut_for_generated_code(gemm_plan *plan, const tb_machine *machine)
{
    const gemm_tuning *asked = &plan->tuning;
    gemm_sizes part = gemm_largest_part(plan, plan->parts);
    size_t panel = plan->kernels->tile_columns;
    size_t width = task_width(plan, part, machine);
    if (plan->stages_c)
        width = least(width, machine->l1 / GEMM_L1_PER_PANEL / plan->kernels->real_size / part.m);
    size_t across = divide_up(part.n, round_up(most(width, 1), panel));
    if (!plan->stages_c) /* whose transposition needs all the rows */
        plan->parts.m *=
            most(pieces_to_steal(plan, part, across, machine), pieces_for_c(plan, part, machine));
    plan->parts.n =
        least(divide_up(plan->problem.n, gemm_column_unit(plan)), plan->parts.n * across);
    plan->share_rows = part.m;
    plan->task = gemm_largest_part(plan, plan->parts);
    plan->fetches_beside = plan->reading.way
                               ? plan->reading.way == GEMM_READS_IN_STAGES
                               : !plan->copies_b && !gemm_takes_b_whole(plan, part, machine);
    size_t kc = plan->copies_b ? part.k : least(part.k, generated_kc(plan, part, machine));
    kc = asked->kc ? asked->kc : kc_for_a(plan, part, kc, machine);
    plan->depth = least(part.k, round_up(even_step(part.k, kc), GEMM_KU));
    if (plan->copies_b)
        plan->reading = gemm_reading_of_copy(plan, machine);
    count_tasks(plan);
    if (gemm_runs_through_batch(plan, machine) && part.m > GEMM_ONE_STRIP_ROWS && !plan->stages_c)
        plan->share_rows *= divide_up(plan->problem.batch, (size_t)plan->threads);
    if (is_c_dear_to_steal(plan, part, machine))
        plan->tasks_per_claim = plan->tasks;
    plan->ascends_from_cuts = gains_by_ascending(plan, part);
}
