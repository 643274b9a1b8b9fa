/* Pointers, and the loops that move them. The code advances a pointer only at the end of a turn,
 * and otherwise reaches memory by constant offsets from it. */
#ifndef VARIANTS_GEMM_GENERATE_LOOP_H
#define VARIANTS_GEMM_GENERATE_LOOP_H

#include "variants/gemm/generate/x86.h"

/* AHEAD points to what is prefetched: the next block of B, or else a run of memory. */
enum { A, B, C, AHEAD, BIAS, ADDEND, OPERANDS };

/* As the arguments come, but for the addend, which has to leave R8. */
static const x86_register pointers[OPERANDS] = {X86_RDI, X86_RSI, X86_RDX,
                                                X86_RAX, X86_RCX, X86_RBX};

typedef struct {
    ptrdiff_t of[OPERANDS];
} offsets;

/* `moved` is how far each pointer has advanced from its operand's start, at the point being
 * emitted. Inside a loop, this is for its first turn. */
static inline x86_address address_after(const offsets *moved, int operand, ptrdiff_t offset)
{
    return (x86_address){pointers[operand], offset - moved->of[operand]};
}

/* A loop of one turn is only its body. */
typedef struct {
    x86_register counter;
    size_t turns, top;
    offsets at_top;
} loop;

static inline loop loop_start(x86_code *code, const offsets *moved, x86_register counter,
                              size_t turns)
{
    return (loop){counter, turns, turns > 1 ? x86_start_loop(code, counter, turns) : 0, *moved};
}

/* Each turn starts a `step` further on than the one before. */
static inline void loop_end(x86_code *code, offsets *moved, const loop *open, offsets step)
{
    if (open->turns == 1)
        return;
    for (int operand = 0; operand < OPERANDS; operand++) {
        ptrdiff_t first = open->at_top.of[operand];
        x86_advance(code, pointers[operand], first + step.of[operand] - moved->of[operand]);
        moved->of[operand] = first + (ptrdiff_t)open->turns * step.of[operand];
    }
    x86_end_loop(code, open->counter, open->top);
}

#endif
