/* Whether a compiled kernel applies the epilogue itself, or leaves it to a second pass. */
#ifndef VARIANTS_GEMM_FINISHING_H
#define VARIANTS_GEMM_FINISHING_H

#include "variants/gemm/plan.h"

/* Whether C has many short rows with no gaps between them, which the second pass joins. */
static inline bool gemm_has_many_joined_rows(const gemm_problem *p)
{
    return p->m >= GEMM_JOINED_DOTS_ROWS && p->n <= GEMM_JOINED_COLUMNS &&
           p->c.row == (ptrdiff_t)p->n * p->c.column;
}

/* Dots finish at most four elements at a time, so long or joined rows are quicker in the second
 * pass. For short rows, that pass is also quicker than register tiles at adding an addend. */
static inline bool gemm_kernel_suits_epilogue(const gemm_plan *plan)
{
    const gemm_problem *p = &plan->problem;
    switch (plan->strategy) {
    case GEMM_DOTS: return p->n <= GEMM_FINISHED_DOTS_COLUMNS && !gemm_has_many_joined_rows(p);
    case GEMM_INTERLEAVED: return p->k >= plan->kernels->lanes;
    case GEMM_STREAMED:
    case GEMM_GENERATED: return false;
    default: return !p->has_addend || p->n > GEMM_JOINED_COLUMNS;
    }
}

/* Whether the addend, if there is one, has C's strides. */
static inline bool gemm_has_plain_addend(const gemm_problem *p)
{
    return !p->has_addend || (p->addend.row == p->c.row && p->addend.column == p->c.column);
}

/* A kernel needs a contiguous bias for the columns, and finds the addend by C's strides. */
static inline bool gemm_kernel_finishes(const gemm_plan *plan)
{
    const gemm_problem *p = &plan->problem;
    ptrdiff_t size = (ptrdiff_t)tb_size_of(p->type);
    bool has_plain_bias = p->bias.row == 0 && p->bias.column == size;
    if (plan->strategy == GEMM_PAIRED) /* which narrows its sums even without an epilogue */
        return p->c.column == size &&
               (!p->has_epilogue || (has_plain_bias && gemm_has_plain_addend(p)));
    return p->has_epilogue && !plan->stages_c && !plan->scatters_c && has_plain_bias &&
           gemm_has_plain_addend(p) && gemm_kernel_suits_epilogue(plan);
}

#endif
