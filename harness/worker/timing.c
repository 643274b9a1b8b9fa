#include "harness/worker/timing.h"

#include <math.h>

#include "harness/machine/affinity.h"
#include "harness/machine/clock.h"
#include "harness/worker/calls.h"
#include "harness/worker/fresh.h"
#include "harness/worker/inputs.h"
#include "harness/worker/verify.h"

#define CALIBRATION_SECONDS 1e-4
#define CHEAP_BYTES 4e6 /* below this size, a turn's output is judged too */

#define WARM_BYTES (24 << 20)
#define WARM_UP_BELOW_SECONDS 0.05 /* a longer call warms the caches for itself */
#define REFILL_MATTERS_FROM 2e9    /* bytes a second; a slower call hardly waits for its data */
enum { MOST_JUDGEMENTS = 8, WARM_COPIES = 24, REFILLING_CALLS = 4 };

/* In a cold run each call takes the next copy, and there are enough that a copy leaves the caches
 * before its next use. In a warm run each turn takes the next copy, if the data is at most a few
 * times L2: its cache conflicts depend on its physical pages, which can move a time by several
 * percent. */
size_t timing_copies(const problem *of, size_t packed_bytes, const topology *machine, int threads,
                     bool cold)
{
    double bytes = problem_memory(of);
    if (!cold)
        return bytes > 4 * (double)machine->l2
                   ? 1
                   : (size_t)fmin(WARM_COPIES, ceil(WARM_BYTES / bytes));
    double caches = topology_capacity(machine, 2, threads) + topology_capacity(machine, 3, threads);
    if (packed_bytes > 0) /* the calls may read just those, in place of the constant inputs */
        bytes -= fmax(problem_constant_bytes(of) - (double)packed_bytes, 0);
    double touched = fmax(bytes, 64 * (double)of->operand_count);
    return (size_t)ceil(3 * caches / touched);
}

/* The other workers' turns evict this one's data, and one pass does not bring it all back: on a Zen
 * 5, the second pass over 12 MiB takes twice as long as the fifth. Timing those passes would make a
 * result depend on how many variants run beside it. */
size_t timing_warm_up_calls(const problem *of, const topology *machine, int threads, size_t calls,
                            double call_seconds)
{
    if (call_seconds >= WARM_UP_BELOW_SECONDS)
        return 0;
    double bytes = problem_memory(of);
    bool refills_l3 = bytes > (double)machine->l2 &&
                      bytes <= 2 * topology_capacity(machine, 3, threads) &&
                      bytes > REFILL_MATTERS_FROM * call_seconds;
    size_t usual = 1 + calls / 8;
    return refills_l3 && usual < REFILLING_CALLS ? REFILLING_CALLS : usual;
}

/* An op file's updated outputs are restored before each call. Otherwise they could grow to
 * infinity, or a sort could find its work done. */
static bool restores_outputs(const worker *self)
{
    return self->answers && problem_updates(&self->problem) && !self->variant->device;
}

/* Each call is timed alone. In a cold run, the copy that is restored is the one just left. */
static bool run_restored(worker *self, call_manner manner, size_t *calls, double limit,
                         double *seconds)
{
    double end = clock_now() + limit, each;
    size_t made = 0, one = 1;
    bool ok = true;
    for (*seconds = 0; ok && made < *calls && (made == 0 || clock_now() < end); made++) {
        operands_restore_outputs(&self->operands, self->copy);
        ok = call_batch(self, manner, &one, limit, &each);
        *seconds += each;
    }
    *calls = made;
    return ok;
}

static bool run_counted(worker *self, call_manner manner, size_t *calls, double limit,
                        double *seconds)
{
    bool ok =
        (restores_outputs(self) ? run_restored : call_batch)(self, manner, calls, limit, seconds);
    self->timing.calls += *calls;
    return ok;
}

/* Doubles a batch of calls until the clock's own cost is lost in it. */
static bool calibrate(worker *self)
{
    double seconds = 0;
    size_t calls = 1;
    for (;; calls *= 2) {
        size_t planned = calls;
        worker_announce(self, self->answer.timeout, "one call");
        if (!run_counted(self, CALL_TIMED, &calls, 50 * CALIBRATION_SECONDS, &seconds))
            return false;
        /* The very first call is a cold one, and tells only whether calls are long. */
        if (calls < planned || seconds > (self->timing.calls > 1 ? 1 : 50) * CALIBRATION_SECONDS)
            break;
    }
    self->answer.seconds = seconds / (double)calls;
    return true;
}

/* Pins each thread, OpenMP's or a library's, to its own CPU. Unpinned, they often share a CPU, or
 * run on other CPUs than the other variants do. A lone thread that may start threads in each call
 * is not pinned, since those would inherit its one CPU. */
static void settle_threads(worker *self)
{
    const worker_config *config = &self->config;
    usage_take_census(&self->timing.threads);
    int count = self->timing.threads.count;
    bool may_make_more = count == 1 && (self->timing.calls == 0 || usage_has_had_other_threads());
    if (!config->is_timed || config->in_process || self->variant->device || may_make_more)
        return;
    for (int i = 0; count <= config->threads && i < count; i++)
        affinity_pin(self->timing.threads.ids[i], config->cpus.cpus[i % config->cpus.count]);
}

/* Upload and download are left untimed only on a device. On the host, they could hide real work. */
static bool decide_on_transfers(worker *self)
{
    const tb_variant *variant = self->variant;
    if (!call_hook(self, variant->upload, "uploading"))
        return false;
    bool is_on_host = !variant->device && !usage_has_accelerator();
    self->answer.clues.times_transfers =
        is_on_host && (variant->upload || variant->wait || variant->download);
    if (is_on_host || !variant->upload)
        return true;
    self->operands.copies = 1;
    return !self->config.cold ||
           worker_fail(self, STATUS_UNSUPPORTED, &(failure){"--cache cold is not for devices"});
}

bool timing_start(worker *self, const request *asked)
{
    const worker_config *config = &self->config;
    dataset data = worker_data(self, DATA_PLAIN, 0);
    bool is_moved_about = !self->variant->device && (config->is_timed || config->cold);
    size_t copies = is_moved_about ? timing_copies(&self->problem, self->packed_bytes,
                                                   &config->machine, config->threads, config->cold)
                                   : 1;
    self->timing.calls = self->timing.judgements = self->timing.fresh_rounds = 0;
    self->timing.right_digest = asked->digest;
    self->timing.is_first_launch = asked->digest == 0;
    self->timing.random = (generator){data.seed + asked->launch};
    if (!inputs_lay_out(self, FOR_TIMING, copies, &data))
        return false;
    self->timing.input_digest = operands_input_digest(&self->operands, 0);
    if (!decide_on_transfers(self))
        return false;

    self->answer.seconds = asked->seconds;
    self->rotates = config->cold;
    bool ok = self->conditions.on_fresh_data
                  ? fresh_call(self, &self->answer.seconds)
                  : asked->seconds >= SLOW_CALL_SECONDS || calibrate(self);
    settle_threads(self);
    return ok;
}

static bool fail_after_calls(worker *self)
{
    failure why;
    failure_set(&why, "%s", self->answer.reason);
    if (self->timing.calls > 1)
        failure_prefix(&why, "after %zu calls", self->timing.calls);
    return worker_fail(self, self->answer.status, &why);
}

/* Most kernels give the same bits each time, so an output with a known digest is not judged
 * again. */
static bool judge_timed_output(worker *self)
{
    dataset data = worker_data(self, DATA_PLAIN, 0);
    uint64_t digest = operands_output_digest(&self->operands, self->copy);
    if (digest == self->timing.right_digest)
        return true;
    self->timing.judgements++;
    self->timing.right_digest = digest;
    return verify_output(self, &data) || fail_after_calls(self);
}

/* A kernel that skips a call, or a part of one, leaves its last right answer behind. So the top
 * bits of some element of the output are flipped, and the next call must put them back. */
typedef struct {
    unsigned char *element; /* NULL where the output cannot have one */
    size_t size, copy, index;
    uint64_t planted;
} tripwire;

static tripwire plant_tripwire(worker *self)
{
    const problem *of = &self->problem;
    size_t which = of->input_count + random_below(&self->timing.random, problem_outputs(of));
    const tb_tensor *output = &self->tensors[which];
    if (self->timing.calls == 0 || problem_updates(of) ||
        (self->variant->download && !self->answer.clues.times_transfers))
        return (tripwire){0};
    tripwire wire = {.size = dtype_bytes(output->dtype),
                     .copy = self->rotates ? worker_next_copy(self) : self->copy,
                     .index = random_bits(&self->timing.random) % tb_elements(output)};
    wire.element = operands_element(&self->operands, wire.copy, which, wire.index);
    wire.element[wire.size - 1] ^= 0xc0;
    memcpy(&wire.planted, wire.element, wire.size);
    return wire;
}

static bool check_tripwire(worker *self, const tripwire *wire)
{
    if (!wire->element || memcmp(&wire->planted, wire->element, wire->size) != 0)
        return true;
    dataset data = worker_data(self, DATA_PLAIN, 0);
    worker_use_copy(self, wire->copy);
    data.doubted = wire->index;
    if (verify_output(self, &data))
        return true;
    worker_add_cause(self, "a call left some of the output as it was");
    return fail_after_calls(self);
}

/* Makes the calls one by one, each with a tripwire. A device's calls are queued, as when timed. */
static bool warm_up(worker *self, size_t calls, double limit)
{
    double seconds, end = clock_now() + limit;
    size_t together = self->variant->device ? calls : 1;
    for (size_t made = 0; made < calls && (made == 0 || clock_now() < end); made += together) {
        tripwire wire = plant_tripwire(self);
        if (!run_counted(self, CALL_WATCHED, &together, limit, &seconds) ||
            !check_tripwire(self, &wire))
            return false;
    }
    return true;
}

static void count_usage(worker *self, const usage *before, double seconds, size_t calls)
{
    usage after = usage_read(&self->timing.threads);
    self->answer.calls = calls;
    self->answer.seconds = seconds / (double)calls;
    for (int kind = 0; kind < USED_KINDS; kind++)
        self->answer.used.of[kind] = after.of[kind] - before->of[kind];
}

/* The usage counters would include generating the data, so they are left as NaN. */
static bool take_fresh_turn(worker *self)
{
    self->answer.calls = 1;
    for (int kind = 0; kind < USED_KINDS; kind++)
        self->answer.used.of[kind] = NAN;
    return fresh_call(self, &self->answer.seconds) || fail_after_calls(self);
}

bool timing_turn(worker *self, const request *asked)
{
    if (self->conditions.on_fresh_data)
        return take_fresh_turn(self);
    if (asked->warm_up_calls > 0 && !self->rotates)
        worker_use_copy(self, (self->copy + 1) % self->operands.copies);
    if (!warm_up(self, asked->warm_up_calls, asked->seconds))
        return false;

    tripwire wire = plant_tripwire(self);
    size_t calls = asked->calls;
    double seconds;
    usage before = usage_read(&self->timing.threads);
    if (!run_counted(self, CALL_TIMED, &calls, asked->seconds, &seconds))
        return false;
    count_usage(self, &before, seconds, calls);

    bool is_affordable =
        self->problem.bytes < CHEAP_BYTES && self->timing.judgements < MOST_JUDGEMENTS;
    return check_tripwire(self, &wire) &&
           (!wire.element || !is_affordable || judge_timed_output(self));
}

static bool check_what_calls_left(worker *self)
{
    if (!self->answer.clues.times_transfers &&
        !call_hook(self, self->variant->download, "downloading"))
        return false;
    worker_announce_chores(self);
    for (size_t copy = 0; copy < self->operands.copies; copy++)
        if (operands_input_digest(&self->operands, copy) != self->timing.input_digest) {
            worker_fail(self, STATUS_WRONG, &(failure){"an input has been changed"});
            return fail_after_calls(self);
        }

    /* An output that has been added to many times has no reference. */
    bool has_reference =
        !problem_updates(&self->problem) || restores_outputs(self) || self->timing.calls == 1;
    if (has_reference && !judge_timed_output(self))
        return false;
    self->answer.digest = self->timing.right_digest;
    return true;
}

/* New inputs are tried in the first launch, and in later ones only if that is cheap. */
static bool try_new_inputs(worker *self)
{
    bool is_cheap = self->answer.seconds < 0.01 && self->problem.bytes < CHEAP_BYTES;
    double seconds;
    if (self->conditions.rigour == RIGOUR_BRIEF || (!is_cheap && !self->timing.is_first_launch))
        return true;
    if (worker_is_users(self))
        return fresh_recheck(self, is_cheap);
    return (!is_cheap && self->timing.calls < 2) || fresh_call(self, &seconds);
}

bool timing_finish(worker *self, const request *asked)
{
    self->answer.threads_used = usage_working_threads(&self->timing.threads);
    self->answer.clues.has_accelerator = usage_has_accelerator();
    bool is_fresh = self->conditions.on_fresh_data; /* and so every call has been judged */
    if (!is_fresh && !check_what_calls_left(self))
        return false;
    bool right =
        try_new_inputs(self) && (!asked->audits || is_fresh || fresh_audit(self, asked->seconds));
    worker_free_operands(self);
    return right || fail_after_calls(self);
}
