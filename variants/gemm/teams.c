#include "variants/gemm/teams.h"

#include <stdint.h>

enum { ROWS_A_CLAIM = 48 }; /* of A, to pack */

/* ---- Forming them ---- */

/* The squarest pieces have the least of A and B to fetch. */
static void choose_grid(gemm_teams *self, gemm_sizes product, size_t teams)
{
    size_t best = SIZE_MAX;
    for (size_t down = 1; down <= teams; down++) {
        size_t border = divide_up(product.m, down) + divide_up(product.n, teams / down);
        if (teams % down == 0 && border < best) {
            best = border;
            self->down = down;
            self->across = teams / down;
        }
    }
}

/* A few threads gain next to nothing by sharing a panel. They lose an eighth when the panel has to
 * travel between their caches, as in a virtual machine that only claims to have one L3. */
static size_t most_members(const tb_machine *machine, size_t threads)
{
    return threads < GEMM_TEAM_THREADS ? 1 : most(1, (size_t)machine->cores_per_l3);
}

gemm_teams gemm_form_teams(gemm_sizes product, const gemm_kernels *kernels,
                           const gemm_tuning *tuning, const tb_machine *machine, size_t threads)
{
    size_t teams = divide_up(threads, most_members(machine, threads)), size = kernels->real_size;
    gemm_teams self = {.down = teams, .across = 1, .members = threads / teams};
    choose_grid(&self, product, teams);
    self.kc = even_step(product.k, tuning->kc ? tuning->kc : machine->l1 / GEMM_L1_PER_KC);
    self.mc =
        even_step(divide_up(product.m, self.down),
                  tuning->mc ? tuning->mc : machine->l3 * GEMM_PANEL_IN_L3 / 16 / size / self.kc);

    /* NC is chosen to give each member the same number of blocks. If there are too few panels for
     * that, the rows are cut too. */
    size_t panel = kernels->tile_columns,
           panels = divide_up(divide_up(product.n, panel), self.across);
    size_t widest =
        most(1, (tuning->nc ? tuning->nc : machine->l2 * GEMM_BLOCK_IN_L2 / 16 / size / self.kc) /
                    panel);
    self.row_parts = 1;
    while (self.members % self.row_parts != 0 || panels * self.row_parts < self.members)
        self.row_parts++;
    self.nc =
        divide_up(panels, round_up(divide_up(panels, widest), self.members / self.row_parts)) *
        panel;
    return self;
}

/* ---- At work ---- */

/* The next rows of A to pack, and the next block to multiply. Successive steps alternate between
 * two sets of these counters, and between two panels of A. One barrier in each step is then enough,
 * since it separates any two uses of the same set. */
typedef struct team_claims {
    _Alignas(CACHE_LINE) atomic_size_t rows[2], blocks[2];
} team_claims;

bool team_work_allocate(team_work *self, const tb_machine *machine)
{
    const gemm_teams *teams = &self->teams;
    size_t size = self->kernels->real_size, panel = self->kernels->tile_columns,
           count = teams->down * teams->across;
    self->a_row = padded_row(round_up(teams->kc, self->kernels->lanes) * size);
    self->panel_size = round_up((teams->mc + self->kernels->tile_rows) * self->a_row, PAGE);
    self->block_size = round_up(teams->nc / panel * padded_row(teams->kc * panel * size), PAGE);
    size_t panels_size = 2 * count * self->panel_size,
           blocks_size = gemm_team_threads(teams) * self->block_size;
    self->panels = machine->scratch(panels_size + blocks_size + count * sizeof(team_claims));
    if (!self->panels)
        return false;
    self->blocks = self->panels + panels_size;
    self->claims = (team_claims *)(void *)(self->blocks + blocks_size);
    return true;
}

typedef struct {
    const team_work *work;
    team_claims *claims;
    char *panels, *block;
    size_t number, step; /* in its team; and how many it has done */
} member;

static size_t claim(atomic_size_t *counter)
{
    return atomic_fetch_add_explicit(counter, 1, memory_order_relaxed);
}

static gemm_matrix panel_of(const member *self)
{
    const team_work *work = self->work;
    size_t turn = work->teams.members > 1 ? self->step % 2 : 0;
    return (gemm_matrix){self->panels + turn * work->panel_size, (ptrdiff_t)work->a_row,
                         (ptrdiff_t)work->kernels->real_size};
}

/* Members claim rows to pack, so one that finished the previous step early packs more of them. */
static void pack_panel(const member *self, team_piece whole)
{
    for (size_t top;
         (top = ROWS_A_CLAIM * claim(&self->claims->rows[self->step % 2])) < whole.m.count;) {
        team_piece rows = whole;
        rows.m = (range){whole.m.first + top, least(ROWS_A_CLAIM, whole.m.count - top)};
        self->work->pack_a(self->work, &rows, gemm_from(panel_of(self), top, 0));
    }
}

static void multiply_blocks(const member *self, team_piece whole)
{
    const team_work *work = self->work;
    const gemm_teams *teams = &work->teams;
    size_t panel = work->kernels->tile_columns, panel_row = panel * work->kernels->real_size;
    size_t blocks =
        least(round_up(divide_up(whole.n.count, teams->nc), teams->members / teams->row_parts),
              divide_up(whole.n.count, panel));
    /* A member's first block is the same in every step, so that its piece of C may still be in its
     * cache. */
    for (size_t unit = self->number; unit < blocks * teams->row_parts;
         unit = teams->members + claim(&self->claims->blocks[self->step % 2])) {
        range m = part_of(unit % teams->row_parts, teams->row_parts, whole.m.count, 1),
              n = part_of(unit / teams->row_parts, blocks, whole.n.count, panel);
        team_piece piece = {whole.product,
                            {whole.m.first + m.first, m.count},
                            {whole.n.first + n.first, n.count},
                            whole.k};
        gemm_block block = {.m = m.count,
                            .n = n.count,
                            .k = whole.k.count,
                            .a = gemm_from(panel_of(self), m.first, 0),
                            .accumulate = whole.k.first > 0,
                            .panels = {self->block, (ptrdiff_t)panel_row,
                                       (ptrdiff_t)padded_row(whole.k.count * panel_row)}};
        if (m.count > 0)
            work->multiply(work, &piece, &block);
    }
}

static void take_step(member *self, team_piece whole)
{
    if (whole.n.count > 0)
        pack_panel(self, whole);
    if (self->work->teams.members > 1)
        self->work->call->machine->barrier();
    if (self->number == 0) {
        atomic_store_explicit(&self->claims->rows[self->step % 2], 0, memory_order_relaxed);
        atomic_store_explicit(&self->claims->blocks[(self->step + 1) % 2], 0, memory_order_relaxed);
    }
    multiply_blocks(self, whole);
    self->step++;
}

/* All teams take equally many steps, since the barrier is one for all threads. */
static void work_as_member(void *argument, int thread, int threads)
{
    (void)threads;
    const team_work *work = argument;
    const gemm_teams *teams = &work->teams;
    size_t team = (size_t)thread / teams->members;
    member self = {work,
                   &work->claims[team],
                   work->panels + 2 * team * work->panel_size,
                   work->blocks + (size_t)thread * work->block_size,
                   (size_t)thread % teams->members,
                   0};
    size_t bands = divide_up(divide_up(work->sizes.m, teams->down), teams->mc);
    team_piece whole = {.n = part_of(team % teams->across, teams->across, work->sizes.n,
                                     work->kernels->tile_columns)};
    for (; whole.product < work->products; whole.product++)
        for (size_t band = 0; band < bands; band++) {
            whole.m =
                part_of(team / teams->across * bands + band, teams->down * bands, work->sizes.m, 1);
            for (size_t step = 0; step < work->sizes.k; step += teams->kc) {
                whole.k = (range){step, least(teams->kc, work->sizes.k - step)};
                take_step(&self, whole);
            }
        }
}

void team_work_run(team_work *self, const tb_call *call)
{
    self->call = call;
    for (size_t team = 0; team < self->teams.down * self->teams.across; team++)
        atomic_store_explicit(&self->claims[team].blocks[0], 0, memory_order_relaxed);
    call->machine->parallel((int)gemm_team_threads(&self->teams), work_as_member, self);
}
