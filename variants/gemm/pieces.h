/* What the drivers share: cutting a product into pieces, and finding and finishing those. */
#ifndef VARIANTS_GEMM_PIECES_H
#define VARIANTS_GEMM_PIECES_H

#include <stdint.h>

#include "variants/gemm/crowding.h"
#include "variants/gemm/plan.h"

/* The bytes to leave between two threads' buffers that have rows of this length. Prefetchers run on
 * past the end of a buffer, along a row and down a column, and would take the other thread's lines
 * from its cache in every pass. */
static inline size_t gap_after(size_t row_bytes)
{
    return round_up(least(GEMM_GAP_ROWS * row_bytes, GEMM_LARGEST_GAP), PAGE) + PAGE;
}

/* An odd number of cache lines, so that successive rows fall in different sets of the cache. */
static inline size_t padded_row(size_t bytes)
{
    return (divide_up(bytes, CACHE_LINE) | 1) * CACHE_LINE;
}

/* The line within a way's length of `room` that lies GEMM_SUMS_SHIFT beyond `b` in L1. */
static inline char *shifted_from(const char *b, char *room)
{
    size_t shift = ((uintptr_t)b + GEMM_SUMS_SHIFT - (uintptr_t)room) % GEMM_L1_WAY;
    return room + shift - shift % CACHE_LINE;
}

/* Where k is shared among threads, each share has a whole C of partial sums, and then a gap. */
static inline size_t partial_row_bytes(const gemm_plan *plan)
{
    return padded_row(plan->problem.n * plan->kernels->real_size);
}

/* From one share's sums to the next. It is whole pages, so that all fall alike in L1. */
static inline size_t partial_stride(const gemm_plan *plan)
{
    size_t row = partial_row_bytes(plan);
    return round_up(plan->problem.m * row, PAGE) + gap_after(row);
}

static inline size_t partial_sums_bytes(const gemm_plan *plan)
{
    return plan->parts.k > 1 ? plan->parts.k * partial_stride(plan) : 0;
}

/* `memory` starts a page, as a large B usually does. The last gap has room for the shift. */
static inline gemm_matrix partial_sums_at(const gemm_plan *plan, char *memory)
{
    return (gemm_matrix){memory + GEMM_SUMS_SHIFT, (ptrdiff_t)partial_row_bytes(plan),
                         (ptrdiff_t)plan->kernels->real_size};
}

/* Like part_of, for the part *number % parts. Here the longer parts are spread out, so that shares
 * of consecutive parts are even. It then divides *number by `parts`, ready for the next axis. */
static inline range take_part(size_t *number, size_t parts, size_t length, size_t unit)
{
    if (parts == 1)
        return (range){0, length};
    size_t part = *number % parts, units = divide_up(length, unit);
    *number /= parts;
    return units_of(divide_up(part * units, parts), divide_up((part + 1) * units, parts), length,
                    unit);
}

/* One matrix of a batch, from this row and column on. The strides come from the plan, and the
 * address from the call's tensor, since it may change between runs. */
static inline gemm_matrix locate(gemm_matrix strides, const tb_tensor *tensor, size_t matrix,
                                 size_t row, size_t column)
{
    strides.data = matrix ? tb_locate(tensor, tensor->axes - 2, matrix) : tensor->data;
    return gemm_from(strides, row, column);
}

/* Where a plan has B packed beforehand: its panels, from this row and column on. */
static inline gemm_panels prepacked_panels(const gemm_plan *plan, char *all, size_t row,
                                           size_t column)
{
    size_t width = plan->kernels->tile_columns, panel_row = width * plan->kernels->real_size;
    size_t panel = padded_row(plan->problem.k * panel_row);
    return (gemm_panels){all + column / width * panel + row * panel_row, (ptrdiff_t)panel_row,
                         (ptrdiff_t)panel};
}

/* In bytes. Narrow tiles go through a narrow B quickest if it has no gaps, as one stream. */
static inline size_t copied_row(const gemm_kernels *kernels, size_t columns)
{
    size_t bytes = round_up(columns, kernels->lanes) * kernels->real_size;
    return gemm_has_narrow_tiles(kernels) && bytes <= GEMM_PANEL_ROW ? bytes : padded_row(bytes);
}

/* For generated code: a task's piece of B, or all of one that is packed beforehand. */
static inline gemm_matrix copy_of_b(const gemm_plan *plan, char *memory)
{
    size_t size = plan->kernels->real_size,
           columns = plan->is_prepacked ? plan->problem.n : plan->task.n;
    return (gemm_matrix){memory, (ptrdiff_t)copied_row(plan->kernels, columns), (ptrdiff_t)size};
}

/* For generated code: the strides of the buffer for so many columns of C. */
static inline gemm_matrix staged_c(const gemm_kernels *kernels, size_t columns)
{
    size_t size = kernels->real_size;
    return (gemm_matrix){NULL, (ptrdiff_t)padded_row(columns * size), (ptrdiff_t)size};
}

static inline gemm_panels as_panels(const gemm_plan *plan, gemm_matrix rows)
{
    return (gemm_panels){rows.data, rows.row, (ptrdiff_t)plan->kernels->tile_columns * rows.column};
}

/* For `paired`: the panels of a matrix of this size, which are narrower if it is. */
static inline gemm_panels paired_panels(const gemm_kernels *kernels, char *memory, size_t rows,
                                        size_t columns)
{
    size_t row = least(kernels->tile_columns, round_up(columns, 2 * kernels->lanes)) * GEMM_PAIR;
    return (gemm_panels){memory, (ptrdiff_t)row, (ptrdiff_t)padded_row(divide_up(rows, 2) * row)};
}

static inline size_t paired_bytes(const gemm_kernels *kernels, size_t rows, size_t columns)
{
    return divide_up(columns, kernels->tile_columns) *
           (size_t)paired_panels(kernels, NULL, rows, columns).panel;
}

/* A B that is packed beforehand for `paired`. */
typedef struct {
    gemm_exponent exponent;
    _Alignas(CACHE_LINE) char panels[];
} prepacked_pairs;

static inline size_t prepacked_bytes(const gemm_plan *plan)
{
    if (plan->strategy == GEMM_PAIRED)
        return sizeof(prepacked_pairs) +
               paired_bytes(plan->kernels, plan->problem.k, plan->problem.n);
    if (plan->copies_b)
        return plan->problem.k * gemm_pitch(copy_of_b(plan, NULL));
    size_t width = plan->kernels->tile_columns;
    return divide_up(plan->problem.n, width) *
           padded_row(plan->problem.k * width * plan->kernels->real_size);
}

static inline void finish(const gemm_plan *plan, const tb_call *call, gemm_matrix sums,
                          size_t matrix, range m, range n)
{
    const gemm_problem *p = &plan->problem;
    gemm_epilogue epilogue = {.m = m.count,
                              .n = n.count,
                              .sums = sums,
                              .parts = plan->parts.k,
                              .part_stride = plan->parts.k > 1 ? partial_stride(plan) : 0,
                              .out = locate(p->c, &call->out, matrix, m.first, n.first),
                              .type = p->type};
    if (p->has_epilogue) {
        epilogue.bias = locate(p->bias, &call->in[2], 0, m.first, n.first);
        if (p->has_addend)
            epilogue.addend = locate(p->addend, &call->in[3], 0, m.first, n.first);
        epilogue.relu = call->relu;
    }
    plan->kernels->finish(&epilogue);
}

/* Tells a block, which starts at this column, what its tiles do before they store their sums. */
static inline void set_epilogue(gemm_block *block, const gemm_plan *plan, const tb_call *call,
                                size_t column, bool is_last)
{
    bool applies = is_last && plan->tiles_finish && plan->problem.has_epilogue;
    block->bias = applies ? locate(plan->problem.bias, &call->in[2], 0, 0, column).data : NULL;
    block->to_addend = applies && plan->problem.has_addend
                           ? (intptr_t)call->in[3].data - (intptr_t)call->out.data
                           : 0;
    block->relu = call->relu;
}

static inline gemm_runs runs_of(gemm_matrix matrix, size_t rows, size_t columns)
{
    if (gemm_by_columns(matrix, rows))
        return (gemm_runs){matrix.data, matrix.column, columns, rows * gemm_pitch(matrix)};
    return (gemm_runs){matrix.data, matrix.row, rows, columns * (size_t)labs(matrix.column)};
}

typedef struct {
    size_t matrix; /* of the batch */
    range m, n, k;
    size_t k_part;
} task;

static inline task task_numbered(const gemm_plan *plan, size_t number)
{
    task t;
    t.n = take_part(&number, plan->parts.n, plan->problem.n, gemm_column_unit(plan));
    t.m = take_part(&number, plan->parts.m, plan->problem.m, 1);
    t.k_part = plan->parts.k == 1 ? 0 : number; /* k is shared only in a single product */
    t.k = take_part(&number, plan->parts.k, plan->problem.k, gemm_step_unit(plan));
    t.matrix = number;
    return t;
}

static inline ptrdiff_t offset_in(gemm_matrix matrix, size_t row, size_t column)
{
    return (ptrdiff_t)row * matrix.row + (ptrdiff_t)column * matrix.column;
}

/* Where a task starts in `sums`: the partial sums if k is shared, and otherwise its own C. */
static inline ptrdiff_t offset_of_sums(const gemm_plan *plan, const task *t, gemm_matrix sums)
{
    return (ptrdiff_t)(t->k_part * partial_stride(plan)) + offset_in(sums, t->m.first, t->n.first);
}

/* Where k is shared: the part of C that one thread adds up. Two threads that divided the rows of a
 * column-major C would both store to each of its lines. */
static inline task part_to_add(const gemm_plan *plan, size_t thread, size_t adders)
{
    const gemm_problem *p = &plan->problem;
    size_t panel = plan->kernels->tile_columns;
    if (adders > p->m || (gemm_by_columns(p->c, p->m) && adders <= divide_up(p->n, panel)))
        return (task){.m = {0, p->m}, .n = part_of(thread, adders, p->n, panel)};
    return (task){.m = part_of(thread, adders, p->m, 1), .n = {0, p->n}};
}

/* Each thread calls this after its tasks. */
static inline void add_partial_sums(const gemm_plan *plan, const tb_call *call, gemm_matrix sums,
                                    size_t thread, size_t threads)
{
    size_t adders = gemm_adding_threads(plan, threads);
    call->machine->barrier();
    if (thread >= adders)
        return;
    task t = part_to_add(plan, thread, adders);
    finish(plan, call, gemm_from(sums, t.m.first, t.n.first), 0, t.m, t.n);
}

#endif
