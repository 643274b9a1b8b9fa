#include "variants/gpu/walk.h"

#include <limits.h>
#include <stdlib.h>

enum { GROUP, CHUNK }; /* the parameters */

enum {
    USUAL_GROUP = 256,
    TRANSPOSED_ROWS = 32,
    LONGEST_GATHER = 8, /* each element's address takes two registers */
};

static const tb_tensor *tensor_of(const tb_call *call, size_t operand)
{
    return operand == 0 ? &call->out : &call->in[operand - 1];
}

/* ---- Axes ---------------------------------------------------------------------------------- */

/* The axes longer than 1, from the output's shortest stride to its longest. */
static int order_axes(const tb_tensor *out, int *order)
{
    int count = 0;
    for (int axis = 0; axis < out->axes; axis++) {
        if (out->shape[axis] == 1)
            continue;
        int i = count++;
        for (; i > 0 && labs(out->stride[order[i - 1]]) > labs(out->stride[axis]); i--)
            order[i] = order[i - 1];
        order[i] = axis;
    }
    return count;
}

/* Appends one of the call's axes, in the direction that goes up through the output. If it only
 * carries on from the one before it, in every operand, the two become one. */
static int append_axis(const tb_call *call, gpu_operand *operands, int axes, int axis)
{
    long length = (long)call->out.shape[axis], direction = call->out.stride[axis] < 0 ? -1 : 1;
    bool merges = axes > 0;
    for (size_t i = 0; i <= call->inputs && merges; i++)
        merges = direction * tensor_of(call, i)->stride[axis] ==
                 operands[i].axis[axes - 1].length * operands[i].axis[axes - 1].stride;

    for (size_t i = 0; i <= call->inputs; i++) {
        long stride = tensor_of(call, i)->stride[axis];
        operands[i].start += direction < 0 ? (length - 1) * stride : 0;
        if (merges)
            operands[i].axis[axes - 1].length *= length;
        else
            operands[i].axis[axes] = (gpu_axis){length, direction * stride};
    }
    return axes + !merges;
}

/* The axis that an input lies along, if that is not the output's; or else 0. */
static int transposed_axis(const gpu_operand *operands, size_t inputs)
{
    for (size_t i = 1; i <= inputs; i++) {
        const gpu_axis *axes = operands[i].axis;
        int closest = 0;
        for (int axis = 1; axis < TB_MAX_AXES; axis++)
            if (axes[axis].stride != 0 && labs(axes[axis].stride) < labs(axes[closest].stride))
                closest = axis;
        if (closest > 0)
            return closest;
    }
    return 0;
}

static void describe_operands(const tb_call *call, const gpu_plan *plan, gpu_operand *operands)
{
    for (size_t i = 0; i <= call->inputs; i++) {
        operands[i].start = i == 0 ? plan->outs[0].start : plan->in[i - 1].start;
        operands[i].type = (int)tensor_of(call, i)->dtype;
        for (int axis = 0; axis < TB_MAX_AXES; axis++)
            operands[i].axis[axis].length = 1;
    }
    int order[TB_MAX_AXES], count = order_axes(&call->out, order);
    for (int i = 0, axes = 0; i < count; i++)
        axes = append_axis(call, operands, axes, order[i]);

    /* With that axis down a group's tile, the group uses all of each sector that it reads. */
    int other = transposed_axis(operands, call->inputs);
    for (size_t i = 0; i <= call->inputs && other > 1; i++) {
        gpu_axis displaced = operands[i].axis[1];
        operands[i].axis[1] = operands[i].axis[other];
        operands[i].axis[other] = displaced;
    }
}

/* ---- The launch ---------------------------------------------------------------------------- */

static bool is_packed(const gpu_operand *operand, long chunk)
{
    if (operand->axis[0].stride == 0)
        return true;
    bool aligned = operand->axis[0].stride == 1 && operand->start % chunk == 0;
    for (int axis = 1; axis < TB_MAX_AXES; axis++)
        aligned &= operand->axis[axis].stride % chunk == 0;
    return aligned;
}

/* The widest tile that a row's end leaves no more than an eighth of the work-items idle in. */
static size_t choose_width(const gpu_walk *walk, size_t chunks, size_t items, bool transposed)
{
    size_t width = transposed && items > TRANSPOSED_ROWS ? items / TRANSPOSED_ROWS : items;
    while (width > 1 && walk->rows > 1 && gpu_divide_up(chunks, width) * width * 7 > chunks * 8)
        width /= 2;
    return width;
}

gpu_launch gpu_walk_launch(const tb_call *call, const gpu_walker *walker, size_t teams)
{
    const gpu_axis *axes = walker->operands[0].axis;
    gpu_walk walk = {.columns = (size_t)axes[0].length, .rows = 1, .axes = 1};
    for (; walk.axes < TB_MAX_AXES && axes[walk.axes].length > 1; walk.axes++)
        walk.rows *= (unsigned)axes[walk.axes].length;

    size_t items = walker->basics.group / teams, chunk = walker->basics.chunk;
    size_t chunks = walker->packed ? walk.columns / chunk + walk.columns % chunk
                                   : gpu_divide_up(walk.columns, chunk);
    size_t width =
        choose_width(&walk, chunks, items, transposed_axis(walker->operands, call->inputs) > 0);
    size_t across = gpu_divide_up(chunks, width);
    walk.width_log2 = __builtin_ctzl(width);
    walk.tiles_across = (unsigned)across;
    return (gpu_launch){.groups = across * gpu_divide_up(walk.rows, items / width),
                        .group_size = walker->basics.group,
                        .scalars.walk = walk,
                        .scalar_bytes = sizeof walk};
}

static tb_status choose_basics(tb_call *call, const gpu_device *device, gpu_walker *walker)
{
    size_t widest = 1;
    for (size_t i = 0; i <= call->inputs; i++) {
        tb_dtype dtype = tensor_of(call, i)->dtype;
        walker->dtypes |= TB_TYPE(dtype == TB_BOOL ? TB_U8 : dtype);
        widest = tb_size_of(dtype) > widest ? tb_size_of(dtype) : widest;
    }
    size_t group = (size_t)call->params[GROUP], chunk = (size_t)call->params[CHUNK];
    gpu_basics *basics = &walker->basics;
    *basics = (gpu_basics){.real = gpu_real_type(call),
                           .chunk = chunk ? chunk : GPU_WIDEST_LOAD / widest,
                           .group = group ? group : USUAL_GROUP};
    while (!group && basics->group > device->group_limit)
        basics->group /= 2;

    walker->packed = true;
    for (size_t i = 0; i <= call->inputs; i++)
        walker->packed &= is_packed(&walker->operands[i], (long)basics->chunk);
    if (!chunk && !walker->packed && basics->chunk > LONGEST_GATHER)
        basics->chunk = LONGEST_GATHER;

    if ((group & (group - 1)) || (chunk & (chunk - 1)))
        return tb_fail(call, TB_UNSUPPORTED, "group and chunk must be powers of two");
    if (chunk * widest > GPU_WIDEST_CHUNK)
        return tb_fail(call, TB_UNSUPPORTED, "a chunk holds at most %d bytes", GPU_WIDEST_CHUNK);
    return TB_OK;
}

tb_status gpu_walk_start(tb_call *call, gpu_plan *plan, gpu_walker *walker)
{
    *walker = (gpu_walker){0};
    walker->operands = gpu_add_table(plan, call->inputs + 1, sizeof(gpu_operand), &walker->table);
    if (!walker->operands)
        return gpu_out_of_memory(call);
    describe_operands(call, plan, walker->operands);
    if (tb_elements(&call->out) / (size_t)walker->operands[0].axis[0].length > INT_MAX)
        return tb_fail(call, TB_UNSUPPORTED, "needs fewer than 2^31 rows");
    return choose_basics(call, plan->device, walker);
}

void gpu_walk_compose(const tb_call *call, gpu_plan *plan, const gpu_walker *walker)
{
    gpu_source *source = &plan->source;
    gpu_source_start(source, plan->device, walker->basics);
    gpu_let(source, "out", "%s", gpu_type_name(call->out.dtype));
    gpu_define(source, "PACKED", walker->packed);
    gpu_include(source, "walk.cl");
    gpu_include_each(source, "chunk.cl", walker->dtypes);
    gpu_include_each(source, "span.cl", walker->dtypes);
}

tb_status gpu_plan_binary(tb_call *call, gpu_plan *plan,
                          void (*compose)(const tb_call *, gpu_plan *, unsigned dtypes))
{
    gpu_walker walker;
    gpu_place_operands(plan, call, false);
    tb_status status = gpu_walk_start(call, plan, &walker);
    if (status != TB_OK)
        return status;

    gpu_walk_compose(call, plan, &walker);
    gpu_let(&plan->source, "x", "%s", gpu_type_name(call->in[0].dtype));
    gpu_let(&plan->source, "y", "%s", gpu_type_name(call->in[1].dtype));
    compose(call, plan, walker.dtypes);
    gpu_include(&plan->source, "binary.cl");

    gpu_add_launch(
        plan, gpu_walk_launch(call, &walker, 1), "binary",
        GPU_BUFFERS(plan->outs[0].buffer, plan->in[0].buffer, plan->in[1].buffer, walker.table));
    gpu_add_impl(call, ", chunks of %zu, %s", walker.basics.chunk,
                 walker.packed ? "packed" : "strided");
    return TB_OK;
}
