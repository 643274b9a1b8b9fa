#include "harness/worker/calls.h"

#include <math.h>
#include <omp.h>

#include "harness/machine/clock.h"
#include "harness/worker/convention.h"
#include "harness/worker/team.h"

enum { CLOCK_READINGS = 16, LONGEST_STRETCH = 256 };

static void enter_variant(worker *self)
{
    self->call.reason[0] = '\0';
    if (self->config.in_process) /* a worker has this from its environment */
        omp_set_num_threads(self->config.threads);
    fesetenv(&self->environment);
}

static bool break_convention(worker *self, const failure *why)
{
    self->answer.clues.symptom = SYMPTOM_EXPLAINED;
    return worker_fail(self, STATUS_WRONG, why);
}

/* A set-up hook may turn on the flushing of subnormals, as loading code built with -ffast-math
 * does. The mode then stays on for the variant's calls, and shows as a caveat. */
static bool leave_variant(worker *self, tb_status status, bool sets_up)
{
    static const result_status meanings[] = {STATUS_OK, STATUS_UNSUPPORTED, STATUS_UNAVAILABLE,
                                             STATUS_ERROR, STATUS_WRONG};
    fenv_t before = self->environment;
    fegetenv(&self->environment);
    fesetenv(FE_DFL_ENV);
    failure why;
    if (!convention_check_registers(&why) ||
        !convention_check_modes(&before, &self->environment, sets_up, &why))
        return break_convention(self, &why);
    if (status == TB_OK)
        return true;
    failure_set(&why, "%.*s", TB_MAX_TEXT,
                *self->call.reason ? self->call.reason : "a hook failed");
    return worker_fail(self, status <= TB_WRONG ? meanings[status] : STATUS_ERROR, &why);
}

static tb_hook *guarded(tb_hook *hook)
{
    return (tb_hook *)convention_guard((any_function *)hook);
}

/* Built-in variants may have libraries to load and kernels to build. */
static double hook_timeout(const worker *self)
{
    return worker_timeout(self) + (worker_is_users(self) ? 5 : 120);
}

bool call_hook(worker *self, tb_hook *hook, const char *doing)
{
    if (!hook)
        return true;
    worker_announce(self, hook_timeout(self), doing);
    enter_variant(self);
    return leave_variant(self, guarded(hook)(&self->call), true);
}

bool call_pack(worker *self, size_t copies)
{
    worker_use_copy(self, 0);
    for (size_t i = 0; i < self->problem.operand_count; i++)
        if (!self->problem.operands[i].is_constant)
            self->tensors[i].data = NULL;
    self->call.out.data = NULL;

    double all_weights = (double)copies * problem_constant_bytes(&self->problem);
    worker_announce(self, hook_timeout(self) + all_weights / 1e7, "packing");
    enter_variant(self);
    tb_status status = TB_OK;
    for (size_t copy = 0; copy < copies && status == TB_OK; copy++) {
        self->call.packed = self->packed.start + copy * self->packed_stride;
        self->call.packed_bytes = self->packed_bytes;
        status = guarded(self->variant->pack)(&self->call);
    }
    return leave_variant(self, status, true);
}

/* ---- Batches ---- */

/* Kept in memory, so that a kernel that clobbers a register cannot cut the loop short. */
static volatile struct {
    worker *owner;
    tb_call *call;
    tb_hook *step;
    size_t left;
} batch;

static tb_status run_with_transfers(tb_call *call)
{
    const tb_variant *variant = batch.owner->variant;
    tb_hook *const hooks[] = {variant->upload, variant->run, variant->wait, variant->download};
    tb_status status = TB_OK;
    for (size_t i = 0; i < sizeof hooks / sizeof *hooks && status == TB_OK; i++)
        status = hooks[i] ? guarded(hooks[i])(call) : TB_OK;
    return status;
}

static tb_hook *step_of(const worker *self)
{
    return self->answer.clues.times_transfers ? run_with_transfers : self->variant->run;
}

static tb_status run_cold(tb_call *call)
{
    worker *self = batch.owner;
    worker_use_copy(self, worker_next_copy(self));
    return step_of(self)(call);
}

static tb_status run_stretch(tb_call *unused)
{
    (void)unused;
    for (; batch.left > 0; batch.left--) {
        tb_status status = batch.step(batch.call);
        if (status != TB_OK)
            return status;
    }
    return TB_OK;
}

/* The guard must call the kernel directly, or code in between could restore a clobbered
 * register. */
static tb_status run_watched(worker *self)
{
    foreign_function *foreign = &self->kernel.foreign;
    any_function *own = foreign->function;
    if (self->rotates)
        worker_use_copy(self, worker_next_copy(self));
    if (!own)
        return guarded(step_of(self))(&self->call);
    foreign->function = convention_guard(own);
    tb_status status = self->variant->run(&self->call);
    foreign->function = own;
    return status;
}

bool call_batch(worker *self, call_manner manner, size_t *calls, double limit, double *seconds)
{
    /* The clock is read only now and then, so that it costs short calls next to nothing. */
    size_t stretch = manner == CALL_TIMED ? *calls / CLOCK_READINGS + 1 : 1, made = 0;
    stretch = stretch < LONGEST_STRETCH ? stretch : LONGEST_STRETCH;
    tb_hook *wait = self->answer.clues.times_transfers ? NULL : self->variant->wait;
    tb_status status = TB_OK;
    batch.owner = self;
    batch.call = &self->call;
    batch.step = self->rotates ? run_cold : step_of(self);

    enter_variant(self);
    if (manner == CALL_TRIED)
        team_before_trial(self);
    double start = clock_now();
    do {
        batch.left = *calls - made < stretch ? *calls - made : stretch;
        made += batch.left;
        status = manner == CALL_TIMED ? guarded(run_stretch)(NULL) : run_watched(self);
    } while (status == TB_OK && made < *calls && clock_now() - start < limit);
    if (wait && status == TB_OK)
        status = guarded(wait)(&self->call);
    *seconds = clock_now() - start;
    *calls = made;
    failure why;
    return leave_variant(self, status, false) &&
           (manner != CALL_TRIED || team_check_modes(self, &why) || break_convention(self, &why));
}

bool call_once(worker *self, call_manner manner, double *seconds)
{
    const tb_variant *variant = self->variant;
    bool transfers = !self->answer.clues.times_transfers && (variant->upload || variant->download);
    size_t calls = 1;
    double start = clock_now();
    if (transfers && !call_hook(self, variant->upload, "uploading"))
        return false;
    worker_announce(self, self->answer.timeout, "one call");
    if (!call_batch(self, manner, &calls, 0, seconds) ||
        (transfers && !call_hook(self, variant->download, "downloading")))
        return false;
    if (transfers)
        self->answer.transfer_seconds =
            fmin(self->answer.transfer_seconds, clock_now() - start - *seconds);
    return true;
}
