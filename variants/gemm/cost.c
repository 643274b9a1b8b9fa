#include "variants/gemm/cost.h"

#include <math.h>

#include "variants/gemm/finishing.h"
#include "variants/gemm/generate/generate.h"
#include "variants/gemm/interleaving.h"
#include "variants/gemm/pieces.h"

gemm_sizes gemm_largest_part(const gemm_plan *plan, gemm_sizes parts)
{
    const gemm_problem *p = &plan->problem;
    return (gemm_sizes){divide_up(p->m, parts.m),
                        least(p->n, round_up(divide_up(p->n, parts.n), gemm_column_unit(plan))),
                        least(p->k, round_up(divide_up(p->k, parts.k), gemm_step_unit(plan)))};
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
        return (3 + (double)lanes / 8) * vectors_in(plan, round_up(rows, lanes), columns);
    return 2 * (double)rows * (double)columns;
}

/* A generated transposition is priced by AVX2's vectors, even if it has wider ones. It is slower
 * where the B that it reads does not stay in L1, unless the columns are so short that their lines
 * come in order. */
static double transposing_cycles(const gemm_plan *plan, gemm_sizes part)
{
    enum { VECTOR = 32 };
    size_t size = plan->kernels->real_size, vectors = part.k * divide_up(part.n * size, VECTOR);
    bool is_near = vectors * VECTOR <= GEMM_NEAR_COPY || part.k * size < CACHE_LINE;
    bool is_wide = gemm_transposes_widely(plan) && gemm_fills_wide_patch(part.k, part.n, size);
    return (is_wide ? 0.75 : 1) * (is_near ? 2 : 3.2) * (double)vectors + GEMM_TRANSPOSING_CYCLES;
}

/* Of generated code's copy of B. Its own transposition is taken to be no slower than packing. */
static double copying_b_cycles(const gemm_plan *plan, gemm_sizes part)
{
    double packing = pack_cycles(plan, plan->problem.b, part.k, part.n);
    return gemm_code_transposes_b(plan) ? fmin(packing, transposing_cycles(plan, part)) : packing;
}

/* Tiles that convert their A do so in short runs, which come no quicker than a transposed B. */
static double copying_cycles(const gemm_plan *plan, gemm_sizes part)
{
    bool converts =
        plan->strategy == GEMM_PACKED && tb_size_of(plan->problem.type) < plan->kernels->real_size;
    return fmax(pack_cycles(plan, plan->problem.a, part.m, part.k),
                converts ? 6 * vectors_in(plan, part.m, part.k) : 0);
}

/* Of generated code with AVX-512, for a vector of C and a step of k. Some CPUs run more of the
 * narrower vectors that a short row takes. On others, a lone vector waits for the loads of A. */
static double wide_step_cycles(const gemm_plan *plan, size_t columns)
{
    if (plan->tuning.halves_vectors)
        return 2 * columns <= plan->kernels->lanes ? 0.35 : 0.5;
    if (plan->tuning.waits_for_l2 && columns <= plan->kernels->lanes)
        return plan->tuning.loads_slowly && 2 * columns > plan->kernels->lanes ? 0.8 : 0.5;
    return columns <= plan->kernels->lanes ? 0.58 : 0.5;
}

/* Likewise with AVX2. A row that is shorter than a vector is loaded in two halves, unless its
 * length is a power of two. That is not counted against an A that may come from memory, where the
 * other plans are a quarter slower. They gain least with seven columns. */
static double narrow_step_cycles(const gemm_plan *plan, gemm_sizes part)
{
    bool is_halved = part.n < plan->kernels->lanes && (part.n & (part.n - 1)) != 0;
    size_t near = part.n == 7 ? GEMM_SMALL_A : GEMM_CACHED_A;
    bool is_a_near = part.m * part.k * plan->kernels->real_size <= near;
    return is_halved && (part.n == 3 || is_a_near) ? 0.66 : 0.5;
}

static double generated_cycles(const gemm_plan *plan, gemm_sizes part)
{
    gemm_problem piece = plan->problem;
    piece.m = part.m, piece.n = part.n, piece.k = part.k;
    double c_vectors = vectors_in(plan, part.m, part.n), turns = c_vectors * (double)part.k;
    double arithmetic = gemm_has_narrow_tiles(plan->kernels)
                            ? narrow_step_cycles(plan, part) * turns
                            : wide_step_cycles(plan, part.n) *
                                  (turns - gemm_turns_saved_by_folding(&piece, &plan->tuning));
    return arithmetic + c_vectors + 0.5 * vectors_in(plan, part.k, part.n);
}

/* Of one group of steps. Permutations pack B if its rows are contiguous, and fewer of them if they
 * adjoin. Contiguous columns take a load each. Otherwise B moves element by element. */
static double interleaving_cycles(const gemm_plan *plan, size_t columns, size_t steps)
{
    gemm_matrix b = plan->problem.b;
    ptrdiff_t size = (ptrdiff_t)plan->kernels->real_size;
    double vectors = vectors_in(plan, 1, columns * steps);
    if (b.column == size)
        return vectors * (b.row == (ptrdiff_t)columns * size ? 1 + vectors : (double)steps);
    return b.row == size ? 2 * (vectors + (double)columns) : 0.6 * (double)(steps * columns);
}

/* A lone vector across B waits for the loads of A. Each vector of sums ends in shuffles, and in
 * more of them if it has spare lanes. */
static double form_cycles(const gemm_plan *plan, gemm_sizes part, gemm_interleaving form,
                          double a_load_cycles)
{
    double vectors = (double)form.vectors, groups = (double)divide_up(part.k, form.steps);
    double row = groups * fmax(0.75, 0.53 * vectors + a_load_cycles) +
                 (part.n % form.columns ? 2.5 : 1.5) * vectors;
    return (double)round_up(part.m, gemm_shortest_tile(form)) * row +
           groups * interleaving_cycles(plan, part.n, form.steps) + GEMM_INTERLEAVING_CYCLES;
}

/* The other strategies' estimates are fitted against the tall form's. */
static double interleaved_cycles(const gemm_plan *plan, gemm_sizes part)
{
    return form_cycles(plan, part, gemm_tall_form(part.n, part.k, plan->kernels->lanes), 0);
}

/* K must fill two vectors, and the gain must pay for twice as many tiles. */
bool gemm_is_broad_form_quicker(const gemm_plan *plan)
{
    const gemm_problem *p = &plan->problem;
    size_t lanes = plan->kernels->lanes;
    if (!plan->tuning.repeats_slowly || !gemm_has_broad_form(p->n, lanes) || p->k < 2 * lanes)
        return false;
    gemm_sizes all = {p->m, p->n, p->k};
    return form_cycles(plan, all, gemm_broad_form(p->n, lanes), 0) + GEMM_INTERLEAVING_CYCLES <
           form_cycles(plan, all, gemm_tall_form(p->n, p->k, lanes), GEMM_REPEATING_CYCLES);
}

/* Each vector of padded rows takes three shuffles. With AVX2, those across its halves are slow. */
static double short_rows_cycles(const gemm_plan *plan, gemm_sizes part)
{
    double cycles = !gemm_has_narrow_tiles(plan->kernels)                ? 1.5
                    : gemm_short_rows_move(part.k, plan->kernels->lanes) ? 4.7
                                                                         : 2.8;
    return cycles * vectors_in(plan, gemm_padded_steps(part.k), part.m);
}

/* Unless A is copied in blocks, dots bring all of it from L2 again for every four columns. With
 * many rows, that holds back a CPU that follows strides. */
static bool dots_reread_a(const gemm_plan *plan, gemm_sizes part)
{
    return plan->tuning.follows_strides && !plan->copies_a && part.m > GEMM_REREAD_ROWS &&
           part.n > GEMM_DOT_COLUMNS && part.m * part.k * plan->kernels->real_size > GEMM_SMALL_A;
}

/* Columns are priced in whole tiles, though one or two leftovers cost less. Each dot ends in a sum
 * across lanes. Narrow tiles reach the peak in one or two strips that are full or nearly so, and
 * then hide less of that sum. More rows come near it, unless B needs converting, or its columns are
 * short, or too long for a tile's to stay in L1. */
static double dots_cycles(const gemm_plan *plan, gemm_sizes part)
{
    bool is_tall =
        part.m <= GEMM_TWO_STRIP_ROWS &&
        gemm_has_tall_dots(gemm_vector_bytes(plan->kernels), part.m, part.k / plan->kernels->lanes);
    bool is_at_peak = is_tall || (gemm_has_narrow_tiles(plan->kernels) &&
                                  (part.m == 3 || part.m == 5 || part.m == 6));
    size_t column = part.k * plan->kernels->real_size;
    bool is_near_peak = gemm_is_avx2(plan->kernels) && part.m > GEMM_TWO_STRIP_ROWS &&
                        tb_size_of(plan->problem.type) == plan->kernels->real_size &&
                        column > GEMM_SHORT_COLUMN && column <= (size_t)2 * PAGE;
    double vectors = vectors_in(plan, 1, part.k),
           dot = is_at_peak ? 0.5 * vectors + 2.75 : (is_near_peak ? 0.6 : 0.65) * vectors + 2;
    double cycles = (double)round_up(part.n, is_tall ? 3 : 4) * (dot * (double)part.m + 1) +
                    vectors_in(plan, part.n, part.k);
    return cycles * (dots_reread_a(plan, part) ? GEMM_REREADING_MARGIN : 1);
}

static double kernel_cycles(const gemm_plan *plan, gemm_sizes part)
{
    double k = (double)part.k, c_vectors = vectors_in(plan, part.m, part.n);
    if (plan->strategy == GEMM_DOTS)
        return dots_cycles(plan, part);
    if (plan->strategy == GEMM_INTERLEAVED)
        return (part.k < plan->kernels->lanes ? short_rows_cycles : interleaved_cycles)(plan, part);
    if (plan->strategy == GEMM_GENERATED)
        return generated_cycles(plan, part);
    double strips = (double)divide_up(part.m, plan->kernels->tile_rows);
    double ragged_stores = part.n % plan->kernels->lanes ? 3 * (double)part.m : 0;
    return fmax(c_vectors / 2, (c_vectors <= 4 * strips ? 2.5 : GEMM_FMA_LATENCY) * strips) * k +
           c_vectors + ragged_stores + vectors_in(plan, part.k, part.n);
}

/* Cycles to move the staged sums to the output: by vectors, by transposing, or one by one. Packed
 * tiles transpose a band at a time, and so store in shorter runs. */
static double unstage_cycles(const gemm_plan *plan, size_t rows, size_t columns)
{
    const gemm_problem *p = &plan->problem;
    if (p->c.column == (ptrdiff_t)tb_size_of(p->type))
        return 3 * vectors_in(plan, rows, columns);
    size_t lanes = plan->kernels->lanes;
    bool has_columns = p->c.row == (ptrdiff_t)tb_size_of(p->type);
    double transposed = vectors_in(plan, round_up(columns, lanes), rows);
    if (has_columns && gemm_is_avx2(plan->kernels) && 2 * rows > lanes)
        return (plan->strategy == GEMM_PACKED ? 14 : 10) * transposed;
    if (has_columns && rows >= lanes)
        return 8 * transposed + 24 * (double)columns;
    return 2 * (double)rows * (double)columns;
}

/* Cycles for generated code to transpose one column of the staged sums. The figures are fitted to a
 * Zen 3 and a Zen 5. Wide vectors cost more, since the transposition has AVX2's on any CPU. */
static double column_unstage_cycles(const gemm_plan *plan, size_t rows)
{
    size_t lanes = plan->kernels->lanes;
    if (!gemm_has_narrow_tiles(plan->kernels))
        return 2 + 4.5 * (double)rows / (double)lanes;
    bool has_waiting_tiles = 2 * rows < lanes; /* so few rows do not hide their loads */
    return has_waiting_tiles ? 3 : 2 * vectors_in(plan, 1, rows);
}

/* To start a stream afresh. With AVX2, a lone strip of dots reads any B beyond L2 as streams. Its
 * prefetches run on into another thread's part, so each new column begins with a wait for L3. */
static double stream_cycles(const gemm_plan *plan)
{
    if (plan->reach == GEMM_FAR)
        return GEMM_FAR_STREAM_CYCLES;
    bool is_lone_strip = plan->strategy == GEMM_DOTS && gemm_is_avx2(plan->kernels) &&
                         plan->problem.m <= GEMM_NARROW_DOT_ROWS;
    return is_lone_strip ? GEMM_L3_STREAM_CYCLES : GEMM_STREAM_CYCLES;
}

/* Packing for `paired` zips rows, transposes squares of pairs, or else gathers single elements. */
static double pairing_cycles(const gemm_plan *plan, gemm_matrix matrix, size_t rows, size_t columns)
{
    ptrdiff_t size = (ptrdiff_t)tb_size_of(plan->problem.type);
    size_t lanes = plan->kernels->lanes;
    if (matrix.column == size)
        return vectors_in(plan, rows, round_up(columns, 2 * lanes));
    if (matrix.row == size)
        return 2.5 * vectors_in(plan, round_up(rows, 2 * lanes), columns);
    return 2 * (double)rows * (double)columns;
}

static double paired_cycles(const gemm_plan *plan, gemm_sizes part)
{
    const gemm_problem *p = &plan->problem;
    double c_vectors = vectors_in(plan, part.m, part.n);
    double strips = (double)divide_up(part.m, plan->kernels->tile_rows);
    double cycles = fmax(c_vectors / 2, 3.5 * strips) * (double)divide_up(part.k, 2) + c_vectors +
                    0.5 * vectors_in(plan, part.k, part.n) + GEMM_CALL_CYCLES;
    if (!plan->is_prepacked)
        cycles += pairing_cycles(plan, p->b, part.k, part.n);
    double of_a = plan->copies_a ? pairing_cycles(plan, gemm_transposed(p->a), part.k, part.m)
                                 : 0.5 * vectors_in(plan, part.m, part.k);
    cycles += of_a * (double)divide_up(part.n, GEMM_USUAL_NC);
    return gemm_kernel_finishes(plan)
               ? cycles
               : cycles + GEMM_CALL_CYCLES + unstage_cycles(plan, part.m, part.n);
}

/* Fewer than three rows wait for the instruction's latency. */
static double paired_dots_cycles(const gemm_plan *plan, gemm_sizes part)
{
    double vectors = (double)divide_up(part.k, 2 * plan->kernels->lanes), m = (double)part.m;
    double column = (0.55 * fmax(m, 3) + 0.5) * vectors + 2.5 * m + 13;
    bool gathers = plan->problem.a.column != GEMM_PAIR / 2;
    double copy = 2 * m * (gathers ? (double)part.k : vectors);
    return column * (double)round_up(part.n, GEMM_DOT_COLUMNS) + copy + 2 * GEMM_CALL_CYCLES +
           unstage_cycles(plan, part.m, part.n);
}

double gemm_cycles(const gemm_plan *plan, gemm_sizes parts)
{
    const gemm_problem *p = &plan->problem;
    gemm_sizes part = gemm_largest_part(plan, parts);
    if (plan->strategy == GEMM_PAIRED)
        return paired_cycles(plan, part);
    if (plan->strategy == GEMM_PAIRED_DOTS)
        return paired_dots_cycles(plan, part);
    bool rows_share_loads = plan->strategy == GEMM_INTERLEAVED && part.k < plan->kernels->lanes;
    double cycles =
        kernel_cycles(plan, part) + (rows_share_loads ? 0 : vectors_in(plan, part.m, part.k));
    if (plan->strategy != GEMM_GENERATED)
        cycles += GEMM_CALL_CYCLES;
    if ((plan->strategy == GEMM_PACKED && !plan->is_prepacked) || plan->strategy == GEMM_PANELWISE)
        cycles += pack_cycles(plan, p->b, part.k, part.n);
    if (plan->copies_b && !plan->is_prepacked)
        cycles += copying_b_cycles(plan, part);
    if (plan->strategy == GEMM_STREAMED && parts.n > 1) /* each row starts a stream afresh */
        cycles += stream_cycles(plan) * (double)part.k;
    if (plan->copies_a)
        cycles += copying_cycles(plan, part) * (double)divide_up(part.n, GEMM_USUAL_NC);
    if (gemm_code_stages_c(plan) && parts.k > 1) /* adding_cycles has the transposition */
        return cycles + GEMM_UNSTAGING_CYCLES;
    if (gemm_code_stages_c(plan))
        return cycles + GEMM_UNSTAGING_CYCLES +
               column_unstage_cycles(plan, part.m) * (double)part.n;
    if (plan->strategy == GEMM_DOTS && gemm_kernel_finishes(plan))
        cycles += fmin(GEMM_CALL_CYCLES, 2 * (double)(part.m * part.n));
    else if (plan->stages_c || (plan->strategy == GEMM_DOTS && p->has_epilogue))
        cycles += GEMM_CALL_CYCLES; /* of the epilogue kernel */
    if (plan->scatters_c)
        cycles += (double)(part.m * part.n);
    if (plan->stages_c)
        cycles += unstage_cycles(plan, part.m, part.n);
    return cycles;
}

/* ---- Many cores ---------------------------------------------------------------------------- */

/* Cycles to bring so many bytes from memory. Cutting m makes more pieces read B, and cutting n
 * makes more read A. gemm_cycles counts the instructions for that, but not the bandwidth, which the
 * cores of one last-level cache share. */
static double memory_cycles(double bytes, size_t threads, const tb_machine *machine)
{
    return bytes / GEMM_L3_BYTES_A_CYCLE / (double)l3s_of(threads, machine);
}

/* The traffic if A, B and C each pass through memory the given number of times. */
static double bytes_moved(const gemm_problem *p, size_t a_times, size_t b_times, size_t c_times)
{
    double m = (double)p->m, n = (double)p->n, k = (double)p->k;
    return (double)(p->batch * tb_size_of(p->type)) *
           (m * k * (double)a_times + k * n * (double)b_times + m * n * (double)c_times);
}

double gemm_traffic(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    const gemm_teams *teams = &plan->teams;
    if (plan->strategy != GEMM_SHARED)
        return bytes_moved(p, plan->parts.n, plan->parts.m,
                           plan->parts.k > 1 ? 2 * plan->parts.k + 1 : 1);
    /* A team's piece of C goes out and comes back for each panel, unless it stays in the cache
     * beside them. */
    bool c_stays =
        teams->mc * divide_up(p->n, teams->across) * tb_size_of(p->type) <= machine->l3 / 2;
    return bytes_moved(p, teams->across,
                       teams->down * divide_up(divide_up(p->m, teams->down), teams->mc),
                       c_stays ? 1 : 2 * divide_up(p->k, teams->kc) - 1);
}

bool gemm_teams_pay(const gemm_plan *shared, const gemm_plan *apart, const tb_machine *machine)
{
    const gemm_problem *p = &shared->problem;
    const gemm_teams *teams = &shared->teams;
    double work = vectors_in(shared, p->m, p->n) * (double)p->k / 2;
    double steps = (double)divide_up(p->k, teams->kc) *
                   (double)divide_up(divide_up(p->m, teams->down), teams->mc);
    double together =
        (work + 2 * vectors_in(shared, p->m, p->k) * (double)teams->across) / shared->threads +
        steps * (GEMM_FORK_CYCLES + GEMM_THREAD_CYCLES * shared->threads);
    return !gemm_fits_l3(p, machine) &&
           together +
                   memory_cycles(gemm_traffic(shared, machine), (size_t)shared->threads, machine) <
               work / apart->threads +
                   memory_cycles(gemm_traffic(apart, machine), (size_t)apart->threads, machine);
}

/* What it costs a task to read its part of B in place, unless that stays in its own L2. Every part
 * of m fetches B again, and parts of n may leave runs that are too short to stream. Lines travel in
 * pairs, so a row or two of A also wait for the line beside a part that has only one. */
static double fetching_cycles(const gemm_plan *plan, gemm_sizes parts, const tb_machine *machine)
{
    gemm_sizes part = gemm_largest_part(plan, parts);
    bool parts_a_pair = parts.n > 1 && part.m <= GEMM_MEMORY_BOUND_ROWS &&
                        part.n * plan->kernels->real_size <= CACHE_LINE &&
                        gemm_span_of_b(&plan->problem) > machine->l1;
    if (parts.m > 1 ? part.k * part.n * plan->kernels->real_size <= GEMM_SHARED_B
                    : gemm_b_stays_in_l2(plan, part, machine))
        return parts_a_pair ? 0.5 * vectors_in(plan, part.k, part.n) : 0;
    bool has_short_runs = parts.n > 1 && part.n * plan->kernels->real_size < (size_t)2 * PAGE &&
                          !gemm_tiles_fetch_own_b(plan->reading.way) &&
                          !plan->tuning.follows_strides;
    return 2 * vectors_in(plan, part.k, part.n) +
           (has_short_runs ? GEMM_FAR_STREAM_CYCLES * (double)part.k : 0);
}

/* Likewise for a task that copies B first. Each part of m waits for all of it. */
static double copy_fetching_cycles(const gemm_plan *plan, gemm_sizes parts)
{
    gemm_sizes part = gemm_largest_part(plan, parts);
    bool waits = !plan->is_prepacked && parts.m > 1 &&
                 part.k * part.n * plan->kernels->real_size > GEMM_SHARED_B;
    return waits ? 2 * vectors_in(plan, part.k, part.n) : 0;
}

/* Likewise for dots. Each part of m fetches a far B again, and each part of k starts a stream
 * afresh in every column. */
static double dots_fetching_cycles(const gemm_plan *plan, gemm_sizes parts,
                                   const tb_machine *machine)
{
    if (gemm_b_stays_in_l2(plan, gemm_largest_part(plan, gemm_uncut), machine))
        return 0;
    gemm_sizes part = gemm_largest_part(plan, parts);
    bool fetches_again = parts.m > 1 && gemm_is_b_far(&plan->problem, machine);
    return (fetches_again ? vectors_in(plan, part.n, part.k) : 0) +
           (parts.k > 1 ? stream_cycles(plan) * (double)part.n : 0);
}

/* How often a task stores its C. Only generated code has blocks so shallow that this counts. */
static size_t passes_over_c(const gemm_plan *plan, gemm_sizes part, const tb_machine *machine)
{
    if (plan->reading.way)
        return divide_up(part.k, plan->reading.depth);
    return plan->strategy == GEMM_GENERATED && !plan->copies_b &&
                   !gemm_takes_b_whole(plan, part, machine)
               ? divide_up(part.k, plan->tuning.follows_strides
                                       ? gemm_followed_block(plan, part, machine).k
                                       : GEMM_LEAST_KC)
               : 1;
}

/* In each row of C, between two threads that divide its columns. A line may lie on the cut. Shallow
 * tiles also store their rows so quickly that the hardware prefetches on past the cut, into the
 * other thread's lines. That can halve the speed where the two cores do not share an L3, as is
 * common on AMD's CPUs. */
static size_t contested_lines(const gemm_plan *plan, gemm_sizes part, const tb_machine *machine)
{
    bool overruns =
        part.k <= GEMM_SHALLOW_K && part.m >= GEMM_OVERRUN_ROWS && !plan->tuning.waits_for_l2;
    size_t lines = part.n * plan->kernels->real_size / CACHE_LINE;
    return passes_over_c(plan, part, machine) + (overruns ? least(lines, GEMM_OVERRUN_LINES) : 0);
}

/* Likewise between two threads that divide its rows. A CPU that follows strides stores a shallow C
 * beyond L2 in runs, and prefetches past the cut below each of them. With shorter rows, that is
 * still better than dividing them or using one thread. */
static size_t lines_contested_below(const gemm_plan *plan, gemm_sizes part,
                                    const tb_machine *machine)
{
    size_t row = part.n * plan->kernels->real_size;
    bool overruns = plan->strategy == GEMM_GENERATED && plan->tuning.follows_strides &&
                    part.k >= GEMM_LEAST_TALL_TILE_K && part.k <= GEMM_SHALLOW_K &&
                    row >= GEMM_CONTESTED_ROW && part.m * row > machine->l2;
    return overruns ? row / GEMM_FOLLOWED_C_RUN * GEMM_OVERRUN_LINES : 0;
}

/* Cycles to add up the partial sums of a split k, whose lines come several at a time, and more
 * slowly on a Zen 5. Tiles that read along B keep the lower figure, since dividing n would make
 * them contend for C in every pass. Threads also transpose a staged C, into lines that they share.
 */
static double adding_cycles(const gemm_plan *plan, gemm_sizes parts, size_t threads)
{
    const gemm_problem *p = &plan->problem;
    bool is_slow = plan->tuning.follows_strides && plan->reading.way != GEMM_READS_ALONG;
    double sums = (double)parts.k * vectors_in(plan, p->m, p->n);
    return GEMM_SHARED_LINE_CYCLES / (is_slow ? 2.0 : 4.0) * sums /
               (double)gemm_adding_threads(plan, threads) +
           (gemm_code_stages_c(plan) ? unstage_cycles(plan, p->m, p->n) : 0);
}

static double shared_cycles(const gemm_plan *plan, gemm_sizes parts, size_t threads,
                            const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    size_t tasks = p->batch * parts.m * parts.n * parts.k;
    double cycles = gemm_cycles(plan, parts) * (double)divide_up(tasks, threads);
    /* Only the extra traffic that the cut causes is counted. Every cut reads each operand once, so
     * that part should not count against using more threads. */
    if (!gemm_fits_l3(p, machine))
        cycles += memory_cycles(
            bytes_moved(p, parts.n - 1,
                        p->k * p->n * tb_size_of(p->type) <= machine->l2 ? 0 : parts.m - 1,
                        parts.k > 1 ? 2 * parts.k : 0),
            threads, machine);
    double fork = plan->tuning.forks_quickly ? GEMM_QUICK_FORK_CYCLES : GEMM_FORK_CYCLES;
    if (threads > 1)
        cycles += fork + GEMM_THREAD_CYCLES * (double)threads;
    gemm_sizes part = gemm_largest_part(plan, parts);
    if (parts.n > 1 && !gemm_stores_whole_columns(plan))
        cycles += GEMM_SHARED_LINE_CYCLES * (double)(part.m * contested_lines(plan, part, machine));
    if (parts.m > 1)
        cycles += GEMM_SHARED_LINE_CYCLES * (double)lines_contested_below(plan, part, machine);
    if (plan->strategy == GEMM_DOTS || plan->strategy == GEMM_PAIRED_DOTS)
        cycles += dots_fetching_cycles(plan, parts, machine);
    if (plan->strategy == GEMM_GENERATED)
        cycles += (plan->copies_b ? copy_fetching_cycles(plan, parts)
                                  : fetching_cycles(plan, parts, machine)) *
                  (double)divide_up(tasks, threads);
    if (parts.k > 1) /* the threads wait for each other first */
        cycles += fork / GEMM_BARRIERS_PER_FORK + adding_cycles(plan, parts, threads);
    return cycles;
}

static gemm_sizes most_parts(const gemm_plan *plan)
{
    const gemm_problem *p = &plan->problem;
    size_t only = plan->tuning.splits;
    return (gemm_sizes){(!only || only == 1) && !gemm_stores_whole_columns(plan) ? p->m : 1,
                        !only || only == 2 ? divide_up(p->n, gemm_column_unit(plan)) : 1,
                        (!only || only == 3) && p->batch == 1 ? most(1, p->k / plan->kernels->lanes)
                                                              : 1};
}

void gemm_share_among_threads(gemm_plan *plan, const tb_machine *machine, size_t threads)
{
    const gemm_problem *p = &plan->problem;
    gemm_sizes limit = most_parts(plan);
    plan->parts = gemm_uncut;
    plan->threads = 1;
    double best = plan->tuning.splits ? INFINITY : shared_cycles(plan, plan->parts, 1, machine);

    /* t threads take about best / t + t * GEMM_THREAD_CYCLES, which is least at this square
     * root. */
    threads = (size_t)fmin((double)threads, sqrt(best / GEMM_THREAD_CYCLES));
    for (size_t k = 1; k <= least(limit.k, threads); k++)
        for (size_t m = 1; m <= least(limit.m, threads / k); m++)
            for (size_t n = 1; n <= least(limit.n, threads / k / m); n++) {
                gemm_sizes parts = {m, n, k};
                size_t used = least(threads, p->batch * m * n * k);
                double cycles = shared_cycles(plan, parts, used, machine);
                if (used > 1 && cycles < best) {
                    best = cycles;
                    plan->parts = parts;
                    plan->threads = (int)used;
                }
            }
}
