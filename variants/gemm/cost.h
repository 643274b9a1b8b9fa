/* Estimates, in cycles of a core with two FMA units, to choose between plans by. They are rough,
 * which does no harm: where two estimates are close, either plan will do. */
#ifndef VARIANTS_GEMM_COST_H
#define VARIANTS_GEMM_COST_H

#include "variants/gemm/plan.h"

/* The largest piece when the axes are cut into `parts`. Columns are cut between panels. */
gemm_sizes gemm_largest_part(const gemm_plan *plan, gemm_sizes parts);

/* For one core to do that piece, by the plan's strategy. */
double gemm_cycles(const gemm_plan *plan, gemm_sizes parts);

/* Sets the plan's `parts` and `threads` to the cut, and the number up to `threads`, that finish
 * soonest. */
void gemm_share_among_threads(gemm_plan *plan, size_t threads);

#endif
