/* A worker from the inside: its variant, its open problem and that problem's operands. */
#ifndef HARNESS_WORKER_WORKER_H
#define HARNESS_WORKER_WORKER_H

#include <fenv.h>

#include "harness/base/random.h"
#include "harness/check/answers.h"
#include "harness/check/operands.h"
#include "harness/load/kernel.h"
#include "harness/worker/protocol.h"

/* Where the timed calls have got to. */
typedef struct {
    size_t calls;
    unsigned fresh_rounds, judgements;
    generator random;
    uint64_t input_digest;
    uint64_t right_digest; /* of an output found right, perhaps by an earlier worker; or 0 */
    bool is_first_launch;
    thread_census threads;
} timing_state;

typedef struct {
    worker_config config;
    /* Tells the parent what comes next, and how long that may take. NULL with --in-process. */
    void (*announce)(double seconds, const char *doing);
    reply answer; /* so far; its status is the worker's */

    const tb_variant *variant;
    user_kernel kernel;
    tb_machine machine;
    tb_call call;
    fenv_t environment; /* the variant's: it may flush subnormals, and the judge must not */
    char loaded_impl[TB_MAX_TEXT];

    /* For the open problem. */
    problem problem, told; /* these differ only in an experiment */
    conditions conditions;
    tb_tensor *tensors; /* that the call points to */
    text_list files;
    answers *answers; /* of an op file; otherwise NULL */
    char *dump_folder, *dump_name;
    bool prepared;
    pages *scratch;
    size_t scratch_count;
    operands operands;
    size_t copy, copy_step;             /* the copy in use, and the distance to the next */
    bool rotates;                       /* each call takes the next copy */
    pages packed;                       /* for each copy, the constant inputs as `pack` left them */
    size_t packed_bytes, packed_stride; /* as `prepare` asked, and from one copy to the next */

    timing_state timing;
} worker;

static inline bool worker_is_users(const worker *self)
{
    return *self->config.kernel.object;
}

void worker_free_operands(worker *self);
void worker_use_copy(worker *self, size_t copy);
size_t worker_next_copy(const worker *self); /* in the order of a cold run */

/* One round of a kind of data. The first of DATA_PLAIN is the user's files, if there are any. An op
 * file has answers for only a few sets, and those take turns. */
dataset worker_data(const worker *self, data_kind kind, unsigned round);
/* The same with no regard to answers, so an op file's output cannot be judged on it. */
dataset worker_new_data(const worker *self, data_kind kind, unsigned round);

/* Deadlines: of one call, of what comes next, and of the harness's own work on the operands. */
double worker_timeout(const worker *self);
void worker_announce(const worker *self, double seconds, const char *doing);
void worker_announce_chores(const worker *self);

/* These set answer.status and answer.reason, and return false. */
bool worker_fail(worker *self, result_status status, const failure *why);
bool worker_blame_machine(worker *self, const failure *why);

/* Adds to the reason of a failure. */
void worker_add_cause(worker *self, const char *cause);

#endif
