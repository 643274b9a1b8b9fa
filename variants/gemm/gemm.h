/* The tuned matrix product, as hooks for matmul's and dense's variants. */
#ifndef VARIANTS_GEMM_GEMM_H
#define VARIANTS_GEMM_GEMM_H

#include "variants/gemm/problem.h"
#include "variants/gemm/tuning.h"

/* Plans a call of matmul, or of dense with its epilogue, and keeps the plan in call->state. */
tb_status gemm_prepare(tb_call *call);

/* Likewise, for a problem that the caller has adjusted. */
tb_status gemm_prepare_problem(tb_call *call, const gemm_problem *problem);

/* Likewise, by rules that need not be this CPU's. */
tb_status gemm_prepare_tuned(tb_call *call, const gemm_problem *problem, gemm_tuning tuning);

tb_status gemm_pack(tb_call *call); /* for a problem that has a constant B */
tb_status gemm_run(tb_call *call);

#endif
