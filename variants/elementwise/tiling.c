/* Three ways to tile, by what the merged axes look like:
 *
 *     lines      long lines that run the same way in all operands, cut to fit the first cache
 *     blocks     bands of rows, so that a transposed operand is read in whole cache lines
 *     tables     several short axes at once, with a table of offsets for each irregular operand */
#include "variants/elementwise/plan.h"

#include <stdint.h>
#include <stdlib.h>

#include "variants/elementwise/prefetch.h"
#include "variants/elementwise/staging.h"
#include "variants/elementwise/weave.h"

enum {
    SHORT_LINE = 16,   /* elements, below which a table beats a loop over each line */
    TABLE_TILE = 1024, /* elements; their table takes half of the first cache */
    RAGGED_RUN = 3072, /* bytes of output, below which a run with ragged ends is not streamed */
};

/* Down to a multiple of ROWS_LINE where that leaves any, so that runs keep their alignment. */
static size_t aligned_count(size_t count)
{
    return count < ROWS_LINE ? larger(count, 1) : count - count % ROWS_LINE;
}

/* The bytes of all the operands. A broadcast element counts once. */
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

/* Whether enough of so many bytes is still in L3 at the next call to beat streaming stores. Those
 * go at memory's pace however many cores make them, which counts if there are few inputs. */
static bool stays_cached(const rows_plan *plan, size_t bytes, const tb_machine *machine)
{
    size_t quarters = plan->threads > 1 && plan->space->inputs <= 2 ? 3 : 2;
    return bytes <= l3s_of((size_t)plan->threads, machine) * machine->l3 * quarters / 4;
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

static void set_tile(rows_plan *plan, size_t columns, size_t elements)
{
    plan->extent[0] = larger(1, smaller(plan->space->shape[0], aligned_count(columns)));
    plan->extent[1] = smaller(plan->space->shape[1], aligned_count(elements / plan->extent[0]));
}

static void set_pitches(rows_plan *plan, bool may_join_rows)
{
    const index_space *space = plan->space;
    plan->one_run = may_join_rows && plan->extent[0] == space->shape[0];
    for (size_t i = 0; i <= space->inputs; i++)
        plan->one_run &=
            plan->operands[i].staged ||
            (space_rows_adjoin(space, &space->operands[i]) && !plan->operands[i].is_scalar);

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
    size_t staged = staging_count(plan);
    /* Each batch of inputs has the prefetchers start again, so batches go on for longer. */
    size_t bytes = space->inputs > ROWS_BATCH ? machine->l2 / 8
                   : staged                   ? staging_tile_bytes(machine)
                                              : SIZE_MAX;
    size_t elements = smaller(bytes / space_widest_element(space), share);
    set_tile(plan, elements, elements);
    set_pitches(plan, true);
}

/* A block is a few cache lines tall, since that much of a transposed operand is then read
 * contiguously. It is as wide as possible, which gives the other operands long runs. When the
 * operands exceed L3, each jump in memory costs so much that larger blocks pay, although they
 * overflow L2. */
static void tile_blocks(rows_plan *plan, const tb_machine *machine, size_t share)
{
    const index_space *space = plan->space;
    bool in_memory = footprint(space) > machine->l3;
    size_t size = space_widest_element(space);
    size_t buffers =
        larger(1, smaller(staging_count(plan), ROWS_BATCH)) + (space->inputs > ROWS_BATCH);
    size_t bytes = in_memory ? 4 * machine->l2 : machine->l2 / 4;
    size_t elements = smaller(bytes / buffers / size, share);
    size_t rows = smaller((in_memory ? 8 : 2) * (size_t)ROWS_LINE / size, space->shape[1]);
    set_tile(plan, larger(elements / rows, ROWS_LINE), larger(elements, rows * ROWS_LINE));
    set_pitches(plan, plan->extent[0] < SMALL_TILE);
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

/* Lists a tile's elements, and returns whether they are a plain run. */
static bool list_places(const index_space *space, const space_operand *operand, table places)
{
    table_entry *entries = places.entries;
    bool plain = true;
    size_t known = 1;
    for (int axis = 0; known < places.length; axis++) {
        size_t end = smaller(known * space->shape[axis], places.length);
        for (size_t i = known; i < end; i++) {
            entries[i] = (table_entry){entries[i - known].offset + operand->stride[axis], i};
            plain &= entries[i].offset == entries[i - 1].offset + operand->size;
        }
        known = end;
    }
    return plain;
}

static int by_offset(const void *a, const void *b)
{
    const table_entry *first = a, *second = b;
    return (first->offset > second->offset) - (first->offset < second->offset);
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

    table places = {.length = columns * plan->extent[1]};
    places.entries = machine->scratch((space->inputs + 1) * places.length * sizeof *places.entries);
    if (!places.entries)
        return false;
    for (size_t i = 0; i <= space->inputs; i++, places.entries += places.length) {
        if (list_places(space, &space->operands[i], places))
            continue;
        /* In the operand's own order, each of its cache lines is finished before the next. */
        qsort(places.entries, places.length, sizeof *places.entries, by_offset);
        plan->operands[i] = (plan_operand){.staged = true, .places = places};
    }
    /* The tables now know the way through the short axes, so the walk need not. */
    while (--short_axes)
        space_join(space, 0);
    return true;
}

/* ---- The choice ---------------------------------------------------------------------------- */

/* Returns the name of the way chosen, or NULL for want of memory. */
static const char *tile(rows_plan *plan, const tb_call *call, rows_job job)
{
    index_space *space = plan->space;
    const space_operand *transposed = find_transposed(space);
    if (transposed)
        space_follow(space, transposed, count_short_axes(space, SHORT_LINE));

    if (space->axes > 1 && (space->shape[0] < SHORT_LINE ||
                            (space->axes > 2 && space->shape[0] * space->shape[1] < SMALL_TILE)))
        return tile_tables(plan, call->machine) ? "tables" : NULL;

    staging_choose(plan, job, !transposed, call->machine);
    size_t parts = plan->threads > 1 ? 8 * (size_t)plan->threads : 1;
    size_t share = divide_up(tb_elements(&call->out), parts * ROWS_LINE) * ROWS_LINE;
    (transposed ? tile_blocks : tile_lines)(plan, call->machine, share);
    return transposed ? "blocks" : "lines";
}

/* Each thread gets at least four times the size of L1, which takes about as long to move as the
 * thread takes to start on a core with another L3. A Zen 5 starts one sooner. */
int rows_threads(const tb_call *call, size_t bytes)
{
    size_t l1 = call->machine->l1;
    size_t least_share = simd_design_of(call->machine->isa) == SIMD_ZEN_5 ? 5 * l1 / 2 : 4 * l1;
    return (int)larger(1, smaller((size_t)call->threads, bytes / least_share));
}

/* An output with gaps is stored an element at a time, which takes several times as long. */
static int threads_for(const tb_call *call, const index_space *space, size_t bytes)
{
    const space_operand *out = &space->operands[space->inputs];
    bool has_gaps = labs(out->stride[0]) > out->size && !find_transposed(space);
    return rows_threads(call, has_gaps ? ROWS_GAPPED_COST * bytes : bytes);
}

/* Whether every tile moves some operand an element at a time, through its table. */
static bool gathers_every_tile(const rows_plan *plan)
{
    for (size_t i = 0; i <= plan->space->inputs; i++)
        if (plan->operands[i].places.length && plan->space->operands[i].stride[1])
            return true;
    return false;
}

/* Stealing a tile costs more than it gains if the tile lies in its owner's caches. */
static bool share_tiles(rows_plan *plan, const tb_machine *machine, size_t bytes)
{
    size_t claims = stays_cached(plan, bytes, machine) ? 1 : divide_up(bytes, machine->l2);
    plan->shares =
        shares_create(machine, (size_t)plan->threads, plan->tiles, divide_up(plan->tiles, claims));
    return plan->shares;
}

/* The ragged ends of a run take ordinary stores, which hold up the streaming ones behind them. */
static bool runs_suit_streaming(const rows_plan *plan)
{
    size_t output = plan->space->inputs;
    size_t length = plan->extent[0] * (plan->one_run ? plan->extent[1] : 1);
    bool is_ragged =
        length % ROWS_LINE || (!plan->one_run && plan->operands[output].pitch % ROWS_LINE);
    return !plan->operands[output].staged &&
           (!is_ragged || length * (size_t)plan->space->operands[output].size >= RAGGED_RUN);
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
    plan->threads = threads_for(call, space, bytes);
    /* Streaming saves the read from memory that an ordinary store begins with. It saves nothing if
     * the output is added to, and so read anyway, or if the operands stay cached. */
    plan->stream =
        job.stores == ROWS_STREAMED && !stays_cached(plan, bytes, machine) && !call->accumulate;

    const char *way = tile(plan, call, job);
    if (gathers_every_tile(plan))
        plan->threads = rows_threads(call, ROWS_GAPPED_COST * bytes);
    if (!way || !staging_allocate(plan, machine))
        return tb_fail(call, TB_ERROR, "out of memory");
    plan->tiles = 1;
    for (int axis = 0; axis < space->axes; axis++) {
        plan->extent[axis] = larger(plan->extent[axis], 1);
        plan->tiles *= divide_up(space->shape[axis], plan->extent[axis]);
    }
    plan->threads = (int)smaller((size_t)plan->threads, plan->tiles);
    if (plan->threads > 1 && !share_tiles(plan, machine, bytes))
        return tb_fail(call, TB_ERROR, "out of memory");
    plan->stream &= runs_suit_streaming(plan);
    plan->weave_parts = weave_parts(job.inputs, simd_design_of(machine->isa));
    plan->prefetches = prefetch_pays(job.inputs, simd_design_of(machine->isa));

    plan->one_plain_run = plan->tiles == 1 && space->axes <= 1 && !plan->buffers && !plan->stream;

    call->state = plan;
    (void)snprintf(call->impl, sizeof call->impl, "%s, %s%s", simd_isa_name(machine->isa), way,
                   plan->stream ? ", streaming stores" : "");
    return TB_OK;
}
