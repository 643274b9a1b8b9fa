#include "variants/gpu/job.h"
#include "variants/gpu/walk.h"

static void compose(const tb_call *call, gpu_plan *plan, unsigned dtypes)
{
    (void)call;
    gpu_include_each(&plan->source, "convert.cl", dtypes);
    gpu_include(&plan->source, "add.cl");
}

static tb_status plan_add(tb_call *call, gpu_plan *plan)
{
    return gpu_plan_binary(call, plan, compose);
}

GPU_VARIANTS(add, "", 0, plan_add, .summary = "16 bytes of each operand to a work-item",
             .dtypes = TB_FLOAT_TYPES, .params = {GPU_GROUP_PARAM, GPU_CHUNK_PARAM})
