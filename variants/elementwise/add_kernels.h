/* The vector kernels behind add: its own for operands of one type, and sum's for any mix. */
#ifndef VARIANTS_ELEMENTWISE_ADD_KERNELS_H
#define VARIANTS_ELEMENTWISE_ADD_KERNELS_H

#include "variants/elementwise/sum_kernels.h"

SIMD_DECLARE(rows_kernel, add_kernel);
SIMD_DECLARE(rows_kernel, add_scalar_kernel);

static inline rows_job add_job(const tb_call *call, rows_stores stores)
{
    bool alike = call->in[0].dtype == call->out.dtype && call->in[1].dtype == call->out.dtype;
    if (!alike)
        return sum_job(call, stores);
    return (rows_job){SIMD_CHOOSE(add_kernel, call->machine->isa), 2, stores,
                      .scalar_kernel = SIMD_CHOOSE(add_scalar_kernel, call->machine->isa)};
}

#endif
