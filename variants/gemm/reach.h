/* Where a plan's operands come from, and so what its kernel prefetches. For the ways in which
 * generated code reads a B in place, see reading.h. */
#ifndef VARIANTS_GEMM_REACH_H
#define VARIANTS_GEMM_REACH_H

#include "variants/gemm/plan.h"

/* Whether the kernel reads a far B as a few long streams. It is known once there is a strategy. */
bool gemm_streams_far_b(const gemm_plan *plan, const tb_machine *machine);

/* These need a plan that is cut into tasks: for a compiled kernel, and for generated code. */
gemm_reach gemm_choose_reach(const gemm_plan *plan, const tb_machine *machine);
gemm_b_fetcher gemm_choose_b_fetcher(const gemm_plan *plan, const tb_machine *machine);

#endif
