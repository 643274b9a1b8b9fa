#include "variants/gpu/blas.h"

#include "variants/gpu/job.h"

/* Whether the elements along one of the last two axes are neighbours. */
static bool runs_along(const tb_tensor *tensor, int back)
{
    int axis = tensor->axes - back;
    return tensor->shape[axis] == 1 || tensor->stride[axis] == 1;
}

tb_status gpu_blas_plan(tb_call *call, gpu_plan *plan)
{
    const tb_tensor *tensors[] = {&call->in[0], &call->in[1], &call->out};
    for (size_t i = 0; i < 3; i++) {
        const tb_tensor *tensor = tensors[i];
        bool fits = runs_along(tensor, 1) || runs_along(tensor, 2);
        for (int axis = 0; axis < tensor->axes; axis++)
            fits &= tensor->shape[axis] == 1 || tensor->stride[axis] >= (axis >= tensor->axes - 2);
        if (!fits)
            return tb_fail(call, TB_UNSUPPORTED, "BLAS needs unbroken rows or columns, in order");
    }
    gpu_place_operands(plan, call, false);
    return TB_OK;
}

tb_status gpu_blas_prepare(tb_call *call, const gpu_api *api, gpu_planner *planner, tb_hook *run)
{
    tb_status status = gpu_prepare(call, api, planner);
    if (status == TB_OK)
        status = run(call);
    return status == TB_OK ? gpu_wait(call) : status;
}

/* The batch axes, from the last, that every operand steps through at one stride. */
static size_t regular_run(const tb_call *call)
{
    const tb_tensor *tensors[] = {&call->in[0], &call->in[1], &call->out};
    size_t count = 1;
    for (int axis = call->out.axes - 3; axis >= 0; axis--) {
        for (size_t i = 0; i < 3 && count > 1 && call->out.shape[axis] > 1; i++)
            if (tensors[i]->stride[axis] != (long)count * gpu_batch_shift(tensors[i], 1))
                return count;
        count *= call->out.shape[axis];
    }
    return count;
}

/* With `flipped`, the matrix that BLAS is to see is the tensor's transpose. */
static gpu_blas_matrix matrix_of(const gpu_plan *plan, const tb_tensor *tensor,
                                 const gpu_region *region, size_t first, bool flipped)
{
    int rows = tensor->axes - (flipped ? 1 : 2), columns = tensor->axes - (flipped ? 2 : 1);
    bool transposed = !runs_along(tensor, tensor->axes - rows);
    int inner = transposed ? columns : rows, outer = transposed ? rows : columns;
    return (gpu_blas_matrix){
        .memory = plan->buffers[region->buffer].memory,
        .start = (size_t)(region->start + gpu_batch_shift(tensor, first)),
        .leading = tensor->shape[outer] > 1 ? (size_t)tensor->stride[outer] : tensor->shape[inner],
        .batch_stride = (size_t)gpu_batch_shift(tensor, 1),
        .transposed = transposed,
    };
}

bool gpu_blas_next(const tb_call *call, size_t first, gpu_blas_batch *batch)
{
    const gpu_plan *plan = call->state;
    int last = call->out.axes - 1;
    size_t m = call->out.shape[last - 1], n = call->out.shape[last];
    if (first >= tb_elements(&call->out) / (m * n))
        return false;
    /* A row-major C is the column-major transpose, which is B^T A^T. */
    bool flipped = runs_along(&call->out, 1);
    *batch = (gpu_blas_batch){
        .m = flipped ? n : m,
        .n = flipped ? m : n,
        .k = call->in[0].shape[last],
        .count = regular_run(call),
        .a = matrix_of(plan, &call->in[flipped], &plan->in[flipped], first, flipped),
        .b = matrix_of(plan, &call->in[!flipped], &plan->in[!flipped], first, flipped),
        .c = matrix_of(plan, &call->out, &plan->outs[0], first, flipped),
    };
    return true;
}
