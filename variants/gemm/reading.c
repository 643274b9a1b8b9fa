#include "variants/gemm/reading.h"

#include "variants/gemm/crowding.h"

static const gemm_reading plainly = {.way = GEMM_READS_PLAINLY};

static gemm_reading down(size_t depth, bool has_whole_rows, size_t lead)
{
    return (gemm_reading){GEMM_READS_DOWN, depth, has_whole_rows, lead};
}

static gemm_reading in_stages(size_t depth)
{
    return (gemm_reading){GEMM_READS_IN_STAGES, depth, false, GEMM_DOWN_LEAD};
}

static gemm_reading along(size_t depth)
{
    return (gemm_reading){GEMM_READS_ALONG, depth, true, 0};
}

/* Of B's first rows, how many compete for one set of L1. */
static size_t crowd_in(const gemm_problem *p, size_t rows)
{
    return gemm_crowding(p->b, least(p->k, rows));
}

static bool is_b_crowded(const gemm_problem *p)
{
    return gemm_is_crowded(p->b, least(p->k, GEMM_LEAST_KC));
}

static bool can_one_tile_span(const gemm_problem *p, const tb_machine *machine)
{
    return p->n * tb_size_of(p->type) <= gemm_widest_tile(gemm_kernels_for(p->type, machine));
}

/* Whether B leaves L2, and each of its rows is long enough to be a stream. */
static bool has_long_streams(const gemm_problem *p, const tb_machine *machine)
{
    return p->n * tb_size_of(p->type) > GEMM_ORDERED_ROW &&
           !gemm_is_b_within(p, GEMM_UNBLOCKED_B_IN_L2, machine);
}

/* ---- Narrow tiles: in order ---------------------------------------------------------------- */

/* The fewer rows A has, the more the time goes into fetching B, and the longer the rows of B for
 * which the order of that counts for more than the passes over C. */
static size_t longest_ordered_row(const gemm_problem *p, const tb_machine *machine)
{
    if (p->m <= GEMM_MEMORY_BOUND_ROWS)
        return GEMM_ORDERED_ROW;
    bool waits =
        p->m < GEMM_FAR_STREAMED_ROWS || gemm_is_b_far(p, machine) ||
        (p->m <= GEMM_ONE_STRIP_ROWS && gemm_span_of_b(p) > GEMM_THIN_B_IN_L2S * machine->l2);
    return waits ? GEMM_DOWN_RUN : GEMM_SHORT_ROW;
}

/* It pays where B leaves L2. A single row of A gains in L2 as well, unless one tile can span B. */
static bool suits_order(const gemm_problem *p, const tb_machine *machine)
{
    bool waits_for_l2 = p->m == 1 && p->k > GEMM_ORDERED_K && !can_one_tile_span(p, machine);
    bool leaves_l2 = p->batch * gemm_span_of_b(p) > machine->l2 * GEMM_UNBLOCKED_B_IN_L2 / 16;
    return (waits_for_l2 || leaves_l2) && p->m <= GEMM_IN_PLACE_ROWS &&
           gemm_pitch(p->b) <= longest_ordered_row(p, machine) && (p->m == 1 || !is_b_crowded(p));
}

static size_t ordered_depth(const gemm_problem *p, const tb_machine *machine)
{
    size_t streams =
        p->m == 1 && gemm_pitch(p->b) > GEMM_ORDERED_ROW / 2 ? GEMM_KU : gemm_streams_for(p->m);
    return most(streams ? streams : GEMM_ORDERED_KC, gemm_rows_for_l1(p, machine));
}

/* ---- Narrow tiles: down the columns -------------------------------------------------------- */

static size_t down_depth(const gemm_problem *p, const tb_machine *machine)
{
    return gemm_pitch(p->b) <= GEMM_SHORT_ROW ? most(GEMM_DOWN_KC / 2, gemm_rows_for_l1(p, machine))
                                              : GEMM_DOWN_KC;
}

/* Whether A is so large that it should not pass by again for each narrow block of B. */
static bool is_a_tall(const gemm_problem *p)
{
    return p->m > (p->k <= GEMM_DOWN_KC ? GEMM_DOWN_MC : GEMM_SHORT_MC);
}

/* The more rows A has, the better packing pays, and the nearer B must be to do without it. */
static bool is_b_near_enough(const gemm_problem *p, const tb_machine *machine)
{
    if (is_a_tall(p))
        return gemm_is_b_within(p, GEMM_GENERATED_B_IN_L2, machine) ||
               gemm_pitch(p->b) <= GEMM_SHORT_ROW;
    if (gemm_is_b_far(p, machine))
        return p->m > GEMM_IN_PLACE_ROWS && gemm_pitch(p->b) <= GEMM_NARROW_ROW;
    return p->m <= GEMM_IN_PLACE_ROWS || gemm_pitch(p->b) <= GEMM_DOWN_RUN ||
           gemm_is_b_within(p, GEMM_DOWN_B_IN_L2, machine);
}

/* Prefetched lines of crowded rows evict each other. That can be the lesser evil in a small B, or
 * for a few strips over a large one, whose rows drift through the sets of L1 within a block. Where
 * A has rows enough to pay for packing, they must crowd less. */
static bool is_b_spread_enough(const gemm_problem *p, const tb_machine *machine)
{
    const size_t ways = (size_t)2 * GEMM_SPARE_WAYS;
    if (!is_b_crowded(p))
        return true;
    if (gemm_is_b_within(p, GEMM_GENERATED_B_IN_L2, machine))
        return p->k <= GEMM_DOWN_KC &&
               crowd_in(p, p->m > GEMM_PACKED_A_ROWS ? GEMM_LEAST_KC : GEMM_FEW_ROWS_KC) < ways;
    bool packs_better =
        p->m > GEMM_STREAMED_ROWS && gemm_span_of_b(p) > machine->l2 &&
        (crowd_in(p, GEMM_FEW_ROWS_KC) > GEMM_SPARE_WAYS || crowd_in(p, GEMM_LEAST_KC) == ways);
    return p->m > GEMM_TWO_STRIP_ROWS && p->m <= GEMM_IN_PLACE_ROWS && !packs_better &&
           crowd_in(p, GEMM_DOWN_KC) <= ways;
}

/* Every block passes over all of C, and reads A in short runs. */
static bool can_afford_blocks(const gemm_problem *p, const tb_machine *machine)
{
    size_t a_column = p->m * tb_size_of(p->type);
    return a_column * p->n <= machine->l2 / 2 && a_column * p->k <= GEMM_FAR_B_IN_L2S * machine->l2;
}

/* A single row of A has no load slots to spare, and reads a larger B more quickly as streams. */
static bool one_row_gains(const gemm_problem *p, const tb_machine *machine)
{
    return gemm_pitch(p->b) > GEMM_DOWN_RUN && p->k >= GEMM_ONE_ROW_DOWN_K &&
           gemm_is_b_within(p, GEMM_UNBLOCKED_B_IN_L2, machine);
}

/* Many rows gain too little to pay for several blocks, if the hardware prefetches B well. */
static bool several_rows_gain(const gemm_problem *p, const tb_machine *machine)
{
    bool has_many_rows = gemm_is_b_within(p, GEMM_GENERATED_B_IN_L2, machine)
                             ? p->m > GEMM_IN_PLACE_ROWS
                             : is_a_tall(p);
    bool is_followed = gemm_pitch(p->b) % CACHE_LINE == 0 && gemm_pitch(p->b) >= GEMM_NARROW_ROW;
    return !has_many_rows || p->k <= down_depth(p, machine) ||
           (!is_followed && can_afford_blocks(p, machine));
}

/* This beats packing B, whose stores slow the first strip of tiles by a third. */
static bool suits_down(const gemm_problem *p, const tb_machine *machine)
{
    return p->k >= GEMM_DOWN_K && gemm_pitch(p->b) > GEMM_PANEL_ROW &&
           is_b_near_enough(p, machine) && is_b_spread_enough(p, machine) &&
           (p->m == 1 ? one_row_gains : several_rows_gain)(p, machine);
}

/* Narrow blocks pay only for a short A of several rows, and a B that is wide and deep. */
static bool goes_down_whole_rows(const gemm_problem *p)
{
    return is_a_tall(p) || p->m == 1 || p->n * tb_size_of(p->type) <= GEMM_SHORT_ROW ||
           p->k <= GEMM_SHALLOW_K;
}

/* Crowded rows would evict each other if they came as early as others. Rows on pages of their own
 * take longer to come. */
static size_t down_lead(gemm_matrix b)
{
    return gemm_is_crowded(b, GEMM_LEAST_KC) ? GEMM_SPARE_WAYS
           : gemm_pitch(b) > PAGE            ? GEMM_PAGED_DOWN_LEAD
                                             : GEMM_DOWN_LEAD;
}

/* ---- Narrow tiles: in stages --------------------------------------------------------------- */

/* A tile's short lead brings a line from L3 in time, but not from memory. A block's long lead
 * brings it only as far as L2. From a full strip on, tiles have the load slots for both, and so are
 * quick wherever a far B turns out to be. Deep blocks spare them passes over C, but need a panel
 * that L1 holds, and enough work to hide shorter runs from memory. Returns 0 if no depth suits. */
static size_t staged_depth(const gemm_problem *p, const tb_machine *machine)
{
    if (p->m < GEMM_ONE_STRIP_ROWS || !gemm_is_b_far(p, machine) ||
        gemm_pitch(p->b) <= GEMM_DOWN_RUN || is_b_crowded(p))
        return 0;
    if (p->m > GEMM_TWO_STRIP_ROWS && p->m <= GEMM_STAGED_ROWS && p->k > GEMM_UNBLOCKED_K &&
        crowd_in(p, GEMM_STAGED_KC) <= (size_t)2 * GEMM_SPARE_WAYS)
        return GEMM_STAGED_KC;
    return p->m <= GEMM_STREAMED_ROWS && p->k > GEMM_DOWN_KC ? GEMM_LEAST_KC : 0;
}

/* ---- Narrow tiles: along the rows ---------------------------------------------------------- */

/* Unlike `streamed`, this stores its sums straight to C, which counts for more the shallower B is.
 * A crowded B needs thin blocks, and each of them passes over C. Several strips must take all of k
 * at once. */
static bool suits_along(const gemm_problem *p, const tb_machine *machine)
{
    if (!has_long_streams(p, machine))
        return false;
    if (is_b_crowded(p))
        return p->k <= GEMM_THIN_KC || p->m * p->k <= GEMM_CROWDED_ALONG_A;
    return p->k <= (p->m > GEMM_ONE_STRIP_ROWS ? GEMM_UNBLOCKED_K : GEMM_STREAMED_KC);
}

/* Each row of a block is a stream. Memory serves fewer of them well than L3 does, and a single row
 * of A loses nothing by allowing for that. */
static size_t along_depth(const gemm_problem *p, const tb_machine *machine)
{
    if (p->m > GEMM_ONE_STRIP_ROWS)
        return p->k;
    if (gemm_is_crowded(p->b, least(p->k, GEMM_FEW_ROWS_KC)))
        return GEMM_THIN_KC;
    bool takes_fewer = p->k > GEMM_ALONG_KC && (p->m == 1 || gemm_is_b_far(p, machine));
    return takes_fewer ? GEMM_ALONG_KC / 2 : GEMM_ALONG_KC;
}

static gemm_reading narrow_reading(const gemm_problem *p, const tb_machine *machine)
{
    if (suits_order(p, machine))
        return (gemm_reading){GEMM_READS_IN_ORDER, ordered_depth(p, machine), true, 0};
    if (suits_down(p, machine))
        return down(down_depth(p, machine), goes_down_whole_rows(p), down_lead(p->b));
    if (staged_depth(p, machine))
        return in_stages(staged_depth(p, machine));
    return suits_along(p, machine) ? along(along_depth(p, machine)) : plainly;
}

/* ---- Wide tiles, on a CPU that follows strides --------------------------------------------- */

/* Up to three rows of A use a line of B faster than the hardware brings it down a column, even from
 * L2. Shallow blocks read B nearly in order, which for one row pays beyond L2 as well, though not
 * far if B is crowded. A tile that spans B does so anyway. */
static bool suits_shallow_blocks(const gemm_problem *p, const tb_machine *machine)
{
    size_t l2s = p->m > 1 ? 1 : is_b_crowded(p) ? GEMM_FETCHED_IN_L2S : GEMM_FAR_B_IN_L2S;
    return p->m < GEMM_FAR_STREAMED_ROWS && !can_one_tile_span(p, machine) &&
           gemm_span_of_b(p) <= l2s * machine->l2;
}

/* In crowded rows, a line that is prefetched early is gone again before its use. So those tiles
 * look just one line ahead, and take no more rows than one set of L1 can hold. Their long runs also
 * suit unaligned rows in L2, where each run ends in a line that the next tile needs too, and a B
 * that is too shallow to look down. */
static gemm_reading shallow_reading(const gemm_problem *p, const tb_machine *machine)
{
    bool is_in_l2 = gemm_span_of_b(p) <= machine->l2;
    if (is_b_crowded(p) || (is_in_l2 && gemm_pitch(p->b) % CACHE_LINE != 0) || p->k < GEMM_DOWN_K)
        return along(gemm_is_b_in_one_set(p) ? GEMM_THIN_KC : GEMM_FEW_ROWS_KC);
    return down(is_in_l2 && gemm_pitch(p->b) > GEMM_DOWN_RUN ? GEMM_LEAST_KC : GEMM_FEW_ROWS_KC,
                true, GEMM_PAGED_DOWN_LEAD);
}

/* A single strip uses each line of B once, and so needs no blocks. One row of A is streamed as
 * quickly, until B comes from memory. The lead is long, so B must hardly crowd. */
static bool suits_one_pass(const gemm_problem *p, const tb_machine *machine)
{
    return p->m <= GEMM_ONE_STRIP_ROWS && !is_b_crowded(p) &&
           gemm_span_of_b(p) > (p->m == 1 ? machine->l3 / 2 : GEMM_FETCHED_IN_L2S * machine->l2);
}

/* Later strips find a narrow block in L2. For a tall A, packing is as quick. But only the first
 * strip fetches anything, so the farther B is, the sooner it is better left to plain blocks, whose
 * strips all do. */
static bool suits_deep_blocks(const gemm_problem *p, const tb_machine *machine)
{
    size_t most_rows = !gemm_is_b_far(p, machine)    ? GEMM_SHORT_MC
                       : gemm_is_b_in_l3(p, machine) ? GEMM_IN_PLACE_ROWS
                                                     : GEMM_TWO_STRIP_ROWS;
    return p->m > GEMM_ONE_STRIP_ROWS && p->m <= most_rows &&
           !gemm_is_crowded(p->b, GEMM_FEW_ROWS_KC) &&
           !gemm_is_b_within(p, GEMM_UNBLOCKED_B_IN_L2, machine);
}

/* Many rows of A pass over one panel of a small B while it is in L1, or at least in L2. That spares
 * every thread its copy of B. But A is read for each panel, and C is stored in short runs. */
static bool suits_panels(const gemm_problem *p, const tb_machine *machine)
{
    bool has_depth =
        p->k > GEMM_LEAST_KC && p->k * GEMM_NARROW_ROW <= machine->l2 * GEMM_BLOCK_IN_L2 / 16;
    return p->m >= GEMM_PACKED_A_ROWS && has_depth && !can_one_tile_span(p, machine) &&
           gemm_is_b_within(p, GEMM_FOLLOWED_B_IN_L2, machine) &&
           p->m * p->k * tb_size_of(p->type) <= GEMM_FETCHED_IN_L2S * machine->l2 &&
           gemm_is_c_near(p, machine);
}

/* Where the rows of B fall in one or two sets of L1, a tile can prefetch only a few rows down. With
 * one set, that pays for a shallow B. For a deep one, it takes several strips and aligned rows. */
static bool suits_short_lead(const gemm_problem *p, const tb_machine *machine)
{
    if (p->m < GEMM_FAR_STREAMED_ROWS || p->m > GEMM_PANELWISE_ROWS || gemm_is_b_far(p, machine))
        return false;
    if (p->k < GEMM_PANELWISE_K)
        return gemm_is_b_in_one_set(p);
    bool has_two_sets =
        crowd_in(p, GEMM_FEW_ROWS_KC) >= GEMM_FEW_ROWS_KC / 2 && gemm_span_of_b(p) > machine->l2;
    return (gemm_is_b_in_one_set(p) || has_two_sets) && gemm_pitch(p->b) % CACHE_LINE == 0 &&
           p->m > GEMM_ONE_STRIP_ROWS && p->m <= GEMM_STREAMED_ROWS;
}

/* For a near B, prefetching the next block runs across the hardware's walk, and is a tenth slower
 * than this. */
static gemm_reading followed_reading(const gemm_problem *p, const tb_machine *machine)
{
    if (p->k < GEMM_FOLLOWED_K || gemm_pitch(p->b) <= GEMM_NARROW_ROW)
        return plainly;
    if (suits_shallow_blocks(p, machine))
        return shallow_reading(p, machine);
    if (p->k < GEMM_DOWN_K)
        return plainly;
    size_t lead =
        gemm_is_b_far(p, machine) && !is_b_crowded(p) ? GEMM_FAR_DOWN_LEAD : GEMM_PAGED_DOWN_LEAD;
    if (suits_one_pass(p, machine))
        return down(p->k, true, lead);
    if (suits_short_lead(p, machine))
        return down(GEMM_FOLLOWED_DOWN_KC,
                    p->m <= GEMM_STREAMED_ROWS ||
                        gemm_is_b_within(p, GEMM_UNBLOCKED_B_IN_L2, machine),
                    p->k < GEMM_SHORT_LEAD_K ? GEMM_SPARE_WAYS : GEMM_SPARE_WAYS / 2);
    if (suits_deep_blocks(p, machine))
        return down(GEMM_FOLLOWED_DOWN_KC, false, lead);
    return suits_panels(p, machine) ? (gemm_reading){.way = GEMM_READS_BY_PANELS, .depth = p->k}
                                    : plainly;
}

gemm_reading gemm_choose_reading(const gemm_problem *p, const gemm_tuning *tuning,
                                 const tb_machine *machine)
{
    const gemm_kernels *kernels = gemm_kernels_for(p->type, machine);
    if (gemm_span_of_b(p) <= machine->l1)
        return plainly;
    if (gemm_has_narrow_tiles(kernels))
        return narrow_reading(p, machine);
    if (p->m <= GEMM_FAR_STREAMED_ROWS && p->k < GEMM_DOWN_K && has_long_streams(p, machine))
        return shallow_reading(p, machine); /* `streamed` would spend as long again on its C */
    return tuning->follows_strides ? followed_reading(p, machine) : plainly;
}

/* ---- The width of the blocks --------------------------------------------------------------- */

/* For tiles that prefetch down B. A narrow block stays in L1 for the later strips, and makes many
 * tasks for threads to even out. But each task reads all of A, and shares a line of each row of B
 * with the next task, which a deep one has evicted by then. A lone thread need not cut a B that is
 * one block deep and stays in L2. */
static size_t down_width(const gemm_plan *plan, gemm_sizes part, const tb_machine *machine)
{
    if (plan->threads == 1 && part.k <= plan->reading.depth &&
        gemm_b_stays_in_l2(plan, part, machine))
        return part.n;
    size_t size = plan->kernels->real_size;
    if (plan->tuning.follows_strides)
        return GEMM_FOLLOWED_DOWN_RUN / size;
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

size_t gemm_reading_width(const gemm_plan *plan, gemm_sizes part, const tb_machine *machine)
{
    if (plan->reading.way == GEMM_READS_BY_PANELS)
        return plan->kernels->tile_columns;
    if (plan->reading.way == GEMM_READS_IN_STAGES)
        return (plan->reading.depth == GEMM_STAGED_KC ? GEMM_STAGED_RUN : GEMM_SHALLOW_STAGED_RUN) /
               plan->kernels->real_size;
    if (plan->reading.way == GEMM_READS_ALONG && gemm_has_narrow_tiles(plan->kernels))
        return along_width(plan, part, machine);
    return plan->reading.has_whole_rows ? part.n : down_width(plan, part, machine);
}
