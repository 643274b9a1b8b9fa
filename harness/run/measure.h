/* From a problem and some candidates to results in a report. It needs no plan. */
#ifndef HARNESS_RUN_MEASURE_H
#define HARNESS_RUN_MEASURE_H

#include "harness/diagnose/findings.h"
#include "harness/plan/sweeps.h"
#include "harness/run/ranking.h"

/* What lasts from one problem to the next. */
typedef struct {
    report *report;
    kernel_files *kernels;
    const sweeps *sweeps;
    findings *findings;
    text_list explained; /* the objects whose assembly has been dumped */
    const char *doing;   /* for the progress line, in place of the problem; or NULL */
    ranking ranking;
    mishaps mishaps;
} run_state;

/* Verifies the candidates, times them against each other, and rates them. */
void measure_problem(run_state *self, const problem_run *in, const candidate *candidates,
                     size_t count);
void check_problem(run_state *self, const problem_run *in, const candidate *who);

/* Whether a user's shared object was rebuilt during the run. The latest measurements may then mix
 * two versions, so the caller must repeat them, which uses the snapshot of the old file. */
bool run_must_redo(run_state *self, const method *how, const op *kind);

#endif
