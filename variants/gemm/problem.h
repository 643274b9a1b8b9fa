/* A call of matmul or dense, seen as matrices and strides. */
#ifndef VARIANTS_GEMM_PROBLEM_H
#define VARIANTS_GEMM_PROBLEM_H

#include "variants/gemm/kernels.h"

enum { PAGE = 4096 };

/* C = relu(A B + bias + addend), `batch` times over. Dense's W is B with its strides exchanged,
 * and its bias a matrix whose rows are all the same. */
typedef struct {
    size_t batch, m, n, k;
    tb_dtype type;
    gemm_matrix a, b, c, bias, addend;
    bool has_epilogue, has_addend, has_relu;
    bool batch_adjoins;  /* in A and in B, each matrix starts where the one before it ends */
    bool has_constant_b; /* set by a variant whose `pack` hook is gemm_pack */
} gemm_problem;

/* The bytes from B's first row to the end of its last. */
static inline size_t gemm_span_of_b(const gemm_problem *p)
{
    return p->k * gemm_pitch(p->b);
}

/* Whether so many rows of a full addend exceed L2. */
static inline bool gemm_is_addend_far(const gemm_problem *p, size_t rows, const tb_machine *machine)
{
    return p->addend.column && rows * gemm_pitch(p->addend) > machine->l2;
}

/* A batch that shares one B becomes a single, taller product where the strides allow. */
gemm_problem gemm_problem_of(const tb_call *call);

/* A B alone. */
static inline gemm_problem gemm_bare_product(gemm_problem problem)
{
    problem.has_epilogue = problem.has_addend = problem.has_relu = false;
    problem.bias = problem.addend = (gemm_matrix){0};
    return problem;
}

/* The same work as C' = B' A'. */
gemm_problem gemm_transposed_problem(gemm_problem problem);

const gemm_kernels *gemm_kernels_for(tb_dtype type, const tb_machine *machine);

/* Applies dense's epilogue to an output that holds the bare product, as a pass of its own. */
void gemm_epilogue_pass(const tb_call *call);

/* The same pass, for a caller with threads of its own. gemm_epilogue_threads says how many are
 * worth using, and each runs gemm_finish_share with the tb_call as its argument. */
int gemm_epilogue_threads(const tb_call *call);
tb_task gemm_finish_share;

#endif
