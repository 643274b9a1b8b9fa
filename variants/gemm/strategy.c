#include "variants/gemm/strategy.h"

#include "variants/gemm/copying.h"
#include "variants/gemm/cost.h"
#include "variants/gemm/crowding.h"
#include "variants/gemm/finishing.h"
#include "variants/gemm/generate/generate.h"
#include "variants/gemm/interleaving.h"
#include "variants/gemm/pieces.h"
#include "variants/gemm/reading.h"
#include "variants/gemm/swapping.h"

/* Chooses among packed, direct and streamed. */
static gemm_strategy compiled_strategy(const gemm_problem *p, bool is_real,
                                       const tb_machine *machine)
{
    size_t size = tb_size_of(p->type), row = gemm_pitch(p->b), b_bytes = gemm_span_of_b(p);
    if (p->b.column != (ptrdiff_t)size)
        return GEMM_PACKED;

    /* A tile walks down B's columns. That is quick only while the rows are short, the lines do not
     * crowd into a few sets of the cache, and they are not in DRAM. */
    bool is_small = b_bytes <= machine->l1 && p->m * p->k * size <= machine->l2 / 2;
    bool is_narrow = p->n * size <= GEMM_NARROW_ROW;
    bool is_walkable = row <= machine->l2 / GEMM_L2_PER_WALKED_ROW &&
                       gemm_crowding(p->b, GEMM_DIRECT_KC) < (size_t)2 * GEMM_SPARE_WAYS &&
                       b_bytes <= machine->l3 / GEMM_L3_PER_WALKED_B;
    bool has_few_rows =
        p->m <= GEMM_IN_PLACE_ROWS && (is_narrow || (is_walkable && p->m > GEMM_ONE_STRIP_ROWS));
    if (is_real && (is_small || has_few_rows))
        return GEMM_DIRECT;
    return p->m <= GEMM_STREAMED_ROWS ? GEMM_STREAMED : GEMM_PACKED;
}

static gemm_plan over_a_copy(gemm_plan generated)
{
    generated.copies_b = true;
    generated.is_prepacked = generated.problem.has_constant_b;
    return generated;
}

/* For generated code. The buffer of a few rows stays in L1. */
static bool may_stage_c(const gemm_problem *p)
{
    return p->m <= GEMM_IN_PLACE_ROWS && gemm_can_unstage_c(p);
}

/* For dots. Beyond a few rows, a staged C is transposed as quickly. An epilogue then needs a pass
 * over the output, which is quick only if that can take many short columns as one run. */
static bool may_scatter_c(const gemm_problem *p, const gemm_kernels *kernels)
{
    bool is_one_run = p->c.column == (ptrdiff_t)p->m * p->c.row &&
                      p->n >= GEMM_SCATTERED_LAYER_COLUMNS &&
                      (gemm_has_plain_addend(p) || p->addend.column == 0);
    return gemm_is_avx2(kernels) && p->m <= GEMM_SCATTERED_ROWS && (!p->has_epilogue || is_one_run);
}

/* The broad form reads half as many rows of A at once, which are too few streams for memory. */
static gemm_multiply *interleaved_kernel(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_kernels *kernels = plan->kernels;
    if (plan->problem.k < kernels->lanes)
        return kernels->short_rows;
    gemm_problem transposed = gemm_transposed_problem(plan->problem);
    return gemm_bytes_of_b(&transposed) <= machine->l3 / 2 && gemm_is_broad_form_quicker(plan)
               ? kernels->broad
               : kernels->interleaved;
}

/* Gives a strategy to a plan that has a problem, its kernels and a tuning. */
static gemm_plan plan_with(gemm_strategy strategy, const gemm_plan *posed,
                           const tb_machine *machine)
{
    const gemm_kernels *kernels = posed->kernels;
    const gemm_problem *p = &posed->problem;
    gemm_plan plan = {
        .kernels = kernels, .problem = *p, .tuning = posed->tuning, .strategy = strategy};
    if (strategy == GEMM_GENERATED) {
        plan.stages_c = may_stage_c(p);
        return gemm_has_contiguous_b(p) ? plan : over_a_copy(plan);
    }
    ptrdiff_t size = (ptrdiff_t)tb_size_of(p->type);
    if (strategy == GEMM_PAIRED) {
        plan.multiply = kernels->paired;
        plan.is_prepacked = p->has_constant_b;
        plan.copies_a = p->a.column != size;
        plan.stages_c = true;
        plan.folds_edge = !plan.copies_a && p->n % kernels->tile_columns <= GEMM_FOLDED_COLUMNS &&
                          p->m >= GEMM_FOLDED_PAIRS_M && p->k >= GEMM_FOLDED_PAIRS_K;
        return plan;
    }
    if (strategy == GEMM_PAIRED_DOTS) {
        plan.multiply = kernels->paired_dots;
        plan.stages_c = true;
        return plan;
    }
    bool is_real = size == (ptrdiff_t)kernels->real_size, streams = strategy == GEMM_STREAMED;
    plan.multiply = streams                        ? kernels->streams
                    : strategy == GEMM_DOTS        ? kernels->dots
                    : strategy == GEMM_INTERLEAVED ? interleaved_kernel(&plan, machine)
                    : strategy == GEMM_PANELWISE   ? kernels->panelwise
                                                   : kernels->tiles;
    plan.is_prepacked = strategy == GEMM_PACKED && p->has_constant_b;
    /* Streaming revisits all rows of A and C so often that they must be in padded buffers, or a
     * stride of a power of two would put them all in one set of L1. So must the blocks of A that
     * dots keep there. */
    plan.copies_a = !is_real || (p->k > 1 && p->a.column != size) ||
                    (streams && p->m > GEMM_MEMORY_BOUND_ROWS) || gemm_dots_depth(&plan, machine);
    bool has_strided_c = p->n > 1 && p->c.column != size;
    plan.scatters_c =
        strategy == GEMM_DOTS && is_real && has_strided_c && may_scatter_c(p, kernels);
    plan.stages_c = !is_real || (has_strided_c && !plan.scatters_c) || streams;
    return plan;
}

/* Of A, and of a C of one column. */
static bool has_adjoining_rows(const gemm_problem *p)
{
    ptrdiff_t size = (ptrdiff_t)tb_size_of(p->type);
    return p->n == 1 && p->k > 1 && p->a.column == size && p->a.row == (ptrdiff_t)p->k * size &&
           p->c.row == size;
}

static bool allows(gemm_strategy strategy, const gemm_problem *p, const gemm_tuning *tuning,
                   const tb_machine *machine)
{
    const gemm_kernels *kernels = gemm_kernels_for(p->type, machine);
    ptrdiff_t size = (ptrdiff_t)tb_size_of(p->type);
    bool has_pairs =
        p->type == TB_BF16 && kernels->paired && machine->extensions & TB_CPU_AVX512_BF16;
    switch (strategy) {
    case GEMM_DIRECT:
    case GEMM_PANELWISE: return p->b.column == size && size == (ptrdiff_t)kernels->real_size;
    case GEMM_STREAMED: return p->b.column == size;
    case GEMM_DOTS: return p->b.row == size && p->k >= kernels->lanes;
    case GEMM_INTERLEAVED:
        return size == (ptrdiff_t)kernels->real_size &&
               (p->k < kernels->lanes ? kernels->short_rows && has_adjoining_rows(p)
                                      : kernels->interleaved && p->n <= kernels->lanes);
    case GEMM_PAIRED: return has_pairs;
    case GEMM_PAIRED_DOTS: return has_pairs && p->b.row == size;
    case GEMM_GENERATED: {
        gemm_problem seen = gemm_with_contiguous_b(*p, machine);
        if (may_stage_c(p))
            seen.c = staged_c(kernels, p->n);
        return !tuning->cannot_generate && gemm_can_generate(&seen, machine);
    }
    default: return true;
    }
}

/* A crowded B is read in shallow blocks. Below this depth another strategy is quicker: streaming
 * for the fewest rows of A, and packing for many. */
static size_t least_paying_depth(size_t rows)
{
    return rows <= GEMM_FAR_STREAMED_ROWS ? GEMM_FEW_ROWS_KC
           : rows <= GEMM_STREAMED_ROWS   ? GEMM_THIN_KC
                                          : GEMM_LEAST_KC;
}

/* Two or three rows of A wait for B. If its rows are too long for blocks in L1, narrow tiles have
 * to walk down it in short runs. That beats streaming only in a B that is small, or aligned and not
 * deep. */
static bool streams_better(const gemm_problem *p, const tb_machine *machine)
{
    return p->m < GEMM_FAR_STREAMED_ROWS &&
           gemm_blocks_overflow_l1(p->n * tb_size_of(p->type), GEMM_THIN_KC, machine) &&
           gemm_span_of_b(p) > GEMM_THIN_B_IN_L2S * machine->l2 &&
           (!gemm_has_aligned_rows(p->b) || p->k > GEMM_WALKED_K);
}

/* A tile that spans B's rows reads them in order, as it would a packed panel, and two narrow ones
 * nearly so. Beyond L2, a wide one pays only where a compiled tile would be partly idle. Unless the
 * CPU follows strides, B must then be narrower than that tile, and near. */
static bool is_one_panel(const gemm_problem *p, const gemm_kernels *kernels,
                         const gemm_tuning *tuning, const tb_machine *machine)
{
    size_t row = gemm_pitch(p->b);
    if (gemm_has_narrow_tiles(kernels))
        return row <= GEMM_PANEL_ROW;
    bool pays = gemm_span_of_b(p) <= machine->l2 ||
                (tuning->follows_strides ? row != GEMM_NARROW_ROW
                                         : row < GEMM_NARROW_ROW && !gemm_is_b_far(p, machine));
    return pays && row <= gemm_widest_tile(kernels);
}

/* For a single row of A, the streaming kernel needs long rows of B, and enough of them to pay for
 * copying C. Where the other choice is a plain walk down a large B, rows half as long will do, but
 * that walk is quicker down a shallow B of any size. */
static bool is_worth_streaming(const gemm_problem *p, const gemm_kernels *kernels,
                               const gemm_tuning *tuning, const tb_machine *machine)
{
    bool is_shallow = tuning->follows_strides
                          ? p->k <= GEMM_UNBLOCKED_K && !gemm_is_crowded(p->b, p->k)
                          : gemm_is_b_shallow(p, kernels, p->k) && gemm_span_of_b(p) <= machine->l2;
    size_t tiles = tuning->follows_strides ? GEMM_STREAMED_TILES / 2 : GEMM_STREAMED_TILES;
    return p->n >= tiles * kernels->tile_columns && !is_shallow;
}

/* Whether generated code does well to read B plainly, in place. That is as good as a packed copy
 * while B stays in L2, and quicker while A has few rows. A tile that is only a cache line wide
 * suffers more from B's stride. */
static bool suits_generated(const gemm_problem *p, const gemm_kernels *kernels,
                            const gemm_tuning *tuning, const tb_machine *machine)
{
    bool thrashes = gemm_has_narrow_tiles(kernels) && p->m <= GEMM_ONE_STRIP_ROWS &&
                    p->k > GEMM_FEW_ROWS_KC && gemm_straddles_one_set(p->b);
    if (thrashes || gemm_is_b_worth_aligning(p, kernels, machine))
        return false;
    if (gemm_is_b_small(p, machine))
        return true;
    if (p->m == 1)
        return !is_worth_streaming(p, kernels, tuning, machine);
    if (is_one_panel(p, kernels, tuning, machine))
        return true;
    if (gemm_has_narrow_tiles(kernels))
        return p->m <= GEMM_IN_PLACE_ROWS && !gemm_is_crowded(p->b, least_paying_depth(p->m)) &&
               !streams_better(p, machine);
    if (gemm_is_b_slow_in_place(p, tuning))
        return p->m <= GEMM_IN_PLACE_ROWS;
    return p->m <= (gemm_span_of_b(p) <= machine->l2 ? GEMM_SHORT_MC : GEMM_GENERATED_ROWS);
}

/* With AVX2, panels in L1 beat packed blocks for a taller A, and for a taller one still if those
 * would have to copy it. Generated code over a narrow copy is better at a shallow B. */
static size_t most_panelwise_rows(const gemm_problem *p, const gemm_kernels *kernels,
                                  gemm_strategy rival)
{
    size_t size = kernels->real_size;
    if (!gemm_is_avx2(kernels) || rival != GEMM_PACKED || p->c.column != (ptrdiff_t)size)
        return GEMM_PANELWISE_ROWS;
    size_t rows =
        (gemm_by_columns(p->a, p->m) ? GEMM_PANELWISE_COPIED_COLUMN : GEMM_PANELWISE_COLUMN) / size;
    return p->k > GEMM_COPIED_K ? rows : least(rows, GEMM_SHORT_MC);
}

/* It takes three strips of tiles to prefetch a panel, and a few deep panels to get under way. */
static bool suits_panelwise(const gemm_problem *p, const gemm_kernels *kernels, gemm_strategy rival)
{
    return p->m > GEMM_FEW_ROWS && p->m <= most_panelwise_rows(p, kernels, rival) &&
           p->n * kernels->real_size > GEMM_NARROW_ROW && p->k >= GEMM_PANELWISE_K;
}

/* On a Sapphire Rapids, rows that lie several whole pages apart evict each other from L2 too. That
 * can halve the speed of a B that is read in place. Only the shallow blocks of a far one escape. */
static bool crowds_l2(const gemm_problem *p, const gemm_tuning *tuning, const tb_machine *machine)
{
    bool may_escape = gemm_is_b_far(p, machine) && gemm_pitch(p->b) <= GEMM_OWN_STREAM_ROW;
    size_t rows = may_escape ? GEMM_UNCOPIED_ROWS : GEMM_UNALIGNED_ROWS;
    return gemm_waits_only_for_l2(tuning) && p->m > rows && p->m <= GEMM_PANELWISE_ROWS &&
           p->k > GEMM_UNBLOCKED_K && gemm_is_b_in_one_set(p) && gemm_pitch(p->b) > PAGE * 3 / 2 &&
           !gemm_is_b_within(p, GEMM_UNBLOCKED_B_IN_L2, machine);
}

/* Of the strategies whose vectors lie along B's rows. */
static gemm_strategy best_along_rows(const gemm_problem *p, const gemm_tuning *tuning,
                                     const tb_machine *machine)
{
    const gemm_kernels *kernels = gemm_kernels_for(p->type, machine);
    size_t size = tb_size_of(p->type);
    if (gemm_is_deep_b_worth_packing(p, tuning, machine))
        return GEMM_PACKED;
    if (crowds_l2(p, tuning, machine))
        return allows(GEMM_PANELWISE, p, tuning, machine) && !gemm_is_b_far(p, machine)
                   ? GEMM_PANELWISE
                   : GEMM_PACKED;
    bool spreads = gemm_is_b_worth_spreading(p, tuning);
    bool may_generate = !spreads && gemm_has_contiguous_b(p) &&
                        !gemm_is_a_worth_transposing(p, kernels, tuning) &&
                        allows(GEMM_GENERATED, p, tuning, machine);
    if (may_generate && gemm_choose_reading(p, tuning, machine).way)
        return GEMM_GENERATED;
    gemm_strategy usual = may_generate && suits_generated(p, kernels, tuning, machine)
                              ? GEMM_GENERATED
                              : compiled_strategy(p, size == kernels->real_size, machine);
    /* Wide tiles leave little depth to a panel that fits L1, so they need a better reason. */
    bool moves_b = gemm_has_narrow_tiles(kernels)
                       ? usual == GEMM_PACKED || p->k * p->n * size > machine->l2
                       : spreads;
    return moves_b && allows(GEMM_PANELWISE, p, tuning, machine) &&
                   suits_panelwise(p, kernels, usual)
               ? GEMM_PANELWISE
               : usual;
}

/* Whether B comes from so far away that fetching it sets the pace. Packing it beforehand then gains
 * nothing: dots read several rows at once, while a panel is a single stream. A CPU that follows
 * strides reads one stream as quickly, so only a half type, which packing doubles, stays as it is.
 */
static bool waits_for_b(const gemm_problem *p, const gemm_tuning *tuning, const tb_machine *machine)
{
    if (tuning->follows_strides && tb_size_of(p->type) >= sizeof(float))
        return false;
    size_t near = p->m <= GEMM_MEMORY_BOUND_ROWS ? machine->l2 : machine->l3 / 2;
    return p->m <= GEMM_UNPACKED_ROWS && p->n * p->k * tb_size_of(p->type) > near;
}

/* Long rows of A that come from memory are better left to transposed dots, which read fewer at
 * once. It takes many rows to pay for transposing B. A single column needs no transposing, and dots
 * spare it some shuffles. */
static bool is_left_to_dots(const gemm_problem *p, const gemm_tuning *tuning,
                            const tb_machine *machine)
{
    bool has_quicker_dots = (tuning->shuffles_slowly && p->k >= GEMM_ONE_COLUMN_DOTS_K) ||
                            (tuning->follows_strides && p->k >= GEMM_INTERLEAVED_K);
    if (p->n == 1 && has_quicker_dots)
        return true;
    return p->m > GEMM_SHORT_MC && p->n <= GEMM_FAR_STREAMED_ROWS && p->k >= GEMM_FAR_DOTS_K &&
           gemm_is_a_far(p, machine);
}

/* Returns generated code that copies B, in place of a plan where that is quicker. */
static gemm_plan or_over_a_copy(gemm_plan plan, const tb_machine *machine)
{
    bool pays = allows(GEMM_GENERATED, &plan.problem, &plan.tuning, machine) &&
                gemm_suits_generated_over_a_copy(&plan, machine);
    return pays ? over_a_copy(plan_with(GEMM_GENERATED, &plan, machine)) : plan;
}

/* A dense layer of few rows can be interleaved only transposed, and so with a copy of C. That beats
 * dots if there are too many rows for one strip, and they nearly fill their vectors. Spare lanes
 * cost less where shuffles are slow, since the sums of dots are too. They also cost little beside
 * far weights, if the CPU follows their rows. */
static bool pays_for_staging(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    size_t lanes = plan->kernels->lanes;
    bool is_far = gemm_is_a_far(p, machine), is_wide = gemm_nearly_fill(p->n, lanes);
    if (p->n <= GEMM_ONE_STRIP_ROWS)
        return false;
    if (plan->tuning.shuffles_slowly)
        return !is_far && !is_wide;
    bool fills = is_wide ? p->n == lanes || (p->n == 15 && p->k >= GEMM_SPARE_LANE_K)
                         : round_up(p->n, 4) <= p->n + 1;
    return plan->tuning.follows_strides && (fills || (is_far && p->k >= GEMM_FAR_SPARE_LANES_K));
}

/* Against generated code, columns that nearly fill a vector gain only in the loads of A that they
 * save, and so only where those are slow. A B from beyond L2 loses more than that in packing, and a
 * far A more by being read in several blocks. The broad form gains if A is beyond L2. */
static bool is_too_wide_to_interleave(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    if (plan->multiply == plan->kernels->broad && p->m * gemm_pitch(p->a) > machine->l2)
        return false;
    size_t room = gemm_is_a_far(p, machine) ? machine->l1 / GEMM_L1_PER_PANEL : machine->l2 / 4;
    return gemm_nearly_fill(p->n, plan->kernels->lanes) &&
           (!plan->tuning.loads_slowly || p->k * CACHE_LINE > room);
}

/* Returns `interleaved` in place of a plan where that is quicker. */
static gemm_plan or_interleaved(gemm_plan plan, const gemm_tuning *tuning,
                                const tb_machine *machine)
{
    if (!allows(GEMM_INTERLEAVED, &plan.problem, tuning, machine) ||
        is_left_to_dots(&plan.problem, tuning, machine))
        return plan;
    gemm_plan interleaved = plan_with(GEMM_INTERLEAVED, &plan, machine);
    bool has_quick_rival =
        gemm_waits_only_for_l2(tuning) && plan.problem.n > plan.kernels->lanes / 4;
    size_t least_k = has_quick_rival ? 2 * GEMM_INTERLEAVED_K : GEMM_INTERLEAVED_K;
    bool is_deep_enough =
        plan.problem.k >= least_k || interleaved.multiply == plan.kernels->short_rows;
    bool pays = is_deep_enough && !interleaved.copies_a &&
                (interleaved.stages_c ? pays_for_staging(&plan, machine)
                                      : !is_too_wide_to_interleave(&interleaved, machine)) &&
                gemm_cycles(&interleaved, gemm_uncut) < gemm_cycles(&plan, gemm_uncut);
    return pays ? interleaved : plan;
}

/* In bytes. With a single row of A, the ends of short rows cost more than streams gain over narrow
 * generated tiles, above all if L3 may hold B. */
static size_t least_streamed_row(const gemm_problem *p, const gemm_tuning *tuning,
                                 const tb_machine *machine)
{
    if (p->m > 1 || !gemm_has_narrow_tiles(gemm_kernels_for(p->type, machine)) ||
        !allows(GEMM_GENERATED, p, tuning, machine))
        return p->m * GEMM_FAR_STREAMED_ROW;
    return gemm_is_b_in_l3(p, machine) ? GEMM_L3_STREAMED_ROW : GEMM_LONE_STREAMED_ROW;
}

/* With AVX2, more rows gain by streams the worse a deep B crowds. A few more also gain if B cannot
 * be in L3 at all, or if its rows are long. */
static size_t most_streamed_rows(const gemm_problem *p, const tb_machine *machine)
{
    const gemm_kernels *kernels = gemm_kernels_for(p->type, machine);
    bool may_have_more = gemm_is_avx2(kernels) && p->k > GEMM_STREAMED_KC;
    if (may_have_more && gemm_is_b_far(p, machine) && gemm_is_b_in_one_set(p))
        return GEMM_SHALLOW_BLOCK_ROWS;
    if (may_have_more && gemm_is_crowded(p->b, GEMM_LEAST_KC))
        return GEMM_FEW_ROWS;
    if (may_have_more && gemm_bytes_of_b(p) > machine->l3)
        return GEMM_TWO_STRIP_ROWS;
    if (may_have_more && gemm_pitch(p->b) >= PAGE)
        return GEMM_ONE_STRIP_ROWS;
    return gemm_has_narrow_tiles(kernels) ? GEMM_NARROW_STREAMED_ROWS : GEMM_FAR_STREAMED_ROWS;
}

/* With AVX2, a deep B that crowds badly leaves generated tiles only very thin blocks. Even from L3,
 * streams are then quicker, if its rows are long. */
static bool crowds_out_tiles(const gemm_problem *p, const tb_machine *machine)
{
    return gemm_is_avx2(gemm_kernels_for(p->type, machine)) && p->m > GEMM_FAR_STREAMED_ROWS &&
           p->k > GEMM_STREAMED_KC && gemm_crowds_badly(p->b) &&
           gemm_pitch(p->b) > GEMM_CROWDED_STREAMED_ROW && gemm_span_of_b(p) > machine->l2;
}

/* In a long batch, streams start afresh in each product, and must copy its C. Generated code reads
 * the batch as one stream, which is quicker if each B is small, or is shallow and serves several
 * rows. */
static bool is_too_short_to_stream(const gemm_problem *p, const gemm_tuning *tuning,
                                   const tb_machine *machine)
{
    return gemm_is_batch_long(p, tuning, machine) &&
           (gemm_span_of_b(p) <= machine->l1 * 3 / 4 || (p->m > 1 && p->k <= GEMM_SHALLOW_K));
}

/* A CPU that follows strides goes down B quicker than it streams it. But where B crowds badly, a
 * tile can prefetch only two rows ahead, which does not cover the latency of memory. */
static bool is_too_crowded_to_go_down(const gemm_problem *p, const tb_machine *machine)
{
    return p->m <= GEMM_TWO_STRIP_ROWS && p->k >= GEMM_LEAST_KC && gemm_crowds_badly(p->b) &&
           p->k * p->n * tb_size_of(p->type) > machine->l3 / 2;
}

/* A few rows of A wait for a far B, which is read quickest as streams. Generated code that reads
 * along B's rows does that too, and so do the shallow blocks of a CPU that waits for L2. */
static bool suits_far_streams(const gemm_problem *p, const gemm_tuning *tuning,
                              const tb_machine *machine)
{
    if (tuning->follows_strides)
        return is_too_crowded_to_go_down(p, machine) && allows(GEMM_STREAMED, p, tuning, machine);
    bool generates_streams = allows(GEMM_GENERATED, p, tuning, machine) &&
                             (tuning->waits_for_l2 || is_too_short_to_stream(p, tuning, machine) ||
                              gemm_choose_reading(p, tuning, machine).way == GEMM_READS_ALONG);
    return p->m <= most_streamed_rows(p, machine) &&
           (gemm_is_b_far(p, machine) || crowds_out_tiles(p, machine)) &&
           p->n * tb_size_of(p->type) >= least_streamed_row(p, tuning, machine) &&
           allows(GEMM_STREAMED, p, tuning, machine) && !generates_streams;
}

/* Transposed, such a product would have to scatter or stage its C. Dots do not prefetch A,
 * though. */
static bool is_one_tile_of_dots(const gemm_plan *posed, const tb_machine *machine)
{
    gemm_problem transposed = gemm_transposed_problem(posed->problem);
    return gemm_is_avx2(posed->kernels) && posed->problem.n == GEMM_DOT_COLUMNS &&
           gemm_is_b_resident(&transposed, machine);
}

static gemm_plan plan_as_posed(gemm_problem p, const gemm_tuning *tuning, const tb_machine *machine)
{
    gemm_plan posed = {
        .kernels = gemm_kernels_for(p.type, machine), .problem = p, .tuning = *tuning};
    gemm_strategy asked = (gemm_strategy)(tuning->strategy - 1);
    if (tuning->strategy && allows(asked, &p, tuning, machine))
        return plan_with(asked == GEMM_SHARED ? GEMM_PACKED : asked, &posed, machine);

    gemm_plan packed = plan_with(GEMM_PACKED, &posed, machine);
    if (p.has_constant_b && p.m > GEMM_STREAMED_ROWS && !or_over_a_copy(packed, machine).copies_b)
        return packed;

    if (suits_far_streams(&p, tuning, machine))
        return plan_with(GEMM_STREAMED, &posed, machine);

    gemm_plan along_rows = plan_with(best_along_rows(&p, tuning, machine), &posed, machine);
    gemm_plan plan = or_interleaved(or_over_a_copy(along_rows, machine), tuning, machine);
    bool can_dot = allows(GEMM_DOTS, &p, tuning, machine) &&
                   (p.m <= GEMM_DOTS_ROWS || is_one_tile_of_dots(&posed, machine));
    if (!can_dot)
        return plan;
    gemm_plan dots = plan_with(GEMM_DOTS, &posed, machine), as_priced = plan;
    as_priced.is_prepacked &= !waits_for_b(&p, tuning, machine);
    return gemm_cycles(&dots, gemm_uncut) < gemm_cycles(&as_priced, gemm_uncut) ? dots : plan;
}

/* Streams and dots read B only once, while they compute. With so few rows, that is worth more than
 * quicker arithmetic. */
static bool gains_by_one_pass(const gemm_plan *plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan->problem;
    bool is_one_pass = plan->strategy == GEMM_DOTS ||
                       (plan->strategy == GEMM_STREAMED && gemm_bytes_of_b(p) > machine->l2 / 2);
    return is_one_pass &&
           p->m <= (gemm_is_b_far(p, machine) ? GEMM_TWO_STRIP_ROWS : GEMM_ONE_STRIP_ROWS);
}

/* Returns a strategy for pairs of bf16 in place of a plan, where that is quicker. */
static gemm_plan or_in_pairs(gemm_strategy strategy, gemm_plan plan, const tb_machine *machine)
{
    if (!plan.tuning.pairs_quickly || plan.tuning.strategy ||
        !allows(strategy, &plan.problem, &plan.tuning, machine))
        return plan;
    gemm_plan paired = plan_with(strategy, &plan, machine);
    return gemm_cycles(&paired, gemm_uncut) < gemm_cycles(&plan, gemm_uncut) ? paired : plan;
}

/* The fewest rows only wait for B, which plain dots fetch better. */
static gemm_plan or_paired(gemm_plan plan, const tb_machine *machine)
{
    const gemm_problem *p = &plan.problem;
    size_t waiting = gemm_is_b_far(p, machine) ? GEMM_ONE_STRIP_ROWS : GEMM_MEMORY_BOUND_ROWS;
    if (!gains_by_one_pass(&plan, machine))
        plan = or_in_pairs(GEMM_PAIRED, plan, machine);
    bool may_dot = p->m > waiting && p->m <= GEMM_PAIRED_DOTS_ROWS;
    return may_dot ? or_in_pairs(GEMM_PAIRED_DOTS, plan, machine) : plan;
}

gemm_plan gemm_choose_strategy(const gemm_problem *problem, const gemm_tuning *tuning,
                               const tb_machine *machine)
{
    gemm_plan plain = plan_as_posed(*problem, tuning, machine),
              swapped = plan_as_posed(gemm_transposed_problem(*problem), tuning, machine);
    if (!gains_by_one_pass(&plain, machine))
        swapped = or_paired(swapped, machine);
    plain = or_paired(plain, machine);
    swapped.swapped = true;
    bool is_plain_as_asked = plain.strategy + 1 == tuning->strategy,
         is_swapped_as_asked = swapped.strategy + 1 == tuning->strategy;
    bool swaps = tuning->transposes ? tuning->transposes == 2
                 : is_plain_as_asked != is_swapped_as_asked
                     ? is_swapped_as_asked
                     : gemm_is_swap_quicker(&plain, &swapped, machine);
    gemm_plan plan = swaps ? swapped : plain;
    if (plan.strategy == GEMM_GENERATED && !plan.copies_b)
        plan.reading = gemm_choose_reading(&plan.problem, tuning, machine);
    return plan;
}
