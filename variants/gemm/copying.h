/* Whether an operand is worth a copy, for the sake of its strides. */
#ifndef VARIANTS_GEMM_COPYING_H
#define VARIANTS_GEMM_COPYING_H

#include "variants/gemm/plan.h"

bool gemm_is_b_worth_aligning(const gemm_problem *p, const gemm_kernels *kernels,
                              const tb_machine *machine);
bool gemm_is_b_slow_in_place(const gemm_problem *p, const gemm_tuning *tuning);
bool gemm_is_deep_b_worth_packing(const gemm_problem *p, const gemm_tuning *tuning,
                                  const tb_machine *machine);
bool gemm_is_b_worth_spreading(const gemm_problem *p, const gemm_tuning *tuning);
bool gemm_is_a_worth_transposing(const gemm_problem *p, const gemm_kernels *kernels,
                                 const gemm_tuning *tuning);
bool gemm_suits_narrow_copies(const gemm_problem *p, const tb_machine *machine);

static inline bool gemm_has_contiguous_b(const gemm_problem *p)
{
    return p->n == 1 || p->b.column == (ptrdiff_t)tb_size_of(p->type);
}

/* The problem as generated code would see it, if it had to copy all of B at once. */
gemm_problem gemm_with_contiguous_b(gemm_problem p, const tb_machine *machine);

/* Whether generated code that reads a copy of B is quicker than this plan. */
bool gemm_suits_generated_over_a_copy(const gemm_plan *plan, const tb_machine *machine);

#endif
