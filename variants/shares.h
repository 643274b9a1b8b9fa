/* Work stealing. Each thread has a share of consecutive tasks, the same in every call, so that it
 * finds a small problem's data in its own cache. A thread that ends its share steals from the back
 * of the others, so that a slow core does less. A share opens when its owner starts. */
#ifndef VARIANTS_SHARES_H
#define VARIANTS_SHARES_H

#include <stdatomic.h>

#include "variants/counts.h"
#include "variants/tbench.h"

/* Only its owner fills a share, so one that is zeroed, or left over from the last call, offers
 * nothing. Cache lines travel in pairs on x86. */
typedef struct {
    _Alignas(128) atomic_ptrdiff_t unclaimed;
    atomic_size_t end; /* of the tasks that have not been stolen */
} share_counters;

typedef struct {
    size_t threads, tasks, tasks_per_claim;
    share_counters of[];
} shares;

/* There must be a task for each thread. Returns NULL for want of memory. */
static inline shares *shares_create(const tb_machine *machine, size_t threads, size_t tasks,
                                    size_t tasks_per_claim)
{
    shares *self = machine->scratch(sizeof *self + threads * sizeof *self->of);
    if (self)
        *self = (shares){threads, tasks, tasks_per_claim};
    return self;
}

static inline range share_of(const shares *self, size_t thread)
{
    return part_of(thread, self->threads, self->tasks, 1);
}

/* Returns how many of a share's tasks the caller may take. */
static inline size_t share_claim(share_counters *from, size_t wanted)
{
    ptrdiff_t left = atomic_load_explicit(&from->unclaimed, memory_order_relaxed);
    if (left > 0)
        left = atomic_fetch_sub(&from->unclaimed, (ptrdiff_t)wanted);
    return left > 0 ? smaller((size_t)left, wanted) : 0;
}

typedef void task_runner(void *context, range tasks, size_t thread);

/* Each of the threads calls this. */
static inline void shares_run(shares *self, size_t thread, task_runner *run, void *context)
{
    size_t threads = self->threads;
    range tasks = share_of(self, thread);
    if (threads * self->tasks_per_claim >= self->tasks) {
        run(context, tasks, thread);
        return;
    }
    share_counters *own = &self->of[thread];
    atomic_store_explicit(&own->end, tasks.first + tasks.count, memory_order_relaxed);
    atomic_store_explicit(&own->unclaimed, (ptrdiff_t)tasks.count, memory_order_release);
    for (; (tasks.count = share_claim(own, self->tasks_per_claim)) > 0; tasks.first += tasks.count)
        run(context, tasks, thread);

    for (size_t i = 1; i < threads; i++) {
        share_counters *other = &self->of[(thread + i) % threads];
        for (size_t count; (count = share_claim(other, self->tasks_per_claim)) > 0;)
            run(context, (range){atomic_fetch_sub(&other->end, count) - count, count}, thread);
    }
}

#endif
