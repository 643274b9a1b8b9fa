#include "variants/gemm/swapping.h"

#include "variants/gemm/cost.h"
#include "variants/gemm/finishing.h"

/* By how much a plan is slower than its estimate. Beside a B of one panel, narrow tiles fetch each
 * line of a column-major A again and again if its columns evict each other. They also read a far A
 * as too many streams for memory. */
static double walking_margin(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    if (plan->strategy != GEMM_GENERATED || !gemm_has_narrow_tiles(plan->kernels) ||
        !gemm_by_columns(p->a, p->m) || p->n * tb_size_of(p->type) > GEMM_PANEL_ROW)
        return 1;
    if (gemm_is_in_one_set(gemm_transposed(p->a), p->k))
        return GEMM_CROWDED_MARGIN;
    return p->k > GEMM_WALKED_A_K && gemm_is_a_far(p, machine) ? GEMM_WALKING_MARGIN : 1;
}

/* Likewise for dots, on a CPU that follows strides. Their strips wait longer for a far B than
 * `interleaved` does. But within L1 they are quicker than their estimate, which prices leftover
 * columns as a whole tile, and so often beat transposed dots with a second pass over C. */
static double dots_margin(const gemm_plan *dots, const gemm_plan *swapped,
                          const tb_machine *machine)
{
    if (!dots->tuning.follows_strides || !(swapped->stages_c || dots->problem.has_epilogue))
        return 1;
    if (swapped->strategy == GEMM_INTERLEAVED && swapped->stages_c)
        return gemm_is_b_far(&dots->problem, machine) ? GEMM_WALKING_MARGIN : 1;
    bool is_in_l1 = gemm_bytes_of_b(&swapped->problem) <= machine->l1;
    return swapped->strategy == GEMM_DOTS && is_in_l1 ? GEMM_LEFTOVERS_MARGIN : 1;
}

/* Compiled tiles prefetch a far A only beside a whole panel of B. Otherwise they just walk it. */
static bool waits_for_a(const gemm_plan *plan, const tb_machine *machine)
{
    return plan->strategy == GEMM_PACKED && gemm_is_avx2(plan->kernels) &&
           plan->problem.n <= plan->kernels->lanes && gemm_is_a_far(&plan->problem, machine);
}

static bool is_in_pairs(const gemm_plan *plan)
{
    return plan->strategy == GEMM_PAIRED || plan->strategy == GEMM_PAIRED_DOTS;
}

/* By how much the transposed problem must beat the estimate for generated code. Against packing,
 * that code has the advantage that it fetches A while it computes, unless a copy of B for a short A
 * takes its time. Against wide tiles that stage C, its rows divide more evenly among threads.
 * Pairs have a margin too, if they store C directly or read B in place. */
static double swapping_margin(const gemm_plan *plain, const gemm_plan *swapped)
{
    if (plain->strategy == GEMM_PAIRED && is_in_pairs(swapped))
        return gemm_kernel_finishes(plain) ? GEMM_PACKING_MARGIN : 1;
    if (plain->strategy == GEMM_PAIRED_DOTS && swapped->strategy == GEMM_PAIRED)
        return GEMM_PACKING_MARGIN;
    bool is_narrow = gemm_has_narrow_tiles(plain->kernels);
    bool copy_counts = is_narrow && plain->copies_b && plain->problem.m <= GEMM_SHORT_MC;
    if (plain->strategy != GEMM_GENERATED || copy_counts)
        return 1;
    if (swapped->strategy == GEMM_PACKED)
        return GEMM_PACKING_MARGIN;
    if (is_narrow || !gemm_code_stages_c(swapped))
        return 1;
    bool is_at_peak =
        gemm_waits_only_for_l2(&plain->tuning) && plain->problem.n <= plain->kernels->lanes;
    return is_at_peak ? GEMM_ONE_VECTOR_MARGIN : GEMM_STAGING_MARGIN;
}

/* The estimates take all operands to be near. That flatters a walk across a far or crowded A. */
bool gemm_is_swap_quicker(const gemm_plan *plain, const gemm_plan *swapped,
                          const tb_machine *machine)
{
    double margin = plain->strategy == GEMM_DOTS ? dots_margin(plain, swapped, machine)
                                                 : walking_margin(plain, machine);
    if (margin != 1)
        return gemm_cycles(swapped, gemm_uncut) < margin * gemm_cycles(plain, gemm_uncut);
    margin = waits_for_a(swapped, machine) ? GEMM_WALKING_MARGIN : swapping_margin(plain, swapped);
    return gemm_cycles(swapped, gemm_uncut) * margin < gemm_cycles(plain, gemm_uncut);
}
