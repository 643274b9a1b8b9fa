/* The shape of a generated tile, whether its tail is folded, and what it prefetches. */
#include <math.h>

#include "variants/gemm/crowding.h"
#include "variants/gemm/generate/generate.h"
#include "variants/gemm/generate/generator.h"

/* On a CPU that loads slowly, a row of one vector gains nothing by its width. In unaligned rows,
 * every wide load and store also straddles two lines, and only every other narrow one does. That
 * outweighs the arithmetic where there is little of it for each load of B, or each store to C. */
bool generator_prefers_avx2(const gemm_problem *p, const gemm_tuning *tuning,
                            const tb_machine *machine)
{
    size_t row = p->n * tb_size_of(p->type);
    if (!tuning->loads_slowly || row <= CACHE_LINE / 2)
        return false;
    bool is_near = gemm_span_of_b(p) <= machine->l1;
    if (row <= CACHE_LINE)
        return row < CACHE_LINE || is_near || p->m > GEMM_MEMORY_BOUND_ROWS;
    if (gemm_has_aligned_rows(p->c) || !is_near)
        return false;
    if (row <= CACHE_LINE * 3 / 2)
        return p->m <= GEMM_SHALLOW_MR || p->k <= GEMM_SHORT_ROW_AVX2_K;
    return p->m <= GEMM_MEMORY_BOUND_ROWS || (p->k <= GEMM_AVX2_K && p->m * row <= machine->l1);
}

/* AVX-512 masks its last piece. AVX2's masked stores are slow on AMD's CPUs, so there the last
 * piece ends with the row, and overlaps the one before. If there is none before, its own halves
 * overlap. */
static void cut_into_pieces(generator *self)
{
    size_t row = self->row_bytes, rest = row % self->widest, width = 4;
    self->whole_pieces = row / self->widest;
    self->pieces = divide_up(row, self->widest);
    if (rest == 0)
        return;
    while (width < rest)
        width *= 2;
    if (self->code.is_avx512)
        self->tail = (piece){.start = row - rest, .width = width, .is_masked = width > rest};
    else if (width <= row)
        self->tail = (piece){.start = row - width, .width = width};
    else
        self->tail = (piece){.width = width, .upper = row - width / 2};
}

/* Of so many rows of A or of C, the most that compete for one set of L1. */
static size_t crowd_in(const gemm_problem *p, size_t rows)
{
    return most(gemm_crowding(p->a, rows), gemm_crowding(p->c, rows));
}

/* Rows that fall in a few sets of L1 must not outnumber its ways. Each row of A is also a stream,
 * so only a CPU that follows many can fill its registers with a tile of one vector's width. */
static size_t most_rows(const generator *self, size_t nr, const gemm_tuning *tuning)
{
    size_t rows = (self->registers - nr - 1) / nr;
    if (gemm_follows_many_streams(tuning) && nr == 1) {
        while (crowd_in(self->problem, rows) > GEMM_CROWDED_MR)
            rows--;
        return rows;
    }
    bool is_crowded = crowd_in(self->problem, GEMM_MOST_MR) >= GEMM_SPARE_WAYS;
    return least(rows, is_crowded ? GEMM_CROWDED_MR : GEMM_MOST_MR);
}

/* In loads from L1. It is high where vectors narrower than a line walk down a deep block in L2, or
 * where even prefetched lines come slowly. It is highest where the lines that the hardware
 * prefetches evict each other. */
static double cost_of_loading_b(const generator *self, const gemm_tuning *tuning)
{
    const gemm_problem *p = self->problem;
    if (self->b_is_near)
        return tuning->waits_for_l2 && !gemm_has_aligned_rows(p->b) ? 2 : 1;
    if (tuning->follows_strides &&
        gemm_crowding(p->b, least(p->k, GEMM_FEW_ROWS_KC)) >= GEMM_FOLLOWED_WAYS)
        return 6;
    if (tuning->waits_for_l2 && self->way == GEMM_READS_DOWN)
        return 4;
    bool is_deep =
        gemm_tiles_fetch_own_b(self->way) ? self->depth > GEMM_DOWN_KC : self->depth == p->k;
    return self->widest < CACHE_LINE && is_deep ? 3.5 : 2.5;
}

/* Estimates the cycles for one step of k over all of C, with tiles of mr x nr. A tile takes the
 * longest of its multiply-adds, its loads and the latency of one sum, plus some time to decode. */
static double step_cycles(const generator *self, double load_of_b, size_t mr, size_t nr)
{
    double strips = (double)divide_up(self->problem->m, mr),
           groups = (double)divide_up(self->pieces, nr);
    double rows = (double)self->problem->m / strips, pieces = (double)self->pieces / groups;
    double sums = rows * pieces, loads = rows + pieces * load_of_b;
    double cycles = fmax(fmax(sums, loads) / 2, GEMM_FMA_LATENCY) + loads / 8 + 0.25;
    return strips * groups * cycles;
}

/* Whether tiles of at most nr pieces leave one that has a single piece. */
static bool leaves_a_lone_piece(const generator *self, size_t nr)
{
    return self->pieces / divide_up(self->pieces, nr) < 2;
}

/* With AVX-512, one width beats those that are estimated a little quicker. With AVX2, a tile of one
 * vector is slower than its estimate beyond L1, since the next one fetches the same lines again. */
static double margin_of_width(const generator *self, const gemm_tuning *tuning, size_t nr)
{
    if (!self->code.is_avx512)
        return leaves_a_lone_piece(self, nr) && !self->b_is_near ? GEMM_HALF_LINE_MARGIN : 1;
    bool is_fetched = gemm_follows_many_streams(tuning) && self->way == GEMM_READS_DOWN;
    return nr == (is_fetched ? GEMM_FETCHED_NR : GEMM_BEST_NR) ? 0.98 : 1;
}

/* Whether tiles of nr pieces would separate the two pieces that overlap. If k has several blocks,
 * they must be in one tile, or the second would load sums that the first has added to already. */
static bool parts_an_overlap(const generator *self, size_t nr)
{
    bool overlaps = !self->code.is_avx512 && self->pieces > 1 && self->pieces > self->whole_pieces;
    return overlaps && self->depth < self->problem->k && leaves_a_lone_piece(self, nr);
}

static bool has_crowded_addend(const generator *self)
{
    const gemm_problem *p = self->problem;
    return self->widest < CACHE_LINE && p->addend.column &&
           gemm_is_crowded(p->addend, GEMM_CROWDED_MR);
}

/* Where vectors are as wide as lines and C's rows are not, every store is split between two lines.
 * Only a run of adjacent stores puts the halves together again. Where an addend's rows crowd L1
 * beside C's, there are ways for only a row or two of each. */
static gemm_tuning shallow_tile(const generator *self)
{
    const gemm_problem *p = self->problem;
    size_t near_mr = p->k <= GEMM_ONE_ROW_K ? 1 : GEMM_MOST_MR;
    if (has_crowded_addend(self) && p->k <= GEMM_CROWDED_ADDEND_K)
        return (gemm_tuning){.mr = 2, .nr = GEMM_SPLIT_NR};
    if (self->widest < CACHE_LINE && p->m < GEMM_FMA_LATENCY) /* needs a wider tile to hide that */
        return (gemm_tuning){0};
    if (self->widest < CACHE_LINE)
        return (gemm_tuning){.mr = GEMM_SHALLOW_NARROW_MR,
                             .nr = p->k <= GEMM_THREE_VECTORS_K ? 3 : 2};
    if (!gemm_has_aligned_rows(p->c))
        return (gemm_tuning){.mr = self->fetches_c ? GEMM_SHALLOW_MR : near_mr,
                             .nr = GEMM_SPLIT_NR};
    return (gemm_tuning){.mr = GEMM_SHALLOW_MR, .nr = p->k <= GEMM_ONE_LINE_K ? 1 : 2};
}

/* A CPU that waits for L2 has what it needs prefetched, and so its tiles stay large. If only C
 * comes from afar and k is very short, they store longer runs of it. */
static gemm_tuning fetching_tile(const generator *self)
{
    bool reads_along = self->way == GEMM_READS_ALONG;
    size_t k = self->problem->k;
    if ((!self->fetches_c && !reads_along) || self->row_bytes < GEMM_NARROW_ROW ||
        k > GEMM_SHALLOW_K)
        return (gemm_tuning){0};
    return k <= GEMM_STORE_BOUND_K && !reads_along
               ? (gemm_tuning){.mr = GEMM_SHALLOW_MR, .nr = GEMM_MOST_NR}
               : (gemm_tuning){.mr = GEMM_ONE_STRIP_ROWS, .nr = GEMM_BEST_NR};
}

/* A row of B that is loaded in halves needs more rows of A to pay for it. Those come quickly enough
 * if they are f32, and do not crowd. */
static size_t far_a_rows(const generator *self)
{
    const gemm_problem *p = self->problem;
    bool is_halved = self->tail.upper && p->type == TB_F32;
    return is_halved && !gemm_is_crowded(p->a, GEMM_HALVED_MR) ? GEMM_HALVED_MR : GEMM_FAR_A_MR;
}

/* The tile for a product that is bound by memory, or zeros for any other. There are three cases.
 * With a row or two of A, rows of a B that is read plainly stream best when each is read a line at
 * a time. With a short k, the same holds for the stores to C. And when A is beyond L2, each of its
 * rows is a stream, and the hardware prefetches only a few streams. A CPU that follows strides
 * has its own tiles for the second, and needs none for the third. */
static gemm_tuning memory_bound_tile(const generator *self, const gemm_tuning *tuning,
                                     const tb_machine *machine)
{
    const gemm_problem *p = self->problem;
    size_t line = CACHE_LINE / self->widest;
    if (tuning->waits_for_l2)
        return fetching_tile(self);
    if (self->way == GEMM_READS_ALONG && self->depth <= GEMM_SPARE_WAYS && self->depth < p->k &&
        self->widest < CACHE_LINE)
        return (gemm_tuning){.nr = line + 1}; /* a crowded B; fewer rows of C compete with it */
    if (self->way == GEMM_READS_ALONG ||
        (p->m <= GEMM_MEMORY_BOUND_ROWS && self->depth < p->k && self->way == GEMM_READS_PLAINLY))
        return (gemm_tuning){.nr = line};
    if (tuning->follows_strides)
        return generator_followed_tile(self, tuning, machine);
    if (p->k <= GEMM_SHALLOW_K && self->share_rows * self->row_bytes > machine->l1 &&
        self->row_bytes >= GEMM_NARROW_ROW)
        return shallow_tile(self);
    size_t a_row = gemm_pitch(p->a);
    if (self->share_rows * a_row > machine->l2 && a_row >= GEMM_NARROW_ROW &&
        self->row_bytes > self->widest / 2)
        return (gemm_tuning){.mr = far_a_rows(self)};
    return (gemm_tuning){0};
}

static void choose_tile(generator *self, const gemm_tuning *tuning, const tb_machine *machine)
{
    /* Long runs of each row are half as quick again as short ones, so this tile fills the
     * registers. Beyond L2, it is the fetching that counts, and a narrow tile spreads that out. */
    bool is_chosen = tuning->mr || tuning->nr;
    if (self->way == GEMM_READS_ALONG && self->code.is_avx512 && !tuning->waits_for_l2 &&
        !is_chosen) {
        bool waits = tuning->follows_strides && gemm_suits_one_tall_strip(self->problem) &&
                     gemm_span_of_b(self->problem) > machine->l2;
        self->mr = self->problem->m;
        self->nr = waits ? GEMM_FOLLOWED_C_NR : (self->registers - 1) / (self->mr + 1);
        return;
    }
    gemm_tuning asked = is_chosen ? *tuning : memory_bound_tile(self, tuning, machine);
    double best = INFINITY, load_of_b = cost_of_loading_b(self, tuning);
    for (size_t nr = 1; nr <= least(GEMM_MOST_NR, self->pieces); nr++) {
        size_t mr = least(most_rows(self, nr, tuning), asked.mr ? asked.mr : SIZE_MAX);
        bool is_asked = asked.nr && nr >= least(asked.nr, self->pieces);
        double cycles =
            is_asked ? 0 : step_cycles(self, load_of_b, mr, nr) * margin_of_width(self, tuning, nr);
        if (cycles < best && !parts_an_overlap(self, nr)) {
            best = cycles;
            self->mr = mr;
            self->nr = nr;
        }
    }
}

/* In plain turns. A Sapphire Rapids runs a narrow row that is not folded at its peak, and a folded
 * one at two thirds of that. */
static double folded_turn(const gemm_problem *p, folding tail, const gemm_tuning *tuning)
{
    if (tuning->halves_vectors && tail.width == CACHE_LINE)
        return 2;
    return gemm_waits_only_for_l2(tuning) && tail.columns == p->n ? 1.5 : 1;
}

/* Counts turns of an FMA unit. Besides its multiply-adds, folding takes two for each step of each
 * strip, two each time a row's lanes are halved, and two to move its totals together. */
static double turns_saved(const gemm_problem *p, folding tail, size_t mr, const gemm_tuning *tuning)
{
    size_t row = divide_up(p->k, tail.steps) + tail.steps + (tail.columns > 1 ? 2 : 0);
    size_t turns = p->m * row + 2 * p->k * divide_up(p->m, mr) + GEMM_FOLDING_TURNS;
    return (double)(p->m * p->k) - (double)turns * folded_turn(p, tail, tuning);
}

/* For AVX-512, and tiles of mr rows. It has one step where folding does not pay. Slow loads
 * leave a gain only for rows of a quarter of a vector. Beside one whole vector, folding doubles the
 * loads of A, for which a few rows wait on a Zen 5. */
static folding folding_for(const gemm_problem *problem, size_t mr, const gemm_tuning *tuning)
{
    const folding none = {.steps = 1};
    size_t size = tb_size_of(problem->type), bytes = problem->n * size % CACHE_LINE;
    if (bytes == 0 || bytes > CACHE_LINE / 2 || problem->a.column != (ptrdiff_t)size)
        return none;
    if (tuning->loads_slowly && problem->n * size > CACHE_LINE / 4)
        return none;
    folding tail = {.columns = bytes / size, .steps = bytes > CACHE_LINE / 4 ? 2 : 4};
    size_t few = tail.steps == 2 ? GEMM_UNFOLDED_ROWS : GEMM_UNFOLDED_QUARTER_ROWS;
    if (tuning->follows_strides && problem->n * size / CACHE_LINE == 1 && problem->m <= few)
        return none;
    bool fits_half = size == sizeof(float) && tail.columns <= 2;
    tail.width = fits_half ? CACHE_LINE / 2 : CACHE_LINE;
    return turns_saved(problem, tail, mr, tuning) > 0 ? tail : none;
}

double gemm_turns_saved_by_folding(const gemm_problem *problem, const gemm_tuning *tuning)
{
    size_t vectors = divide_up(problem->n * tb_size_of(problem->type), CACHE_LINE);
    size_t mr = least(GEMM_MOST_MR, GEMM_WIDE_SUMS / least(vectors, GEMM_BEST_NR));
    folding tail = folding_for(problem, mr, tuning);
    return tail.steps > 1 ? turns_saved(problem, tail, mr, tuning) : 0;
}

/* A is beyond L2, its rows nearly adjoin, and so little is done with each that fetching it counts.
 * The prefetches run through the gaps between rows too, such as another thread's part of k. */
static bool is_a_worth_fetching(const generator *self, const tb_machine *machine)
{
    const gemm_problem *p = self->problem;
    size_t size = tb_size_of(p->type), length = p->k * size;
    return self->depth == p->k && !self->fetches_beside && self->pieces <= GEMM_FAR_A_VECTORS &&
           p->a.column == (ptrdiff_t)size && gemm_nearly_adjoin(p->a.row, length) &&
           self->share_rows * length > machine->l2;
}

/* Without prefetches, a CPU that waits for L2 stores a C beyond L1 a third more slowly. But they
 * compete with the loads of B, so a deeper tile spends them only on a C that is much farther. Rows
 * of one vector pay for theirs if they nearly fill it, and come from beyond L2. */
static bool waits_for_any_c(const generator *self, const tb_machine *machine)
{
    size_t span = self->share_rows * gemm_pitch(self->problem->c);
    if (self->pieces == 1 && (self->row_bytes <= CACHE_LINE / 2 || span <= machine->l2))
        return false;
    bool is_store_bound =
        self->problem->k <= (self->b_is_near ? GEMM_NEAR_B_STORE_BOUND_K : GEMM_STORE_BOUND_K);
    return is_store_bound ? span > machine->l1
                          : gemm_is_c_late(self->problem, self->share_rows, machine);
}

/* Whether a shallow tile would wait for its C. A CPU that follows strides fetches C by itself if it
 * is in L3 or is stored as one quick stream, and prefetches then only slow it down. */
static bool waits_for_c(const generator *self, const gemm_tuning *tuning, const tb_machine *machine)
{
    const gemm_problem *p = self->problem;
    if (p->k > GEMM_FAR_C_K)
        return false;
    if (tuning->waits_for_l2)
        return waits_for_any_c(self, machine);
    if (self->pieces == 1)
        return false;
    if (!tuning->follows_strides)
        return self->share_rows * self->row_bytes > machine->l2;
    bool is_one_stream =
        p->k == 1 || (p->k <= GEMM_ONE_STREAM_K && gemm_pitch(p->c) <= GEMM_NARROW_ROW);
    return self->share_rows * gemm_pitch(p->c) > machine->l2 && !self->c_is_near &&
           !is_one_stream && !gemm_streams_addend(p, self->share_rows, tuning, machine);
}

/* A tile prefetches the C below it. Where two strips of C outgrow L1, those lines are gone again
 * before their use. Narrow tiles then look only a little way along their own rows, unless C comes
 * from memory and needs the longer lead, and L2 can hold it for so long. On a CPU that waits for
 * L2, wide tiles look along any long row. On one that follows strides, they do so if there are few
 * strips, since the first has none above it and the last none below. */
static void choose_fetching_of_c(generator *self, const gemm_tuning *tuning,
                                 const tb_machine *machine)
{
    if (!waits_for_c(self, tuning, machine))
        return;
    size_t room = self->c_is_near ? machine->l1 : machine->l2 / 4;
    bool has_few_strips = tuning->follows_strides && self->share_rows <= GEMM_SHORT_MC;
    bool is_along = self->widest < CACHE_LINE ? self->row_bytes * 2 * GEMM_SHALLOW_NARROW_MR > room
                                              : (tuning->waits_for_l2 || has_few_strips) &&
                                                    self->row_bytes > GEMM_FETCHED_RUN;
    self->fetches_c = is_along ? FETCHED_ALONG : FETCHED_BELOW;
}

/* With narrow tiles, the lower rows of a crowded addend would evict those in use. Any other addend
 * is far once it exceeds L2 together with C. */
static tile_fetch fetching_of_addend(const generator *self, const tb_machine *machine)
{
    if (has_crowded_addend(self))
        return FETCHED_ALONG;
    return gemm_is_addend_far(self->problem, 2 * self->share_rows, machine) ? FETCHED_BELOW
                                                                            : UNFETCHED;
}

/* A CPU that follows strides learns one for each load instruction. In a shallow tile's loop that
 * stride leads out of the block, whereas an unrolled load goes along its row to the next tile. With
 * more rows of A, or with several blocks that are read along, the longer code costs more. On a CPU
 * that waits for L2, a loop of a few turns slows a tall tile by a tenth. */
static bool is_worth_unrolling(const generator *self, const gemm_tuning *tuning)
{
    const gemm_problem *p = self->problem;
    if (tuning->waits_for_l2)
        return self->pieces == 1 && p->k <= GEMM_UNROLLED_TALL_K;
    return tuning->follows_strides && !self->b_is_near && self->depth <= GEMM_LEAST_KC &&
           p->m <= GEMM_TWO_STRIP_ROWS && (self->way != GEMM_READS_ALONG || self->depth == p->k);
}

/* A B that fits in the registers beside a row of sums need only be loaded once. That counts where
 * loads are slow. */
static bool is_b_worth_holding(const generator *self, const gemm_tuning *tuning)
{
    size_t k = self->problem->k;
    return tuning->waits_for_l2 && !tuning->mr && !tuning->nr && self->folding.steps == 1 &&
           self->depth == k && self->problem->m > self->mr &&
           FIRST_B_REGISTER + (k + 1) * self->pieces <= self->registers;
}

/* The tiles then span C, and can be short, since the next one need not wait for any load of B. */
static void hold_b(generator *self)
{
    size_t room = (self->registers - FIRST_B_REGISTER) / self->pieces - self->problem->k;
    self->holds_b = self->unrolls = true;
    self->mr = least(room, self->mr);
    self->nr = self->pieces;
}

void generator_choose_tiling(generator *self, const gemm_tuning *tuning, const tb_machine *machine)
{
    cut_into_pieces(self);
    self->far_cache = tuning->fetches_into_l1 ? X86_L1 : X86_L2;
    if (!self->run && is_a_worth_fetching(self, machine))
        self->run = RUN_OF_A;
    self->fetches_addend = fetching_of_addend(self, machine);
    self->paces_fetches = gemm_follows_many_streams(tuning);
    choose_fetching_of_c(self, tuning, machine);
    choose_tile(self, tuning, machine);
    self->unrolls = is_worth_unrolling(self, tuning);
    self->folding =
        self->code.is_avx512 ? folding_for(self->problem, self->mr, tuning) : (folding){.steps = 1};
    if (is_b_worth_holding(self, tuning))
        hold_b(self);
}
