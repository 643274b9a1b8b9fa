/* The planner's last choice: how each thread's part is cut into blocks that fit the caches. */
#ifndef VARIANTS_GEMM_BLOCKS_H
#define VARIANTS_GEMM_BLOCKS_H

#include "variants/gemm/plan.h"

/* A task is one block wide, so it packs its own B and no thread ever waits for another. */
void gemm_cut_into_tasks(gemm_plan *plan, const tb_machine *machine);

/* A B that does not fit L2 is cut into blocks, so that two of them fit there beside C. */
void gemm_cut_for_generated_code(gemm_plan *plan, const tb_machine *machine);

#endif
