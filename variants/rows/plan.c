/* Three ways to tile, by what the merged axes look like:
 *
 *     lines      long lines that run the same way in all operands, cut to fit the first cache
 *     blocks     squares that fit the second cache, so that a transposed operand is read in lines
 *     tables     several short axes at once, with a table of offsets for each irregular operand */
#include "variants/rows/plan.h"

#include <math.h>
#include <stdlib.h>

enum {
    SHORT_LINE = 16,         /* elements, below which a table beats a loop over each line */
    SMALL_TILE = 256,        /* elements, below which the work on a tile is mostly overhead */
    TABLE_TILE = 1024,       /* elements; their offsets take a quarter of the first cache */
    THREAD_BYTES = 128 << 10 /* take several times as long to move as a thread takes to wake */
};

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* Down to a multiple of ROWS_LINE where that leaves any, so that runs keep their alignment. */
static size_t aligned_count(size_t count)
{
    return count < ROWS_LINE ? larger(count, 1) : count - count % ROWS_LINE;
}

static size_t widest_element(const index_space *space)
{
    size_t widest = 1;
    for (size_t i = 0; i <= space->inputs; i++)
        widest = larger(widest, (size_t)space->operands[i].size);
    return widest;
}

/* Of all the operands, counting what is broadcast once. */
static size_t footprint(const index_space *space)
{
    size_t total = 0;
    for (size_t i = 0; i <= space->inputs; i++) {
        size_t bytes = (size_t)space->operands[i].size;
        for (int axis = 0; axis < space->axes; axis++)
            bytes *= space->operands[i].stride[axis] ? space->shape[axis] : 1;
        total += bytes;
    }
    return total;
}

/* An operand whose neighbours in memory lie along some other axis than 0, or NULL. */
static const space_operand *find_transposed(const index_space *space)
{
    for (size_t i = 0; i <= space->inputs; i++) {
        const ptrdiff_t *stride = space->operands[i].stride;
        for (int axis = 1; axis < space->axes; axis++)
            if (stride[axis] && labs(stride[axis]) < labs(stride[0]))
                return &space->operands[i];
    }
    return NULL;
}

/* ---- Lines and blocks ---------------------------------------------------------------------- */

/* Returns how many operands are staged. */
static size_t choose_staged(rows_plan *plan)
{
    size_t count = 0;
    for (size_t i = 0; i <= plan->space->inputs; i++) {
        const space_operand *operand = &plan->space->operands[i];
        plan->operands[i].staged = operand->stride[0] != operand->size;
        count += plan->operands[i].staged;
    }
    return count;
}

static void set_tile(rows_plan *plan, size_t columns, size_t elements)
{
    plan->extent[0] = smaller(plan->space->shape[0], aligned_count(columns));
    plan->extent[1] = smaller(plan->space->shape[1], aligned_count(elements / plan->extent[0]));
}

static bool rows_adjoin(const index_space *space, const space_operand *operand)
{
    return operand->stride[1] == operand->size * (ptrdiff_t)space->shape[0];
}

static void set_pitches(rows_plan *plan)
{
    const index_space *space = plan->space;
    plan->one_run = plan->extent[0] == space->shape[0];
    for (size_t i = 0; i <= space->inputs; i++)
        plan->one_run &= plan->operands[i].staged || rows_adjoin(space, &space->operands[i]);

    /* A line of padding keeps a buffer's rows from all falling into the same few cache sets. */
    ptrdiff_t padding = plan->one_run ? 0 : ROWS_LINE;
    for (size_t i = 0; i <= space->inputs; i++) {
        const space_operand *operand = &space->operands[i];
        plan->operands[i].pitch = plan->operands[i].staged
                                      ? (ptrdiff_t)plan->extent[0] * operand->size + padding
                                      : operand->stride[1];
    }
}

/* `share` is the most elements that a tile may have if every thread is to get several. */
static void tile_lines(rows_plan *plan, const tb_machine *machine, size_t share)
{
    const index_space *space = plan->space;
    size_t staged = choose_staged(plan), cached = machine->l1 / 4 / widest_element(space);

    /* A short row that is broadcast is worth repeating in a buffer, to make one long run. */
    for (size_t i = 0; space->shape[1] > 1 && space->shape[0] < SMALL_TILE && i < space->inputs;
         i++) {
        plan->operands[i].staged |= !space->operands[i].stride[1];
        staged += plan->operands[i].staged;
    }
    size_t elements = staged || space->inputs > ROWS_BATCH ? smaller(cached, share) : share;
    set_tile(plan, elements, elements);
    set_pitches(plan);
}

static void tile_blocks(rows_plan *plan, const tb_machine *machine, size_t share)
{
    const index_space *space = plan->space;
    size_t buffers = smaller(choose_staged(plan), ROWS_BATCH) + (space->inputs > ROWS_BATCH);
    size_t elements = smaller(machine->l2 / 2 / buffers / widest_element(space), share);
    size_t side = (size_t)sqrt((double)elements);
    set_tile(plan, larger(side, elements / space->shape[1]), elements);
    set_pitches(plan);
}

/* ---- Tables -------------------------------------------------------------------------------- */

/* How many of the innermost axes it takes to reach `enough` elements, stopping short of the last
 * axis and of half a tile. */
static int count_short_axes(const index_space *space, size_t enough)
{
    int axes = 1;
    for (size_t width = space->shape[0]; width < enough && axes < space->axes - 1; axes++) {
        width *= space->shape[axes];
        if (width > TABLE_TILE / 2)
            break;
    }
    return axes;
}

/* Lists the first `count` elements' offsets, and returns whether they are a plain run. */
static bool list_offsets(const index_space *space, const space_operand *operand, size_t count,
                         ptrdiff_t *offsets)
{
    bool plain = true;
    size_t known = 1;
    for (int axis = 0; known < count; axis++) {
        size_t end = smaller(known * space->shape[axis], count);
        for (size_t i = known; i < end; i++) {
            offsets[i] = offsets[i - known] + operand->stride[axis];
            plain &= offsets[i] == offsets[i - 1] + operand->size;
        }
        known = end;
    }
    return plain;
}

static bool tile_tables(rows_plan *plan, const tb_machine *machine)
{
    index_space *space = plan->space;
    int short_axes = count_short_axes(space, TABLE_TILE);
    size_t columns = 1;
    for (int axis = 0; axis < short_axes; axis++)
        columns *= space->shape[axis];
    plan->extent[0] = columns;
    plan->extent[1] = smaller(space->shape[short_axes], aligned_count(TABLE_TILE / columns));
    plan->one_run = true;

    size_t count = columns * plan->extent[1];
    ptrdiff_t *offsets = machine->scratch((space->inputs + 1) * count * sizeof *offsets);
    if (!offsets)
        return false;
    for (size_t i = 0; i <= space->inputs; i++, offsets += count)
        if (!list_offsets(space, &space->operands[i], count, offsets))
            plan->operands[i] = (plan_operand){.staged = true, .offsets = offsets};
    /* The tables now know the way through the short axes, so the walk need not. */
    while (--short_axes)
        space_join(space, 0);
    return true;
}

/* ---- The choice ---------------------------------------------------------------------------- */

/* Returns the name of the way chosen, or NULL for want of memory. */
static const char *tile(rows_plan *plan, const tb_call *call)
{
    index_space *space = plan->space;
    const space_operand *transposed = find_transposed(space);
    if (transposed)
        space_follow(space, transposed, count_short_axes(space, SHORT_LINE));

    if (space->axes > 1 && (space->shape[0] < SHORT_LINE ||
                            (space->axes > 2 && space->shape[0] * space->shape[1] < SMALL_TILE)))
        return tile_tables(plan, call->machine) ? "tables" : NULL;

    size_t parts = plan->threads > 1 ? 8 * (size_t)plan->threads : 1;
    size_t share = divide_up(tb_elements(&call->out), parts * ROWS_LINE) * ROWS_LINE;
    (transposed ? tile_blocks : tile_lines)(plan, call->machine, share);
    return transposed ? "blocks" : "lines";
}

static bool allocate_buffers(rows_plan *plan, const tb_machine *machine)
{
    const index_space *space = plan->space;
    bool needed = space->inputs > ROWS_BATCH;
    for (size_t i = 0; i <= space->inputs; i++)
        needed |= plan->operands[i].staged;
    if (!needed)
        return true;
    /* An odd number of lines, again for the cache sets. */
    size_t row_bytes = plan->extent[0] * sizeof(double) + ROWS_LINE;
    plan->buffer_bytes = (divide_up(plan->extent[1] * row_bytes, ROWS_LINE) | 1) * ROWS_LINE;
    plan->buffers = machine->scratch((size_t)plan->threads * BUFFERS * plan->buffer_bytes);
    return plan->buffers;
}

int rows_threads(const tb_call *call, size_t bytes)
{
    return (int)larger(1, smaller((size_t)call->threads, bytes / THREAD_BYTES));
}

tb_status rows_prepare(tb_call *call, rows_job job)
{
    const tb_machine *machine = call->machine;
    index_space *space = space_create(call, job.inputs);
    rows_plan *plan = machine->scratch(sizeof *plan + (job.inputs + 1) * sizeof *plan->operands);
    if (!space || !plan)
        return tb_fail(call, TB_ERROR, "out of memory");
    size_t bytes = footprint(space);
    plan->kernel = job.kernel;
    plan->copier = SIMD_CHOOSE(copy_kernels, machine->isa);
    plan->space = space;
    plan->threads = rows_threads(call, bytes);

    const char *way = tile(plan, call);
    if (!way || !allocate_buffers(plan, machine))
        return tb_fail(call, TB_ERROR, "out of memory");
    plan->tiles = 1;
    for (int axis = 0; axis < space->axes; axis++) {
        plan->extent[axis] = larger(plan->extent[axis], 1);
        plan->tiles *= divide_up(space->shape[axis], plan->extent[axis]);
    }
    /* An ordinary store first reads its line from memory. An output that is added to is read
     * anyway, and one that fits in the cache may still be there. */
    plan->stream = job.stores == ROWS_STREAMED && bytes > machine->l3 && !call->accumulate &&
                   !plan->operands[job.inputs].staged;

    call->state = plan;
    (void)snprintf(call->impl, sizeof call->impl, "%s, %s%s", simd_isa_name(machine->isa), way,
                   plan->stream ? ", streaming stores" : "");
    return TB_OK;
}
