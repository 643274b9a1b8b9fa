/* Walks the tiles of a plan, and hands its kernel plain runs. */
#include <stdint.h>
#include <string.h>

#include "variants/elementwise/plan.h"

/* What a buffer holds, so that a broadcast operand is staged only when it moves on. */
typedef struct {
    const char *source;
    size_t columns, rows;
} contents;

/* One thread's way through its tiles. */
typedef struct {
    const tb_call *call;
    const rows_plan *plan;
    size_t position[TB_MAX_AXES]; /* of the tile's first element */
    size_t columns, rows;
    char *buffers;
    contents held[OUTPUT_BUFFER + 1];
} walker;

static char *buffer(const walker *walk, size_t index)
{
    return walk->buffers + walk->plan->buffer_offset[index];
}

static grid locate(const walker *walk, size_t operand)
{
    const index_space *space = walk->plan->space;
    const ptrdiff_t *stride = space->operands[operand].stride;
    char *data = space_origin(space, walk->call, operand);
    for (int axis = 0; axis < space->axes; axis++)
        data += (ptrdiff_t)walk->position[axis] * stride[axis];
    return (grid){data, stride[0], stride[1]};
}

static void copy_tile(const walker *walk, size_t operand, grid place, size_t index, bool loads)
{
    const rows_plan *plan = walk->plan;
    const plan_operand *how = &plan->operands[operand];
    grid staged = {buffer(walk, index), plan->space->operands[operand].size, how->pitch};
    if (how->places.length)
        plan->copier->copy_by_table(staged.data, place.data, how->places,
                                    walk->columns * walk->rows, loads, staged.step);
    else
        plan->copier->copy(staged, place, walk->columns, walk->rows, loads, staged.step);
}

/* Returns an operand's tile as plain runs: where it lies, or else copied to the given buffer. */
static inline char *fetch(walker *walk, size_t operand, size_t index)
{
    grid place = locate(walk, operand);
    if (!walk->plan->operands[operand].staged)
        return place.data;
    contents *held = &walk->held[index];
    if (held->source != place.data || held->columns < walk->columns || held->rows < walk->rows) {
        copy_tile(walk, operand, place, index, true);
        *held = (contents){place.data, walk->columns, walk->rows};
    }
    return buffer(walk, index);
}

/* Computes some of a run's elements. The part is built field by field, since copying a whole struct
 * would wait for its last stores, and so for every streaming store before them. */
static void compute_part(const walker *walk, const rows_run *run, range elements, bool stream)
{
    const rows_plan *plan = walk->plan;
    const space_operand *operands = plan->space->operands;
    ptrdiff_t first = (ptrdiff_t)elements.first;
    if (!elements.count)
        return;
    rows_run part;
    for (size_t i = 0, input = run->first; i < run->inputs; i++, input++)
        part.in[i] =
            run->in[i] + (plan->operands[input].is_scalar ? 0 : first * operands[input].size);
    part.first = run->first;
    part.inputs = run->inputs;
    part.scalar = run->scalar;
    part.out = run->out + first * operands[plan->space->inputs].size;
    part.carry = run->carry ? run->carry + elements.first * sizeof(double) : NULL;
    part.length = elements.count;
    part.stream = stream;
    part.prefetches = plan->prefetches;
    part.weave_parts = plan->weave_parts;
    plan->kernel(walk->call, &part);
}

/* Only whole cache lines are streamed. Every batch of inputs cuts the run at the same places, so
 * each part finds its own totals in the carry. */
static void compute_streamed(const walker *walk, const rows_run *run)
{
    const index_space *space = walk->plan->space;
    size_t length = run->length, size = (size_t)space->operands[space->inputs].size;
    size_t head = smaller(-(uintptr_t)run->out % ROWS_LINE / size, length);
    size_t tail = (length - head) % ROWS_LINE;
    compute_part(walk, run, (range){0, head}, false);
    compute_part(walk, run, (range){head, length - head - tail}, true);
    compute_part(walk, run, (range){length - tail, tail}, false);
}

/* `run` starts at the tile's first element. */
static void compute_rows(const walker *walk, rows_run *run)
{
    const rows_plan *plan = walk->plan;
    size_t rows = plan->one_run ? 1 : walk->rows;
    run->length = plan->one_run ? walk->columns * walk->rows : walk->columns;
    for (;;) {
        if (plan->stream)
            compute_streamed(walk, run);
        else
            plan->kernel(walk->call, run);
        if (--rows == 0)
            return;
        for (size_t i = 0; i < run->inputs; i++)
            run->in[i] += plan->operands[run->first + i].pitch;
        run->out += plan->operands[plan->space->inputs].pitch;
        if (run->carry)
            run->carry += run->length * sizeof(double);
    }
}

static void compute_tile(walker *walk)
{
    const rows_plan *plan = walk->plan;
    size_t inputs = plan->space->inputs, output = inputs;
    bool staged = plan->operands[output].staged;
    char *out = staged && !walk->call->accumulate ? buffer(walk, OUTPUT_BUFFER)
                                                  : fetch(walk, output, OUTPUT_BUFFER);
    rows_run run;
    run.scalar = plan->scalar;
    for (run.first = 0; run.first < inputs; run.first += ROWS_BATCH) {
        run.inputs = smaller(inputs - run.first, ROWS_BATCH);
        for (size_t i = 0; i < run.inputs; i++)
            run.in[i] = fetch(walk, run.first + i, i);
        run.out = out;
        run.carry = inputs > ROWS_BATCH ? buffer(walk, CARRY_BUFFER) : NULL;
        run.stream = false;
        compute_rows(walk, &run);
    }
    if (staged)
        copy_tile(walk, output, locate(walk, output), OUTPUT_BUFFER, false);
}

static void go_to_tile(walker *walk, size_t tile)
{
    const rows_plan *plan = walk->plan;
    for (int axis = 0; tile > 0; axis++) {
        size_t count = divide_up(plan->space->shape[axis], plan->extent[axis]);
        walk->position[axis] = tile % count * plan->extent[axis];
        tile /= count;
    }
}

static void go_to_next_tile(walker *walk)
{
    const rows_plan *plan = walk->plan;
    for (int axis = 0; axis < plan->space->axes; axis++) {
        walk->position[axis] += plan->extent[axis];
        if (walk->position[axis] < plan->space->shape[axis])
            return;
        walk->position[axis] = 0;
    }
}

static void walk_tiles(void *argument, range tiles, size_t thread)
{
    const tb_call *call = argument;
    const rows_plan *plan = call->state;
    walker walk = {.call = call, .plan = plan};
    if (plan->buffers)
        walk.buffers = plan->buffers + thread * plan->thread_bytes;
    go_to_tile(&walk, tiles.first);
    for (size_t left = tiles.count; left > 0; left--, go_to_next_tile(&walk)) {
        walk.columns = smaller(plan->extent[0], plan->space->shape[0] - walk.position[0]);
        walk.rows = smaller(plan->extent[1], plan->space->shape[1] - walk.position[1]);
        compute_tile(&walk);
    }
    if (plan->stream)
        plan->copier->fence();
}

static void walk_share(void *argument, int thread, int threads)
{
    (void)threads;
    const tb_call *call = argument;
    shares_run(((const rows_plan *)call->state)->shares, (size_t)thread, walk_tiles, argument);
}

/* A small problem takes less time than setting out on a walk would. */
static void compute_whole(const tb_call *call, const rows_plan *plan)
{
    const index_space *space = plan->space;
    rows_run run;
    for (size_t i = 0; i < space->inputs; i++)
        run.in[i] = space_origin(space, call, i);
    run.first = 0;
    run.scalar = plan->scalar;
    run.inputs = space->inputs;
    run.out = space_origin(space, call, space->inputs);
    run.length = space->shape[0];
    run.stream = false;
    plan->kernel(call, &run);
}

tb_status rows_walk(tb_call *call)
{
    const rows_plan *plan = call->state;
    if (plan->one_plain_run)
        compute_whole(call, plan);
    else if (plan->threads == 1)
        walk_tiles(call, (range){0, plan->tiles}, 0);
    else
        call->machine->parallel(plan->threads, walk_share, call);
    return TB_OK;
}
