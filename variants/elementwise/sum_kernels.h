/* The vector kernels behind sum; see vector/sum_loops.h. */
#ifndef VARIANTS_ELEMENTWISE_SUM_KERNELS_H
#define VARIANTS_ELEMENTWISE_SUM_KERNELS_H

#include "variants/elementwise/rows.h"
#include "variants/simd/isa.h"

#define SUM_TYPES (TB_FLOAT_TYPES | TB_TYPE(TB_I8) | TB_TYPE(TB_U8) | TB_TYPE(TB_I32))

/* Without call->scales, every scale is 1. */
SIMD_DECLARE(rows_kernel, sum_kernel_f32);
SIMD_DECLARE(rows_kernel, sum_kernel_f64);

static inline bool computes_in_f64(const tb_call *call)
{
    bool found = call->out.dtype == TB_F64;
    for (size_t i = 0; i < call->inputs; i++)
        found |= call->in[i].dtype == TB_F64;
    return found;
}

static inline rows_kernel *sum_kernel_for(const tb_call *call)
{
    return computes_in_f64(call) ? SIMD_CHOOSE(sum_kernel_f64, call->machine->isa)
                                 : SIMD_CHOOSE(sum_kernel_f32, call->machine->isa);
}

static inline rows_job sum_job(const tb_call *call, rows_stores stores)
{
    return (rows_job){sum_kernel_for(call), call->inputs, .stores = stores};
}

#endif
