/* The code of one product: blocks of strips of tiles. */
#include "variants/gemm/generate/folding.h"
#include "variants/gemm/generate/prefetching.h"

/* ---- Loops ---- */

static loop start_loop(generator *self, x86_register counter, size_t turns)
{
    return loop_start(&self->code, &self->moved, counter, turns);
}

static bool uses(const generator *self, int operand)
{
    switch (operand) {
    case AHEAD: return fetches_b(self) || self->run;
    case BIAS: return self->problem->has_epilogue;
    case ADDEND: return self->problem->has_addend;
    default: return true;
    }
}

static void end_loop(generator *self, const loop *open, offsets step)
{
    for (int operand = 0; operand < OPERANDS; operand++)
        if (!uses(self, operand))
            step.of[operand] = 0;
    loop_end(&self->code, &self->moved, open, step);
}

/* ---- Pieces ---- */

/* Arithmetic has no registers under 16 bytes. */
static size_t width_of(const generator *self, const tile *at, size_t j)
{
    return most(16, piece_at(self, at->first_piece + j).width);
}

static void emit_load(generator *self, int to, int operand, size_t row, piece part)
{
    x86_load(&self->code, part.upper ? part.width / 2 : part.width, to,
             address_in(self, operand, row, part.start), part.is_masked ? TAIL_MASK : 0);
    if (part.upper)
        x86_load_upper(&self->code, part.width, to, address_in(self, operand, row, part.upper));
}

/* ---- The epilogue ---- */

static bool finishes_now(const generator *self)
{
    return self->problem->has_epilogue && is_last_block(self);
}

/* The bias and the addend may have one value for a whole row. */
static void emit_term(generator *self, const tile *at, int term, size_t i, size_t j, int spare)
{
    int sum = sum_register(at, 0, i, j);
    size_t width = width_of(self, at, j), row = at->top + i;
    piece part = piece_at(self, at->first_piece + j);
    bool varies = strides_of(self, term).column;
    if (varies && part.width == width && !part.upper && !part.is_masked) {
        x86_add_from(&self->code, width, sum, address_in(self, term, row, part.start));
        return;
    }
    if (varies)
        emit_load(self, spare, term, row, part);
    else
        x86_broadcast(&self->code, width, spare, address_in(self, term, row, 0));
    x86_add(&self->code, width, sum, spare);
    self->spare_is_zero = false;
}

/* Arithmetic just before the stores delays them, so the terms come earlier if they can. The addend
 * may be slow to arrive, and precedes the last step. Any later, and with rows a multiple of 4 KiB
 * apart, each of its loads would seem to overlap the store above it, and wait for that. A shallow
 * block adds the bias earlier still, but not so early that later steps round it too often. Before
 * ReLU, that gains only if it can follow the first step. */
static bool is_early(const generator *self, const tile *at, int term, size_t j)
{
    size_t steps = self->block.count,
           deepest = self->problem->has_relu ? GEMM_BIAS_LEAD : GEMM_EARLY_BIAS_K;
    return finishes_now(self) && uses(self, term) && j < at->pieces - has_folded_tail(self, at) &&
           steps > 1 && (term == ADDEND || steps <= deepest);
}

static void emit_early_terms(generator *self, const tile *at, int term, size_t i)
{
    for (size_t j = 0; is_early(self, at, term, j); j++)
        emit_term(self, at, term, i, j, A_REGISTER);
}

/* Whether the sums of row i need A's register before they are stored. */
static bool borrows_from_a(const generator *self, const tile *at, size_t i)
{
    return i == 0 && finishes_now(self) &&
           (self->problem->has_relu || !is_early(self, at, BIAS, 0));
}

/* A tile may fill the registers, so this borrows one. The first row takes A's, once it has been
 * multiplied. The others take that of the first sum, which has been stored by then. */
static void emit_epilogue(generator *self, const tile *at, size_t i, size_t j)
{
    int spare = i == 0 ? A_REGISTER : sum_register(at, 0, 0, 0);
    for (int term = BIAS; term <= ADDEND && uses(self, term); term++)
        if (!is_early(self, at, term, j))
            emit_term(self, at, term, i, j, spare);
    if (!self->problem->has_relu)
        return;
    if (i == 0 || !self->spare_is_zero)
        x86_zero(&self->code, spare);
    self->spare_is_zero = i > 0;
    x86_raise(&self->code, width_of(self, at, j), sum_register(at, 0, i, j), spare);
}

/* ---- A tile ---- */

static void emit_store(generator *self, const tile *at, size_t i, size_t j)
{
    piece part = piece_at(self, at->first_piece + j);
    int sum = sum_register(at, 0, i, j);
    if (finishes_now(self))
        emit_epilogue(self, at, i, j);
    x86_store(&self->code, part.upper ? part.width / 2 : part.width,
              address_in(self, C, at->top + i, part.start), sum, part.is_masked ? TAIL_MASK : 0);
    if (part.upper)
        x86_store_upper(&self->code, part.width, address_in(self, C, at->top + i, part.upper), sum);
}

/* A sum starts as its first product, unless it was loaded from C. The last step stores each sum as
 * soon as it is whole, since a burst of a dozen stores would stall a Zen 3 for 30 cycles. */
static void emit_step(generator *self, const tile *at, size_t step)
{
    size_t pieces = at->pieces - has_folded_tail(self, at);
    size_t done = step - self->block.first, set = done % at->sets;
    bool adds = done >= at->sets || (set == 0 && self->block.first > 0);
    bool is_last = done + 1 == self->block.count, stores = is_last && at->sets == 1;
    bool broadcasts = !self->code.is_avx512 || pieces > 1;

    prefetching_emit_step(self, at, step);
    for (size_t i = 0; i < at->rows && is_last; i++)
        emit_early_terms(self, at, ADDEND, i);
    for (size_t j = 0; j < pieces && !self->holds_b; j++)
        emit_load(self, b_register(at, step, j), B, step, piece_at(self, at->first_piece + j));
    for (size_t i = 0; i < at->rows; i++) {
        x86_address a = address_in_a(self, at->top + i, step);
        bool waits_for_a = borrows_from_a(self, at, i);
        if (broadcasts)
            x86_broadcast(&self->code, width_of(self, at, 0), A_REGISTER, a);
        for (size_t j = 0; j < pieces; j++) {
            int sum = sum_register(at, set, i, j), b = b_register(at, step, j);
            if (broadcasts)
                x86_multiply(&self->code, width_of(self, at, j), adds, sum, A_REGISTER, b);
            else
                x86_multiply_element(&self->code, width_of(self, at, j), adds, sum, a, b);
            if (stores && !waits_for_a)
                emit_store(self, at, i, j);
        }
        for (size_t j = 0; j < pieces && stores && waits_for_a; j++)
            emit_store(self, at, i, j);
        if (done + least(self->block.count, GEMM_BIAS_LEAD) == self->block.count)
            emit_early_terms(self, at, BIAS, i);
    }
    if (has_folded_tail(self, at)) {
        folding_emit_step(self, at, step);
        for (size_t i = 0; i < at->rows && stores; i++)
            emit_store(self, at, i, pieces);
    }
}

/* Returns the step after the last. A loop that `fetches_sums` does so for one row in each turn. */
static size_t emit_turns(generator *self, const tile *at, size_t step, size_t turns,
                         bool fetches_sums)
{
    const gemm_problem *p = self->problem;
    loop open = start_loop(self, X86_R11, turns);
    if (fetches_sums)
        prefetching_emit_sums(self, at, 0);
    for (size_t i = 0; i < GEMM_KU; i++)
        emit_step(self, at, step + i);
    ptrdiff_t ahead = prefetching_per_step(self, at);
    end_loop(self, &open,
             (offsets){{GEMM_KU * p->a.column, GEMM_KU * p->b.row, fetches_sums ? p->c.row : 0,
                        GEMM_KU * ahead, 0, fetches_sums ? p->addend.row : 0}});
    return step + turns * GEMM_KU;
}

/* The steps that start the sums, add the bias, wrap their prefetches or store the sums stand
 * outside the loop. */
static void emit_steps(generator *self, const tile *at)
{
    size_t step = self->block.first, count = self->block.count, end = step + count;
    size_t starting = has_folded_tail(self, at) ? self->folding.steps : at->sets,
           ending = most(is_early(self, at, BIAS, 0) ? GEMM_BIAS_LEAD : 1,
                         prefetching_wrapped_steps(self));
    bool loops = !self->unrolls && count * at->rows * at->pieces > GEMM_UNROLLED_FMAS &&
                 count >= (size_t)2 * GEMM_KU + ending;
    size_t turns = loops ? (count - starting - ending) / GEMM_KU : 0;
    bool paces =
        self->paces_fetches && (self->fetches_c || fetches_addend_now(self)) && turns > at->rows;
    for (size_t i = 0; i < at->rows && !paces; i++)
        prefetching_emit_sums(self, at, i);
    if (loops) {
        while (step < self->block.first + starting)
            emit_step(self, at, step++);
        if (paces)
            step = emit_turns(self, at, step, at->rows, true);
        step = emit_turns(self, at, step, turns - (paces ? at->rows : 0), false);
    }
    while (step < end)
        emit_step(self, at, step++);
}

static void emit_tile(generator *self, tile at)
{
    size_t sums = at.rows * at.pieces;
    bool folds = has_folded_tail(self, &at);
    at.sets = 1;
    at.b_rows = self->holds_b ? self->problem->k : 1;
    while (!folds && !self->holds_b && at.sets * sums < (size_t)2 * GEMM_FMA_LATENCY &&
           2 * at.sets <= least(GEMM_KU, self->block.count / 8) &&
           2 * at.sets * sums + at.pieces < self->registers)
        at.sets *= 2;
    for (size_t i = 0; i < sums && self->block.first > 0; i++)
        if (folds && (i + 1) % at.pieces == 0)
            folding_emit_load(self, &at, i / at.pieces);
        else
            emit_load(self, sum_register(&at, 0, 0, i), C, at.top + i / at.pieces,
                      piece_at(self, at.first_piece + i % at.pieces));
    emit_steps(self, &at);

    for (size_t i = 0; i < at.rows && at.sets > 1; i++)
        for (size_t j = 0; j < at.pieces; j++) {
            for (size_t set = 1; set < at.sets; set++)
                x86_add(&self->code, width_of(self, &at, j), sum_register(&at, 0, i, j),
                        sum_register(&at, set, i, j));
            emit_store(self, &at, i, j);
        }
}

/* ---- The product ---- */

/* Cuts a length into near-equal parts of at most `limit`, of which the first may be longer by one.
 * Sets *part to the length of the part that starts at `done`, and returns how many in a row have
 * that length. */
static size_t alike_parts(size_t length, size_t limit, size_t done, size_t *part)
{
    size_t parts = divide_up(length, limit), longer = length % parts;
    *part = length / parts + (done < longer * (length / parts + 1));
    return *part > length / parts ? longer - done / *part : (length - done) / *part;
}

static void emit_strip(generator *self, size_t strip, size_t top, size_t rows)
{
    for (size_t first = 0, pieces, turns; first < self->pieces; first += turns * pieces) {
        turns = alike_parts(self->pieces, self->nr, first, &pieces);
        if (first + turns * pieces > self->whole_pieces) /* the tail has code of its own */
            turns = first + pieces > self->whole_pieces ? 1 : (self->whole_pieces - first) / pieces;
        loop across = start_loop(self, X86_R9, turns);
        emit_tile(
            self,
            (tile){
                .strip = strip, .top = top, .rows = rows, .first_piece = first, .pieces = pieces});
        ptrdiff_t bytes = (ptrdiff_t)(pieces * self->widest);
        ptrdiff_t ahead = prefetching_per_tile(self, rows, pieces);
        end_loop(self, &across,
                 (offsets){{0, bytes, bytes, ahead, self->problem->bias.column ? bytes : 0,
                            self->problem->addend.column ? bytes : 0}});
    }
}

static void emit_loads_of_held_b(generator *self)
{
    const tile any = {.pieces = self->pieces, .b_rows = self->problem->k};
    for (size_t step = 0; step < any.b_rows; step++)
        for (size_t j = 0; j < any.pieces; j++)
            emit_load(self, b_register(&any, step, j), B, step, piece_at(self, j));
}

static void emit_block(generator *self, size_t first, size_t count)
{
    const gemm_problem *p = self->problem;
    self->block.first = first;
    self->block.count = count;
    prefetching_start_block(self);
    if (self->holds_b)
        emit_loads_of_held_b(self);
    for (size_t strip = 0, top = 0, rows, turns; top < p->m; strip += turns, top += turns * rows) {
        turns = alike_parts(p->m, self->mr, top, &rows);
        loop down = start_loop(self, X86_R8, turns);
        emit_strip(self, strip, top, rows);
        ptrdiff_t height = (ptrdiff_t)rows;
        ptrdiff_t ahead = prefetching_per_strip(self, rows);
        end_loop(self, &down,
                 (offsets){{height * p->a.row, 0, height * p->c.row, ahead, height * p->bias.row,
                            height * p->addend.row}});
    }
}

/* The first block sets C, and the last has none below it to fetch. */
void generator_emit_product(generator *self)
{
    const gemm_problem *p = self->problem;
    size_t blocks = divide_up(p->k, self->depth), last = (blocks - 1) * self->depth;
    self->moved = (offsets){{0}};
    if (self->tail.is_masked)
        x86_set_mask(&self->code, TAIL_MASK,
                     x86_low_bits((self->row_bytes - self->tail.start) / X86_MASKED_BYTES));
    if (self->folding.steps > 1)
        folding_emit_masks(self);
    if (self->run == RUN_OF_A)
        x86_copy(&self->code, pointers[AHEAD], pointers[A]);
    if (self->run == RUN_OF_GIVEN_B && transposes_b(self))
        x86_pop(&self->code, pointers[AHEAD]); /* only now, since setting a mask takes it */
    else if (self->run == RUN_OF_GIVEN_B || fetches_b(self))
        x86_copy(&self->code, pointers[AHEAD], pointers[B]);
    if (p->has_addend) {
        x86_push(&self->code, pointers[ADDEND]);
        x86_copy(&self->code, pointers[ADDEND], X86_R8);
    }
    if (blocks > 1)
        emit_block(self, 0, self->depth);
    if (blocks > 2) {
        loop deeper = start_loop(self, X86_R10, blocks - 2);
        ptrdiff_t depth = (ptrdiff_t)self->depth;
        ptrdiff_t ahead = prefetching_per_block(self);
        emit_block(self, self->depth, self->depth);
        end_loop(self, &deeper, (offsets){{depth * p->a.column, depth * p->b.row, 0, ahead}});
    }
    emit_block(self, last, p->k - last);
    if (p->has_addend)
        x86_pop(&self->code, pointers[ADDEND]);
}
