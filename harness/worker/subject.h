/* A variant under examination, inside its worker: loading it, and calling its hooks. */
#ifndef HARNESS_WORKER_SUBJECT_H
#define HARNESS_WORKER_SUBJECT_H

#include <fenv.h>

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
    problem problem;
    tb_tensor *inputs;
    text_list files;
    char *dump_folder, *dump_name;
    bool prepared;
    pages *scratch;
    size_t scratch_count;
    operands operands;

    /* For its timing. */
    size_t timed_calls, copy;
    uint64_t input_digest;
    uint64_t right_digest; /* of an output found right, perhaps by an earlier worker; or 0 */
    unsigned judgements;
    bool is_first_launch;
    thread_census threads;
} subject;

/* All of these return false once they have set answer.status and answer.reason. */
bool subject_load(subject *self);
bool subject_open(subject *self, const text_list *texts);
void subject_close(subject *self);

/* Calls a hook, if the variant has it, under a deadline. */
bool subject_call(subject *self, tb_hook *hook, const char *doing);

/* Uploads, runs once, waits and downloads. Returns the seconds of the run and the wait. */
bool subject_run_once(subject *self, double *seconds);

/* Runs so many times, if cold each on another copy, and waits: all that is ever timed. */
bool subject_run(subject *self, size_t calls, double *seconds);

/* Places and fills the operands, in place of any others, and lends them to the call. */
bool subject_lay_out(subject *self, placement where, size_t copies, const dataset *data);
void subject_use_copy(subject *self, size_t copy);

/* The nth data of a kind for this subject. DATA_PLAIN is the user's files, if there are any. */
dataset subject_data(const subject *self, data_kind kind, unsigned n);

/* Gives the harness's own work on the operands a deadline. */
void subject_announce_chores(const subject *self);

bool subject_fail(subject *self, result_status status, const failure *why);

#endif
