#include "variants/gemm/generate/prefetching.h"

/* ---- The next block of B ---- */

void prefetching_start_block(generator *self)
{
    const gemm_problem *p = self->problem;
    size_t first = self->block.first, count = self->block.count;
    bool is_last = is_last_block(self);
    self->block.to_next = is_last ? (ptrdiff_t)self->row_bytes - (ptrdiff_t)first * p->b.row
                                  : (ptrdiff_t)count * p->b.row;
    self->block.fetched_rows = (is_last ? self->fetches_beside : fetches_b(self))
                                   ? divide_up(GEMM_KU, divide_up(p->m, self->mr))
                                   : 0;
}

/* The strips share out the next block's rows, so that it comes at an even pace. */
static void emit_prefetches_of_b(generator *self, const tile *at, size_t step)
{
    size_t share = self->block.fetched_rows, turn = (step - self->block.first) % GEMM_KU;
    size_t row = step - turn + at->strip * share;
    size_t left = piece_at(self, at->first_piece).start,
           lines = divide_up(at->pieces * self->widest, CACHE_LINE);
    for (size_t i = turn; i < share * lines; i += GEMM_KU)
        x86_prefetch(&self->code, X86_L2,
                     address_of(self, AHEAD,
                                self->block.to_next +
                                    (ptrdiff_t)(row + i / lines) * self->problem->b.row +
                                    (ptrdiff_t)(left + i % lines * CACHE_LINE)));
}

/* ---- One run of memory ---- */

static size_t given_b_bytes(const generator *self)
{
    return transposes_b(self) ? self->copy.columns * (size_t)self->copy.from_column
                              : gemm_span_of_b(self->problem);
}

/* The bytes of the run that a block of so many steps prefetches, for each row of A. */
static size_t run_per_row(const generator *self, size_t steps)
{
    const gemm_problem *p = self->problem;
    return self->run == RUN_OF_A ? (size_t)p->a.row
                                 : divide_up(given_b_bytes(self) * steps, p->m * p->k);
}

/* Those that a strip of so many rows prefetches, for each piece and each step of k. */
static size_t pace_of_run(const generator *self, size_t rows)
{
    size_t steps = self->block.count;
    return divide_up(rows * run_per_row(self, steps), self->pieces * steps);
}

static void emit_prefetches_of_run(generator *self, const tile *at, size_t step)
{
    size_t steps = self->block.count, done = step - self->block.first, turn = done % GEMM_KU;
    size_t pace = pace_of_run(self, at->rows), row = run_per_row(self, steps);
    size_t lead =
        most(self->run == RUN_OF_A ? at->rows * row : given_b_bytes(self), GEMM_FETCHED_LEAD);
    size_t earlier = self->block.first / self->depth * (size_t)prefetching_per_block(self);
    size_t first = lead + earlier + at->top * row +
                   (at->first_piece * steps + (done - turn) * at->pieces) * pace;
    for (size_t line = turn; line * CACHE_LINE < GEMM_KU * at->pieces * pace; line += GEMM_KU)
        x86_prefetch(&self->code, self->far_cache,
                     address_of(self, AHEAD, (ptrdiff_t)(first + line * CACHE_LINE)));
}

/* In a long batch, the run is taken by B. The hardware follows A by itself only if its rows are
 * short, so each turn of the loop asks for the same place in each row of a later A. */
static void emit_prefetches_of_later_a(generator *self, const tile *at, size_t step)
{
    const gemm_problem *p = self->problem;
    if (p->a.column != (ptrdiff_t)tb_size_of(p->type) || p->a.row < GEMM_NARROW_ROW)
        return;
    size_t lead = most(p->m, GEMM_FETCHED_LEAD / gemm_pitch(p->a));
    for (size_t i = (step - self->block.first) % GEMM_KU; i < at->rows; i += GEMM_KU)
        x86_prefetch(&self->code, self->far_cache, address_in_a(self, lead + at->top + i, step));
}

/* ---- The tile's own B ---- */

/* Short rows do better to go on down into the next block. Wrapped steps are unrolled, so a very
 * long lead goes on too. */
size_t prefetching_wrapped_steps(const generator *self)
{
    bool goes_on = (!is_last_block(self) && gemm_pitch(self->problem->b) <= GEMM_DOWN_RUN) ||
                   self->down_lead > GEMM_FAR_DOWN_LEAD;
    return goes_on ? 0 : least(self->down_lead, self->block.count);
}

/* Of a row that is not aligned, the tile to the left has fetched the first line already. Rows that
 * share a line need one prefetch between them. */
static void emit_prefetches_down(generator *self, const tile *at, size_t step)
{
    size_t pitch = gemm_pitch(self->problem->b);
    if (step % (pitch <= CACHE_LINE / 4 ? 4 : pitch <= CACHE_LINE / 2 ? 2 : 1))
        return;
    size_t first_to_wrap = self->block.first + self->block.count - prefetching_wrapped_steps(self);
    size_t bytes = at->pieces * self->widest, end = piece_at(self, at->first_piece).start + bytes;
    size_t row = step + self->down_lead;
    if (step >= first_to_wrap)
        row = self->block.first + step - first_to_wrap, end += bytes;
    for (size_t back = 0; back < bytes; back += CACHE_LINE)
        x86_prefetch(&self->code, X86_L1, address_in(self, B, row, end - 1 - back));
}

static void emit_prefetches_along(generator *self, const tile *at, size_t step)
{
    size_t lead = self->widest < CACHE_LINE ? GEMM_ALONG_LEAD : CACHE_LINE;
    for (size_t j = 0; j < at->pieces; j += CACHE_LINE / self->widest)
        x86_prefetch(&self->code, X86_L1,
                     address_in(self, B, step, piece_at(self, at->first_piece + j).start + lead));
}

/* ---- A tile ---- */

void prefetching_emit_step(generator *self, const tile *at, size_t step)
{
    (self->run ? emit_prefetches_of_run : emit_prefetches_of_b)(self, at, step);
    if (self->run == RUN_OF_GIVEN_B && !transposes_b(self))
        emit_prefetches_of_later_a(self, at, step);
    if (self->way == GEMM_READS_DOWN || self->way == GEMM_READS_IN_STAGES)
        emit_prefetches_down(self, at, step);
    if (self->way == GEMM_READS_ALONG)
        emit_prefetches_along(self, at, step);
}

static void emit_prefetch_of_sum(generator *self, const tile *at, int operand, size_t i, size_t j)
{
    tile_fetch fetch = operand == C ? self->fetches_c : self->fetches_addend;
    size_t row = at->top + i, start = piece_at(self, at->first_piece + j).start;
    size_t lead = operand == C ? GEMM_NEAR_C_LEAD : GEMM_CROWDED_ADDEND_LEAD;
    if (fetch == FETCHED_ALONG)
        x86_prefetch(&self->code, X86_L1, address_in(self, operand, row, start + lead));
    if (fetch == FETCHED_BELOW)
        x86_prefetch(&self->code, self->far_cache,
                     address_in(self, operand, row + at->rows, start));
}

void prefetching_emit_sums(generator *self, const tile *at, size_t i)
{
    for (size_t j = 0; j < at->pieces; j += CACHE_LINE / self->widest) {
        emit_prefetch_of_sum(self, at, C, i, j);
        if (fetches_addend_now(self))
            emit_prefetch_of_sum(self, at, ADDEND, i, j);
    }
}

/* ---- The loops ---- */

ptrdiff_t prefetching_per_step(const generator *self, const tile *at)
{
    return self->run ? (ptrdiff_t)(at->pieces * pace_of_run(self, at->rows)) : self->problem->b.row;
}

ptrdiff_t prefetching_per_tile(const generator *self, size_t rows, size_t pieces)
{
    size_t per_piece = self->run ? self->block.count * pace_of_run(self, rows) : self->widest;
    return (ptrdiff_t)(pieces * per_piece);
}

ptrdiff_t prefetching_per_strip(const generator *self, size_t rows)
{
    return self->run ? (ptrdiff_t)(rows * run_per_row(self, self->block.count))
                     : (ptrdiff_t)self->block.fetched_rows * self->problem->b.row;
}

ptrdiff_t prefetching_per_block(const generator *self)
{
    return self->run ? (ptrdiff_t)(self->problem->m * run_per_row(self, self->depth))
                     : (ptrdiff_t)self->depth * self->problem->b.row;
}
