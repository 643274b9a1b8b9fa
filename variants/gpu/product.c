/* matmul and dense. A kernel is a pass over tiles in registers, and a list of steps says what it
 * does to each. Fusing is putting all the steps into one pass. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "variants/gpu/job.h"
#include "variants/gpu/tiling.h"

typedef enum { NAIVE, UNFUSED, FUSED } design;

typedef struct {
    const char *name, *component, *statement;
} step;

#define MULTIPLY_TILES "SHARED staging stage;\n    multiply(&sums, a, b, product, at, &stage);"
static const step pipelined_step = {"multiply_tiles", "multiply_pipelined.cl", MULTIPLY_TILES};
static const step plain_step = {"multiply_tiles", "multiply_plain.cl", MULTIPLY_TILES};
static const step naive_step = {"multiply_elements", "multiply_naive.cl",
                                "multiply(&sums, a, b, product, at);"};
static const step bias_step = {"bias_pass", "bias.cl", "add_bias(&sums, bias, product, at);"};
static const step addend_step = {"addend_pass", "addend.cl",
                                 "add_addend(&sums, addend, product, at);"};
static const step relu_step = {"relu_pass", "relu.cl", "relu(&sums);"};

/* A product as the kernels see it. */
typedef struct {
    gpu_product product;
    size_t matrices;
    int batch;          /* the buffer of shifts */
    gpu_shift any_bits; /* of all the shifts together, which tells how they are aligned */
    gpu_tiling tiling;
    const step *steps[4];
    size_t step_count;
} outline;

/* ---- Operands ------------------------------------------------------------------------------ */

/* An axis of length 1 may come with any stride. */
static long stride_from_end(const tb_tensor *tensor, int back)
{
    int axis = tensor->axes - back;
    return axis >= 0 && tensor->shape[axis] > 1 ? tensor->stride[axis] : 0;
}

static gpu_matrix matrix_of(const tb_tensor *tensor, const gpu_region *region)
{
    return (gpu_matrix){region->start, stride_from_end(tensor, 2), stride_from_end(tensor, 1), 0};
}

static gpu_matrix transposed(gpu_matrix matrix)
{
    return (gpu_matrix){matrix.start, matrix.column_stride, matrix.row_stride, 0};
}

static bool is_packed(gpu_matrix matrix, long shifts, size_t chunk)
{
    return matrix.column_stride == 1 &&
           (matrix.start | matrix.row_stride | shifts) % (long)chunk == 0;
}

static tb_status describe_batch(tb_call *call, gpu_plan *plan, outline *work)
{
    gpu_shift *shifts = gpu_add_table(plan, work->matrices, sizeof *shifts, &work->batch);
    if (!shifts)
        return gpu_out_of_memory(call);
    for (size_t i = 0; i < work->matrices; i++) {
        shifts[i] = (gpu_shift){gpu_batch_shift(&call->in[0], i), gpu_batch_shift(&call->in[1], i),
                                gpu_batch_shift(&call->out, i)};
        work->any_bits.a |= shifts[i].a;
        work->any_bits.b |= shifts[i].b;
        work->any_bits.out |= shifts[i].out;
    }
    return TB_OK;
}

static tb_status describe_operands(tb_call *call, gpu_plan *plan, outline *work)
{
    int last = call->out.axes - 1;
    size_t m = call->out.shape[last - 1], n = call->out.shape[last], k = call->in[0].shape[last];
    if ((m | n | k) > INT_MAX / 2)
        return tb_fail(call, TB_UNSUPPORTED, "M, N and K must be under 2^30");

    gpu_place_operands(plan, call, false);
    gpu_product *product = &work->product;
    *product = (gpu_product){.m = (int)m, .n = (int)n, .k = (int)k};
    product->out = matrix_of(&call->out, &plan->outs[0]);
    product->a = matrix_of(&call->in[0], &plan->in[0]);
    product->b = matrix_of(&call->in[1], &plan->in[1]);
    if (tb_is_op(call, "matmul")) /* dense's weights come transposed */
        product->b = transposed(product->b);
    if (tb_is_op(call, "dense"))
        product->bias = matrix_of(&call->in[2], &plan->in[2]);
    if (call->inputs > 3)
        product->addend = matrix_of(&call->in[3], &plan->in[3]);
    work->matrices = tb_elements(&call->out) / (m * n);
    return describe_batch(call, plan, work);
}

/* ---- The source ---------------------------------------------------------------------------- */

static void compose_panel(gpu_source *source, const outline *work, const char *side)
{
    const gpu_tiling *tiling = &work->tiling;
    bool is_a = *side == 'A';
    gpu_matrix matrix = is_a ? work->product.a : work->product.b;
    size_t rows = (size_t)(is_a ? work->product.m : work->product.n);
    size_t tile_rows = is_a ? tiling->tile_m : tiling->tile_n;
    long shifts = is_a ? work->any_bits.a : work->any_bits.b;

    bool along_k = matrix.row_stride == 0 || (matrix.column_stride != 0 &&
                                              labs(matrix.column_stride) < labs(matrix.row_stride));
    size_t lengths = along_k ? (size_t)work->product.k | tiling->tile_k : rows | tile_rows;
    bool packed = lengths % tiling->chunk == 0 &&
                  is_packed(along_k ? matrix : transposed(matrix), shifts, tiling->chunk);
    gpu_print(source, "\n#define %s_ROWS %zu\n", side, tile_rows);
    gpu_print(source, "#define %s_ALONG_K %d\n", side, along_k);
    gpu_print(source, "#define %s_WIDTH %zu\n", side, packed ? tiling->chunk : 1);
    gpu_let(source, "side", "%s", side);
    gpu_include(source, "panel.cl");
}

static void compose_components(const tb_call *call, gpu_plan *plan, const outline *work)
{
    const gpu_tiling *tiling = &work->tiling;
    gpu_source *source = &plan->source;
    tb_dtype real = gpu_real_type(call);
    gpu_source_start(source, plan->device,
                     (gpu_basics){real, tiling->chunk, gpu_tiling_group(tiling)});
    gpu_define(source, "TILE_M", tiling->tile_m);
    gpu_define(source, "TILE_N", tiling->tile_n);
    gpu_define(source, "TILE_K", tiling->tile_k);
    gpu_define(source, "ITEM_M", tiling->item_m);
    gpu_define(source, "ITEM_N", tiling->item_n);
    gpu_define(source, "SLICES", tiling->slices);
    gpu_define(source, "STAGES", tiling->stages);
    gpu_let(source, "in", "%s", gpu_type_name(call->out.dtype));

    unsigned dtypes = TB_TYPE(call->out.dtype) | TB_TYPE(real);
    gpu_include_each(source, "chunk.cl", dtypes);
    gpu_include_each(source, "convert.cl", dtypes);
    gpu_include(source, "tile.cl");
    gpu_include_each(source, "tile_memory.cl", dtypes);
    if (work->steps[0] == &pipelined_step) {
        compose_panel(source, work, "A");
        compose_panel(source, work, "B");
    }
    for (size_t i = 0; i < work->step_count; i++)
        gpu_include(source, work->steps[i]->component);
}

/* One kernel and its launch, for the steps from `first` up to `end`. Between passes the tile goes
 * through memory in the arithmetic's type, so that it is still narrowed only once. */
static void add_pass(const tb_call *call, gpu_plan *plan, const outline *work, size_t first,
                     size_t end)
{
    gpu_source *source = &plan->source;
    const char *real = gpu_type_name(gpu_real_type(call));
    const char *name = end - first > 1 ? "fused" : work->steps[first]->name;
    gpu_let(source, "name", "%s", name);
    gpu_include(source, "pass.cl");
    if (first > 0)
        gpu_print(source, "    add_matrix_%s(&sums, partial, product.partial, product, at);\n",
                  real);
    for (size_t i = first; i < end; i++)
        gpu_print(source, "    %s\n", work->steps[i]->statement);
    const char *target = end < work->step_count ? "partial" : "out";
    gpu_print(source, "    store_matrix_%s(&sums, %s, product.%s, product, at);\n}\n",
              end < work->step_count ? real : gpu_type_name(call->out.dtype), target, target);

    gpu_launch launch = {.groups = work->matrices * work->product.tiles,
                         .group_size = gpu_tiling_group(&work->tiling),
                         .scalars.product = work->product,
                         .scalar_bytes = sizeof work->product};
    gpu_add_launch(plan, launch, name,
                   GPU_BUFFERS(plan->outs[0].buffer, plan->scratch.buffer, plan->in[0].buffer,
                               plan->in[1].buffer, plan->in[2].buffer, plan->in[3].buffer,
                               work->batch));
}

/* ---- The plan ------------------------------------------------------------------------------ */

static void list_steps(const tb_call *call, design kind, outline *work)
{
    const step *tiled = work->tiling.stages > 1 ? &pipelined_step : &plain_step;
    work->steps[work->step_count++] = kind == NAIVE ? &naive_step : tiled;
    if (tb_is_op(call, "dense"))
        work->steps[work->step_count++] = &bias_step;
    if (call->inputs > 3)
        work->steps[work->step_count++] = &addend_step;
    if (call->relu)
        work->steps[work->step_count++] = &relu_step;
}

static void apply_tiling(const gpu_plan *plan, outline *work)
{
    gpu_product *product = &work->product;
    const gpu_tiling *tiling = &work->tiling;
    product->tiles_across = (unsigned)gpu_divide_up((size_t)product->n, tiling->tile_n);
    product->tiles =
        product->tiles_across * (unsigned)gpu_divide_up((size_t)product->m, tiling->tile_m);
    product->partial = (gpu_matrix){plan->scratch.start, product->n, 1, 0};
    product->partial.packed = is_packed(product->partial, 0, tiling->chunk);
    product->addend.packed = is_packed(product->addend, 0, tiling->chunk);
    product->out.packed = is_packed(product->out, work->any_bits.out, tiling->chunk);
}

static tb_status plan_product(tb_call *call, gpu_plan *plan, design kind)
{
    outline work = {.tiling = {plan->device->group_limit < 256 ? 1 : 8, 32, 1, 1, 1, 1, 1, 1}};
    gpu_tiling *tiling = &work.tiling;
    tb_status status = describe_operands(call, plan, &work);
    if (status == TB_OK && kind != NAIVE)
        status = gpu_choose_tiling(call, plan->device, &work.product, work.matrices, tiling);
    if (status != TB_OK)
        return status;
    if (kind == UNFUSED)
        gpu_place_scratch(plan, gpu_real_type(call), tb_elements(&call->out));
    apply_tiling(plan, &work);
    list_steps(call, kind, &work);

    compose_components(call, plan, &work);
    size_t steps_in_a_pass = kind == UNFUSED ? 1 : work.step_count;
    for (size_t first = 0; first < work.step_count; first += steps_in_a_pass)
        add_pass(call, plan, &work, first, first + steps_in_a_pass);
    if (kind != NAIVE)
        gpu_add_impl(call, ", tile %zux%zux%zu, item %zux%zu, slices %zu", tiling->tile_m,
                     tiling->tile_n, tiling->tile_k, tiling->item_m, tiling->item_n,
                     tiling->slices);
    return TB_OK;
}

static tb_status plan_naive(tb_call *call, gpu_plan *plan)
{
    return plan_product(call, plan, NAIVE);
}

static tb_status plan_unfused(tb_call *call, gpu_plan *plan)
{
    return plan_product(call, plan, UNFUSED);
}

static tb_status plan_fused(tb_call *call, gpu_plan *plan)
{
    return plan_product(call, plan, FUSED);
}

GPU_VARIANTS(matmul, "-naive", 0, plan_naive, .summary = "an element to a work-item",
             .dtypes = TB_FLOAT_TYPES)
GPU_VARIANTS(matmul, "", 1, plan_fused, .summary = "tiles in local memory and in registers",
             .dtypes = TB_FLOAT_TYPES, GPU_TILING_PARAMS)
GPU_VARIANTS(dense, "-naive", 0, plan_naive, .summary = "an element to a work-item",
             .dtypes = TB_FLOAT_TYPES)
GPU_VARIANTS(dense, "-unfused", 1, plan_unfused,
             .summary = "product, bias, addend and activation as a kernel each",
             .dtypes = TB_FLOAT_TYPES, GPU_TILING_PARAMS)
GPU_VARIANTS(dense, "", 2, plan_fused, .summary = "one kernel that finishes its tile in registers",
             .dtypes = TB_FLOAT_TYPES, GPU_TILING_PARAMS)
