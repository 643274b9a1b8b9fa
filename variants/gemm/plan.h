/* How a product will be computed: all that can be decided from its shapes and the machine. */
#ifndef VARIANTS_GEMM_PLAN_H
#define VARIANTS_GEMM_PLAN_H

#include "variants/gemm/crowding.h"
#include "variants/gemm/generate/generate.h"
#include "variants/gemm/problem.h"
#include "variants/gemm/tuning.h"

typedef struct {
    size_t m, n, k;
} gemm_sizes;

static const gemm_sizes gemm_uncut = {1, 1, 1}; /* as parts */

/* The cores of one last-level cache are a team. It has its own piece of C, and packs a panel of A,
 * MC x KC, together. Then its members take the blocks of B that go with that panel. */
typedef struct {
    size_t down, across; /* the teams, as a grid over C */
    size_t members;
    size_t mc, kc, nc;
    size_t row_parts; /* of a panel, where the blocks alone are too few to share */
} gemm_teams;

typedef struct {
    gemm_way_to_read way;
    /* The rest is for the special ways. */
    size_t depth;        /* of the blocks */
    bool has_whole_rows; /* or else they are narrower than a thread's part */
    size_t lead;         /* rows of B between a load and its prefetch, if the way is down */
} gemm_reading;

typedef struct {
    const gemm_kernels *kernels;
    gemm_problem problem;
    gemm_tuning tuning;
    bool swapped; /* the problem is the transpose of the one asked for: C' = B' A' */
    gemm_strategy strategy;
    gemm_multiply *multiply;
    gemm_reach reach;

    bool is_prepacked; /* all of B is packed beforehand, in panels as deep as K */
    bool tiles_pack;   /* the first strip of tiles packs a block of B, as it reads it */
    bool copies_a;     /* to give the kernel real, contiguous rows */
    bool stages_c;     /* for the same reason, the sums build up in a buffer */
    bool pads_c;       /* tiles fill that buffer's rows to whole vectors, and so can prefetch */
    bool scatters_c;   /* instead of staging C, dots store one element at a time */
    bool finishes;     /* a task's sums need the epilogue kernel to become output */
    bool tiles_finish; /* or else the kernel that multiplies applies the epilogue */
    bool peels;        /* B's last rows are a block of their own, so only their edge is packed */
    bool folds_edge;   /* of a B that is packed in pairs */
    bool is_tiny;      /* each product of the batch is one call of the kernel, on one thread */

    int threads;
    gemm_sizes parts; /* the pieces that each axis is cut into; one of each makes a task */
    gemm_sizes task;  /* the largest task */
    size_t tasks, tasks_per_claim;
    size_t depth; /* steps of k in a block; the last takes in a remainder of less than a vector */
    size_t band;  /* rows of a block that are copied, multiplied and finished together */
    gemm_teams teams; /* for GEMM_SHARED */

    /* For GEMM_GENERATED. */
    gemm_reading reading;
    bool copies_b;     /* to give its rows a better stride: in each task, unless `is_prepacked` */
    size_t share_rows; /* in all of a thread's tasks: of one product, or of a long batch */
    gemm_b_fetcher b_fetcher;
    bool fetches_beside;    /* a task's last block of B prefetches the next task's first */
    bool ascends_from_cuts; /* the tasks just above another thread's rows go from the bottom up */
} gemm_plan;

static inline size_t gemm_vector_bytes(const gemm_kernels *kernels)
{
    return kernels->lanes * kernels->real_size;
}

/* For rules that have not been timed with NEON, whose tiles are narrow too. */
static inline bool gemm_is_avx2(const gemm_kernels *kernels)
{
    return gemm_vector_bytes(kernels) == GEMM_AVX2_BYTES;
}

static inline bool gemm_has_narrow_tiles(const gemm_kernels *kernels)
{
    return kernels->tile_columns * kernels->real_size <= CACHE_LINE;
}

/* The bytes of a row of B that the widest generated tile spans. */
static inline size_t gemm_widest_tile(const gemm_kernels *kernels)
{
    return GEMM_MOST_NR * gemm_vector_bytes(kernels);
}

/* Whether the kernel copies B itself, into room for one panel. */
static inline bool gemm_kernel_packs(const gemm_plan *plan)
{
    return plan->strategy == GEMM_PANELWISE || plan->strategy == GEMM_INTERLEAVED;
}

/* Whether each task's copy of B is made by its generated code, and not by a compiled kernel. */
static inline bool gemm_code_transposes_b(const gemm_plan *plan)
{
    return plan->copies_b && !plan->is_prepacked && gemm_can_transpose_b(&plan->problem);
}

/* Whether that transposition may use AVX-512. It then gains up to 40% on a Zen 5, but reads so many
 * short columns at once that the hardware is slow to bring them from afar. */
static inline bool gemm_transposes_widely(const gemm_plan *plan)
{
    const gemm_problem *p = &plan->problem;
    return plan->tuning.follows_strides &&
           p->batch * p->n * p->k * plan->kernels->real_size <= GEMM_WIDE_COPY;
}

/* Whether generated code stores C through a transposition. Each task then has all of its rows. */
static inline bool gemm_code_stages_c(const gemm_plan *plan)
{
    return plan->strategy == GEMM_GENERATED && plan->stages_c;
}

/* Threads do not divide the rows of such a C, whose columns are short and contiguous. */
static inline bool gemm_stores_whole_columns(const gemm_plan *plan)
{
    return gemm_code_stages_c(plan) || plan->scatters_c;
}

/* Columns are cut at multiples of this. Whole panels would give threads uneven shares of a few long
 * dots, or of a narrow C that is staged or scattered, whose rows they cannot divide. */
static inline size_t gemm_column_unit(const gemm_plan *plan)
{
    const gemm_kernels *kernels = plan->kernels;
    if (plan->scatters_c || plan->strategy == GEMM_PAIRED_DOTS ||
        (plan->strategy == GEMM_DOTS && plan->problem.m <= GEMM_NARROW_DOT_ROWS))
        return GEMM_DOT_COLUMNS;
    bool has_short_rows = plan->problem.n * kernels->real_size < GEMM_FINELY_CUT_ROW;
    return gemm_code_stages_c(plan) && has_short_rows ? CACHE_LINE / kernels->real_size
                                                      : kernels->tile_columns;
}

/* Likewise for k. */
static inline size_t gemm_step_unit(const gemm_plan *plan)
{
    return plan->strategy == GEMM_PAIRED ? GEMM_FOLDED_STEPS : 1;
}

static inline bool gemm_is_b_within(const gemm_problem *p, size_t sixteenths_of_l2,
                                    const tb_machine *machine)
{
    return gemm_span_of_b(p) <= machine->l2 * sixteenths_of_l2 / 16;
}

/* Whether B stays in L2 while any number of rows pass over it. Shallow tiles, which gain least by
 * packing, allow a larger one. */
static inline bool gemm_is_b_small(const gemm_problem *p, const tb_machine *machine)
{
    return gemm_is_b_within(
        p, p->k < GEMM_PREFETCHING_KC ? GEMM_UNBLOCKED_B_IN_L2 : GEMM_GENERATED_B_IN_L2, machine);
}

/* On a Sapphire Rapids, tiles that prefetch down a B in L2 reach the peak even if its rows are
 * unaligned. A copy then pays only for a tall A, and only if B is deep or fills most of L2. */
static inline bool gemm_goes_down_in_place(const gemm_problem *p, const gemm_tuning *tuning,
                                           const tb_machine *machine)
{
    if (!gemm_waits_only_for_l2(tuning) || gemm_pitch(p->b) <= GEMM_NARROW_ROW ||
        gemm_span_of_b(p) <= machine->l1)
        return false;
    return p->m <= GEMM_TILES_PACK_ROWS
               ? gemm_is_b_within(p, GEMM_UNCUT_B_IN_L2, machine)
               : p->k <= GEMM_FAR_C_K && gemm_is_b_within(p, GEMM_UNBLOCKED_B_IN_L2, machine);
}

/* Whether even a shallow block of the matrix is crowded. */
static inline bool gemm_crowds_badly(gemm_matrix matrix)
{
    return gemm_is_crowded(matrix, GEMM_FEW_ROWS_KC);
}

/* Whether more of the first rows fall in one set than any L1 has ways. */
static inline bool gemm_is_in_one_set(gemm_matrix matrix, size_t rows)
{
    return gemm_crowding(matrix, least(rows, GEMM_FEW_ROWS_KC)) > GEMM_FOLLOWED_WAYS;
}

static inline bool gemm_is_b_in_one_set(const gemm_problem *p)
{
    return gemm_is_in_one_set(p->b, p->k);
}

/* Whether rows all fall in one set though they are unaligned, as when N is 1023 or 1025. A tile
 * then needs two lines of each. */
static inline bool gemm_straddles_one_set(gemm_matrix matrix)
{
    return !gemm_has_aligned_rows(matrix) &&
           gemm_crowding(matrix, GEMM_FEW_ROWS_KC) == GEMM_FEW_ROWS_KC;
}

/* Whether narrow tiles do best to take so many rows of B as one block. */
static inline bool gemm_is_b_shallow(const gemm_problem *p, const gemm_kernels *kernels,
                                     size_t rows)
{
    return gemm_has_narrow_tiles(kernels) && rows <= GEMM_UNBLOCKED_K &&
           !gemm_is_crowded(p->b, rows);
}

/* Each row of a block of B is a stream, and the hardware follows only so many. That counts when
 * narrow tiles take a line from each in turn, and have few rows of A to keep them busy. Returns the
 * depth that this allows, or 0 where it does not count. */
static inline size_t gemm_streams_for(size_t rows_of_a)
{
    return rows_of_a < GEMM_FAR_STREAMED_ROWS ? GEMM_THIN_KC
           : rows_of_a <= GEMM_FEW_ROWS       ? GEMM_FEW_ROWS_KC
                                              : 0;
}

/* So many whole rows of B fit in L1 beside the next block. Few rows of A take fewer. */
static inline size_t gemm_rows_for_l1(const gemm_problem *p, const tb_machine *machine)
{
    return least(p->m * machine->l1 / GEMM_L1_PER_ROW_OF_A, machine->l1 / GEMM_L1_PER_PANEL) /
           most(1, gemm_pitch(p->b));
}

/* Of A, B and C together, in all the batch. */
static inline size_t gemm_bytes_of_operands(const gemm_problem *p)
{
    return p->batch * ((p->m + p->n) * p->k + p->m * p->n) * tb_size_of(p->type);
}

static inline bool gemm_fits_l3(const gemm_problem *p, const tb_machine *machine)
{
    return gemm_bytes_of_operands(p) <= machine->l3;
}

/* Whether a batch exceeds L2, though the next product's B fits there beside the one in use. Narrow
 * tiles then prefetch from each product into the next. With up to three rows, they have no time to
 * spare for that unless the batch is far. A CPU that follows strides gains only in a far batch too,
 * and only with a B that fits L1, unless the batch exceeds L3. */
static inline bool gemm_is_batch_long(const gemm_problem *p, const gemm_tuning *tuning,
                                      const tb_machine *machine)
{
    bool is_narrow = gemm_has_narrow_tiles(gemm_kernels_for(p->type, machine));
    size_t l2s = is_narrow && p->m >= GEMM_FAR_STREAMED_ROWS ? 1 : GEMM_FAR_B_IN_L2S;
    size_t largest_b = is_narrow || !gemm_fits_l3(p, machine) ? machine->l2 / 4 : machine->l1;
    return p->batch_adjoins && (is_narrow || tuning->follows_strides) &&
           gemm_bytes_of_operands(p) > l2s * machine->l2 && gemm_span_of_b(p) <= largest_b;
}

/* Whether each task is a whole product of such a batch. */
static inline bool gemm_runs_through_batch(const gemm_plan *plan, const tb_machine *machine)
{
    return plan->tasks == plan->problem.batch &&
           gemm_is_batch_long(&plan->problem, &plan->tuning, machine);
}

/* Of the elements in all the batch, without any gaps. */
static inline size_t gemm_bytes_of_b(const gemm_problem *p)
{
    return p->batch * p->n * p->k * tb_size_of(p->type);
}

/* Whether B comes from memory, or from a last-level cache so large that it is hardly quicker. */
static inline bool gemm_is_b_far(const gemm_problem *p, const tb_machine *machine)
{
    return gemm_bytes_of_b(p) > least(machine->l3 / 2, GEMM_FAR_B_IN_L2S * machine->l2);
}

static inline bool gemm_is_a_far(const gemm_problem *p, const tb_machine *machine)
{
    gemm_problem transposed = gemm_transposed_problem(*p);
    return gemm_is_b_far(&transposed, machine);
}

/* Whether even deep tiles would wait for B, on a CPU that waits for L2. */
static inline bool gemm_is_b_late(const gemm_problem *p, const tb_machine *machine)
{
    return gemm_span_of_b(p) > GEMM_LATE_IN_L2S * machine->l2;
}

/* Whether B is found in L3, at the farthest, unless other programs take it. */
static inline bool gemm_is_b_in_l3(const gemm_problem *p, const tb_machine *machine)
{
    return p->batch * gemm_span_of_b(p) <= machine->l3 / 2;
}

/* Whether B is so small a part of L3 that other programs seldom evict it. */
static inline bool gemm_is_b_resident(const gemm_problem *p, const tb_machine *machine)
{
    return gemm_bytes_of_b(p) <= machine->l3 / GEMM_L3_PER_RESIDENT;
}

/* Whether C is found in L3, at the farthest, in every call. Narrow tiles prefetch even a near C,
 * and so can afford to miss more often. */
static inline bool gemm_is_c_near(const gemm_problem *p, const tb_machine *machine)
{
    bool is_fetched = gemm_has_narrow_tiles(gemm_kernels_for(p->type, machine));
    return p->batch * p->m * gemm_pitch(p->c) <=
           machine->l3 * (is_fetched ? GEMM_FETCHED_C_IN_L3 : GEMM_NEAR_C_IN_L3) / 16;
}

/* Generated code uses one block of B while it prefetches the next. */
static inline bool gemm_blocks_overflow_l1(size_t row_bytes, size_t depth,
                                           const tb_machine *machine)
{
    return 2 * depth * row_bytes > machine->l1;
}

/* Whether generated code finds this part's B in L2 in every call. */
static inline bool gemm_b_stays_in_l2(const gemm_plan *plan, gemm_sizes part,
                                      const tb_machine *machine)
{
    return part.k * part.n * plan->kernels->real_size <= machine->l2 * GEMM_UNBLOCKED_B_IN_L2 / 16;
}

/* Whether generated code gains nothing by prefetching B in blocks. A CPU that follows strides
 * fetches B during the first strip of tiles, and nothing during the others. That is enough if there
 * are no others, or B is small, or near and so narrow that it is read in order. A tall strip has
 * many streams of C, and so can afford only a few of B. */
static inline bool gemm_takes_b_whole(const gemm_plan *plan, gemm_sizes part,
                                      const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    size_t size = plan->kernels->real_size;
    bool is_walkable = p->n * size <= GEMM_NARROW_ROW ||
                       part.k * part.n * size <= machine->l2 * GEMM_FOLLOWED_B_IN_L2 / 16;
    bool is_one_strip =
        p->m <= GEMM_ONE_STRIP_ROWS || (gemm_suits_one_tall_strip(p) && p->k <= GEMM_THIN_KC);
    return gemm_b_stays_in_l2(plan, part, machine) ||
           (plan->tuning.follows_strides &&
            (is_one_strip || (is_walkable && !gemm_is_b_far(p, machine))));
}

/* Where walking down B costs nothing, its blocks can be narrow and deep, and C is seldom loaded.
 * They are twice as deep, and half as wide, if then one block takes all of k. Few rows of A wait
 * for a far B, whose long rows come quicker if a block has fewer of them. */
static inline gemm_sizes gemm_followed_block(const gemm_plan *plan, gemm_sizes part,
                                             const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    bool waits = gemm_is_b_far(p, machine) && part.m <= GEMM_FAR_FOLLOWED_ROWS &&
                 gemm_pitch(p->b) > GEMM_FOLLOWED_ROW;
    size_t blocks = divide_up(part.k, GEMM_FOLLOWED_KC), stretch = blocks == 2 ? 2 : 1;
    return (gemm_sizes){part.m, GEMM_FOLLOWED_RUN / plan->kernels->real_size / stretch,
                        waits && blocks > 2 ? GEMM_FAR_FOLLOWED_KC : stretch * GEMM_FOLLOWED_KC};
}

/* Dots read all of A for every four columns of B. A CPU that follows many streams fetches B nearly
 * as quickly in short runs, so there A is cut into blocks that stay in L1, unless one strip waits
 * for a B in memory. Returns their depth, or 0 if A is left whole. */
static inline size_t gemm_dots_depth(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    size_t size = plan->kernels->real_size,
           depth = most(GEMM_DOTS_RUN, machine->l1 / (p->m + GEMM_DOTS_COLUMNS_IN_L1)) / size;
    bool is_in_memory = tb_size_of(p->type) == size && p->n * p->k * size > machine->l3 / 2;
    bool pays = p->m > (is_in_memory ? GEMM_ONE_STRIP_ROWS : GEMM_MEMORY_BOUND_ROWS) &&
                p->n >= GEMM_BLOCKED_DOTS_COLUMNS && p->k > depth;
    return plan->strategy == GEMM_DOTS && gemm_follows_many_streams(&plan->tuning) && pays ? depth
                                                                                           : 0;
}

/* Where k is shared, the partial sums are added up in pieces of a row and a panel. */
static inline size_t gemm_adding_threads(const gemm_plan *plan, size_t threads)
{
    return least(threads,
                 most(plan->problem.m, divide_up(plan->problem.n, plan->kernels->tile_columns)));
}

#endif
