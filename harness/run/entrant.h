/* One contestant on one problem: its worker, its fate and its measurements. */
#ifndef HARNESS_RUN_ENTRANT_H
#define HARNESS_RUN_ENTRANT_H

#include "harness/report/statistics.h"
#include "harness/run/caveats.h"
#include "harness/run/heat.h"
#include "harness/run/worker.h"

/* What its worker last said, besides the status. */
typedef struct {
    symptom symptom;
    unsigned trial;
    data_kind data;
    bool flushes, declined, times_transfers, has_accelerator, needs_fresh_data;
} clues;

typedef struct {
    const contestant *who;
    const heat *heat;
    worker *worker;
    conditions conditions;
    caveats caveats;

    /* For experiments. */
    const char *told; /* the problem that the kernel is told of, or NULL for the real one */
    bool has_large_stacks;

    result_status status;
    char *reason, *impl, *warning;
    char *reproduce; /* if the failure has a command of its own */
    clues clues;
    bool verified; /* so a failure came later, on the clock */
    bool finished;
    bool needs_history; /* it fails only after the battery's earlier cases */
    bool has_race;
    double max_error, setup_seconds, transfer_seconds, timeout;
    double call_seconds; /* a rough figure, to plan by */

    series seconds, probes;
    usage used;
    double calls; /* that `used` covers */
    int threads_used;
    uint64_t digest;
} entrant;

entrant entrant_for(const contestant *who, const heat *in);
void entrant_free(entrant *self);

/* Forgets all but its caveats and its conditions, to be tried anew. */
void entrant_restart(entrant *self);
void entrant_forget_times(entrant *self);

/* Ends its race. The reason is copied. */
void entrant_drop_out(entrant *self, result_status status, const char *reason);
static inline bool entrant_has_failed(const entrant *self)
{
    return self->finished && status_is_failure(self->status);
}

/* An undeclared caveat that makes it wrong in this run, or NULL. */
const caveat *entrant_forbidden_caveat(const entrant *self);

/* Each of these returns whether the entrant is still all right. One whose run is cut short is not,
 * but it is not finished either, so it gets no result. */

/* Starts a worker near that CPU, and loads the variant. */
bool entrant_launch(entrant *self, int near, bool for_timing);
bool entrant_open(entrant *self);
bool entrant_verify(entrant *self); /* opens the problem first */
bool entrant_check(entrant *self);  /* all that a timed run would check, and no time kept */

bool entrant_start(entrant *self, unsigned launch);
/* The turn is cut short if it takes far longer than `seconds`. */
bool entrant_take_turn(entrant *self, size_t warm_up_calls, size_t calls, double seconds,
                       const reply **answer);
bool entrant_finish(entrant *self, bool audits);
void entrant_dismiss(entrant *self);

#endif
