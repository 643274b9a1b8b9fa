/* Machine code for one product with every length and stride a constant in
 * it. A call then costs next to nothing beyond its arithmetic, and the register tile can have any
 * shape. */
#ifndef VARIANTS_GEMM_GENERATE_GENERATE_H
#define VARIANTS_GEMM_GENERATE_GENERATE_H

#include "variants/gemm/crowding.h"
#include "variants/gemm/problem.h"
#include "variants/gemm/tuning.h"

/* `copy` is room for B, if the code transposes that. What is not used may be anything. */
typedef tb_status gemm_function(const void *a, const void *b, void *c, const void *bias,
                                const void *addend, void *copy);

/* On x86-64 with AVX2, for f32 or f64 with contiguous rows of B and C. The rows of a bias or an
 * addend must be contiguous too, or else have one value. */
bool gemm_can_generate(const gemm_problem *problem, const tb_machine *machine);

/* Whether B has contiguous columns, which the code can copy into rows before it multiplies. */
bool gemm_can_transpose_b(const gemm_problem *problem);

/* With AVX-512, a row's last few columns may take several steps of k at once. This estimates the
 * turns of an FMA unit that are saved. */
double gemm_turns_saved_by_folding(const gemm_problem *problem, const gemm_tuning *tuning);

/* On a CPU that follows strides, a shallow product whose addend is far gets short tiles. They
 * prefetch only that addend, and leave C to the hardware. */
static inline bool gemm_streams_addend(const gemm_problem *p, size_t rows,
                                       const gemm_tuning *tuning, const tb_machine *machine)
{
    return tuning->follows_strides && p->k <= GEMM_FAR_C_K && gemm_is_addend_far(p, rows, machine);
}

/* On a CPU that waits for L2, whether so many rows of C keep even a deep tile waiting. A store that
 * straddles two lines waits for both. */
static inline bool gemm_is_c_late(const gemm_problem *p, size_t rows, const tb_machine *machine)
{
    return rows * gemm_pitch(p->c) >
           (gemm_has_aligned_rows(p->c) ? GEMM_LATE_IN_L2S * machine->l2 : machine->l2 / 2);
}

/* Whether runs of so many bytes, a stride apart, are worth prefetching as one, gaps and all. */
static inline bool gemm_nearly_adjoin(ptrdiff_t stride, size_t run)
{
    return stride >= (ptrdiff_t)run && (size_t)stride - run <= least(run, GEMM_FETCHED_GAP);
}

/* What prefetches a B that the code transposes, or that is one of a long batch. */
typedef enum {
    GEMM_NO_FETCHER,
    GEMM_COPY_FETCHES, /* a little ahead of itself; see gemm_fetches_columns */
    GEMM_TILES_FETCH,  /* the next task's part, which follows this one's in memory */
} gemm_b_fetcher;

/* How one product fits among the tasks of a thread. */
typedef struct {
    size_t depth;        /* steps of k in a block */
    size_t share_rows;   /* of A and C in all those tasks; they tell whether these stay in L2 */
    bool fetches_beside; /* the last block of B prefetches the first of the task to its right */
    bool c_is_near;      /* all of it, and not just this thread's rows, stays in L3 */
    gemm_way_to_read way;
    size_t down_lead; /* rows of B between a load and its prefetch, down or in stages */
    /* If not 0, the code is given a B with so many bytes between its contiguous columns. The
     * problem's B is then the copy. */
    ptrdiff_t given_b_column;
    gemm_b_fetcher b_fetcher;
    bool transposes_widely; /* it may use AVX-512 for that B */
} gemm_blocking;

/* The code is in the machine's scratch memory. NULL where that cannot be made executable. */
gemm_function *gemm_generate(const gemm_problem *problem, gemm_blocking blocking,
                             const gemm_tuning *tuning, const tb_machine *machine);

/* Where code that is a call's whole work finds its operands. */
typedef struct {
    bool swaps;       /* A is the second input, and B the first */
    bool b_is_packed; /* beforehand */
    void *copy;
} gemm_entry;

typedef tb_status gemm_whole_call(const void *first, const void *second, void *out,
                                  const tb_call *call);

/* Likewise. Calling this, without a driver between, saves a third of a tiny product's time. */
gemm_whole_call *gemm_generate_whole(const gemm_problem *problem, gemm_blocking blocking,
                                     gemm_entry entry, const gemm_tuning *tuning,
                                     const tb_machine *machine);

/* A C with contiguous columns can be staged: computed in a buffer, which other code transposes. */
bool gemm_can_unstage_c(const gemm_problem *problem);

typedef void gemm_unstaging(void *c, const void *buffer);

/* The problem's C is that buffer, and has at least two columns. */
gemm_unstaging *gemm_generate_unstaging(const gemm_problem *problem, ptrdiff_t c_column,
                                        const tb_machine *machine);

/* Whether a shallow product is best computed as one strip of tall tiles, on a CPU that follows
 * strides. That reads B only once, and so is worth it if B exceeds L1. It still pays
 * where the rows of C crowd just enough to make two strips of it. */
static inline bool gemm_suits_one_tall_strip(const gemm_problem *p)
{
    return p->m <= GEMM_TALL_STRIP_ROWS && p->k >= GEMM_LEAST_TALL_STRIP_K && p->k < GEMM_DOWN_K &&
           !p->has_epilogue && !gemm_is_crowded(p->b, p->k) && !gemm_is_crowded(p->c, GEMM_MOST_MR);
}

#endif
