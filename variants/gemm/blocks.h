/* The planner's last choice: how each thread's part is cut into blocks that fit the caches. */
#ifndef VARIANTS_GEMM_BLOCKS_H
#define VARIANTS_GEMM_BLOCKS_H

#include "variants/gemm/plan.h"

/* A task is one block wide, so it packs its own B and no thread ever waits for another. */
void gemm_cut_into_tasks(gemm_plan *plan, const tb_machine *machine);

/* Generated code takes a task's B in blocks, and prefetches each while it uses the one before. */
void gemm_cut_for_generated_code(gemm_plan *plan, const tb_machine *machine);

#endif
