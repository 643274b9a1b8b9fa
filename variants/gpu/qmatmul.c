/* qmatmul on a device: W is decoded in registers, and X stays in f32. */
#include <limits.h>

#include "variants/gpu/job.h"

enum { GROUP = 32, MOST_TOKENS = 8 };

static gpu_matrix matrix_of(const tb_tensor *tensor, const gpu_region *region)
{
    return (gpu_matrix){region->start, tensor->stride[0], tensor->stride[1], false};
}

static tb_status plan_qmatmul(tb_call *call, gpu_plan *plan)
{
    static const char *const formats[] = {
        [TB_Q8_0] = "q8_0", [TB_Q4_0] = "q4_0", [TB_Q4_K] = "q4_k", [TB_Q6_K] = "q6_k"};
    size_t m = call->out.shape[0], n = call->out.shape[1], k = call->in[0].shape[1];
    if (m > INT_MAX / 2 || n > INT_MAX / 2 || k > INT_MAX / 2)
        return tb_fail(call, TB_UNSUPPORTED, "a size is beyond 32-bit integers");
    size_t tokens = m == 1 ? 1 : MOST_TOKENS, bands = gpu_divide_up(m, tokens);

    gpu_source *source = &plan->source;
    gpu_source_start(source, plan->device, (gpu_basics){TB_F32, 1, GROUP});
    gpu_define(source, "TOKENS", tokens);
    gpu_let(source, "format", "%s", formats[call->in[1].dtype]);
    gpu_include(source, "quantised.cl");
    gpu_include(source, "qmatmul.cl");

    gpu_place_operands(plan, call, false);
    gpu_launch launch = {
        .groups = n * bands,
        .group_size = GROUP,
        .scalars.product = {.m = (int)m,
                            .n = (int)n,
                            .k = (int)k,
                            .tiles = (unsigned)bands,
                            .a = matrix_of(&call->in[0], &plan->in[0]),
                            .b = matrix_of(&call->in[1], &plan->in[1]),
                            .out = matrix_of(&call->out, &plan->outs[0])},
        .scalar_bytes = sizeof(gpu_product),
    };
    gpu_add_launch(plan, launch, "qmatmul",
                   GPU_BUFFERS(plan->outs[0].buffer, plan->in[0].buffer, plan->in[1].buffer));
    gpu_add_impl(call, "%zu token%s to a group", tokens, tokens == 1 ? "" : "s");
    return TB_OK;
}

GPU_VARIANTS(qmatmul, "", 0, plan_qmatmul,
             .summary = "a group for each row of W, which it decodes in registers",
             .dtypes = TB_QUANTISED_TYPES)
