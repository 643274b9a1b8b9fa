/* Threads share out tasks, and each task loops over blocks and calls the kernels. */
#include "variants/gemm/batch.h"
#include "variants/gemm/drivers.h"
#include "variants/gemm/pieces.h"
#include "variants/shares.h"

typedef struct {
    gemm_plan plan;
    const tb_call *call;
    shares *shares;

    /* Each thread has a workspace of its own, with room for a block of B, a band of A and the
     * sums of a task, as far as the plan needs them. */
    char *workspaces;
    size_t workspace_size, a_offset, sums_offset;
    ptrdiff_t a_row, sums_row;
    gemm_matrix partial_sums;
} task_driver;

/* ---- Memory -------------------------------------------------------------------------------- */

static void *new_driver(const gemm_plan *plan, const tb_machine *machine)
{
    _Static_assert(sizeof(task_driver) <= PAGE, "the driver has the first page");
    size_t size = plan->kernels->real_size, panel = plan->kernels->tile_columns;
    size_t depth = plan->depth + plan->kernels->lanes;
    size_t a_row = padded_row(depth * size), sums_row = padded_row(plan->task.n * size);

    size_t b_panels = plan->strategy == GEMM_PACKED && !plan->is_prepacked
                          ? divide_up(plan->task.n, panel)
                          : plan->strategy == GEMM_DIRECT || gemm_kernel_packs(plan);
    size_t b_size = b_panels * padded_row(depth * panel * size);
    size_t a_size = plan->copies_a ? plan->band * a_row : 0;
    if (plan->strategy == GEMM_PAIRED) {
        a_row = padded_row(round_up(plan->band, 2 * plan->kernels->lanes) * GEMM_PAIR);
        a_size = plan->copies_a ? divide_up(depth, 2) * a_row : 0;
        b_size = plan->is_prepacked ? 0 : paired_bytes(plan->kernels, depth, plan->task.n);
    }
    if (plan->strategy == GEMM_PAIRED_DOTS) {
        a_row = padded_row(depth * GEMM_PAIR / 2);
        a_size = plan->band * a_row;
    }
    size_t sums_size = plan->stages_c ? plan->task.m * sums_row + GEMM_L1_WAY : 0;
    size_t workspace_size =
        round_up(b_size + a_size + sums_size, PAGE) + (plan->threads > 1 ? gap_after(sums_row) : 0);
    size_t workspaces_size = (size_t)plan->threads * workspace_size;

    char *memory = machine->scratch(PAGE + workspaces_size + partial_sums_bytes(plan));
    shares *tasks =
        shares_create(machine, (size_t)plan->threads, plan->tasks, plan->tasks_per_claim);
    if (!memory || !tasks)
        return NULL;
    task_driver *driver = (task_driver *)(void *)memory;
    *driver = (task_driver){
        .plan = *plan,
        .shares = tasks,
        .workspaces = memory + PAGE,
        .workspace_size = workspace_size,
        .a_offset = b_size,
        .sums_offset = b_size + a_size,
        .a_row = (ptrdiff_t)a_row,
        .sums_row = (ptrdiff_t)sums_row,
        .partial_sums = partial_sums_at(plan, memory + PAGE + workspaces_size),
    };
    return driver;
}

/* ---- One task ------------------------------------------------------------------------------ */

/* Shows a block of B to the kernel, having packed as much of it as the strategy calls for. */
static inline __attribute__((always_inline)) void
present_b(const gemm_plan *plan, gemm_block *block, gemm_matrix b, bool is_bottom, void *buffer)
{
    const gemm_kernels *kernels = plan->kernels;
    size_t width = kernels->tile_columns, panel_row = width * kernels->real_size;
    size_t rest = block->n & (width - 1), whole = block->n - rest;
    gemm_matrix edge = gemm_from(b, 0, whole);
    gemm_panels packed = {buffer, (ptrdiff_t)panel_row,
                          (ptrdiff_t)padded_row(block->k * panel_row)};

    if (plan->strategy == GEMM_PACKED) {
        block->panels = block->edge = packed;
        block->edge.data += (ptrdiff_t)(whole / width) * packed.panel;
        if (plan->tiles_pack)
            block->unpacked = b;
        if (!plan->tiles_pack)
            kernels->pack(&packed, &b, plan->problem.type, block->k, block->n);
        else if (rest)
            kernels->pack(&block->edge, &edge, plan->problem.type, block->k, rest);
    } else if (plan->strategy == GEMM_PAIRED) {
        block->panels = paired_panels(kernels, buffer, block->k, block->n);
        block->b_exponent =
            kernels->pack_pairs(&block->panels, &b, block->k, block->n, plan->folds_edge);
        block->has_folded_edge = plan->folds_edge;
    } else if (gemm_kernel_packs(plan)) {
        block->panels = packed;
        block->unpacked = b;
    } else if (plan->strategy == GEMM_DIRECT) {
        block->panels = (gemm_panels){b.data, b.row, (ptrdiff_t)panel_row};
        block->edge = (gemm_panels){edge.data, b.row, 0};
        /* If B's rows adjoin, a load past the end of a row only reads the next one, into lanes that
         * are never stored. Otherwise, and in B's last block, the ragged edge is packed. */
        bool may_overrun = !is_bottom && b.row == (ptrdiff_t)plan->problem.n * b.column;
        if (rest & (kernels->lanes - 1) && !may_overrun) {
            kernels->pack(&packed, &edge, plan->problem.type, block->k, rest);
            block->edge = packed;
        }
    } else {
        block->b = b;
        block->b_type = plan->problem.type;
    }
}

static gemm_runs present_prepacked_pairs(const gemm_plan *plan, gemm_block *block,
                                         prepacked_pairs *all, size_t row, size_t column)
{
    size_t width = plan->kernels->tile_columns, panels = divide_up(block->n, width);
    gemm_panels at = paired_panels(plan->kernels, all->panels, plan->problem.k, plan->problem.n);
    char *top = at.data + (ptrdiff_t)(column / width) * at.panel;
    at.data = top + (ptrdiff_t)(row / 2) * at.row;
    block->panels = at;
    block->b_exponent = all->exponent;
    block->has_folded_edge = plan->folds_edge;
    size_t bytes = divide_up(block->k, 2) * (size_t)at.row;
    return (gemm_runs){row + block->k < plan->problem.k ? at.data + bytes
                                                        : top + (ptrdiff_t)panels * at.panel,
                       at.panel, panels, bytes};
}

/* As present_b, for a B that is packed already. Returns the next block, for prefetching: the one
 * below, or at the bottom the one to the right. */
static gemm_runs present_prepacked(const gemm_plan *plan, gemm_block *block, char *all, size_t row,
                                   size_t column)
{
    if (plan->strategy == GEMM_PAIRED)
        return present_prepacked_pairs(plan, block, (void *)all, row, column);
    block->panels = prepacked_panels(plan, all, row, column);
    block->edge = prepacked_panels(plan, all, row, column + block->n);
    gemm_panels next = row + block->k < plan->problem.k
                           ? prepacked_panels(plan, all, row + block->k, column)
                           : block->edge;
    return (gemm_runs){next.data, next.panel, divide_up(block->n, plan->kernels->tile_columns),
                       block->k * (size_t)next.row};
}

static gemm_matrix copy_a(const task_driver *driver, gemm_block *block, void *buffer)
{
    const gemm_kernels *kernels = driver->plan.kernels;
    gemm_matrix copy = {buffer, driver->a_row, (ptrdiff_t)kernels->real_size};
    gemm_panels rows = as_panels(&driver->plan, copy);
    if (driver->plan.strategy == GEMM_PAIRED) { /* as B is: its rows are pairs of A's columns */
        gemm_matrix columns = gemm_transposed(block->a);
        block->a_exponent = kernels->pack_pairs(&rows, &columns, block->k, block->m, false);
        return (gemm_matrix){buffer, GEMM_PAIR, driver->a_row / 2};
    }
    kernels->pack(&rows, &block->a, driver->plan.problem.type, block->m, block->k);
    return copy;
}

static gemm_matrix place_for_sums(const task_driver *driver, const task *t, gemm_matrix b,
                                  char *workspace)
{
    const gemm_plan *plan = &driver->plan;
    if (plan->parts.k > 1) {
        gemm_matrix sums = driver->partial_sums;
        sums.data += offset_of_sums(plan, t, sums);
        return sums;
    }
    if (plan->stages_c) {
        char *room = workspace + driver->sums_offset;
        return (gemm_matrix){plan->strategy == GEMM_STREAMED ? shifted_from(b.data, room) : room,
                             driver->sums_row, (ptrdiff_t)plan->kernels->real_size};
    }
    return locate(plan->problem.c, &driver->call->out, t->matrix, t->m.first, t->n.first);
}

/* No block is shallower than a vector, unless the whole task is. */
static size_t next_depth(const gemm_plan *plan, size_t left)
{
    size_t lanes = plan->kernels->lanes;
    if (left >= plan->depth + lanes)
        return plan->depth;
    return plan->peels && left >= 2 * lanes ? left - lanes : left;
}

static void run_task(const task_driver *driver, size_t number, char *workspace)
{
    const gemm_plan *plan = &driver->plan;
    const gemm_problem *p = &plan->problem;
    const tb_tensor *in = driver->call->in;
    task t = task_numbered(plan, number);
    gemm_matrix a = locate(p->a, &in[plan->swapped], t.matrix, t.m.first, t.k.first);
    gemm_matrix b = locate(p->b, &in[!plan->swapped], t.matrix, t.k.first, t.n.first);
    gemm_matrix sums = place_for_sums(driver, &t, b, workspace);

    gemm_block block;
    block.unpacked.data = NULL;
    block.reach = plan->reach;
    block.fetches_into_l1 = plan->tuning.fetches_into_l1;
    for (size_t step = 0; step < t.k.count; step += block.k) {
        block.n = t.n.count;
        block.k = next_depth(plan, t.k.count - step);
        bool is_last = step + block.k == t.k.count;
        set_epilogue(&block, plan, driver->call, t.n.first, is_last);
        block.accumulate = step > 0;
        gemm_runs next_b = runs_of(
            is_last ? gemm_from(b, 0, block.n) : gemm_from(b, step + block.k, 0), block.k, block.n);
        if (plan->is_prepacked)
            next_b =
                present_prepacked(plan, &block, driver->call->packed, t.k.first + step, t.n.first);
        else
            present_b(plan, &block, gemm_from(b, step, 0), t.k.first + step + block.k == p->k,
                      workspace);
        if (plan->pads_c)
            block.n = round_up(block.n, plan->kernels->lanes);

        for (size_t row = 0; row < t.m.count; row += block.m) {
            block.m = least(plan->band, t.m.count - row);
            block.a = gemm_from(a, row, step);
            block.c = gemm_from(sums, row, 0);
            block.next = row + block.m == t.m.count
                             ? next_b
                             : runs_of(gemm_from(block.a, block.m, 0), plan->copies_a ? block.m : 0,
                                       block.k);
            if (plan->strategy == GEMM_PAIRED)
                block.out =
                    is_last && plan->tiles_finish
                        ? locate(p->c, &driver->call->out, t.matrix, t.m.first + row, t.n.first)
                        : (gemm_matrix){0};
            if (plan->copies_a)
                block.a = copy_a(driver, &block, workspace + driver->a_offset);
            if (plan->strategy == GEMM_PAIRED_DOTS)
                block.panels = (gemm_panels){workspace + driver->a_offset, driver->a_row, 0};
            plan->multiply(&block);
            block.unpacked.data = NULL;
            if (is_last && plan->finishes)
                finish(plan, driver->call, block.c, t.matrix, (range){t.m.first + row, block.m},
                       t.n);
        }
    }
}

/* As run_task, for a product so small that its loops would take as long as the arithmetic. */
static inline void run_tiny(const task_driver *driver, const tb_call *call)
{
    const gemm_plan *plan = &driver->plan;
    const gemm_problem *p = &plan->problem;
    gemm_block block;
    block.unpacked.data = NULL;
    block.m = p->m;
    block.n = p->n;
    block.k = p->k;
    block.accumulate = false;
    block.reach = GEMM_NEAR;
    set_epilogue(&block, plan, call, 0, true);
    block.a = p->a;
    block.c = block.out = p->c;
    gemm_matrix b = p->b;
    for (batch_walk at = batch_walk_from(plan, call, 0);; batch_walk_on(&at)) {
        block.a.data = at.a.data;
        b.data = at.b.data;
        block.c.data = block.out.data = at.c.data;
        if (plan->is_prepacked)
            present_prepacked(plan, &block, call->packed, 0, 0);
        else
            present_b(plan, &block, b, true, driver->workspaces);
        plan->multiply(&block);
        if (at.matrix + 1 == p->batch)
            return;
    }
}

/* ---- All tasks ----------------------------------------------------------------------------- */

static void run_tasks(void *argument, range tasks, size_t thread)
{
    const task_driver *driver = argument;
    for (size_t i = 0; i < tasks.count; i++)
        run_task(driver, tasks.first + i, driver->workspaces + thread * driver->workspace_size);
}

static void run_thread(void *argument, int thread, int threads)
{
    const task_driver *driver = argument;
    shares_run(driver->shares, (size_t)thread, run_tasks, argument);
    if (driver->plan.parts.k > 1)
        add_partial_sums(&driver->plan, driver->call, driver->partial_sums, (size_t)thread,
                         (size_t)threads);
}

static void drive(void *state, const tb_call *call)
{
    task_driver *driver = state;
    const gemm_plan *plan = &driver->plan;
    /* A needless store would evict this line from the other threads' caches. */
    if (driver->call != call)
        driver->call = call;
    if (plan->is_tiny)
        run_tiny(driver, call);
    else if (plan->threads == 1)
        run_tasks(driver, (range){0, plan->tasks}, 0);
    else
        call->machine->parallel(plan->threads, run_thread, driver);
}

const gemm_driver gemm_by_tasks = {new_driver, drive};
