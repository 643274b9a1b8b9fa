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
    char *answers; /* the path of an op file's answers, set when verification starts */

    /* For experiments. */
    const char *told; /* the problem that the kernel is told of, or NULL for the real one */
    bool has_large_stacks;

    result_status status;
    char *reason, *impl, *warning;
    char *reproduce; /* if the failure has a command of its own */
    clues clues;
    bool verified; /* it passed verification, so any failure came from the later calls */
    bool finished;
    bool needs_history; /* it fails only after the battery's earlier cases */
    bool has_race;
    double max_error, setup_seconds, transfer_seconds, timeout;
    double packing_seconds, packed_bytes;
    double call_seconds; /* a rough figure, to plan by */

    series seconds, probe_gflops, probe_gbps;
    bool is_precise; /* as --precision asks */
    usage used;
    double calls; /* the number of calls that `used` covers */
    int threads_used, memory_nodes;
    uint64_t digest;
} measurement;

measurement measurement_for(const candidate *who, const problem_run *in);
void measurement_free(measurement *self);

/* Resets everything but its caveats and conditions, so that it can be tried again. */
void measurement_restart(measurement *self);
void measurement_forget_times(measurement *self);

/* Finishes the measurement with this status. The reason is copied. */
void measurement_drop_out(measurement *self, result_status status, const char *reason);
void measurement_reprieve(measurement *self); /* undoes measurement_drop_out */
static inline bool measurement_has_failed(const measurement *self)
{
    return self->finished && status_is_failure(self->status);
}

/* Whether its failure could be due to other workers holding the device or filling its memory. */
bool measurement_may_be_crowded_out(const measurement *self);

/* An undeclared caveat that makes it wrong in this run, or NULL. */
const caveat *measurement_forbidden_caveat(const measurement *self);

/* Each of these returns whether the measurement can go on. If the run is cut short they return
 * false but leave it unfinished, so it gets no result. */

/* Starts a worker near the CPU `near`, and loads the variant. */
bool measurement_launch(measurement *self, int near, bool for_timing);
bool measurement_open(measurement *self);
bool measurement_verify(measurement *self); /* opens the problem first */
bool measurement_check(measurement *self);  /* a timed run's checks, without the times */

bool measurement_start(measurement *self, unsigned launch);
/* The turn is cut short if it takes far longer than `seconds`. */
bool measurement_take_turn(measurement *self, size_t warm_up_calls, size_t calls, double seconds,
                           const reply **answer);
bool measurement_finish(measurement *self, bool audits);
void measurement_dismiss(measurement *self);

#endif
