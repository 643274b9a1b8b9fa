/* The ordinary product, as work for teams. */
#include "variants/gemm/drivers.h"
#include "variants/gemm/teams.h"

typedef struct {
    team_work work; /* first, so that the hooks find the plan */
    gemm_plan plan;
} team_driver;

static void pack_a(const team_work *work, const team_piece *at, const gemm_panels *to)
{
    const gemm_plan *plan = &((const team_driver *)work)->plan;
    gemm_matrix a =
        locate(plan->problem.a, &work->call->in[plan->swapped], 0, at->m.first, at->k.first);
    work->kernels->pack(to, &a, plan->problem.type, at->m.count, at->k.count);
}

static gemm_matrix b_of(const team_work *work, const team_piece *at)
{
    const gemm_plan *plan = &((const team_driver *)work)->plan;
    return locate(plan->problem.b, &work->call->in[!plan->swapped], 0, at->k.first, at->n.first);
}

static void pack_b(const team_work *work, const team_piece *at, const gemm_panels *to)
{
    const gemm_plan *plan = &((const team_driver *)work)->plan;
    gemm_matrix b = b_of(work, at);
    work->kernels->pack(to, &b, plan->problem.type, at->k.count, at->n.count);
}

static void multiply(const team_work *work, const team_piece *at, gemm_block *block)
{
    const gemm_plan *plan = &((const team_driver *)work)->plan;
    const gemm_problem *p = &plan->problem;
    const tb_call *call = work->call;
    bool is_last = at->k.first + at->k.count == p->k;
    block->edge = block->panels;
    block->edge.data += (ptrdiff_t)(block->n / work->kernels->tile_columns) * block->panels.panel;
    block->c = locate(p->c, &call->out, 0, at->m.first, at->n.first);
    block->reach = GEMM_FAR;
    block->fetches_into_l1 = plan->tuning.fetches_into_l1;
    block->next = runs_of(gemm_from(b_of(work, at), 0, block->n), block->k, block->n);
    set_epilogue(block, plan, call, at->n.first, is_last);
    work->kernels->tiles(block);
    if (is_last && plan->finishes)
        finish(plan, call, block->c, 0, at->m, at->n);
}

static void *new_driver(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    team_driver *self = machine->scratch(sizeof *self);
    if (!self)
        return NULL;
    *self = (team_driver){{.teams = plan->teams,
                           .sizes = {p->m, p->n, p->k},
                           .products = 1,
                           .kernels = plan->kernels,
                           .pack_a = pack_a,
                           .pack_b = pack_b,
                           .multiply = multiply},
                          *plan};
    return team_work_allocate(&self->work, machine) ? self : NULL;
}

static void drive(void *state, const tb_call *call)
{
    team_work_run(state, call);
}

const gemm_driver gemm_by_teams = {new_driver, drive};
