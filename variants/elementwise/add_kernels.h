/* The vector kernels behind add: its own for operands of one type, and sum's for any mix. */
#ifndef VARIANTS_ELEMENTWISE_ADD_KERNELS_H
#define VARIANTS_ELEMENTWISE_ADD_KERNELS_H

#include "variants/elementwise/sum_kernels.h"

SIMD_DECLARE(rows_kernel, add_kernel);

static inline rows_kernel *add_kernel_for(const tb_call *call)
{
    bool alike = call->in[0].dtype == call->out.dtype && call->in[1].dtype == call->out.dtype;
    return alike ? SIMD_CHOOSE(add_kernel, call->machine->isa) : sum_kernel_for(call);
}

#endif
