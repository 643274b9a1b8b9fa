/* Estimates, in cycles of a core with two FMA units, to choose between plans by. They are rough,
 * which does no harm: where two estimates are close, either plan will do. */
#ifndef VARIANTS_GEMM_COST_H
#define VARIANTS_GEMM_COST_H

#include "variants/gemm/plan.h"

/* The largest piece when the axes are cut into `parts`. See gemm_column_unit. */
gemm_sizes gemm_largest_part(const gemm_plan *plan, gemm_sizes parts);

/* The cycles that one core takes for that piece, with the plan's strategy. */
double gemm_cycles(const gemm_plan *plan, gemm_sizes parts);

/* For `interleaved`. */
bool gemm_is_broad_form_quicker(const gemm_plan *plan);

/* Sets the plan's `parts` and `threads` to the cut, and the number up to `threads`, that finish
 * soonest. */
void gemm_share_among_threads(gemm_plan *plan, const tb_machine *machine, size_t threads);

/* The bytes that a finished plan brings from memory, if no cache holds an operand whole. */
double gemm_traffic(const gemm_plan *plan, const tb_machine *machine);

/* Of two finished plans for one problem, whether the one with teams is the quicker. */
bool gemm_teams_pay(const gemm_plan *shared, const gemm_plan *apart, const tb_machine *machine);

#endif
