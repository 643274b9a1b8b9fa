/* Runs a user's own .cl or .cu kernel. See variants/hosted.h. */
#include <stdlib.h>
#include <string.h>

#include "variants/gpu/job.h"

enum { ZEROED_BYTES = 4 /* by a work-item */, ZEROING_GROUP = 64 };

static gpu_argument argument_for(const gpu_region *operand)
{
    return (gpu_argument){
        .buffer_number = operand->buffer, .offset = operand->offset, .bytes = operand->bytes};
}

static void add_zeroing(gpu_plan *plan, const gpu_region *output)
{
    plan->launches[plan->launch_count++] =
        (gpu_launch){.name = HOSTED_ZERO,
                     .groups = gpu_divide_up(output->bytes, (size_t)ZEROED_BYTES * ZEROING_GROUP),
                     .group_size = ZEROING_GROUP,
                     .arguments = {argument_for(output), {.number = (double)output->bytes}},
                     .argument_count = 2};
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
    const size_t *grid = kernel->launch.grid, *block = kernel->launch.block;
    gpu_launch launch = {.name = kernel->function,
                         .groups = grid[0] * grid[1] * grid[2],
                         .group_size = block[0] * block[1] * block[2],
                         .argument_count = kernel->launch.argument_count};
    if (launch.groups == 0 || launch.group_size == 0)
        return tb_fail(call, TB_UNSUPPORTED, "grid= or block= comes to 0 at this size");
    memcpy(launch.grid, grid, sizeof launch.grid);
    memcpy(launch.block, block, sizeof launch.block);

    gpu_place_operands(plan, call, false);
    for (size_t i = 0; i < launch.argument_count; i++) {
        const hosted_argument *given = &kernel->launch.arguments[i];
        size_t operand = (size_t)given->operand;
        launch.arguments[i] =
            given->operand == HOSTED_NUMBER
                ? (gpu_argument){.number = given->number}
                : argument_for(operand < call->inputs ? &plan->in[operand]
                                                      : &plan->outs[operand - call->inputs]);
    }
    for (size_t i = 0; i < call->outputs; i++)
        if (kernel->zeroed >> i & 1)
            add_zeroing(plan, &plan->outs[i]);
    plan->launches[plan->launch_count++] = launch;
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
