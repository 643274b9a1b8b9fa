/* A variant under examination, inside its worker: its state, its problem and its operands. */
#ifndef HARNESS_WORKER_SUBJECT_H
#define HARNESS_WORKER_SUBJECT_H

#include <fenv.h>

#include "harness/base/random.h"
#include "harness/check/operands.h"
#include "harness/worker/kernel.h"
#include "harness/worker/protocol.h"

typedef struct {
    assignment task;
    /* Tells the parent what comes next, and how long that may take. NULL in its own process. */
    void (*announce)(double seconds, const char *doing);
    reply answer; /* so far; its status is the subject's */

    const tb_variant *variant;
    user_kernel kernel;
    tb_machine machine;
    tb_call call;
    fenv_t environment; /* the variant's: it may flush subnormals, and the judge must not */
    char loaded_impl[TB_MAX_TEXT];

    /* For the open problem. */
    problem problem, told; /* the same, but in an experiment */
    conditions conditions;
    tb_tensor *inputs;
    text_list files;
    char *dump_folder, *dump_name;
    bool prepared;
    pages *scratch;
    size_t scratch_count;
    operands operands;

    /* For its timing. */
    size_t timed_calls, copy, copy_step;
    bool rotates; /* each call takes the next copy */
    unsigned fresh_rounds;
    generator random;
    uint64_t input_digest;
    uint64_t right_digest; /* of an output found right, perhaps by an earlier worker; or 0 */
    unsigned judgements;
    bool is_first_launch;
    thread_census threads;
} subject;

static inline bool subject_is_users(const subject *self)
{
    return *self->task.kernel;
}

/* Places and fills the operands, in place of any others, and lends them to the call. */
bool subject_lay_out(subject *self, placement where, size_t copies, const dataset *data);
void subject_use_copy(subject *self, size_t copy);
size_t subject_next_copy(const subject *self); /* in the order of a cold run */

/* One round of a kind of data. The first of DATA_PLAIN is the user's files, if there are any. */
dataset subject_data(const subject *self, data_kind kind, unsigned round);

/* Deadlines: of one call, of what comes next, and of the harness's own work on the operands. */
double subject_timeout(const subject *self);
void subject_announce(const subject *self, double seconds, const char *doing);
void subject_announce_chores(const subject *self);

/* These set answer.status and answer.reason, and return false. */
bool subject_fail(subject *self, result_status status, const failure *why);
bool subject_blame_machine(subject *self, const failure *why);

/* Adds to the reason of a failure. */
void subject_add_cause(subject *self, const char *cause);

#endif
