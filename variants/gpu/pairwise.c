#include <math.h>

#include "variants/gpu/job.h"
#include "variants/gpu/walk.h"

static bool is_float(tb_dtype dtype)
{
    return TB_TYPE(dtype) & TB_FLOAT_TYPES;
}

static void compose(const tb_call *call, gpu_plan *plan, unsigned dtypes)
{
    gpu_source *source = &plan->source;
    (void)dtypes;
    tb_dtype dtype = call->in[0].dtype;
    /* Nothing narrower is any faster. */
    gpu_let(source, "unsigned", tb_size_of(dtype) == 8 ? "u64" : "u32");
    gpu_include(source, is_float(dtype) ? "judge_floats.cl" : "judge_integers.cl");
    /* On a GPU the other cases would cost registers. Elsewhere it is a build that costs most. */
    if (plan->device->facts.is_gpu)
        gpu_define(source, "PREDICATE", call->predicate);
    else
        gpu_print(source, "#define PREDICATE walk.predicate\n");
    gpu_include(source, "pairwise.cl");
}

/* Turns eps and falsy into integers that give the same answers. */
static void set_integer_bounds(const tb_call *call, gpu_walk *walk)
{
    tb_dtype dtype = call->in[0].dtype;
    bool is_signed = dtype == TB_I8 || dtype == TB_I16 || dtype == TB_I32 || dtype == TB_I64;
    double values = ldexp(1, 8 * (int)tb_size_of(dtype)), least = is_signed ? -values / 2 : 0;
    double falsy = call->falsy;

    walk->eps.bits = call->eps < values ? (unsigned long)fmax(call->eps, 0) : ~0UL;
    walk->has_falsy = falsy >= least && falsy < least + values && falsy == floor(falsy);
    if (walk->has_falsy)
        walk->falsy.bits = falsy < 0 ? (unsigned long)(long)falsy : (unsigned long)falsy;
}

static tb_status plan_pairwise(tb_call *call, gpu_plan *plan)
{
    tb_status status = gpu_plan_binary(call, plan, compose);
    gpu_walk *walk = &plan->launches[0].scalars.walk;
    walk->predicate = (int)call->predicate;
    if (is_float(call->in[0].dtype)) {
        walk->eps = gpu_real_number(gpu_real_type(call), call->eps);
        walk->falsy = gpu_real_number(gpu_real_type(call), call->falsy);
    } else {
        set_integer_bounds(call, walk);
    }
    return status;
}

GPU_VARIANTS(pairwise, "", 0, plan_pairwise, .summary = "16 bytes of each input to a work-item",
             .dtypes = TB_ALL_TYPES, .params = {GPU_GROUP_PARAM, GPU_CHUNK_PARAM})
