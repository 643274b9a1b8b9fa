/* Runs a user's own .cl or .cu kernel. See variants/hosted.h. */
#include <stdlib.h>
#include <string.h>

#include "variants/gpu/job.h"

enum { ZEROED_BYTES = 4 /* by a work-item */, ZEROING_GROUP = 64 };

static void add_zeroing(gpu_plan *plan, const gpu_region *output)
{
    gpu_launch launch = {
        .groups = gpu_divide_up(output->bytes, (size_t)ZEROED_BYTES * ZEROING_GROUP),
        .group_size = ZEROING_GROUP,
        .scalars.hosted = {.of[0].size = (int64_t)output->bytes, .margin = (int64_t)plan->margin},
        .scalar_bytes = sizeof(hosted_arguments)};
    gpu_add_launch(plan, launch, HOSTED_ZERO, GPU_BUFFERS(output->buffer));
}

/* A source is built once for each text, so the text has the group's size only if it needs that. */
static char *finish_source(const char *source, size_t group_size)
{
    char *text;
    if (!strstr(source, HOSTED_GROUP_SIZE))
        return strdup(source);
    return asprintf(&text, "#define " HOSTED_GROUP_SIZE " %zu\n%s", group_size, source) < 0 ? NULL
                                                                                            : text;
}

static tb_status plan_kernel(tb_call *call, gpu_plan *plan)
{
    const hosted_kernel *kernel = plan->given;
    const size_t *grid = kernel->grid, *block = kernel->block;
    gpu_launch launch = {.groups = grid[0] * grid[1] * grid[2],
                         .group_size = block[0] * block[1] * block[2],
                         .scalars.hosted = kernel->arguments,
                         .scalar_bytes = sizeof(hosted_arguments)};
    if (launch.groups == 0 || launch.group_size == 0)
        return tb_fail(call, TB_UNSUPPORTED, "grid= or block= comes to 0 at this size");
    memcpy(launch.grid, grid, sizeof launch.grid);
    memcpy(launch.block, block, sizeof launch.block);
    launch.scalars.hosted.margin = (int64_t)plan->margin;

    gpu_place_operands(plan, call, false);
    int buffers[GPU_MAX_ARGUMENTS + 1], *next = buffers;
    for (size_t i = 0; i < call->inputs; i++)
        *next++ = plan->in[i].buffer;
    for (size_t i = 0; i < gpu_output_count(call); i++) {
        *next++ = plan->outs[i].buffer;
        if (kernel->zeroed >> i & 1)
            add_zeroing(plan, &plan->outs[i]);
    }
    *next = -1;
    gpu_add_launch(plan, launch, HOSTED_ENTRY, buffers);
    gpu_add_impl(call, ", %zux%zux%zu groups of %zux%zux%zu", grid[0], grid[1], grid[2], block[0],
                 block[1], block[2]);

    plan->flags = kernel->flags;
    plan->finished_source = finish_source(kernel->source, launch.group_size);
    return plan->finished_source ? TB_OK : gpu_out_of_memory(call);
}

#define HOST(api)                                                                                  \
    static tb_status prepare_##api(tb_call *call)                                                  \
    {                                                                                              \
        return gpu_prepare(call, &gpu_##api, plan_kernel);                                         \
    }                                                                                              \
    static const tb_variant api##_host = {.op = HOSTED_OP,                                         \
                                          .name = #api,                                            \
                                          .order = 79,                                             \
                                          .device = &gpu_##api.common,                             \
                                          .load = gpu_load_##api,                                  \
                                          .prepare = prepare_##api,                                \
                                          .run = gpu_run,                                          \
                                          GPU_SHARED_HOOKS};                                       \
    TB_REGISTER(api##_host)

HOST(opencl)
HOST(cuda)
