/* Wide tiles on a CPU that follows strides, as a Zen 5 does. */
#include "variants/gemm/reading/ways.h"

/* Up to three rows of A use a line of B faster than the hardware brings it down a column, even from
 * L2. Shallow blocks read B nearly in order, which for one row pays beyond L2 as well, though not
 * far if B is crowded. A tile that spans B does so anyway. */
static bool suits_shallow_blocks(const gemm_problem *p, const tb_machine *machine)
{
    size_t l2s = p->m > 1 ? 1 : is_b_crowded(p) ? GEMM_FETCHED_IN_L2S : GEMM_FAR_B_IN_L2S;
    return p->m < GEMM_FAR_STREAMED_ROWS && !can_one_tile_span(p, machine) &&
           gemm_span_of_b(p) <= l2s * machine->l2;
}

/* Two or three rows of A take a B whole if its tiles can be unrolled. Down a deeper one, they do
 * better with few streams, if each of those is in a page of its own. */
static size_t along_depth(const gemm_problem *p)
{
    if (p->m > 1 && p->k <= GEMM_LEAST_KC && !is_b_crowded(p))
        return p->k;
    bool has_paged_streams = p->m > 1 && gemm_pitch(p->b) > PAGE && p->k > GEMM_FEW_ROWS_KC;
    return gemm_is_b_in_one_set(p) || has_paged_streams ? GEMM_THIN_KC : GEMM_FEW_ROWS_KC;
}

/* In crowded rows, a line that is prefetched early is gone again before its use. So those tiles
 * look just one line ahead, and take no more rows than one set of L1 can hold. Their long runs also
 * suit unaligned rows in L2, where each run ends in a line that the next tile needs too, and a B
 * that is too shallow to look down. */
gemm_reading gemm_shallow_reading(const gemm_problem *p, const tb_machine *machine)
{
    bool is_in_l2 = gemm_span_of_b(p) <= machine->l2;
    if (is_b_crowded(p) || (is_in_l2 && !gemm_has_aligned_rows(p->b)) || p->k < GEMM_DOWN_K)
        return along(along_depth(p));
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
 * strips all do. Crowded rows gain by the prefetches even in a small B, but if they all fall in
 * one set, only for a single strip. */
static bool suits_deep_blocks(const gemm_problem *p, const tb_machine *machine)
{
    size_t most_rows = gemm_is_b_in_one_set(p)       ? GEMM_TWO_STRIP_ROWS
                       : !gemm_is_b_far(p, machine)  ? GEMM_SHORT_MC
                       : gemm_is_b_in_l3(p, machine) ? GEMM_IN_PLACE_ROWS
                                                     : GEMM_TWO_STRIP_ROWS;
    return p->m > GEMM_ONE_STRIP_ROWS && p->m <= most_rows &&
           (gemm_crowds_badly(p->b) || !gemm_is_b_within(p, GEMM_UNBLOCKED_B_IN_L2, machine));
}

/* Crowded rows allow only a short lead, and are cut only if they must stay in L2 for later strips.
 */
static gemm_reading in_deep_blocks(const gemm_problem *p, size_t lead, const tb_machine *machine)
{
    if (!gemm_crowds_badly(p->b))
        return down(GEMM_FOLLOWED_DOWN_KC, false, lead);
    bool is_whole =
        p->m <= GEMM_TWO_STRIP_ROWS || gemm_is_b_within(p, GEMM_UNBLOCKED_B_IN_L2, machine);
    return down(GEMM_FOLLOWED_DOWN_KC, is_whole, GEMM_CROWDED_DOWN_LEAD);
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

/* Where the rows of B fall in one set of L1, a tile can prefetch only a few rows down. That pays
 * for a shallow B. For a deep one, it takes a few strips. */
static bool suits_short_lead(const gemm_problem *p, const tb_machine *machine)
{
    bool has_rows = p->k < GEMM_PANELWISE_K
                        ? p->m >= GEMM_FAR_STREAMED_ROWS && p->m <= GEMM_PANELWISE_ROWS
                        : p->m > GEMM_ONE_STRIP_ROWS && p->m <= GEMM_STREAMED_ROWS;
    return has_rows && gemm_is_b_in_one_set(p) && !gemm_is_b_far(p, machine);
}

/* A narrow B is one stream, which the hardware fetches too late: even from L2, if its rows have at
 * most a line. From memory, tiles are up to twice as quick with their own prefetches. A row or two
 * of A have few loads to spare for those. Only the first strip gains, so there may be several
 * strips only if B is near and very narrow. */
static bool suits_long_lead(const gemm_problem *p, const tb_machine *machine)
{
    size_t row = gemm_pitch(p->b), vectors = divide_up(row, CACHE_LINE);
    size_t near = p->m <= GEMM_MEMORY_BOUND_ROWS ? GEMM_FOLLOWED_B_IN_L2 : GEMM_UNBLOCKED_B_IN_L2;
    if (row > GEMM_NARROW_ROW || (vectors > 1 && gemm_is_b_within(p, near, machine)))
        return false;
    if (row <= GEMM_PANEL_ROW && !gemm_is_b_far(p, machine))
        return p->m <= GEMM_NARROW_LEAD_ROWS;
    return p->m <= GEMM_TALL_STRIP_ROWS && p->m * vectors <= GEMM_WIDE_SUMS - vectors;
}

static size_t long_lead(const gemm_problem *p, const tb_machine *machine)
{
    return (gemm_is_b_far(p, machine) ? (size_t)GEMM_FAR_NARROW_LEAD : GEMM_NARROW_LEAD) /
           gemm_pitch(p->b);
}

/* For a near B, prefetching the next block runs across the hardware's walk, and is a tenth slower
 * than this. */
gemm_reading gemm_followed_reading(const gemm_problem *p, const tb_machine *machine)
{
    if (suits_long_lead(p, machine))
        return down(p->k, true, long_lead(p, machine));
    if (p->k < GEMM_FOLLOWED_K || gemm_pitch(p->b) <= GEMM_NARROW_ROW)
        return plainly;
    if (suits_shallow_blocks(p, machine))
        return gemm_shallow_reading(p, machine);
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
                    p->k < GEMM_SHORT_LEAD_K ? GEMM_SPARE_WAYS : GEMM_CROWDED_DOWN_LEAD);
    if (suits_deep_blocks(p, machine))
        return in_deep_blocks(p, lead, machine);
    return suits_panels(p, machine) ? (gemm_reading){.way = GEMM_READS_BY_PANELS, .depth = p->k}
                                    : plainly;
}
