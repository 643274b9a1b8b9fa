/* A call of matmul or dense, seen as matrices and strides. */
#ifndef VARIANTS_GEMM_PROBLEM_H
#define VARIANTS_GEMM_PROBLEM_H

#include "variants/gemm/kernels.h"

/* C = relu(A B + bias + addend), `batch` times over. Dense's W is B with its strides exchanged,
 * and its bias a matrix whose rows are all the same. */
typedef struct {
    size_t batch, m, n, k;
    tb_dtype type;
    gemm_matrix a, b, c, bias, addend;
    bool has_epilogue, has_addend;
    bool has_constant_b; /* for a caller to set, if it has gemm_pack for a hook */
} gemm_problem;

/* A batch that shares one B becomes a single, taller product where the strides allow. */
gemm_problem gemm_problem_of(const tb_call *call);

/* The same work as C' = B' A'. */
gemm_problem gemm_transposed_problem(gemm_problem problem);

const gemm_kernels *gemm_kernels_for(tb_dtype type, const tb_machine *machine);

/* Applies dense's epilogue to an output that holds the bare product, as a pass of its own. */
void gemm_epilogue_pass(const tb_call *call);

/* The same for a caller with threads of its own: how many it is worth, and one's share, given the
 * call. */
int gemm_epilogue_threads(const tb_call *call);
tb_task gemm_finish_share;

#endif
