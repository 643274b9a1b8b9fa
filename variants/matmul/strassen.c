/* Strassen: make a product of 2x2 blocks from seven products of sums of those blocks, in place of
 * eight. One level saves an eighth of the multiplications, and two save 23%. The sums of A and of B
 * are formed as they are packed, and each tile is added to all the blocks of C that need it, so no
 * sum takes a pass of its own (Huang et al., "Strassen's Algorithm Reloaded", 2016). An element's
 * error now depends on the size of other elements, and a NaN spreads to other blocks. */
#include "variants/matmul/strassen.h"

#include "variants/gemm/teams.h"

enum { A, B, C };
enum { LEVELS, KC, NC, OVERLAPS }; /* the parameters */

/* For each product, the signs of the blocks 00, 01, 10 and 11 of A, of B and of C. */
static const signed char recipe[7][3][4] = {
    {{1, 0, 0, 1}, {1, 0, 0, 1}, {1, 0, 0, 1}},  {{0, 0, 1, 1}, {1, 0, 0, 0}, {0, 0, 1, -1}},
    {{1, 0, 0, 0}, {0, 1, 0, -1}, {0, 1, 0, 1}}, {{0, 0, 0, 1}, {-1, 0, 1, 0}, {1, 0, 1, 0}},
    {{1, 1, 0, 0}, {0, 0, 0, 1}, {-1, 1, 0, 0}}, {{-1, 0, 1, 0}, {1, 1, 0, 0}, {0, 0, 0, 1}},
    {{0, 1, 0, -1}, {0, 0, 1, 1}, {1, 0, 0, 0}},
};

typedef struct {
    team_work work; /* first, so that the hooks find the rest; its sizes are a block's */
    gemm_problem problem;
    const strassen_kernels *kernels;
    const strassen_overlapped *overlapped;
    size_t levels, matrix; /* of the batch */
} strassen_plan;

/* Each level takes a digit of the product's number, and a bit of the block's row and column. */
static int sign_of(size_t levels, size_t product, int operand, size_t row, size_t column)
{
    int sign = 1;
    for (; levels > 0; levels--, product /= 7, row /= 2, column /= 2)
        sign *= recipe[product % 7][operand][row % 2 * 2 + column % 2];
    return sign;
}

static bool is_written_before(size_t levels, size_t product, size_t row, size_t column)
{
    for (size_t earlier = 0; earlier < product; earlier++)
        if (sign_of(levels, earlier, C, row, column))
            return true;
    return false;
}

/* The part of a range that lies in a matrix, if its block starts there. */
static size_t length_within(size_t length, size_t start, range part)
{
    return start + part.first < length ? least(part.count, length - start - part.first) : 0;
}

/* The terms of one operand's sum for a product: the piece `at` of each block whose sign is not
 * 0. */
static strassen_sum sum_of(const strassen_plan *self, int operand, const team_piece *at)
{
    const gemm_problem *p = &self->problem;
    const tb_call *call = self->work.call;
    gemm_sizes block = self->work.sizes;
    gemm_matrix whole = locate(operand == A   ? p->a
                               : operand == B ? p->b
                                              : p->c,
                               operand == C ? &call->out : &call->in[operand], self->matrix, 0, 0);
    range rows = operand == B ? at->k : at->m, columns = operand == A ? at->k : at->n;
    strassen_sum sum = {0};
    for (size_t i = 0; i < 1U << self->levels; i++)
        for (size_t j = 0; j < 1U << self->levels; j++) {
            int sign = sign_of(self->levels, at->product, operand, i, j);
            size_t top = i * (operand == B ? block.k : block.m),
                   left = j * (operand == A ? block.k : block.n);
            if (sign)
                sum.terms[sum.count++] = (strassen_term){
                    .matrix = gemm_from(whole, top + rows.first, left + columns.first),
                    .rows = length_within(operand == B ? p->k : p->m, top, rows),
                    .columns = length_within(operand == A ? p->k : p->n, left, columns),
                    .sign = (float)sign,
                    .accumulates =
                        operand == C &&
                        (at->k.first > 0 || is_written_before(self->levels, at->product, i, j))};
        }
    return sum;
}

static strassen_packing packing_of(const strassen_plan *self, int operand, const team_piece *at,
                                   const gemm_panels *to)
{
    return (strassen_packing){*to, sum_of(self, operand, at),
                              operand == A ? at->m.count : at->k.count,
                              operand == A ? at->k.count : at->n.count};
}

static void pack_a(const team_work *work, const team_piece *at, const gemm_panels *to)
{
    const strassen_plan *self = (const strassen_plan *)work;
    strassen_packing a = packing_of(self, A, at, to);
    self->kernels->pack(&a);
}

static void pack_b(const team_work *work, const team_piece *at, const gemm_panels *to)
{
    const strassen_plan *self = (const strassen_plan *)work;
    strassen_packing b = packing_of(self, B, at, to);
    self->kernels->pack(&b);
}

static void multiply(const team_work *work, const team_piece *at, gemm_block *block)
{
    const strassen_plan *self = (const strassen_plan *)work;
    strassen_sum c = sum_of(self, C, at);
    self->kernels->multiply(block, &c);
}

static void multiply_and_pack(const team_work *work, const team_piece *at, const gemm_block *block,
                              const team_packing *next)
{
    const strassen_plan *self = (const strassen_plan *)work;
    strassen_sum c = sum_of(self, C, at);
    strassen_packing packings[] = {packing_of(self, A, &next->a, &next->a_to),
                                   packing_of(self, B, &next->b, &next->b_to)};
    self->overlapped->multiply_and_pack(block, &c, packings);
}

/* A second level pays only for long sides. They are longer with threads, which share the memory
 * bandwidth that forming the sums needs. They are longer too where a core has little of it for its
 * arithmetic, as on servers with a large L2. */
static size_t best_levels(const gemm_problem *p, const tb_call *call)
{
    size_t side = call->threads > 1 ? 4000 : 2000;
    if (call->machine->l2 > 1 << 20)
        side += side / 2;
    return least(p->m, least(p->n, p->k)) < side ? 1 : 2;
}

/* With two levels, each block of k costs up to four passes over parts of C. A Xeon has so little
 * bandwidth for them that its blocks are just two tiles wide, and as deep as L2 then allows. */
static gemm_tuning usual_blocks(size_t levels, const tb_machine *machine)
{
    if (!simd_is_xeon(simd_design_of(machine->isa)))
        return (gemm_tuning){.kc = levels * machine->l1 / GEMM_L1_PER_KC};
    size_t nc = 2 * gemm_kernels_for(TB_F32, machine)->tile_columns;
    return (gemm_tuning){.kc = machine->l2 / 2 / sizeof(float) / nc, .nc = nc};
}

/* Overlapping costs some cycles for each tile, which the small tiles of AVX2 do not win back. */
static bool should_overlap(const tb_call *call)
{
    return call->params[OVERLAPS] ? call->params[OVERLAPS] == 2
                                  : simd_design_of(call->machine->isa) == SIMD_ZEN_5;
}

static tb_status prepare(tb_call *call)
{
    strassen_plan *self = call->state = call->machine->scratch(sizeof *self);
    if (!self)
        return tb_fail(call, TB_ERROR, "out of memory");
    gemm_problem p = self->problem = gemm_problem_of(call);
    size_t levels = self->levels =
        call->params[LEVELS] ? (size_t)call->params[LEVELS] : best_levels(&p, call);
    self->kernels = SIMD_CHOOSE(strassen_table, call->machine->isa);
    self->overlapped = SIMD_CHOOSE(strassen_overlapped_table, call->machine->isa);
    bool overlaps = should_overlap(call);
    self->work = (team_work){.sizes = {divide_up(p.m, 1U << levels), divide_up(p.n, 1U << levels),
                                       divide_up(p.k, 1U << levels)},
                             .products = levels == 1 ? 7 : 49,
                             .kernels = gemm_kernels_for(TB_F32, call->machine),
                             .pack_a = pack_a,
                             .pack_b = pack_b,
                             .multiply = overlaps ? NULL : multiply,
                             .multiply_and_pack = overlaps ? multiply_and_pack : NULL};
    gemm_tuning tuning = usual_blocks(levels, call->machine);
    tuning.kc = call->params[KC] ? (size_t)call->params[KC] : tuning.kc;
    tuning.nc = call->params[NC] ? (size_t)call->params[NC] : tuning.nc;
    /* Threads that work side by side in the same rows of C slow each other by a few percent. */
    if (overlaps && call->threads < GEMM_TEAM_THREADS && p.m >= p.n)
        tuning.splits = 1;
    self->work.teams = gemm_form_teams(self->work.sizes, self->work.kernels, &tuning, call->machine,
                                       (size_t)call->threads);
    (void)snprintf(call->impl, sizeof call->impl, "%s, %zu level%s%s",
                   simd_isa_name(call->machine->isa), levels, levels > 1 ? "s" : "",
                   overlaps ? ", overlapped" : "");
    return team_work_allocate(&self->work, call->machine)
               ? TB_OK
               : tb_fail(call, TB_ERROR, "no memory for the packed blocks");
}

static tb_status run(tb_call *call)
{
    strassen_plan *self = call->state;
    for (self->matrix = 0; self->matrix < self->problem.batch; self->matrix++)
        team_work_run(&self->work, call);
    return TB_OK;
}

static const tb_variant strassen = {
    .op = "matmul",
    .name = "strassen",
    .summary = "seven products in place of eight, at some cost in accuracy",
    .order = 51,
    .features = TB_THREADED | TB_STEP | TB_CAVEATS,
    .params = {{"levels", "how often the method is applied", 0, 1, STRASSEN_MOST_LEVELS},
               {"kc", "the depth of a block of B", 0, 128, 2048},
               {"nc", "its width", 0, 64, 1024},
               {"overlaps", "2 packs the next blocks while it multiplies, and 1 does not", 0, 1,
                2}},
    .prepare = prepare,
    .run = run,
    .step = {"fast", "2048",
             "The sums cost more than they save on small matrices. Find where that turns:\n"
             "tbench matmul --variant fast,strassen --size 256..2048"},
    .caveats = {.finite = true, .normal = true, .tolerance = 1e-4},
};
TB_REGISTER(strassen)
