#include "harness/worker/verify.h"

#include <math.h>

#include "harness/worker/calls.h"
#include "harness/worker/convention.h"
#include "harness/worker/dump.h"
#include "harness/worker/inputs.h"

/* Limits on problem_cost. Up to TINY_COST, a problem gets every trial for caveats. Up to LARGE_COST
 * it gets one trial for each caveat, and above that it gets those only with RIGOUR_STRICT. */
#define TINY_COST 2e6
#define LARGE_COST 1e8

bool verify_output(worker *self, const dataset *data)
{
    failure why;
    worker_announce_chores(self);
    if (operands_judge(&self->operands, self->copy, data, NULL, &self->answer.max_error, &why))
        return true;
    if (self->dump_folder)
        dump_failure(self, data);
    self->answer.clues.flushes = convention_flushes_subnormals(&self->environment);
    return worker_fail(self, STATUS_WRONG, &why);
}

static bool call_for_trial(worker *self, const dataset *data)
{
    double seconds, timeout = self->answer.timeout;
    output_start start = self->conditions.output;
    if (start != OUTPUT_POISONED)
        operands_zero_outputs(&self->operands);
    if (data->kind == DATA_SUBNORMAL)
        self->answer.timeout *= 10; /* some CPUs are very slow with them */
    bool ok = (start != OUTPUT_ANSWERED || call_once(self, CALL_TRIED, &seconds)) &&
              call_once(self, CALL_TRIED, &seconds);
    self->answer.timeout = timeout;
    if (ok && data->kind != DATA_SPECIAL && data->kind != DATA_SUBNORMAL)
        self->answer.seconds = fmin(self->answer.seconds, seconds);
    return ok;
}

/* Its operands are saved in `folder`, unless that is NULL. */
static bool trial(worker *self, placement where, dataset data, const char *folder)
{
    self->answer.clues.trial++;
    self->answer.clues.data = data.kind;
    if (!inputs_lay_out(self, where, 1, &data))
        return false;
    if (folder)
        dump_inputs(self, folder);
    if (!call_for_trial(self, &data))
        return false;
    if (folder) {
        worker_announce_chores(self);
        dump_outputs(self, folder, &data);
    }
    return verify_output(self, &data);
}

static bool dump_a_trial(worker *self)
{
    const problem *of = &self->problem;
    data_kind kind = of->op->dumped_data ? of->op->dumped_data(of) : DATA_PLAIN;
    if (self->conditions.leeway.tolerance > 0 || self->files.count)
        kind = DATA_PLAIN;
    dump_remove_earlier(self);
    bool ok = trial(self, FLUSH_WITH_END, worker_data(self, kind, 0), self->dump_folder);
    self->answer.clues.trial -= ok; /* --dump must not renumber the other trials */
    return ok;
}

static unsigned rounds_of(const problem *of, data_kind kind)
{
    return of->op->rounds ? of->op->rounds(of, kind) : kind == DATA_EXACT || kind == DATA_SHARP;
}

/* Exact data, if the op has any. A kernel with a tolerance gets plain data instead, since it is
 * accurate only in norm and whole numbers that cancel would not test it fairly. */
static dataset ordinary_data(const worker *self, unsigned round)
{
    if (rounds_of(&self->problem, DATA_EXACT) == 0)
        return worker_data(self, DATA_PLAIN, round);
    return self->conditions.leeway.tolerance > 0 ? worker_data(self, DATA_PLAIN, round + 1)
                                                 : worker_data(self, DATA_EXACT, round);
}

/* A kernel that takes only finite values gets ordinary data here, for the same number of calls.
 * Otherwise a kernel that fails on its nth call would seem to be cured by values=finite. */
static bool try_values(worker *self, data_kind kind, unsigned most)
{
    enum { SPARE_ROUNDS = 100 };
    unsigned rounds = rounds_of(&self->problem, kind);
    bool ok = true, is_spared = kind == DATA_SPECIAL && self->conditions.leeway.finite;
    for (unsigned round = 0; ok && round < rounds && round < most; round++)
        ok = trial(self, FLUSH_WITH_START,
                   is_spared ? ordinary_data(self, SPARE_ROUNDS + round)
                             : worker_data(self, kind, round),
                   NULL);
    return ok;
}

static bool try_for_caveats(worker *self, unsigned first_round)
{
    const conditions *given = &self->conditions;
    double cost = problem_cost(&self->problem);
    unsigned most = given->rigour == RIGOUR_LEAST                          ? 0
                    : cost <= TINY_COST                                    ? UINT_MAX
                    : cost <= LARGE_COST || given->rigour == RIGOUR_STRICT ? 1
                                                                           : 0;
    bool ok = true, is_copied = self->variant->device && !worker_is_users(self);
    for (unsigned i = 0; ok && !is_copied && i < PLACEMENTS - SKEWED_APART && i < most; i++)
        ok = trial(self, SKEWED_APART + i, ordinary_data(self, first_round + i), NULL);
    return ok && try_values(self, DATA_SUBNORMAL, most) && try_values(self, DATA_SPECIAL, most);
}

bool verify(worker *self)
{
    unsigned rounds = rounds_of(&self->problem, DATA_EXACT);
    rounds = rounds ? rounds : rounds_of(&self->problem, DATA_PLAIN);
    self->answer.seconds = INFINITY;
    bool ok = !self->dump_folder || dump_a_trial(self);
    if (self->conditions.rigour == RIGOUR_BRIEF)
        return ok && trial(self, FLUSH_WITH_END, ordinary_data(self, 0), NULL);
    for (unsigned round = 0; ok && round < rounds; round++)
        ok = trial(self, FLUSH_WITH_END, ordinary_data(self, round), NULL);
    return ok && try_values(self, DATA_SHARP, UINT_MAX) && try_for_caveats(self, rounds);
}
