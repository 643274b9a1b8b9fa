/* Work stealing. Each thread has a share of consecutive tasks, the same in every call, so that it
 * finds a small problem's data in its own cache. A thread that ends its share goes on with what is
 * left of the others, so that a slow core does less. A share opens when its owner starts. */
#ifndef VARIANTS_GEMM_SHARES_H
#define VARIANTS_GEMM_SHARES_H

#include <stdatomic.h>

#include "variants/gemm/pieces.h"

/* The tasks that nobody has claimed. Only its owner fills a share, so one that is zeroed, or left
 * over from the last call, offers nothing. Cache lines travel in pairs on x86. */
typedef struct {
    _Alignas(2 * CACHE_LINE) atomic_ptrdiff_t left;
} share;

static inline size_t shares_bytes(const gemm_plan *plan)
{
    return round_up((size_t)plan->threads * sizeof(share), PAGE);
}

static inline range share_of(const gemm_plan *plan, size_t thread)
{
    return part_of(thread, (size_t)plan->threads, plan->tasks, 1);
}

/* Returns the next tasks of a thread's share, or none. */
static inline range claim_from(share *shares, const gemm_plan *plan, size_t owner)
{
    atomic_ptrdiff_t *counter = &shares[owner].left;
    ptrdiff_t left = atomic_load_explicit(counter, memory_order_relaxed);
    if (left > 0)
        left = atomic_fetch_sub_explicit(counter, (ptrdiff_t)plan->tasks_per_claim,
                                         memory_order_relaxed);
    if (left <= 0)
        return (range){0, 0};
    range all = share_of(plan, owner);
    return (range){all.first + all.count - (size_t)left,
                   least((size_t)left, plan->tasks_per_claim)};
}

typedef void task_runner(const void *driver, range tasks, size_t thread);

/* Each of the plan's threads calls this. */
static inline void run_shares(share *shares, const gemm_plan *plan, size_t thread, task_runner *run,
                              const void *driver)
{
    size_t threads = (size_t)plan->threads;
    range own = share_of(plan, thread);
    if (threads * plan->tasks_per_claim >= plan->tasks) {
        run(driver, own, thread);
        return;
    }
    atomic_store_explicit(&shares[thread].left, (ptrdiff_t)own.count, memory_order_relaxed);
    for (size_t owner = thread; owner < thread + threads; owner++)
        for (range tasks; (tasks = claim_from(shares, plan, owner % threads)).count > 0;)
            run(driver, tasks, thread);
}

#endif
