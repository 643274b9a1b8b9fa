#include "variants/elementwise/staging.h"

enum { SCALAR_LINE = 64 }; /* elements, below which a broadcast column is best repeated */

/* Whether to make one run of several rows, by repeating a broadcast input in a buffer. That pays
 * `below` some length, and with streaming stores for as long as two rows fit a tile. */
static bool joins_rows(const rows_plan *plan, size_t below, const tb_machine *machine)
{
    const index_space *space = plan->space;
    size_t half_a_tile = staging_tile_bytes(machine) / space_widest_element(space) / 2;
    return space->shape[1] > 1 && space->shape[0] < (plan->stream ? half_a_tile : below);
}

static void choose_scalar(rows_plan *plan, rows_kernel *scalar_kernel)
{
    const index_space *space = plan->space;
    for (size_t i = 0; i < space->inputs; i++)
        if (!space->operands[i].stride[0]) {
            plan->operands[i].is_scalar = true;
            plan->scalar = i;
            plan->kernel = scalar_kernel;
            return;
        }
}

static void stage_strided(rows_plan *plan)
{
    for (size_t i = 0; i <= plan->space->inputs; i++) {
        const space_operand *operand = &plan->space->operands[i];
        plan->operands[i].staged = operand->stride[0] != operand->size &&
                                   plan->space->shape[0] > 1 && !plan->operands[i].is_scalar;
    }
}

/* Stages more operands where that makes one long run of many rows. */
static void stage_to_join_rows(rows_plan *plan, rows_job job, const tb_machine *machine)
{
    const index_space *space = plan->space;
    bool repeats = joins_rows(plan, SMALL_TILE, machine),
         gathers = space->shape[1] > 1 && space->shape[0] < job.shortest_run;
    for (size_t i = 0; i <= space->inputs; i++) {
        const space_operand *operand = &space->operands[i];
        if (!plan->operands[i].is_scalar)
            plan->operands[i].staged |=
                (repeats && !operand->stride[1]) || (gathers && !space_rows_adjoin(space, operand));
    }
}

void staging_choose(rows_plan *plan, rows_job job, bool has_lines, const tb_machine *machine)
{
    if (job.scalar_kernel && !joins_rows(plan, SCALAR_LINE, machine))
        choose_scalar(plan, job.scalar_kernel);
    stage_strided(plan);
    if (has_lines)
        stage_to_join_rows(plan, job, machine);
}

size_t staging_count(const rows_plan *plan)
{
    size_t count = 0;
    for (size_t i = 0; i <= plan->space->inputs; i++)
        count += plan->operands[i].staged;
    return count;
}

/* A buffer takes an odd number of cache lines, so that the buffers start in different cache
 * sets. */
static void reserve(rows_plan *plan, size_t buffer, size_t size)
{
    size_t bytes = plan->extent[1] * (plan->extent[0] * size + ROWS_LINE);
    plan->buffer_offset[buffer] = plan->thread_bytes;
    plan->thread_bytes += (divide_up(bytes, ROWS_LINE) | 1) * ROWS_LINE;
}

bool staging_allocate(rows_plan *plan, const tb_machine *machine)
{
    const index_space *space = plan->space;
    size_t sizes[BUFFERS] = {[CARRY_BUFFER] = space->inputs > ROWS_BATCH ? sizeof(double) : 0};
    for (size_t i = 0; i <= space->inputs; i++) {
        size_t *size = &sizes[i < space->inputs ? i % ROWS_BATCH : OUTPUT_BUFFER];
        if (plan->operands[i].staged)
            *size = larger(*size, (size_t)space->operands[i].size);
    }
    for (size_t buffer = 0; buffer < BUFFERS; buffer++)
        if (sizes[buffer])
            reserve(plan, buffer, sizes[buffer]);
    if (plan->thread_bytes)
        plan->buffers = machine->scratch((size_t)plan->threads * plan->thread_bytes);
    return plan->buffers || !plan->thread_bytes;
}
