/* Fast: integer arithmetic on weights that are packed beforehand. Each call rounds X to 8 bits. The
 * threads then claim tasks of a few tiles each, where a tile is a band of X's rows times a panel of
 * W's rows. vector/panels.h describes the packed layout, and vector/multiply.h has the loops. */
#include <stdatomic.h>

#include "variants/counts.h"
#include "variants/qmatmul/kernels.h"

enum { PARAM_BAND, PARAM_DOTS };

enum {
    LEAST_BAND = 24,           /* rows; fewer do not pay for expanding the weights */
    TASKS_FOR_A_THREAD = 16,   /* so that threads of unequal speed end together */
    WORK_FOR_A_THREAD = 200000 /* the fewest multiply-adds that are worth a thread */
};

typedef struct {
    /* Threads write this, so it has a cache line to itself. */
    _Alignas(64) atomic_size_t next_task;

    _Alignas(64) const qmatmul_kernels *kernels;
    size_t m, n, k;
    size_t band, bands;
    size_t panels, panel_bytes, task_panels;
    int threads;
    qmatmul_group groups[]; /* X, rounded, band by band */
} plan;

static const qmatmul_kernels *choose_kernels(const tb_call *call)
{
    static const unsigned needed[] = {
        [TB_AVX2] = TB_CPU_AVX_VNNI, [TB_AVX512] = TB_CPU_AVX512_VNNI, [TB_NEON] = TB_CPU_DOTPROD};
    tb_isa isa = call->machine->isa;
    return call->machine->extensions & needed[isa] && call->params[PARAM_DOTS] != 1
               ? SIMD_CHOOSE(qmatmul_by_dots, isa)
               : SIMD_CHOOSE(qmatmul_by_pairs, isa);
}

/* A band is read again for each panel, so it should stay in L2. */
static size_t choose_band(const tb_call *call, size_t m, size_t row_bytes)
{
    size_t most =
        call->params[PARAM_BAND]
            ? (size_t)call->params[PARAM_BAND]
            : smaller(larger(call->machine->l2 / 2 / row_bytes, LEAST_BAND), QMATMUL_MOST_ROWS);
    return divide_up(m, divide_up(m, most));
}

static tb_status prepare(tb_call *call)
{
    size_t m = call->out.shape[0], n = call->out.shape[1], k = call->in[0].shape[1];
    size_t row_bytes = k / QMATMUL_GROUP * sizeof(qmatmul_group);
    plan *self = call->state = call->machine->scratch(sizeof *self + m * row_bytes);
    if (!self)
        return tb_fail(call, TB_ERROR, "no memory for the rounded X");

    self->kernels = choose_kernels(call);
    self->m = m, self->n = n, self->k = k;
    self->band = choose_band(call, m, row_bytes);
    self->bands = divide_up(m, self->band);
    self->panels = divide_up(n, self->kernels->panel_rows);
    self->panel_bytes = self->kernels->panel_bytes(call->in[1].dtype, k);

    size_t tiles = self->bands * self->panels;
    size_t worth = (size_t)((double)m * (double)n * (double)k / (double)WORK_FOR_A_THREAD);
    size_t threads = larger(smaller(smaller((size_t)call->threads, tiles), worth), 1);
    self->threads = (int)threads;
    self->task_panels = divide_up(tiles, threads * TASKS_FOR_A_THREAD);
    call->packed_bytes = self->panels * self->panel_bytes;
    (void)snprintf(call->impl, sizeof call->impl, "%s, %s, bands of %zu on %zu thread%s",
                   simd_isa_name(call->machine->isa), self->kernels->instructions, self->band,
                   threads, threads == 1 ? "" : "s");
    return TB_OK;
}

static size_t rows_in_panel(const plan *self, size_t panel)
{
    return smaller(self->kernels->panel_rows, self->n - panel * self->kernels->panel_rows);
}

static void pack_share(void *argument, int thread, int threads)
{
    const tb_call *call = argument;
    const plan *self = call->state;
    const tb_tensor *w = &call->in[1];
    size_t share = divide_up(self->panels, (size_t)threads), first = (size_t)thread * share;
    for (size_t panel = first; panel < smaller(first + share, self->panels); panel++)
        self->kernels->pack(w->dtype, rows_in_panel(self, panel), self->k,
                            tb_locate(w, 1, panel * self->kernels->panel_rows),
                            (char *)call->packed + panel * self->panel_bytes);
}

static tb_status pack(tb_call *call)
{
    const plan *self = call->state;
    call->machine->parallel(self->threads, pack_share, call);
    return TB_OK;
}

static size_t rows_in_band(const plan *self, size_t top)
{
    return smaller(self->band, self->m - top);
}

/* Each thread rounds a part of K in every row, so that all have work even when X has one row. */
static void round_share(const tb_call *call, size_t thread, size_t threads)
{
    plan *self = call->state;
    size_t groups = self->k / QMATMUL_GROUP;
    size_t first = groups * thread / threads, count = groups * (thread + 1) / threads - first;
    for (size_t row = 0; row < self->m; row++) {
        size_t top = row - row % self->band, rows = rows_in_band(self, top);
        self->kernels->round(call->in[1].dtype, count * QMATMUL_GROUP,
                             (const float *)call->in[0].data + row * self->k +
                                 first * QMATMUL_GROUP,
                             self->groups + top * groups + first * rows + (row - top), rows);
    }
}

/* Tiles are numbered band by band, so that successive tiles read the same rows of X. */
static void multiply_tile(const tb_call *call, size_t number)
{
    const plan *self = call->state;
    size_t top = number / self->panels * self->band, panel = number % self->panels;
    self->kernels->multiply(&(qmatmul_tile){
        .type = call->in[1].dtype,
        .rows = rows_in_band(self, top),
        .columns = rows_in_panel(self, panel),
        .k = self->k,
        .x = self->groups + top * (self->k / QMATMUL_GROUP),
        .panel = (const char *)call->packed + panel * self->panel_bytes,
        .y = (float *)call->out.data + top * self->n + panel * self->kernels->panel_rows,
        .y_row = self->n,
    });
}

static void run_share(void *argument, int thread, int threads)
{
    const tb_call *call = argument;
    plan *self = call->state;
    round_share(call, (size_t)thread, (size_t)threads);
    call->machine->barrier();

    size_t tiles = self->bands * self->panels, each = self->task_panels;
    /* A thread's first task has its own number, so `run` starts next_task at the thread count. */
    for (size_t task = (size_t)thread; task * each < tiles;
         task = atomic_fetch_add_explicit(&self->next_task, 1, memory_order_relaxed))
        for (size_t number = task * each; number < smaller((task + 1) * each, tiles); number++)
            multiply_tile(call, number);
}

static tb_status run(tb_call *call)
{
    plan *self = call->state;
    atomic_store_explicit(&self->next_task, (size_t)self->threads, memory_order_relaxed);
    call->machine->parallel(self->threads, run_share, call);
    return TB_OK;
}

static const tb_variant qmatmul_fast = {
    .op = "qmatmul",
    .name = "fast",
    .summary = "rounds X to 8 bits, and multiplies integers by weights that are packed beforehand",
    .order = 50,
    .dtypes = TB_QUANTISED_TYPES,
    .features = TB_THREADED | TB_STEP | TB_PACKS,
    .params = {[PARAM_BAND] = {"band", "rows of X that pass over the weights together", 0, 1,
                               QMATMUL_MOST_ROWS},
               [PARAM_DOTS] = {"dots", "1 does without VNNI and NEON's dot products", 0, 1, 2}},
    .prepare = prepare,
    .pack = pack,
    .run = run,
    .step = {.builds_on = "simd"},
};
TB_REGISTER(qmatmul_fast)
