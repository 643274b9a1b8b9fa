#include "variants/gemm/generate/folding.h"

enum { LAST_GROUP_MASK = TAIL_MASK + 1, FIRST_STEP_MASK };

/* The lanes of `count` steps from `first` on, in every column. */
static size_t lanes_of_steps(const generator *self, size_t first, size_t count)
{
    size_t element = tb_size_of(self->problem->type) / X86_MASKED_BYTES, bits = 0;
    for (size_t j = 0; j < self->folding.columns; j++)
        bits |= x86_low_bits(count * element) << (j * self->folding.steps + first) * element;
    return bits;
}

void folding_emit_masks(generator *self)
{
    size_t rest = self->problem->k % self->folding.steps;
    for (size_t step = 0; step < self->folding.steps; step++)
        x86_set_mask(&self->code, FIRST_STEP_MASK + (int)step, lanes_of_steps(self, step, 1));
    if (rest)
        x86_set_mask(&self->code, LAST_GROUP_MASK, lanes_of_steps(self, 0, rest));
}

void folding_emit_load(generator *self, const tile *at, size_t i)
{
    x86_expand(&self->code, self->folding.width, sum_register(at, 0, i, at->pieces - 1),
               address_in(self, C, at->top + i, self->tail.start), FIRST_STEP_MASK, false);
}

static void emit_totals(generator *self, int sum)
{
    size_t width = self->folding.width, size = tb_size_of(self->problem->type);
    for (size_t bytes = size; bytes < self->folding.steps * size; bytes *= 2) {
        x86_swap(&self->code, width, A_REGISTER, sum, bytes);
        x86_add(&self->code, width, sum, A_REGISTER);
    }
    if (self->folding.columns > 1)
        x86_compress(&self->code, width, sum, FIRST_STEP_MASK);
}

/* Every block starts a group. The last group of all may be short, and its mask then keeps the load
 * from reading on into A's next row. */
void folding_emit_step(generator *self, const tile *at, size_t step)
{
    _Static_assert(GEMM_KU % 4 == 0, "blocks, and turns of the loop, are whole groups");
    size_t steps = self->folding.steps, width = self->folding.width, slot = step % steps;
    int b = (int)(FIRST_B_REGISTER + at->pieces - 1);
    bool is_whole = slot + 1 == steps, is_last = step + 1 == self->block.first + self->block.count;

    x86_expand(&self->code, width, b, address_in(self, B, step, self->tail.start),
               FIRST_STEP_MASK + (int)slot, slot > 0);
    for (size_t i = 0; i < at->rows && (is_whole || is_last); i++) {
        int sum = sum_register(at, 0, i, at->pieces - 1);
        x86_repeat(&self->code, width, A_REGISTER, address_in_a(self, at->top + i, step - slot),
                   steps * tb_size_of(self->problem->type), is_whole ? 0 : LAST_GROUP_MASK, false);
        x86_multiply(&self->code, width, step >= steps, sum, A_REGISTER, b);
        if (is_last)
            emit_totals(self, sum);
    }
}
