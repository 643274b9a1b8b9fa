/* One candidate on one problem: its worker, its verdict and its times. */
#ifndef HARNESS_MEASURE_MEASUREMENT_H
#define HARNESS_MEASURE_MEASUREMENT_H

#include "harness/measure/caveats.h"
#include "harness/measure/problem_run.h"
#include "harness/measure/worker_handle.h"
#include "harness/report/statistics.h"

typedef struct {
    const candidate *who;
    const problem_run *run;
    worker_handle *worker;
    conditions conditions;
    caveats caveats;
    char *answers; /* the path of an op file's, once it is being verified */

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
    double packing_seconds, packed_bytes;
    double call_seconds; /* a rough figure, to plan by */

    series seconds, probe_gflops, probe_gbps;
    bool is_precise; /* as --precision asks */
    usage used;
    double calls; /* that `used` covers */
    int threads_used, memory_nodes;
    uint64_t digest;
} measurement;

measurement measurement_for(const candidate *who, const problem_run *in);
void measurement_free(measurement *self);

/* Forgets all but its caveats and its conditions, to be tried anew. */
void measurement_restart(measurement *self);
void measurement_forget_times(measurement *self);

/* Gives it its verdict. The reason is copied. */
void measurement_drop_out(measurement *self, result_status status, const char *reason);
void measurement_reprieve(measurement *self); /* takes that back */
static inline bool measurement_has_failed(const measurement *self)
{
    return self->finished && status_is_failure(self->status);
}

bool measurement_uses_device(const measurement *self);
/* Whether it has dropped out as one might whose device is taken, or full. */
bool measurement_may_be_crowded_out(const measurement *self);

/* An undeclared caveat that makes it wrong in this run, or NULL. */
const caveat *measurement_forbidden_caveat(const measurement *self);

/* Each of these returns whether the measurement is still all right. One whose run is cut short is
 * not, but it is not finished either, so it gets no result. */

/* Starts a worker near that CPU, and loads the variant. */
bool measurement_launch(measurement *self, int near, bool for_timing);
bool measurement_open(measurement *self);
bool measurement_verify(measurement *self); /* opens the problem first */
bool measurement_check(measurement *self);  /* all that a timed run would check, and no time kept */

bool measurement_start(measurement *self, unsigned launch);
/* The turn is cut short if it takes far longer than `seconds`. */
bool measurement_take_turn(measurement *self, size_t warm_up_calls, size_t calls, double seconds,
                           const reply **answer);
bool measurement_finish(measurement *self, bool audits);
void measurement_dismiss(measurement *self);

#endif
