#include "harness/worker/team.h"

#include <pthread.h>

#include "harness/machine/pool.h"
#include "harness/worker/convention.h"

enum { POISONED_BYTES = 512 << 10 };

static _Thread_local fenv_t modes_before;
static _Thread_local bool has_modes_before;

typedef struct {
    pthread_mutex_t lock;
    failure *why;
    bool is_kept;
} inspection;

__attribute__((noinline)) static void poison_stack(size_t bytes)
{
    char below[bytes];
    memset(below, 0xff, bytes);
    __asm__ volatile("" : : "r"(below) : "memory");
}

static void prepare_thread(void *unused, int thread, int threads)
{
    (void)unused, (void)threads;
    pthread_attr_t attributes;
    size_t stack = 0;
    if (thread == 0 || pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    pthread_attr_getstacksize(&attributes, &stack);
    pthread_attr_destroy(&attributes);
    has_modes_before = fegetenv(&modes_before) == 0;
    poison_stack(stack / 4 < POISONED_BYTES ? stack / 4 : POISONED_BYTES);
}

static void inspect_thread(void *argument, int thread, int threads)
{
    (void)threads;
    inspection *self = argument;
    fenv_t now;
    if (thread == 0 || !has_modes_before || fegetenv(&now) != 0)
        return;
    pthread_mutex_lock(&self->lock);
    self->is_kept &= convention_check_modes(&modes_before, &now, false, self->why);
    pthread_mutex_unlock(&self->lock);
}

typedef struct {
    tb_task *task;
    void *argument;
    pthread_t caller;
} region;

/* These tasks ask only whether they are on the calling thread. */
static void run_in_region(void *argument)
{
    const region *self = argument;
    self->task(self->argument, !pthread_equal(pthread_self(), self->caller), 0);
}

/* Idle threads spin, so only those that the kernel uses itself are woken. */
static void on_each_thread(const worker *self, tb_task *task, void *argument)
{
    int threads = self->config.threads;
    if (threads == 1 || !worker_is_users(self))
        return;
    if (self->kernel.parallel)
        self->kernel.parallel(run_in_region, &(region){task, argument, pthread_self()},
                              (unsigned)threads, 0);
    if (pool_size() > 1)
        pool_run(pool_size() < threads ? pool_size() : threads, task, argument);
}

void team_before_trial(const worker *self)
{
    on_each_thread(self, prepare_thread, NULL);
    poison_stack(POISONED_BYTES);
}

bool team_check_modes(const worker *self, failure *why)
{
    inspection all = {PTHREAD_MUTEX_INITIALIZER, why, true};
    on_each_thread(self, inspect_thread, &all);
    return all.is_kept || fail_at(why, "on one of its threads");
}
