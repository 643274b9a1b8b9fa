#include "variants/gemm/problem.h"

/* The last two axes. A vector counts as a row, repeated. */
static gemm_matrix matrix_of(const tb_tensor *tensor)
{
    ptrdiff_t size = (ptrdiff_t)tb_size_of(tensor->dtype);
    ptrdiff_t row = tensor->axes > 1 ? tensor->stride[tensor->axes - 2] : 0;
    return (gemm_matrix){tensor->data, row * size, tensor->stride[tensor->axes - 1] * size};
}

/* Whether the batch's matrices follow each other as evenly as their rows do; if so, the stride. */
static bool stacks(const tb_tensor *tensor, ptrdiff_t *row)
{
    ptrdiff_t rows = 1;
    for (int axis = tensor->axes - 2; axis >= 0; axis--) {
        ptrdiff_t stride = tensor->stride[axis] * (ptrdiff_t)tb_size_of(tensor->dtype);
        if (rows == 1)
            *row = stride;
        else if (tensor->shape[axis] > 1 && stride != rows * *row)
            return false;
        rows *= (ptrdiff_t)tensor->shape[axis];
    }
    return true;
}

static bool is_one_matrix(const tb_tensor *tensor)
{
    for (int axis = 0; axis < tensor->axes - 2; axis++)
        if (tensor->shape[axis] > 1 && tensor->stride[axis] != 0)
            return false;
    return true;
}

/* Whether a tensor has so many matrices, and each starts where the one before it ends. */
static bool has_adjoining_matrices(const tb_tensor *tensor, size_t count)
{
    size_t matrix = tensor->shape[tensor->axes - 2] * tensor->shape[tensor->axes - 1], found = 1;
    for (int axis = tensor->axes - 3; axis >= 0; axis--)
        if (tensor->stride[axis] == (ptrdiff_t)(found * matrix))
            found *= tensor->shape[axis];
    return found == count;
}

/* The planner tells B's size by the stride between its rows, which is arbitrary if it has one. */
static gemm_problem with_pitch_for_b(gemm_problem p)
{
    if (p.k == 1)
        p.b.row = (ptrdiff_t)p.n * p.b.column;
    return p;
}

gemm_problem gemm_problem_of(const tb_call *call)
{
    const tb_tensor *a = &call->in[0], *b = &call->in[1], *c = &call->out;
    gemm_problem p = {
        .m = c->shape[c->axes - 2],
        .n = c->shape[c->axes - 1],
        .k = a->shape[a->axes - 1],
        .type = c->dtype,
        .a = matrix_of(a),
        .b = matrix_of(b),
        .c = matrix_of(c),
        .has_epilogue = tb_is_op(call, "dense"),
        .has_addend = call->inputs > 3,
        .has_relu = call->relu,
    };
    p.batch = tb_elements(c) / (p.m * p.n);
    p.batch_adjoins =
        p.batch > 1 && has_adjoining_matrices(a, p.batch) && has_adjoining_matrices(b, p.batch);
    if (p.has_epilogue) {
        p.b = gemm_transposed(p.b);
        p.bias = matrix_of(&call->in[2]);
        if (p.has_addend)
            p.addend = matrix_of(&call->in[3]);
    }

    gemm_problem tall = p;
    tall.m *= p.batch, tall.batch = 1;
    bool merges =
        p.batch > 1 && is_one_matrix(b) && stacks(a, &tall.a.row) && stacks(c, &tall.c.row);
    return with_pitch_for_b(merges ? tall : p);
}

gemm_problem gemm_transposed_problem(gemm_problem problem)
{
    gemm_problem t = problem;
    t.has_constant_b = false;
    t.m = problem.n;
    t.n = problem.m;
    t.a = gemm_transposed(problem.b);
    t.b = gemm_transposed(problem.a);
    t.c = gemm_transposed(problem.c);
    t.bias = gemm_transposed(problem.bias);
    t.addend = gemm_transposed(problem.addend);
    return with_pitch_for_b(t);
}

const gemm_kernels *gemm_kernels_for(tb_dtype type, const tb_machine *machine)
{
    return type == TB_F64 ? SIMD_CHOOSE(gemm_kernels_f64, machine->isa)
                          : SIMD_CHOOSE(gemm_kernels_f32, machine->isa);
}

void gemm_finish_share(void *argument, int thread, int threads)
{
    const tb_call *call = argument;
    gemm_problem p = gemm_problem_of(call);
    size_t first = p.m * (size_t)thread / (size_t)threads;
    gemm_epilogue epilogue = {
        .m = p.m * (size_t)(thread + 1) / (size_t)threads - first,
        .n = p.n,
        .sums = gemm_from(p.c, first, 0),
        .parts = 1,
        .bias = p.bias,
        .addend = p.has_addend ? gemm_from(p.addend, first, 0) : p.addend,
        .out = gemm_from(p.c, first, 0),
        .type = p.type,
        .relu = call->relu,
    };
    gemm_kernels_for(p.type, call->machine)->finish(&epilogue);
}

int gemm_epilogue_threads(const tb_call *call)
{
    enum { ELEMENTS_OF_A_THREAD = 1 << 14 };
    return (int)least((size_t)call->threads,
                      most(1, tb_elements(&call->out) / ELEMENTS_OF_A_THREAD));
}

void gemm_epilogue_pass(const tb_call *call)
{
    int threads = gemm_epilogue_threads(call);
    if (threads > 1)
        call->machine->parallel(threads, gemm_finish_share, (void *)call);
    else
        gemm_finish_share((void *)call, 0, 1);
}
