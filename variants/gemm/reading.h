/* How generated code reads B, which it does not pack. The best way depends on how wide the tiles
 * are, and on what the hardware prefetches by itself. So reading/ has a file for each kind of CPU.
 */
#ifndef VARIANTS_GEMM_READING_H
#define VARIANTS_GEMM_READING_H

#include "variants/gemm/plan.h"

/* A special way is also a reason to choose generated code over packing. */
gemm_reading gemm_choose_reading(const gemm_problem *problem, const gemm_tuning *tuning,
                                 const tb_machine *machine);

/* For a plan that copies B, once its tasks are known. */
gemm_reading gemm_reading_of_copy(const gemm_plan *plan, const tb_machine *machine);

/* The columns in a block of B that is read in a special way, once a thread's `part` is known. */
size_t gemm_reading_width(const gemm_plan *plan, gemm_sizes part, const tb_machine *machine);

#endif
