/* The state of the generator. tiling.c decides what the code will do, and product.c, folding.c
 * and prefetching.c emit it. */
#ifndef VARIANTS_GEMM_GENERATE_GENERATOR_H
#define VARIANTS_GEMM_GENERATE_GENERATOR_H

#include "variants/gemm/generate/loop.h"
#include "variants/gemm/generate/transpose.h"
#include "variants/gemm/problem.h"
#include "variants/gemm/tuning.h"

/* A part of each row of B and C that one register holds; all in bytes. */
typedef struct {
    size_t start, width;
    bool is_masked;
    size_t upper; /* if not 0, the register's upper half starts here, and overlaps the lower */
} piece;

/* See folding.h. */
typedef struct {
    size_t columns, steps;
    size_t width; /* of its registers, in bytes */
} folding;

/* What a tile prefetches of C or of the addend: the part below it, or a later part of its rows. */
typedef enum { UNFETCHED, FETCHED_BELOW, FETCHED_ALONG } tile_fetch;

typedef struct {
    x86_code code;
    const gemm_problem *problem;
    transposition copy; /* of B, unless its from_column is 0 */
    size_t row_bytes, widest;
    size_t registers;
    size_t whole_pieces, pieces;
    piece tail;      /* after the whole ones, if there is more */
    folding folding; /* of that tail */
    bool b_is_near;  /* it stays in L1 */
    bool unrolls;    /* all of a tile's steps, however many multiply-adds it has */
    bool holds_b;    /* all of it stays in registers, and a tile spans C */
    size_t mr, nr;   /* the largest tile, in rows and pieces */

    /* Where a far A or C is prefetched to. The next block of B always goes to L2, since in L1 a
     * crowded one would evict the block in use. */
    x86_cache far_cache;
    bool fetches_beside;
    /* The tiles may prefetch one run of memory at an even pace: a far A, or the next task's B. */
    enum { NO_RUN, RUN_OF_A, RUN_OF_GIVEN_B } run;
    /* Those of C and the addend go a row at a time, since a burst stalls the tile. */
    bool paces_fetches;
    tile_fetch fetches_c, fetches_addend;
    gemm_way_to_read way; /* this and the next four are as in gemm_blocking */
    bool c_is_near;
    size_t depth, share_rows, down_lead;
    struct {
        size_t first, count; /* steps of k */
        size_t fetched_rows; /* rows that a strip prefetches in each GEMM_KU, if any */
        ptrdiff_t to_next;   /* bytes from this block of B to the one that is prefetched */
    } block;

    offsets moved;      /* see loop.h */
    bool spare_is_zero; /* the register that the epilogue borrows */
} generator;

static inline bool transposes_b(const generator *self)
{
    return self->copy.from_column != 0;
}

/* Whether blocks of B prefetch each other. */
static inline bool fetches_b(const generator *self)
{
    bool has_block_below = self->depth < self->problem->k && !gemm_tiles_fetch_own_b(self->way);
    return !self->run && (has_block_below || self->fetches_beside);
}

static inline bool is_last_block(const generator *self)
{
    return self->block.first + self->block.count == self->problem->k;
}

static inline bool fetches_addend_now(const generator *self)
{
    return self->fetches_addend && is_last_block(self);
}

static inline piece piece_at(const generator *self, size_t index)
{
    return index < self->whole_pieces
               ? (piece){.start = index * self->widest, .width = self->widest}
               : self->tail;
}

static inline x86_address address_of(const generator *self, int operand, ptrdiff_t offset)
{
    return address_after(&self->moved, operand, offset);
}

/* Of an operand whose rows are cut into pieces. */
static inline gemm_matrix strides_of(const generator *self, int operand)
{
    const gemm_problem *p = self->problem;
    return operand == B ? p->b : operand == C ? p->c : operand == BIAS ? p->bias : p->addend;
}

static inline x86_address address_in(const generator *self, int operand, size_t row, size_t byte)
{
    return address_of(self, operand,
                      (ptrdiff_t)row * strides_of(self, operand).row + (ptrdiff_t)byte);
}

static inline x86_address address_in_a(const generator *self, size_t row, size_t step)
{
    gemm_matrix a = self->problem->a;
    return address_of(self, A, (ptrdiff_t)row * a.row + (ptrdiff_t)step * a.column);
}

/* A tile's registers: an element of A, then `b_rows` rows of B, then `sets` of sums. Steps of k
 * take the sets in turn, where one set is too small to hide the latency of a multiply-add. */
typedef struct {
    size_t strip, top, rows, first_piece, pieces, sets, b_rows;
} tile;

enum { A_REGISTER, FIRST_B_REGISTER };
enum { TAIL_MASK = 1 };

static inline int b_register(const tile *at, size_t step, size_t j)
{
    return (int)(FIRST_B_REGISTER + step % at->b_rows * at->pieces + j);
}

static inline int sum_register(const tile *at, size_t set, size_t i, size_t j)
{
    return (int)(FIRST_B_REGISTER + at->b_rows * at->pieces + (set * at->rows + i) * at->pieces +
                 j);
}

/* On a CPU that has AVX-512. */
bool generator_prefers_avx2(const gemm_problem *problem, const gemm_tuning *tuning,
                            const tb_machine *machine);

/* Sets the pieces, the largest tile, the folding, and what is prefetched. */
void generator_choose_tiling(generator *self, const gemm_tuning *tuning, const tb_machine *machine);

/* The mr and nr that a CPU that follows strides asks for, or zeros. */
gemm_tuning generator_followed_tile(const generator *self, const gemm_tuning *tuning,
                                    const tb_machine *machine);

/* From where the pointers are set, to the last store. */
void generator_emit_product(generator *self);

#endif
