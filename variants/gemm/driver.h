/* Carries out a plan: threads claim tasks, and each task loops over blocks and calls the kernels.
 */
#ifndef VARIANTS_GEMM_DRIVER_H
#define VARIANTS_GEMM_DRIVER_H

#include <stdatomic.h>

#include "variants/gemm/planner.h"

typedef struct {
    /* Threads write this, so it has a cache line to itself. */
    union {
        atomic_size_t next_claim;
        char line[CACHE_LINE];
    };

    gemm_plan plan;
    const tb_call *call;

    /* Each thread has a workspace of its own, with room for a block of B, a band of A and the
     * sums of a task, as far as the plan needs them. */
    char *workspaces;
    size_t workspace_size, a_offset, sums_offset;
    ptrdiff_t a_row, sums_row;
    gemm_matrix partial_sums; /* where k is shared among threads: a whole C for each share */
} gemm_driver;

/* Returns NULL for want of memory. */
gemm_driver *gemm_new_driver(const gemm_plan *plan, const tb_machine *machine);

void gemm_drive(gemm_driver *driver, const tb_call *call);

#endif
