/* A matmul in the terms of a device BLAS, for the peers. */
#ifndef VARIANTS_GPU_BLAS_H
#define VARIANTS_GPU_BLAS_H

#include "variants/gpu/launches.h"

/* A column-major matrix, in elements of its buffer. */
typedef struct {
    void *memory;
    size_t start, leading, batch_stride;
    bool transposed;
} gpu_blas_matrix;

/* `count` products C = op(A) op(B), at regular strides. */
typedef struct {
    size_t m, n, k, count;
    gpu_blas_matrix a, b, c;
} gpu_blas_batch;

/* Places the operands, or answers TB_UNSUPPORTED for a layout that BLAS cannot express. */
tb_status gpu_blas_plan(tb_call *call, gpu_plan *plan);

/* gpu_prepare, and then one `run` on whatever the buffers hold. A library builds or loads its
 * kernels in its first call, and that belongs in the time for setting up. */
tb_status gpu_blas_prepare(tb_call *call, const gpu_api *api, gpu_planner *planner, tb_hook *run);

/* Fills in the batch that starts at the `first` matrix, and returns false when there is none.
 * Batch axes that are not one regular run, as after some broadcasts, take several. */
bool gpu_blas_next(const tb_call *call, size_t first, gpu_blas_batch *batch);

#endif
