/* What the rules for each kind of CPU share. */
#ifndef VARIANTS_GEMM_READING_WAYS_H
#define VARIANTS_GEMM_READING_WAYS_H

#include "variants/gemm/plan.h"

/* Each is for a B that exceeds L1. */
gemm_reading gemm_narrow_reading(const gemm_problem *p, const tb_machine *machine);
gemm_reading gemm_followed_reading(const gemm_problem *p, const tb_machine *machine);
gemm_reading gemm_fetched_reading(const gemm_problem *p, const gemm_tuning *tuning,
                                  const tb_machine *machine);

/* For wide tiles and a few rows of A. */
gemm_reading gemm_shallow_reading(const gemm_problem *p, const tb_machine *machine);

static const gemm_reading plainly = {.way = GEMM_READS_PLAINLY};

static inline gemm_reading down(size_t depth, bool has_whole_rows, size_t lead)
{
    return (gemm_reading){GEMM_READS_DOWN, depth, has_whole_rows, lead};
}

static inline gemm_reading in_stages(size_t depth)
{
    return (gemm_reading){GEMM_READS_IN_STAGES, depth, false, GEMM_DOWN_LEAD};
}

static inline gemm_reading along(size_t depth)
{
    return (gemm_reading){GEMM_READS_ALONG, depth, true, 0};
}

/* Of B's first rows, how many compete for one set of L1. */
static inline size_t crowd_in(const gemm_problem *p, size_t rows)
{
    return gemm_crowding(p->b, least(p->k, rows));
}

static inline bool is_b_crowded(const gemm_problem *p)
{
    return gemm_is_crowded(p->b, least(p->k, GEMM_LEAST_KC));
}

static inline bool can_one_tile_span(const gemm_problem *p, const tb_machine *machine)
{
    return p->n * tb_size_of(p->type) <= gemm_widest_tile(gemm_kernels_for(p->type, machine));
}

/* Whether B leaves L2, and each of its rows is long enough to be a stream. */
static inline bool has_long_streams(const gemm_problem *p, const tb_machine *machine)
{
    return p->n * tb_size_of(p->type) > GEMM_ORDERED_ROW &&
           !gemm_is_b_within(p, GEMM_UNBLOCKED_B_IN_L2, machine);
}

#endif
