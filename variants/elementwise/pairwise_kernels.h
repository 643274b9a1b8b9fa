/* The vector kernel behind pairwise; see vector/pairwise.c. */
#ifndef VARIANTS_ELEMENTWISE_PAIRWISE_KERNELS_H
#define VARIANTS_ELEMENTWISE_PAIRWISE_KERNELS_H

#include "variants/elementwise/rows.h"
#include "variants/simd/isa.h"

SIMD_DECLARE(rows_kernel, pairwise_kernel);

static inline rows_job pairwise_job(const tb_call *call, rows_stores stores)
{
    bool ignores_y = call->predicate >= TB_ISINF;
    return (rows_job){SIMD_CHOOSE(pairwise_kernel, call->machine->isa), ignores_y ? 1 : 2, stores,
                      .shortest_run = ROWS_LINE};
}

#endif
