#include "variants/gemm/copying.h"

#include "variants/gemm/generate/generate.h"
#include "variants/gemm/pieces.h"

/* Where B's rows do not start on a vector, loads from them straddle lines. Narrow tiles load B so
 * often that they wait for these, once B exceeds L1 and a panel does not stay there long: because
 * it is deep, or because its rows crowd. The shallower it is, the more they must crowd. */
bool gemm_is_b_worth_aligning(const gemm_problem *p, const gemm_kernels *kernels,
                              const tb_machine *machine)
{
    bool is_deep = p->m > GEMM_SHORT_MC && p->n > 2 * kernels->tile_columns &&
                   p->k >= (p->m > GEMM_MC / 2 ? GEMM_TALL_ALIGNING_KC : GEMM_ALIGNING_KC);
    size_t crowd = gemm_crowding(p->b, least(p->k, GEMM_FEW_ROWS_KC));
    bool is_crowded =
        p->m > GEMM_PACKED_A_ROWS && crowd > GEMM_SPARE_WAYS && crowd * p->k > GEMM_CROWDED_KC;
    return gemm_has_narrow_tiles(kernels) && gemm_pitch(p->b) % gemm_vector_bytes(kernels) != 0 &&
           gemm_span_of_b(p) > machine->l1 && (is_deep || is_crowded);
}

/* On a CPU that waits for L2, most wide loads from such a B straddle two lines, and neither is in
 * L1. */
bool gemm_is_b_slow_in_place(const gemm_problem *p, const gemm_tuning *tuning)
{
    return tuning->waits_for_l2 && !gemm_has_aligned_rows(p->b) &&
           gemm_pitch(p->b) > GEMM_NARROW_ROW;
}

/* Compiled tiles pack a B that is slow in place as they first read it, which suits a short A better
 * than generated code's separate copy does, once the tiles are deep. The larger B is, the fewer
 * rows pay for that, until it needs prefetching in stages. A Sapphire Rapids reads short rows in
 * stages from L3 too. */
bool gemm_is_deep_b_worth_packing(const gemm_problem *p, const gemm_tuning *tuning,
                                  const tb_machine *machine)
{
    size_t span = gemm_span_of_b(p);
    if (!gemm_is_b_slow_in_place(p, tuning) || !gemm_has_contiguous_b(p) || span <= machine->l1 ||
        gemm_is_b_late(p, machine))
        return false;
    if (!tuning->loads_slowly &&
        (gemm_goes_down_in_place(p, tuning, machine) || gemm_pitch(p->b) <= GEMM_WIDE_STAGED_RUN))
        return false;
    bool is_dear = tuning->loads_slowly && span > machine->l2 / 4;
    size_t rows = is_dear ? GEMM_UNALIGNED_ROWS : GEMM_IN_PLACE_ROWS;
    return p->k > GEMM_FAR_C_K && p->m > rows && p->m <= GEMM_PANELWISE_ROWS;
}

/* A CPU that follows strides prefetches the rows of B into L1, where they evict each other if all
 * fall in one set. Then even a short A pays for a copy, once the panels are deep enough. It also
 * pays for a shallow copy, which stays in L1, if that aligns the rows too. */
bool gemm_is_b_worth_spreading(const gemm_problem *p, const gemm_tuning *tuning)
{
    bool aligns = p->k <= GEMM_LEAST_KC && !gemm_has_aligned_rows(p->b);
    size_t rows = p->k >= GEMM_PANELWISE_K ? GEMM_STREAMED_ROWS
                  : aligns                 ? GEMM_UNSPREAD_ROWS
                                           : GEMM_PANELWISE_ROWS;
    return tuning->follows_strides && gemm_is_b_in_one_set(p) && p->m > rows;
}

/* Generated tiles read A in place, and go through a column-major one in the wrong direction. If its
 * columns fall in one set, every tile fetches them again. A narrow B does not pay for the copy. On
 * a CPU that follows strides, B must be wider than a tile, or else deep. If it is both, columns in
 * up to four sets are too many. */
bool gemm_is_a_worth_transposing(const gemm_problem *p, const gemm_kernels *kernels,
                                 const gemm_tuning *tuning)
{
    gemm_matrix columns = gemm_transposed(p->a);
    size_t row = p->n * tb_size_of(p->type);
    if (!gemm_by_columns(p->a, p->m) || row < GEMM_PANEL_ROW)
        return false;
    bool is_wide = row > GEMM_NARROW_ROW, is_deep = p->k > GEMM_FOLLOWED_KC;
    if (tuning->follows_strides && is_wide && is_deep)
        return gemm_crowding(columns, GEMM_LEAST_KC) >= GEMM_LEAST_KC / 4;
    bool pays = tuning->follows_strides
                    ? is_wide || is_deep
                    : p->k >= (gemm_is_avx2(kernels) ? GEMM_TRANSPOSED_A_K : GEMM_PANELWISE_K);
    return pays && gemm_is_in_one_set(columns, p->k);
}

/* ---- For generated code -------------------------------------------------------------------- */

gemm_problem gemm_with_contiguous_b(gemm_problem p, const tb_machine *machine)
{
    size_t row = copied_row(gemm_kernels_for(p.type, machine), p.n);
    if (!gemm_has_contiguous_b(&p))
        p.b = (gemm_matrix){NULL, (ptrdiff_t)row, (ptrdiff_t)tb_size_of(p.type)};
    return p;
}

/* A short A spends much of its time on the copy, and generated code transposes quickest. Wide
 * tiles gain by that only if B is far. */
static size_t deepest_copy(const gemm_problem *p, const gemm_tuning *tuning,
                           const tb_machine *machine)
{
    if (p->m > GEMM_SHORT_MC || p->has_constant_b)
        return GEMM_FAR_C_K;
    if (tuning->waits_for_l2)
        return GEMM_SHORT_COPIED_K;
    if (!gemm_can_transpose_b(p))
        return GEMM_FAR_C_K;
    if (gemm_has_narrow_tiles(gemm_kernels_for(p->type, machine)))
        return GEMM_TRANSPOSED_K;
    return gemm_is_b_far(p, machine) ? GEMM_FAR_TRANSPOSED_K : GEMM_FAR_C_K;
}

/* Narrow generated tiles that take all of k at once, and prefetch their copy of B, come nearer to
 * the peak than compiled ones. A must be tall enough to pay for a separate copy, and near enough to
 * pass by again for each. */
static bool suits_deep_copies(const gemm_problem *p, const tb_machine *machine)
{
    return gemm_has_narrow_tiles(gemm_kernels_for(p->type, machine)) && !p->has_constant_b &&
           p->m > GEMM_TILES_PACK_ROWS && !gemm_by_columns(p->a, p->m) && p->k > GEMM_COPIED_K &&
           p->k * GEMM_PANEL_ROW <= machine->l2 * GEMM_BLOCK_IN_L2 / 16 && gemm_fits_l3(p, machine);
}

/* With AVX2, a row's last vector overlaps the one before, unless the tail's length is a power of
 * two. If that tail begins a line, the vector straddles two, and its tile does too little with them
 * to hide their fetch from L2. That counts in a B of a few tiles' width. Compiled tiles have a
 * padded panel for the tail instead. */
static bool has_straddling_tail(const gemm_problem *p, const tb_machine *machine)
{
    size_t row = p->n * tb_size_of(p->type), tail = row % CACHE_LINE;
    bool overlaps = tail < GEMM_AVX2_BYTES && (tail & (tail - 1)) != 0;
    return gemm_has_narrow_tiles(gemm_kernels_for(p->type, machine)) && overlaps &&
           row > GEMM_PANEL_ROW && row < GEMM_STRADDLING_ROW && p->m > GEMM_SHORT_MC &&
           p->k > GEMM_ALIGNING_KC;
}

/* Where B has to be copied anyway. Compiled tiles are as quick once they are deep, and can cut a
 * large B along k. A single strip reads a constant B quickest from their panels. */
static bool beats_packing(const gemm_problem *p, const gemm_tuning *tuning,
                          const tb_machine *machine)
{
    gemm_problem seen = gemm_with_contiguous_b(*p, machine);
    if (p->has_constant_b && p->m <= GEMM_ONE_STRIP_ROWS && gemm_span_of_b(&seen) > machine->l1 &&
        gemm_pitch(seen.b) > CACHE_LINE)
        return false;
    return p->k <= deepest_copy(p, tuning, machine) || suits_deep_copies(p, machine) ||
           gemm_is_b_within(&seen, GEMM_GENERATED_B_IN_L2, machine);
}

/* A wide generated tile's prefetches of a far and crowded addend evict each other, unless the CPU
 * follows strides and paces them. A narrow one looks only a line ahead, which is too little once a
 * deep product's C and addend begin to come from memory. A compiled tile prefetches its own. */
static bool addend_crowds_tiles(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    if (!gemm_is_crowded(p->addend, GEMM_MOST_MR))
        return false;
    if (gemm_has_narrow_tiles(plan->kernels))
        return p->k > GEMM_SHALLOW_K && 2 * p->m * gemm_pitch(p->addend) > machine->l3 / 4;
    return gemm_is_addend_far(p, p->m, machine) && !plan->tuning.follows_strides;
}

/* On a CPU that waits for L2, a wide load that straddles two lines is slow, and slower still beyond
 * L1. The fewer lines of B a tile waits for, the more rows of A it takes to pay for a copy. */
static bool gains_by_aligned_copy(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    if (p->k <= GEMM_STORE_BOUND_K || p->n <= plan->kernels->lanes)
        return false;
    if (plan->strategy == GEMM_PACKED)
        return p->k <= GEMM_FAR_C_K;
    if (gemm_goes_down_in_place(p, &plan->tuning, machine))
        return false;
    bool is_mild = gemm_span_of_b(p) <= machine->l1 || gemm_has_half_aligned_rows(p->b);
    size_t rows = gemm_pitch(p->b) <= GEMM_NARROW_ROW ? GEMM_ALIGNED_NARROW_ROWS
                  : is_mild                           ? GEMM_SHORT_MC
                                                      : GEMM_UNCOPIED_ROWS;
    return !gemm_has_aligned_rows(p->b) && p->m > rows &&
           gemm_is_b_within(p, GEMM_UNBLOCKED_B_IN_L2, machine);
}

/* Whether narrow tiles and a tall A gain by cutting B into copies that stay in L1. A is then read
 * once for each copy, so it must be near, and C is stored in short runs, so k must not be short. */
bool gemm_suits_narrow_copies(const gemm_problem *p, const tb_machine *machine)
{
    return p->k > GEMM_SHALLOW_K && p->k <= GEMM_COPIED_K && !p->has_constant_b &&
           !gemm_is_a_far(p, machine);
}

/* A shallow B is one block, so narrow tiles wait for all its rows that evict each other. A copy
 * that stays in L1 then beats a packed one. It takes a few strips to pay for that, or two if all
 * rows fall in one set. A crowd that exceeds the spare ways by one matters only in a large B. */
static bool is_crowded_b_worth_copying(const gemm_problem *p, const tb_machine *machine)
{
    size_t crowd = gemm_crowding(p->b, least(p->k, GEMM_LEAST_KC)),
           few = least(p->k, GEMM_FEW_ROWS_KC);
    if (crowd <= GEMM_SPARE_WAYS || gemm_span_of_b(p) <= machine->l1)
        return false;
    if (p->m <= GEMM_SHALLOW_BLOCK_ROWS)
        return p->k <= GEMM_LEAST_KC && gemm_crowding(p->b, few) == few;
    bool stays_in_l1 = p->m <= GEMM_SHORT_MC || gemm_suits_narrow_copies(p, machine);
    bool may_be_deep = p->m > GEMM_DEEP_COPY_ROWS && crowd >= (size_t)2 * GEMM_SPARE_WAYS;
    size_t deepest = !stays_in_l1 ? GEMM_SHALLOW_K : may_be_deep ? GEMM_COPIED_K : GEMM_PANELWISE_K;
    return p->k <= deepest && (crowd > GEMM_SPARE_WAYS + 1 || gemm_span_of_b(p) > machine->l2 / 4);
}

/* Beside a far C whose tiles prefetch below them, even a few rows of B in one set are too many. */
static bool crowds_beside_far_c(const gemm_problem *p, const tb_machine *machine)
{
    return p->k >= GEMM_SPARE_WAYS && p->k <= GEMM_THIN_KC && gemm_pitch(p->b) % GEMM_L1_WAY == 0 &&
           gemm_pitch(p->b) <= (size_t)2 * PAGE && !gemm_is_c_near(p, machine);
}

/* Even in L1, a B in one set costs narrow tiles a third of their speed. */
static bool narrow_tiles_gain_by_copy(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    if (plan->strategy == GEMM_PACKED && p->m > GEMM_SHORT_MC &&
        (gemm_suits_narrow_copies(p, machine) || suits_deep_copies(p, machine)))
        return true;
    return p->m > GEMM_ONE_STRIP_ROWS &&
           ((plan->strategy == GEMM_GENERATED && gemm_is_b_in_one_set(p)) ||
            is_crowded_b_worth_copying(p, machine) || crowds_beside_far_c(p, machine));
}

/* A CPU that follows strides stores a shallow C quicker from generated tiles than from compiled
 * ones. Those tiles are quicker again over a copy that stays in L1 than over rows that fall in one
 * or two of its sets. A very shallow B gains less, since few rows crowd. So does a deep one: its
 * copy must be narrow to fit L1, and so comes from memory in short runs. */
static bool followed_tiles_gain_by_copy(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    if (plan->strategy == GEMM_PACKED && p->k <= GEMM_LEAST_KC)
        return true;
    size_t crowd = gemm_crowding(p->b, GEMM_FEW_ROWS_KC);
    bool has_one_set = crowd > GEMM_FOLLOWED_WAYS;
    size_t least_k = has_one_set ? GEMM_ONE_SET_COPY_K : GEMM_TWO_SETS_COPY_K;
    if (crowd < GEMM_FEW_ROWS_KC / 2 || p->k < least_k || p->k > GEMM_SPREAD_K)
        return false;
    if (p->k < GEMM_TWO_SETS_COPY_K)
        return p->m > GEMM_TILES_PACK_ROWS && gemm_is_c_near(p, machine);
    if (p->k > GEMM_PANELWISE_K)
        return p->m > GEMM_TILES_PACK_ROWS;
    return p->m > (has_one_set ? GEMM_ONE_SET_COPY_ROWS : GEMM_TWO_SETS_COPY_ROWS);
}

bool gemm_suits_generated_over_a_copy(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    if (addend_crowds_tiles(plan, machine) ||
        gemm_is_a_worth_transposing(p, plan->kernels, &plan->tuning) ||
        has_straddling_tail(p, machine))
        return false;
    if (!gemm_has_contiguous_b(p))
        return beats_packing(p, &plan->tuning, machine);
    if (gemm_has_narrow_tiles(plan->kernels))
        return narrow_tiles_gain_by_copy(plan, machine);
    if (plan->tuning.waits_for_l2)
        return gains_by_aligned_copy(plan, machine);
    return plan->tuning.follows_strides && followed_tiles_gain_by_copy(plan, machine);
}
