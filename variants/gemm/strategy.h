/* The planner's first choice: how B is read, and whether the product is transposed. */
#ifndef VARIANTS_GEMM_STRATEGY_H
#define VARIANTS_GEMM_STRATEGY_H

#include "variants/gemm/plan.h"

/* The plan has no threads or blocks yet. Its strategy is never GEMM_SHARED, which the planner makes
 * later from a GEMM_PACKED plan. */
gemm_plan gemm_choose_strategy(const gemm_problem *problem, const gemm_tuning *tuning,
                               const tb_machine *machine);

#endif
