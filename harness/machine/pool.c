#include "harness/machine/pool.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "harness/machine/affinity.h"
#include "harness/machine/clock.h"

/* Waking a thread takes tens of microseconds, so an idle thread spins this long before it
 * sleeps. */
#define SPIN_SECONDS 1e-3

enum { LINE = 128 }; /* cache lines travel in pairs on x86 */

/* One for each thread. The task and the signal that it is done share a cache line. */
typedef struct {
    alignas(LINE) atomic_bool busy;
    atomic_bool asleep;
    int threads;
    tb_task *task;
    void *argument;
    sem_t alarm;
} mailbox;

static mailbox mailboxes[MAX_THREADS];
static cpu_list placement;
static int made = 1;
static _Thread_local int team = 1; /* how many threads run this thread's current task */

static alignas(LINE) atomic_int arrived;
static alignas(LINE) atomic_uint phase;

/* One step of a busy wait. Now and then it yields, in case the awaited thread needs this CPU.
 * Returns whether it yielded. */
static bool spin(unsigned *steps)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
    if (++*steps % 2048 != 0 && team <= placement.count)
        return false;
    sched_yield();
    return true;
}

static void await_task(mailbox *box)
{
    double give_up = 0;
    for (unsigned steps = 0; !atomic_load(&box->busy);) {
        if (!spin(&steps))
            continue;
        if (give_up == 0) {
            give_up = clock_now() + SPIN_SECONDS;
        } else if (clock_now() > give_up) {
            /* Either this thread sees `busy`, or pool_run sees `asleep` and posts the semaphore. An
             * extra post is harmless. */
            atomic_store(&box->asleep, true);
            while (!atomic_load(&box->busy))
                sem_wait(&box->alarm);
            atomic_store(&box->asleep, false);
        }
    }
}

static void *serve(void *argument)
{
    mailbox *box = argument;
    int thread = (int)(box - mailboxes);
    if (placement.count > 0)
        affinity_pin(0, placement.cpus[thread % placement.count]);
    for (;;) {
        await_task(box);
        team = box->threads;
        box->task(box->argument, thread, team);
        atomic_store_explicit(&box->busy, false, memory_order_release);
    }
    return NULL;
}

static void make_threads(int threads)
{
    for (; made < threads; made++) {
        pthread_t handle;
        sem_init(&mailboxes[made].alarm, 0, 0);
        if (threads > MAX_THREADS || pthread_create(&handle, NULL, serve, &mailboxes[made]) != 0) {
            fprintf(stderr, "tbench: cannot make %d threads\n", threads);
            abort();
        }
        pthread_detach(handle);
    }
}

int pool_size(void)
{
    return made;
}

void pool_place(const cpu_list *cpus)
{
    placement = *cpus;
}

void pool_run(int threads, tb_task *task, void *argument)
{
    make_threads(threads);
    for (int i = 1; i < threads; i++) {
        mailbox *box = &mailboxes[i];
        box->threads = threads;
        box->task = task;
        box->argument = argument;
        atomic_store(&box->busy, true);
        if (atomic_load(&box->asleep))
            sem_post(&box->alarm);
    }

    team = threads > 1 ? threads : 1;
    task(argument, 0, team);
    unsigned steps = 0;
    for (int i = 1; i < threads; i++)
        while (atomic_load_explicit(&mailboxes[i].busy, memory_order_acquire))
            spin(&steps);
    team = 1;
}

void pool_barrier(void)
{
    if (team == 1)
        return;
    unsigned mine = atomic_load(&phase);
    if (atomic_fetch_add(&arrived, 1) == team - 1) {
        atomic_store_explicit(&arrived, 0, memory_order_relaxed);
        atomic_store_explicit(&phase, mine + 1, memory_order_release);
    } else {
        for (unsigned steps = 0; atomic_load(&phase) == mine;)
            spin(&steps);
    }
}
