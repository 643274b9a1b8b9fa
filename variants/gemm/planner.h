/* Picks the strategy and the blocks for a product. */
#ifndef VARIANTS_GEMM_PLANNER_H
#define VARIANTS_GEMM_PLANNER_H

#include "variants/gemm/plan.h"

gemm_plan gemm_choose_plan(const gemm_problem *problem, const gemm_tuning *tuning,
                           const tb_machine *machine, int threads);

#endif
