/* The state of the generator. tiling.c decides what the code will do, and generate.c emits it. */
#ifndef VARIANTS_GEMM_GENERATE_GENERATOR_H
#define VARIANTS_GEMM_GENERATE_GENERATOR_H

#include "variants/gemm/generate/x86.h"
#include "variants/gemm/problem.h"
#include "variants/gemm/tuning.h"

/* AHEAD points to what is prefetched: the next block of B, or else later rows of A. */
enum { A, B, C, AHEAD, OPERANDS };

typedef struct {
    ptrdiff_t of[OPERANDS];
} offsets;

/* A part of each row of B and C that one register holds; all in bytes. */
typedef struct {
    size_t start, width;
    bool is_masked;
    size_t upper; /* if not 0, the register's upper half starts here, and overlaps the lower */
} piece;

typedef struct {
    x86_code code;
    const gemm_problem *problem;
    size_t row_bytes, widest, registers;
    size_t whole_pieces, pieces;
    piece tail;     /* after the whole ones, if there is more */
    bool b_is_near; /* it stays in L1, and so costs no more to load than A */
    size_t mr, nr;  /* the largest tile, in rows and pieces */

    bool fetches_a, fetches_c;
    size_t depth; /* of a whole block */
    struct {
        size_t first, count; /* steps of k */
        size_t fetched_rows; /* rows that a strip prefetches in each GEMM_KU; 0 in the last */
    } block;

    /* How far each pointer register has advanced from its operand's start, at the point being
     * emitted. Inside a loop, this is for its first turn. */
    offsets moved;
} generator;

static inline piece piece_at(const generator *self, size_t index)
{
    return index < self->whole_pieces
               ? (piece){.start = index * self->widest, .width = self->widest}
               : self->tail;
}

/* Sets the pieces, the largest tile, and what is prefetched. */
void generator_choose_tiling(generator *self, const gemm_tuning *tuning, const tb_machine *machine);

#endif
