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
    if (tuning->splits != 1) /* which asks for only M to be divided */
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

static bool packs_ahead(const team_work *self)
{
    return self->multiply_and_pack != NULL;
}

static size_t blocks_each(const team_work *self)
{
    return packs_ahead(self) ? 2 : 1;
}

bool team_work_allocate(team_work *self, const tb_machine *machine)
{
    const gemm_teams *teams = &self->teams;
    size_t size = self->kernels->real_size, panel = self->kernels->tile_columns,
           count = teams->down * teams->across;
    self->a_row = padded_row(round_up(teams->kc, self->kernels->lanes) * size);
    self->panel_size = round_up((teams->mc + self->kernels->tile_rows) * self->a_row, PAGE);
    self->block_size = round_up(teams->nc / panel * padded_row(teams->kc * panel * size), PAGE);
    size_t panels_size = 2 * count * self->panel_size,
           blocks_size = gemm_team_threads(teams) * blocks_each(self) * self->block_size;
    self->panels = machine->scratch(panels_size + blocks_size + count * sizeof(team_claims));
    if (!self->panels)
        return false;
    self->blocks = self->panels + panels_size;
    self->claims = (team_claims *)(void *)(self->blocks + blocks_size);
    return true;
}

/* A step multiplies one panel of A by the team's columns of B. It is cut into units, each of which
 * has one block of B. */
typedef struct {
    const team_work *work;
    team_claims *claims;
    char *panels, *blocks;
    size_t team, number;
    range columns;
    size_t bands, depths, units; /* panels down A and along it; and units in a step */
    size_t step, units_done;
} member;

static size_t claim(atomic_size_t *counter)
{
    return atomic_fetch_add_explicit(counter, 1, memory_order_relaxed);
}

static size_t steps_of(const member *self)
{
    return self->work->products * self->bands * self->depths;
}

/* Past the last step, the piece is empty. */
static team_piece step_piece(const member *self, size_t step)
{
    if (step == steps_of(self))
        return (team_piece){0};
    const gemm_teams *teams = &self->work->teams;
    gemm_sizes sizes = self->work->sizes;
    size_t first = step % self->depths * teams->kc, band = step / self->depths % self->bands;
    return (team_piece){step / self->depths / self->bands,
                        part_of(self->team / teams->across * self->bands + band,
                                teams->down * self->bands, sizes.m, 1),
                        self->columns,
                        {first, least(teams->kc, sizes.k - first)}};
}

static range within(range whole, range part)
{
    return (range){whole.first + part.first, part.count};
}

static team_piece unit_piece(const member *self, team_piece whole, size_t unit)
{
    size_t row_parts = self->work->teams.row_parts;
    whole.m = within(whole.m, part_of(unit % row_parts, row_parts, whole.m.count, 1));
    whole.n = within(whole.n, part_of(unit / row_parts, self->units / row_parts, whole.n.count,
                                      self->work->kernels->tile_columns));
    return whole;
}

/* A step's panel of A, from one of its rows on. */
static gemm_panels panel_of(const member *self, size_t step, size_t top)
{
    const team_work *work = self->work;
    size_t turn = work->teams.members > 1 || packs_ahead(work) ? step % 2 : 0;
    return (gemm_panels){self->panels + turn * work->panel_size + top * work->a_row,
                         (ptrdiff_t)work->a_row,
                         (ptrdiff_t)(work->kernels->tile_columns * work->kernels->real_size)};
}

/* The block of B for a member's nth unit. */
static gemm_panels packed_b_of(const member *self, size_t nth, size_t depth)
{
    const team_work *work = self->work;
    size_t row = work->kernels->tile_columns * work->kernels->real_size;
    return (gemm_panels){self->blocks + nth % blocks_each(work) * work->block_size, (ptrdiff_t)row,
                         (ptrdiff_t)padded_row(depth * row)};
}

/* Members claim rows to pack, so one that finished the previous step early packs more of them. */
static void pack_panel(const member *self, team_piece whole)
{
    for (size_t top;
         (top = ROWS_A_CLAIM * claim(&self->claims->rows[self->step % 2])) < whole.m.count;) {
        team_piece rows = whole;
        rows.m = within(whole.m, (range){top, least(ROWS_A_CLAIM, whole.m.count - top)});
        gemm_panels to = panel_of(self, self->step, top);
        self->work->pack_a(self->work, &rows, &to);
    }
}

static size_t claim_unit(const member *self)
{
    return self->work->teams.members + claim(&self->claims->blocks[self->step % 2]);
}

/* A unit packs its share of the next step's panel, and the block for its member's next unit. */
static team_packing packing_during(const member *self, team_piece whole, size_t unit,
                                   size_t next_unit)
{
    team_packing next = {.a = step_piece(self, self->step + 1)};
    next.b = next_unit < self->units ? unit_piece(self, whole, next_unit)
                                     : unit_piece(self, next.a, self->number);
    next.b_to = packed_b_of(self, self->units_done + 1, next.b.k.count);
    range share = part_of(unit, self->units, next.a.m.count, 1);
    next.a.m = within(next.a.m, share);
    next.a_to = panel_of(self, self->step + 1, share.first);
    return next;
}

static gemm_block block_for(const member *self, team_piece whole, team_piece piece)
{
    gemm_panels a = panel_of(self, self->step, piece.m.first - whole.m.first);
    return (gemm_block){.m = piece.m.count,
                        .n = piece.n.count,
                        .k = piece.k.count,
                        .a = {a.data, a.row, (ptrdiff_t)self->work->kernels->real_size},
                        .accumulate = piece.k.first > 0,
                        .panels = packed_b_of(self, self->units_done, piece.k.count)};
}

/* These two do a unit, and return the member's next. */

static size_t pack_then_multiply(const member *self, team_piece whole, size_t unit)
{
    const team_work *work = self->work;
    team_piece piece = unit_piece(self, whole, unit);
    gemm_block block = block_for(self, whole, piece);
    if (block.m > 0) {
        work->pack_b(work, &piece, &block.panels);
        work->multiply(work, &piece, &block);
    }
    return claim_unit(self);
}

static size_t multiply_and_pack_ahead(const member *self, team_piece whole, size_t unit)
{
    const team_work *work = self->work;
    team_piece piece = unit_piece(self, whole, unit);
    gemm_block block = block_for(self, whole, piece);
    if (self->units_done == 0)
        work->pack_b(work, &piece, &block.panels);
    size_t next_unit = claim_unit(self);
    team_packing next = packing_during(self, whole, unit, next_unit);
    if (block.m > 0) {
        work->multiply_and_pack(work, &piece, &block, &next);
    } else {
        work->pack_a(work, &next.a, &next.a_to);
        work->pack_b(work, &next.b, &next.b_to);
    }
    return next_unit;
}

static void take_step(member *self)
{
    team_piece whole = step_piece(self, self->step);
    if (self->units > 0 && (self->step == 0 || !packs_ahead(self->work)))
        pack_panel(self, whole);
    if (self->work->teams.members > 1)
        self->work->call->machine->barrier();
    if (self->number == 0) {
        atomic_store_explicit(&self->claims->rows[self->step % 2], 0, memory_order_relaxed);
        atomic_store_explicit(&self->claims->blocks[(self->step + 1) % 2], 0, memory_order_relaxed);
    }
    /* A member's first unit is the same in every step, so that its piece of C may still be in its
     * cache. */
    for (size_t unit = self->number; unit < self->units; self->units_done++)
        unit = packs_ahead(self->work) ? multiply_and_pack_ahead(self, whole, unit)
                                       : pack_then_multiply(self, whole, unit);
}

/* All teams take equally many steps, since the barrier is one for all threads. */
static void work_as_member(void *argument, int thread, int threads)
{
    (void)threads;
    const team_work *work = argument;
    const gemm_teams *teams = &work->teams;
    size_t team = (size_t)thread / teams->members, panel = work->kernels->tile_columns;
    range columns = part_of(team % teams->across, teams->across, work->sizes.n, panel);
    size_t blocks =
        least(round_up(divide_up(columns.count, teams->nc), teams->members / teams->row_parts),
              divide_up(columns.count, panel));
    member self = {.work = work,
                   .claims = &work->claims[team],
                   .panels = work->panels + 2 * team * work->panel_size,
                   .blocks = work->blocks + (size_t)thread * blocks_each(work) * work->block_size,
                   .team = team,
                   .number = (size_t)thread % teams->members,
                   .columns = columns,
                   .bands = divide_up(divide_up(work->sizes.m, teams->down), teams->mc),
                   .depths = divide_up(work->sizes.k, teams->kc),
                   .units = blocks * teams->row_parts};
    for (; self.step < steps_of(&self); self.step++)
        take_step(&self);
}

void team_work_run(team_work *self, const tb_call *call)
{
    self->call = call;
    for (size_t team = 0; team < self->teams.down * self->teams.across; team++)
        atomic_store_explicit(&self->claims[team].blocks[0], 0, memory_order_relaxed);
    call->machine->parallel((int)gemm_team_threads(&self->teams), work_as_member, self);
}
