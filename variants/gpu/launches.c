#include "variants/gpu/launches.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 256 }; /* as a driver gives a whole buffer */

gpu_plan *gpu_plan_create(gpu_device *device)
{
    gpu_plan *plan = calloc(1, sizeof *plan);
    if (!plan)
        return NULL;
    plan->device = device;
    plan->buffer_count = GPU_NO_BUFFER + 1;
    /* A memory checker sees only what leaves a buffer, so margins would hide faults from it. */
    plan->margin = getenv("TBENCH_NO_MARGINS") ? 0 : GPU_MARGIN;
    return plan;
}

void gpu_plan_free(gpu_plan *plan)
{
    for (int i = 0; i < plan->buffer_count; i++)
        free(plan->buffers[i].table);
    gpu_source_free(&plan->source);
    free(plan->finished_source);
    free(plan);
}

/* Appends a region to a buffer. */
static gpu_region place(gpu_plan *plan, int buffer, const tb_tensor *tensor)
{
    size_t before = 0, elements = 1, size = tb_size_of(tensor->dtype);
    for (int axis = 0; axis < tensor->axes; axis++) {
        size_t reach = (tensor->shape[axis] - 1) * (size_t)labs(tensor->stride[axis]);
        elements += reach;
        before += tensor->stride[axis] < 0 ? reach : 0;
    }
    size_t *end = &plan->buffers[buffer].bytes;
    size_t offset = gpu_divide_up(*end, ALIGNMENT) * ALIGNMENT + plan->margin;
    *end = offset + elements * size + plan->margin;
    return (gpu_region){buffer, offset, elements * size, (long)(offset / size + before)};
}

void gpu_place_operands(gpu_plan *plan, const tb_call *call, bool share_inputs)
{
    for (size_t i = 0; i < gpu_output_count(call); i++)
        plan->outs[i] = place(plan, plan->buffer_count++, gpu_output(call, i));
    for (size_t i = 0; i < call->inputs; i++) {
        int buffer = share_inputs && i > 0 ? plan->in[0].buffer : plan->buffer_count++;
        plan->in[i] = place(plan, buffer, &call->in[i]);
    }
}

void gpu_place_scratch(gpu_plan *plan, tb_dtype dtype, size_t elements)
{
    tb_tensor array = {.dtype = dtype, .axes = 1, .shape = {elements}, .stride = {1}};
    plan->scratch = place(plan, plan->buffer_count++, &array);
}

void *gpu_add_table(gpu_plan *plan, size_t count, size_t size, int *buffer)
{
    *buffer = plan->buffer_count++;
    plan->buffers[*buffer] = (gpu_buffer){.bytes = count * size, .table = calloc(count, size)};
    return plan->buffers[*buffer].table;
}

void gpu_add_launch(gpu_plan *plan, gpu_launch launch, const char *name, const int *buffers)
{
    launch.name = name;
    for (launch.buffer_count = 0; *buffers >= 0; buffers++)
        launch.buffers[launch.buffer_count++] = *buffers;
    plan->launches[plan->launch_count++] = launch;
}

long gpu_batch_shift(const tb_tensor *tensor, size_t matrix)
{
    long shift = 0;
    for (int axis = tensor->axes - 3; axis >= 0; axis--) {
        shift += (long)(matrix % tensor->shape[axis]) * tensor->stride[axis];
        matrix /= tensor->shape[axis];
    }
    return shift;
}

void gpu_add_impl(tb_call *call, const char *format, ...)
{
    size_t used = strlen(call->impl);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(call->impl + used, sizeof call->impl - used, format, arguments);
    va_end(arguments);
}
