#include <stdlib.h>
#include <string.h>

#include "variants/gpu/job.h"
#include "variants/gpu/walk.h"

#define SUM_TYPES (TB_FLOAT_TYPES | TB_TYPE(TB_I8) | TB_TYPE(TB_U8) | TB_TYPE(TB_I32))

enum {
    IN_FLIGHT = 4,         /* loads that a work-item starts before it waits for one */
    ITEMS_PER_UNIT = 1024, /* that it takes to hide the wait */
    TEAMS = 16,            /* work-items that share a chunk, where any do */
};
_Static_assert(GPU_MAX_LAUNCHES *TEAMS >= TB_MAX_INPUTS, "the local design needs more launches");

static int compare_kinds(const gpu_operand *x, const gpu_operand *y)
{
    return x->type != y->type ? x->type - y->type : memcmp(x->axis, y->axis, sizeof x->axis);
}

static int compare_terms(const void *left, const void *right)
{
    const gpu_operand *x = left, *y = right;
    int kinds = compare_kinds(x, y);
    return kinds ? kinds : (x->start > y->start) - (x->start < y->start);
}

/* Gives the inputs their scales, and brings together those of one type and layout. */
static tb_status start_sum(tb_call *call, gpu_plan *plan, gpu_walker *walker)
{
    gpu_place_operands(plan, call, true);
    tb_status status = gpu_walk_start(call, plan, walker);
    if (status != TB_OK)
        return status;
    gpu_operand *terms = walker->operands + 1;
    for (size_t i = 0; i < call->inputs; i++)
        terms[i].scale = gpu_real_number(walker->basics.real, call->scales[i]);
    qsort(terms, call->inputs, sizeof *terms, compare_terms);
    for (size_t i = call->inputs; i-- > 0;) {
        bool continues = i + 1 < call->inputs && compare_kinds(&terms[i], &terms[i + 1]) == 0;
        terms[i].alike = continues ? terms[i + 1].alike + 1 : 1;
    }
    return TB_OK;
}

/* Starts the source, and returns the set of the inputs' types. */
static unsigned compose_sum(const tb_call *call, gpu_plan *plan, const gpu_walker *walker,
                            size_t teams)
{
    unsigned dtypes = 0;
    for (size_t i = 0; i < call->inputs; i++)
        dtypes |= TB_TYPE(call->in[i].dtype);
    gpu_walk_compose(call, plan, walker);
    gpu_print(&plan->source, "\n#define EACH_INPUT_TYPE(visit)");
    for (tb_dtype dtype = TB_F32; dtype <= TB_U64; dtype++)
        if (dtypes & TB_TYPE(dtype))
            gpu_print(&plan->source, " visit(%s, %d)", gpu_type_name(dtype), (int)dtype);
    gpu_print(&plan->source, "\n");
    gpu_define(&plan->source, "TEAMS", teams);
    return dtypes;
}

static gpu_launch launch_for(const tb_call *call, const gpu_walker *walker, size_t teams,
                             size_t first, size_t count)
{
    gpu_launch launch = gpu_walk_launch(call, walker, teams);
    gpu_walk *walk = &launch.scalars.walk;
    walk->last = first + count >= call->inputs;
    walk->first = 1 + (int)first;
    walk->end = 1 + (int)(walk->last ? call->inputs : first + count);
    walk->accumulate = call->accumulate;
    return launch;
}

static tb_status plan_local(tb_call *call, gpu_plan *plan)
{
    gpu_walker walker;
    tb_status status = start_sum(call, plan, &walker);
    if (status != TB_OK)
        return status;
    walker.basics.chunk = 1;
    walker.packed = false;
    if (walker.basics.group < TEAMS)
        return tb_fail(call, TB_UNSUPPORTED, "a group needs at least %d work-items", TEAMS);
    size_t teams = 1;
    while (teams < TEAMS && teams < call->inputs)
        teams *= 2;
    if (call->inputs > teams && call->out.dtype != walker.basics.real)
        gpu_place_scratch(plan, walker.basics.real, tb_elements(&call->out));

    compose_sum(call, plan, &walker, teams);
    gpu_define(&plan->source, "HAS_PARTIAL", plan->scratch.buffer != GPU_NO_BUFFER);
    gpu_define(&plan->source, "PARTIAL_START", (size_t)plan->scratch.start);
    gpu_include(&plan->source, "sum_local.cl");
    for (size_t first = 0; first < call->inputs; first += teams)
        gpu_add_launch(plan, launch_for(call, &walker, teams, first, teams), "sum",
                       GPU_BUFFERS(plan->outs[0].buffer, plan->in[0].buffer, walker.table,
                                   plan->scratch.buffer));
    gpu_add_impl(call, ", %zu inputs a launch", teams);
    return TB_OK;
}

static tb_status plan_sum(tb_call *call, gpu_plan *plan)
{
    gpu_walker walker;
    tb_status status = start_sum(call, plan, &walker);
    if (status != TB_OK)
        return status;
    const gpu_device *device = plan->device;
    size_t chunks = gpu_divide_up(tb_elements(&call->out), walker.basics.chunk);
    bool starves = !device->cpu_vector_bytes && chunks < device->units * ITEMS_PER_UNIT / 2;
    bool splits = starves && call->inputs >= 2 * (size_t)TEAMS && walker.basics.group >= TEAMS;
    size_t teams = splits ? TEAMS : 1;

    unsigned input_types = compose_sum(call, plan, &walker, teams);
    gpu_define(&plan->source, "IN_FLIGHT", IN_FLIGHT);
    gpu_include_each(&plan->source, "convert.cl", walker.dtypes);
    gpu_include_each(&plan->source, "terms.cl", input_types);
    gpu_include(&plan->source, "sum.cl");
    gpu_add_launch(plan, launch_for(call, &walker, teams, 0, call->inputs), "sum",
                   GPU_BUFFERS(plan->outs[0].buffer, plan->in[0].buffer, walker.table));
    gpu_add_impl(call, ", chunks of %zu%s", walker.basics.chunk, splits ? ", inputs split" : "");
    return TB_OK;
}

GPU_VARIANTS(sum, "-local", 0, plan_local,
             .summary = "a work-item for each element and input, 16 inputs a launch",
             .dtypes = SUM_TYPES, .params = {GPU_GROUP_PARAM})
GPU_VARIANTS(sum, "", 1, plan_sum, .summary = "one launch, with the totals in registers",
             .dtypes = SUM_TYPES, .params = {GPU_GROUP_PARAM, GPU_CHUNK_PARAM})
