#include "variants/gemm/gemm.h"

#include "variants/gemm/drivers.h"
#include "variants/gemm/pieces.h"
#include "variants/gemm/planner.h"

typedef struct {
    gemm_whole_call *whole; /* or NULL */
    const gemm_driver *driver;
    void *state;
    gemm_plan plan;
} prepared;

static bool start_driver(prepared *self, const gemm_plan *plan, const tb_machine *machine)
{
    self->driver = plan->strategy == GEMM_GENERATED ? &gemm_by_generated_code
                   : plan->strategy == GEMM_SHARED  ? &gemm_by_teams
                                                    : &gemm_by_tasks;
    self->plan = *plan;
    self->state = self->driver->prepare(plan, machine);
    self->whole =
        self->state && plan->strategy == GEMM_GENERATED ? gemm_whole_function(self->state) : NULL;
    return self->state;
}

tb_status gemm_prepare_tuned(tb_call *call, const gemm_problem *problem, gemm_tuning tuning)
{
    static const char *const strategies[] = {"packed",    "direct",     "streamed",  "dots",
                                             "generated", "shared",     "panelwise", "interleaved",
                                             "paired",    "paired dots"};
    gemm_plan plan = gemm_choose_plan(problem, &tuning, call->machine, call->threads);
    prepared *self = call->state = call->machine->scratch(sizeof *self);
    bool is_ready = self && start_driver(self, &plan, call->machine);
    if (self && !is_ready && plan.strategy == GEMM_GENERATED) {
        tuning.cannot_generate = true;
        plan = gemm_choose_plan(problem, &tuning, call->machine, call->threads);
        is_ready = start_driver(self, &plan, call->machine);
    }
    (void)snprintf(call->impl, sizeof call->impl, "%s, %s%s, blocks of %zux%zux%zu on %d thread%s",
                   simd_isa_name(call->machine->isa),
                   plan.is_prepacked ? "packed beforehand" : strategies[plan.strategy],
                   plan.swapped ? ", transposed" : "", plan.task.m, plan.task.n, plan.depth,
                   plan.threads, plan.threads == 1 ? "" : "s");
    call->packed_bytes = plan.is_prepacked ? prepacked_bytes(&plan) : 0;
    return is_ready ? TB_OK : tb_fail(call, TB_ERROR, "no memory for the packed blocks");
}

tb_status gemm_prepare_problem(tb_call *call, const gemm_problem *problem)
{
    return gemm_prepare_tuned(call, problem, gemm_tuning_of(call));
}

tb_status gemm_prepare(tb_call *call)
{
    gemm_problem problem = gemm_problem_of(call);
    return gemm_prepare_problem(call, &problem);
}

tb_status gemm_pack(tb_call *call)
{
    const gemm_plan *plan = &((const prepared *)call->state)->plan;
    const gemm_problem *p = &plan->problem;
    gemm_matrix b = locate(p->b, &call->in[1], 0, 0, 0);
    if (plan->strategy == GEMM_PAIRED) {
        prepacked_pairs *packed = call->packed;
        gemm_panels pairs = paired_panels(plan->kernels, packed->panels, p->k, p->n);
        packed->exponent = plan->kernels->pack_pairs(&pairs, &b, p->k, p->n, plan->folds_edge);
        return TB_OK;
    }
    gemm_panels panels = plan->copies_b ? as_panels(plan, copy_of_b(plan, call->packed))
                                        : prepacked_panels(plan, call->packed, 0, 0);
    plan->kernels->pack(&panels, &b, p->type, p->k, p->n);
    return TB_OK;
}

tb_status gemm_run(tb_call *call)
{
    const prepared *self = call->state;
    if (self->whole)
        return self->whole(call->in[0].data, call->in[1].data, call->out.data, call);
    self->driver->run(self->state, call);
    return TB_OK;
}
