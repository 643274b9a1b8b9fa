/* Each thread calls generated code on its bands of rows. */
#include "variants/gemm/drivers.h"
#include "variants/gemm/pieces.h"

typedef struct {
    gemm_plan plan;
    const tb_call *call;
    size_t bands; /* of each product in the batch */
    gemm_function *band, *last_band;
} generated_driver;

static void *new_driver(const gemm_plan *plan, const tb_machine *machine)
{
    generated_driver *self = machine->scratch(sizeof *self);
    if (!self)
        return NULL;
    size_t rows = plan->task.m, rest = plan->problem.m % rows;
    *self = (generated_driver){.plan = *plan, .bands = divide_up(plan->problem.m, rows)};
    self->band = gemm_generate(&plan->problem, rows, &plan->tuning, machine);
    self->last_band =
        rest ? gemm_generate(&plan->problem, rest, &plan->tuning, machine) : self->band;
    return self->band && self->last_band ? self : NULL;
}

gemm_function *gemm_whole_function(const void *state)
{
    const generated_driver *self = state;
    return self->bands * self->plan.problem.batch == 1 && !self->plan.swapped ? self->band : NULL;
}

static void run_bands(void *argument, int thread, int threads)
{
    const generated_driver *self = argument;
    const gemm_plan *plan = &self->plan;
    const gemm_problem *p = &plan->problem;
    const tb_tensor *in = self->call->in;
    range own = part_of((size_t)thread, (size_t)threads, p->batch * self->bands, 1);
    size_t matrix = own.first / self->bands, band = own.first % self->bands;
    for (size_t left = own.count; left > 0; left--) {
        size_t top = band * plan->task.m;
        bool is_last = ++band == self->bands;
        (is_last ? self->last_band
                 : self->band)(locate(p->a, &in[plan->swapped], matrix, top, 0).data,
                               locate(p->b, &in[!plan->swapped], matrix, 0, 0).data,
                               locate(p->c, &self->call->out, matrix, top, 0).data);
        matrix += is_last;
        band = is_last ? 0 : band;
    }
}

static void drive(void *state, const tb_call *call)
{
    generated_driver *self = state;
    if (self->call != call) /* or the other threads would have to fetch the line again */
        self->call = call;
    if (self->plan.threads == 1)
        run_bands(self, 0, 1);
    else
        call->machine->parallel(self->plan.threads, run_bands, self);
}

const gemm_driver gemm_by_generated_code = {new_driver, drive};
