#include "variants/gemm/gemm.h"

#include "variants/gemm/driver.h"

tb_status gemm_prepare_problem(tb_call *call, const gemm_problem *problem)
{
    static const char *const strategies[] = {"packed", "direct", "streamed", "dots"};
    gemm_plan plan = gemm_choose_plan(problem, call->machine, call->threads);
    (void)snprintf(call->impl, sizeof call->impl, "%s, %s%s, blocks of %zux%zux%zu on %d thread%s",
                   simd_isa_name(call->machine->isa), strategies[plan.strategy],
                   plan.swapped ? ", transposed" : "", plan.task.m, plan.task.n, plan.depth,
                   plan.threads, plan.threads == 1 ? "" : "s");
    call->state = gemm_new_driver(&plan, call->machine);
    return call->state ? TB_OK : tb_fail(call, TB_ERROR, "no memory for the packed blocks");
}

tb_status gemm_prepare(tb_call *call)
{
    gemm_problem problem = gemm_problem_of(call);
    return gemm_prepare_problem(call, &problem);
}

tb_status gemm_run(tb_call *call)
{
    gemm_drive(call->state, call);
    return TB_OK;
}
