#include "variants/gemm/cost.h"

#include <math.h>

enum {
    FMA_LATENCY = 4,
    SHARED_LINE = 64,   /* to take a cache line from another core */
    FORK = 3000,        /* to start other threads and wait for them... */
    PER_THREAD = 300,   /* ...and for each of them besides */
    BLOCK_COLUMNS = 256 /* roughly; A is read again for each block of columns */
};

gemm_sizes gemm_largest_part(const gemm_plan *plan, gemm_sizes parts)
{
    const gemm_problem *p = &plan->problem;
    size_t panel = plan->kernels->tile_columns;
    return (gemm_sizes){divide_up(p->m, parts.m),
                        least(p->n, round_up(divide_up(p->n, parts.n), panel)),
                        divide_up(p->k, parts.k)};
}

/* ---- One core ------------------------------------------------------------------------------ */

static double vectors_in(const gemm_plan *plan, size_t rows, size_t columns)
{
    return (double)rows * (double)divide_up(columns, plan->kernels->lanes);
}

/* Packing moves whole vectors, transposes squares of them, or else gathers single elements. */
static double pack_cycles(const gemm_plan *plan, gemm_matrix matrix, size_t rows, size_t columns)
{
    ptrdiff_t size = (ptrdiff_t)tb_size_of(plan->problem.type);
    size_t lanes = plan->kernels->lanes;
    if (matrix.column == size)
        return 2 * vectors_in(plan, rows, columns);
    if (matrix.row == size && rows > 1)
        return (least(rows, columns) < lanes ? 8 : 3) *
               vectors_in(plan, round_up(rows, lanes), columns);
    return 2 * (double)rows * (double)columns;
}

static double kernel_cycles(const gemm_plan *plan, gemm_sizes part)
{
    double k = (double)part.k, c_vectors = vectors_in(plan, part.m, part.n);
    if (plan->strategy == GEMM_DOTS) /* in fours, each of which ends in a sum across lanes */
        return (double)round_up(part.n, 4) *
                   (0.6 * vectors_in(plan, part.m, part.k) + 2 * (double)part.m + 1) +
               vectors_in(plan, part.n, part.k);
    double strips = (double)divide_up(part.m, plan->kernels->tile_rows);
    double ragged_stores = part.n % plan->kernels->lanes ? 3 * (double)part.m : 0;
    return fmax(c_vectors / 2, (c_vectors <= 4 * strips ? 2.5 : FMA_LATENCY) * strips) * k +
           c_vectors + ragged_stores + vectors_in(plan, part.k, part.n);
}

/* Likewise, from the staged sums to the output. */
static double unstage_cycles(const gemm_plan *plan, size_t rows, size_t columns)
{
    const gemm_problem *p = &plan->problem;
    if (p->c.column == (ptrdiff_t)tb_size_of(p->type))
        return 3 * vectors_in(plan, rows, columns);
    if (p->c.row == (ptrdiff_t)tb_size_of(p->type) && rows >= plan->kernels->lanes)
        return 8 * vectors_in(plan, columns, rows) + 24 * (double)columns;
    return 2 * (double)rows * (double)columns;
}

double gemm_cycles(const gemm_plan *plan, gemm_sizes parts)
{
    const gemm_problem *p = &plan->problem;
    gemm_sizes part = gemm_largest_part(plan, parts);
    double cycles = kernel_cycles(plan, part) + vectors_in(plan, part.m, part.k);
    if (plan->strategy == GEMM_PACKED)
        cycles += pack_cycles(plan, p->b, part.k, part.n);
    if (plan->strategy == GEMM_STREAMED && parts.n > 1) /* each row starts a stream afresh */
        cycles += 16 * (double)part.k;
    if (plan->copies_a)
        cycles +=
            pack_cycles(plan, p->a, part.m, part.k) * (double)divide_up(part.n, BLOCK_COLUMNS);
    if (plan->stages_c)
        cycles += unstage_cycles(plan, part.m, part.n);
    return cycles;
}

/* ---- Many cores ---------------------------------------------------------------------------- */

/* Threads share nothing but the output. Cutting m packs B again, and cutting n reads A again, which
 * the pieces' own cycles show. Here is the rest. */
static double shared_cycles(const gemm_plan *plan, gemm_sizes parts, size_t threads)
{
    const gemm_problem *p = &plan->problem;
    size_t tasks = p->batch * parts.m * parts.n * parts.k;
    double cycles = gemm_cycles(plan, parts) * (double)divide_up(tasks, threads);
    if (threads > 1)
        cycles += FORK + PER_THREAD * (double)threads;
    if (parts.n > 1) /* a line of each row may lie on the cut */
        cycles += SHARED_LINE * (double)divide_up(p->m, parts.m);
    if (parts.k > 1) /* one thread adds up the partial sums, several lines at a time */
        cycles += SHARED_LINE / 4.0 * (double)parts.k * vectors_in(plan, p->m, p->n);
    return cycles;
}

void gemm_share_among_threads(gemm_plan *plan, size_t threads)
{
    const gemm_problem *p = &plan->problem;
    gemm_sizes limit = {p->m, divide_up(p->n, plan->kernels->tile_columns),
                        p->batch > 1 ? 1 : most(1, p->k / plan->kernels->lanes)};
    plan->parts = (gemm_sizes){1, 1, 1};
    plan->threads = 1;
    double best = shared_cycles(plan, plan->parts, 1);

    /* Beyond the square root, another thread costs more than it saves. */
    threads = least(threads, (size_t)sqrt(best / PER_THREAD));
    for (size_t k = 1; k <= least(limit.k, threads); k++)
        for (size_t m = 1; m <= least(limit.m, threads / k); m++)
            for (size_t n = 1; n <= least(limit.n, threads / k / m); n++) {
                gemm_sizes parts = {m, n, k};
                size_t used = least(threads, p->batch * m * n * k);
                double cycles = shared_cycles(plan, parts, used);
                if (cycles < best) {
                    best = cycles;
                    plan->parts = parts;
                    plan->threads = (int)used;
                }
            }
}
