/* Wide tiles on a CPU that waits for L2, as a Xeon does. Its hardware brings B's rows no nearer
 * than that, so the tiles prefetch them into L1 themselves. */
#include "variants/gemm/reading/ways.h"

/* A block is as wide as L2 allows, and each of its rows is a stream. The more the time goes into
 * fetching B, the fewer streams there are, at the cost of more passes over C. */
static size_t down_depth(const gemm_problem *p, const tb_machine *machine)
{
    if (p->m <= GEMM_MEMORY_BOUND_ROWS || gemm_is_b_far(p, machine))
        return GEMM_LEAST_KC;
    bool waits = p->m < GEMM_ONE_STRIP_ROWS || gemm_span_of_b(p) > machine->l2;
    return waits ? GEMM_DOWN_KC / 2 : GEMM_FETCHED_KC;
}

/* A line from memory needs a long lead. In L2, crowded rows do better with a short one, since they
 * evict each other from L1. */
static size_t down_lead(const gemm_problem *p, const tb_machine *machine)
{
    if (gemm_is_b_far(p, machine))
        return p->m <= GEMM_MEMORY_BOUND_ROWS ? 2 * GEMM_DOWN_LEAD : GEMM_DOWN_LEAD;
    return is_b_crowded(p) ? GEMM_SPARE_WAYS : GEMM_DOWN_LEAD;
}

/* The hardware follows a short stride down a small B well enough for full strips of tiles, unless
 * most of their loads straddle lines. */
static bool is_followed(const gemm_problem *p, const tb_machine *machine)
{
    return p->m >= GEMM_ONE_STRIP_ROWS && gemm_has_half_aligned_rows(p->b) &&
           gemm_pitch(p->b) < GEMM_LONGEST_STRIDE &&
           gemm_is_b_within(p, GEMM_UNBLOCKED_B_IN_L2, machine);
}

/* The most rows of A that do not pay for a copy. An Ice Lake allows many only if B is aligned and
 * in L2. A Sapphire Rapids takes a few more for a far B. */
static size_t most_rows_down(const gemm_problem *p, const gemm_tuning *tuning,
                             const tb_machine *machine)
{
    if (gemm_goes_down_in_place(p, tuning, machine))
        return p->m;
    if (tuning->loads_slowly && gemm_has_aligned_rows(p->b) && gemm_span_of_b(p) <= machine->l2)
        return GEMM_SHORT_MC;
    bool takes_more = p->k <= GEMM_FAR_C_K || (!tuning->loads_slowly && gemm_is_b_far(p, machine));
    return takes_more ? GEMM_UNCOPIED_ROWS : GEMM_IN_PLACE_ROWS;
}

/* Only the first strip waits for a line from memory, and the others would leave memory idle. Even a
 * B in L3 gains, if a block spans its rows and so is fetched as one stream. */
static bool suits_stages(const gemm_problem *p, const gemm_tuning *tuning,
                         const tb_machine *machine)
{
    bool is_one_stream =
        gemm_span_of_b(p) > machine->l2 && gemm_pitch(p->b) <= GEMM_WIDE_STAGED_RUN;
    bool takes_more = p->k <= GEMM_FAR_C_K || (is_one_stream && !tuning->loads_slowly);
    return p->m > GEMM_STREAMED_ROWS &&
           p->m <= (takes_more ? GEMM_GENERATED_ROWS : GEMM_IN_PLACE_ROWS) &&
           (is_one_stream || gemm_is_b_late(p, machine));
}

/* Memory serves fewer rows at once better, unless that means a second pass over C. */
static size_t staged_depth(const gemm_problem *p, const tb_machine *machine)
{
    return gemm_is_b_late(p, machine) && p->k > GEMM_STAGED_KC ? GEMM_WIDE_STAGED_KC
                                                               : GEMM_STAGED_KC;
}

/* One tile spans so narrow a B, which is then a single stream. Several strips take it in blocks, if
 * it would not stay in L2 between them. For many strips, it is enough that each block prefetches
 * the next. */
static gemm_reading one_stream(const gemm_problem *p, const tb_machine *machine)
{
    if (p->m > GEMM_MEMORY_BOUND_ROWS && gemm_is_b_within(p, GEMM_UNBLOCKED_B_IN_L2, machine))
        return plainly;
    if (p->m < GEMM_ONE_STRIP_ROWS ||
        (p->m <= GEMM_IN_PLACE_ROWS && gemm_span_of_b(p) <= machine->l2))
        return down(p->k, true, GEMM_FAR_DOWN_LEAD);
    return p->m <= GEMM_FEW_ROWS ? down(GEMM_FETCHED_KC, true, GEMM_FAR_DOWN_LEAD) : plainly;
}

gemm_reading gemm_fetched_reading(const gemm_problem *p, const gemm_tuning *tuning,
                                  const tb_machine *machine)
{
    if (gemm_pitch(p->b) <= GEMM_NARROW_ROW)
        return one_stream(p, machine);
    if (p->k <= GEMM_STORE_BOUND_K && p->m > GEMM_FAR_STREAMED_ROWS)
        return along(p->k);
    if (suits_stages(p, tuning, machine))
        return in_stages(staged_depth(p, machine));
    bool goes_down = p->m <= most_rows_down(p, tuning, machine) && !is_followed(p, machine);
    return goes_down ? down(down_depth(p, machine), true, down_lead(p, machine)) : plainly;
}
