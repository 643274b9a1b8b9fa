#include "harness/tune/race.h"

#include <math.h>
#include <stdlib.h>

#include "harness/machine/clock.h"
#include "harness/run/explain.h"

#define LEAST_GAIN 1.01 /* a winner's whole interval must exceed this, as several compete */

/* Whether the defaults have each of the row's kinds of caveat. An undeclared caveat must be
 * undeclared in the defaults too. */
static bool is_as_general(const result *row, const result *defaults)
{
    for (size_t i = 0; i < row->caveat_count; i++) {
        const report_caveat *own = &row->caveats[i];
        bool is_shared = false;
        for (size_t j = 0; j < defaults->caveat_count; j++)
            is_shared |= strcmp(defaults->caveats[j].kind, own->kind) == 0 &&
                         (own->declared || !defaults->caveats[j].declared);
        if (!is_shared)
            return false;
    }
    return true;
}

/* Launching and warming up take several times as long as the turns themselves. */
static void time_all(const race *self, run_state *state, problem_run in)
{
    candidate all[FINALISTS + 1] = {*self->defaults};
    for (size_t i = 0; i < self->count; i++)
        all[i + 1] = *self->finalists[i];
    method how = *in.method;
    double spare = fmax(in.deadline - clock_now() - RACE_SECONDS, 0.5);
    how.seconds = fmin(how.seconds, spare / (8 * (double)(self->count + 1)));
    in.method = &how;
    explain_builds(state, &in, all, self->count + 1);
    measure_problem(state, &in, all, self->count + 1);
}

static void record_winner(report_tuning *entry, const result *defaults, const result *winner)
{
    bool is_right = defaults->status == STATUS_OK;
    free(entry->outcome);
    free(entry->params);
    entry->outcome = text_copy(!is_right ? "none" : winner == defaults ? "defaults" : "better");
    entry->params = text_copy(is_right ? winner->params : NULL);
    entry->speedup = winner->speedup;
}

bool race_run(race *self, run_state *state, const problem_run *in, report_tuning *entry)
{
    size_t first = state->report->result_count;
    time_all(self, state, *in);
    if (run_is_cut_short(in->mishaps) || state->report->result_count != first + 1 + self->count)
        return true;

    const result *defaults = &state->report->results[first], *winner = defaults;
    bool has_rival = false;
    for (size_t i = self->count; i-- > 0;) {
        const result *row = &defaults[i + 1];
        entry->failed += row->status != STATUS_OK;
        if (row->status == STATUS_OK && defaults->status != STATUS_OK)
            self->defaults = self->finalists[i];
        if (row->status != STATUS_OK || !is_as_general(row, defaults))
            continue;
        has_rival = true;
        if (row->speedup.low > LEAST_GAIN && row->speedup.value > winner->speedup.value)
            winner = row;
    }
    record_winner(entry, defaults, winner);
    return self->count == 0 || (has_rival && defaults->status == STATUS_OK);
}
