#include "harness/worker/timing.h"

#include <math.h>

#include "harness/machine/affinity.h"
#include "harness/worker/verify.h"

#define CALIBRATION_SECONDS 1e-4
#define CHEAP_BYTES 4e6 /* up to here, the output of every turn is judged */

enum { MOST_JUDGEMENTS = 8, WARM_COPIES = 24, WARM_BYTES = 24 << 20 };

/* Cold, each call takes another copy, of so many that none is still in a cache when it comes again.
 * Warm, each turn does, for data of about the size of L2: which of its lines compete for a set
 * depends on the physical pages that it got, and that luck alone moves a time by several percent.
 */
size_t timing_copies(const problem *of, const topology *machine, int threads, bool cold)
{
    double bytes = problem_memory(of);
    if (!cold)
        return bytes > 4 * (double)machine->l2
                   ? 1
                   : (size_t)fmin(WARM_COPIES, ceil(WARM_BYTES / bytes));
    double caches = topology_capacity(machine, 2, threads) + topology_capacity(machine, 3, threads);
    double touched = fmax(bytes, 64 * (double)of->operand_count);
    return (size_t)ceil(3 * caches / touched);
}

static bool run_counted(subject *self, size_t calls, double *seconds)
{
    self->timed_calls += calls;
    return subject_run(self, calls, seconds);
}

/* Doubles a batch of calls until the clock's own cost is lost in it. */
static bool calibrate(subject *self)
{
    double seconds = 0;
    size_t calls = 1;
    for (;; calls *= 2) {
        if (self->announce)
            self->announce(self->answer.timeout, "one call");
        if (!run_counted(self, calls, &seconds))
            return false;
        /* The very first call is a cold one, and tells only whether calls are long. */
        if (seconds > (self->timed_calls > 1 ? 1 : 50) * CALIBRATION_SECONDS)
            break;
    }
    self->answer.seconds = seconds / (double)calls;
    return true;
}

/* Whoever's threads they are, OpenMP's or a library's, each now gets a CPU of its own: left alone,
 * they often wake up on the same one, or on another than their rivals. But a thread that makes
 * others in each call stays free, since they would inherit its one CPU. */
static void settle_threads(subject *self)
{
    const assignment *task = &self->task;
    usage_take_census(&self->threads);
    int count = self->threads.count;
    bool may_make_more = count == 1 && (self->timed_calls == 0 || usage_has_had_other_threads());
    if (!task->is_timed || task->in_process || self->variant->device || may_make_more)
        return;
    for (int i = 0; count <= task->threads && i < count; i++)
        affinity_pin(self->threads.ids[i], task->cpus.cpus[i % task->cpus.count]);
}

bool timing_start(subject *self, double seconds_a_call, uint64_t right_digest)
{
    const assignment *task = &self->task;
    dataset data = subject_data(self, DATA_PLAIN, 0);
    bool is_moved_about = !self->variant->upload && (task->is_timed || task->cold);
    size_t copies = is_moved_about
                        ? timing_copies(&self->problem, &task->machine, task->threads, task->cold)
                        : 1;
    self->timed_calls = self->judgements = 0;
    self->right_digest = right_digest;
    self->is_first_launch = right_digest == 0;
    if (!subject_lay_out(self, FOR_TIMING, copies, &data))
        return false;
    self->input_digest = operands_input_digest(&self->operands, 0);
    if (!subject_call(self, self->variant->upload, "uploading"))
        return false;

    self->answer.seconds = seconds_a_call;
    if (seconds_a_call < SLOW_CALL_SECONDS && !calibrate(self))
        return false;
    settle_threads(self);
    return true;
}

static bool fail_after_calls(subject *self)
{
    failure why;
    failure_set(&why, "%s", self->answer.reason);
    if (self->timed_calls > 1)
        failure_prefix(&why, "after %zu calls", self->timed_calls);
    return subject_fail(self, self->answer.status, &why);
}

/* Most kernels give the same bits each time, and then one look at the reference serves for all. */
static bool judge_timed_output(subject *self)
{
    dataset data = subject_data(self, DATA_PLAIN, 0);
    uint64_t digest = operands_output_digest(&self->operands, self->copy);
    if (digest == self->right_digest)
        return true;
    self->judgements++;
    self->right_digest = digest;
    return verify_output(self, &data) || fail_after_calls(self);
}

/* A kernel that stops working leaves its last right answer behind. So before each batch the top
 * bits of the output's first element are flipped, and the batch must put them back. */
static unsigned char *plant_tripwire(const subject *self)
{
    if (self->timed_calls == 0 || self->problem.accumulate || self->task.cold ||
        self->variant->download)
        return NULL;
    unsigned char *byte =
        (unsigned char *)self->call.out.data + tb_size_of(self->call.out.dtype) - 1;
    *byte ^= 0xc0;
    return byte;
}

bool timing_turn(subject *self, size_t warm_up_calls, size_t calls)
{
    double seconds;
    if (warm_up_calls > 0 && !self->task.cold)
        subject_use_copy(self, (self->copy + 1) % self->operands.copies);
    if (warm_up_calls > 0 && !run_counted(self, warm_up_calls, &seconds))
        return false;
    const unsigned char *tripwire = plant_tripwire(self);
    unsigned char planted = tripwire ? *tripwire : 0;

    usage before = usage_read(&self->threads);
    if (!run_counted(self, calls, &seconds))
        return false;
    usage after = usage_read(&self->threads);

    self->answer.seconds = seconds / (double)calls;
    for (int kind = 0; kind < USED_KINDS; kind++)
        self->answer.used.of[kind] = after.of[kind] - before.of[kind];
    bool is_affordable = self->problem.bytes < CHEAP_BYTES && self->judgements < MOST_JUDGEMENTS;
    return !tripwire || (*tripwire != planted && !is_affordable) || judge_timed_output(self);
}

/* New data at the old addresses, under the old output, so that a remembered answer is wrong. */
static bool recheck(subject *self, unsigned n)
{
    dataset data = subject_data(self, DATA_PLAIN, n);
    failure why;
    double seconds;
    self->operands.copies = 1;
    if (self->copy != 0) { /* the copy that gets new data must be the one used last */
        subject_use_copy(self, 0);
        if (!subject_run_once(self, &seconds))
            return false;
    }
    self->timed_calls++;
    subject_announce_chores(self);
    if (!operands_fill(&self->operands, &data, &self->files, &why))
        return subject_fail(self, STATUS_ERROR, &why);
    return subject_run_once(self, &seconds) &&
           (verify_output(self, &data) || fail_after_calls(self));
}

bool timing_finish(subject *self)
{
    self->answer.threads_used = usage_working_threads(&self->threads);
    if (!subject_call(self, self->variant->download, "downloading"))
        return false;
    subject_announce_chores(self);
    for (size_t copy = 0; copy < self->operands.copies; copy++)
        if (operands_input_digest(&self->operands, copy) != self->input_digest) {
            subject_fail(self, STATUS_WRONG, &(failure){"an input has been changed"});
            return fail_after_calls(self);
        }

    /* An output that has been added to many times has no reference. */
    bool has_reference = !self->problem.accumulate || self->timed_calls == 1;
    if (has_reference && !judge_timed_output(self))
        return false;
    self->answer.digest = self->right_digest;

    /* Where it costs little, twice, for a kernel that works every other time. */
    bool is_cheap = self->answer.seconds < 0.01 && self->problem.bytes < CHEAP_BYTES;
    bool is_needed = self->timed_calls > 1 && self->is_first_launch;
    bool right = true;
    for (unsigned n = 1; right && n <= (unsigned)is_needed + is_cheap; n++)
        right = recheck(self, n);
    operands_free(&self->operands);
    return right;
}
