/* One contestant on one problem: its worker, its fate and its measurements. */
#ifndef HARNESS_RUN_ENTRANT_H
#define HARNESS_RUN_ENTRANT_H

#include "harness/report/statistics.h"
#include "harness/run/plan.h"
#include "harness/run/worker.h"

/* One problem of a job, as it is being run. */
typedef struct {
    const plan *plan;
    const job *job;
    const listed_problem *listed;
    problem problem;
    size_t number; /* among all the plan's problems */

    failure *trouble; /* gets what goes wrong through no variant's fault */

    /* Hears now and then what share of this heat is done. */
    void (*on_progress)(void *listener, double share);
    void *listener;
} heat;

typedef struct {
    const contestant *who;
    worker *worker;
    result_status status;
    char *reason, *impl, *warning, *trouble;
    bool verified; /* so a failure came later, on the clock */
    bool finished;
    bool needs_history; /* it fails only after the battery's earlier cases */
    double max_error, setup_seconds, transfer_seconds, timeout;
    double call_seconds; /* a rough figure, to plan by */

    series seconds, probes;
    usage used;
    double calls; /* that `used` covers */
    int threads_used;
    uint64_t digest;
} entrant;

entrant entrant_for(const contestant *who);
void entrant_free(entrant *self);

/* Each of these returns whether the entrant is still all right. An interrupted one is not, but it
 * is not finished either, so it gets no result. */

/* Starts a worker near that CPU, and loads the variant. */
bool entrant_launch(entrant *self, const heat *in, int near, bool for_timing);
bool entrant_verify(entrant *self, const heat *in); /* opens the problem first */
bool entrant_open(entrant *self, const heat *in);
bool entrant_start(entrant *self);
bool entrant_take_turn(entrant *self, size_t warm_up_calls, size_t calls, const reply **answer);
bool entrant_finish(entrant *self);
void entrant_dismiss(entrant *self);

#endif
