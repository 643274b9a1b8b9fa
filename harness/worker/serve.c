#include "harness/worker/serve.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/definition/objects.h"
#include "harness/load/registry.h"
#include "harness/machine/affinity.h"
#include "harness/machine/pool.h"
#include "harness/worker/derive.h"
#include "harness/worker/fault.h"
#include "harness/worker/setup.h"
#include "harness/worker/timing.h"
#include "harness/worker/verify.h"

worker *serve_begin(const worker_config *config)
{
    worker *self = allocate(1, sizeof *self);
    self->config = *config;
    self->answer.max_error = self->answer.setup_seconds = self->answer.transfer_seconds = NAN;
    usage_open_counters();
    pool_place(&config->cpus);
    return self;
}

void serve_end(worker *self)
{
    setup_close(self);
    kernel_unload(&self->kernel);
    free(self);
}

static void measure_ceilings(worker *self)
{
    const worker_config *config = &self->config;
    failure why;
    if (!config->in_process)
        affinity_pin(0, config->cpus.cpus[0]);
    if (!ceilings_measure(&config->machine, config->cpus.count, &self->answer.ceilings, &why))
        worker_fail(self, STATUS_ERROR, &why);
}

static void *idle(void *gate)
{
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

static void try_threads(worker *self)
{
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    pthread_t threads[MAX_THREADS];
    int started = 0, error = 0;
    pthread_mutex_lock(&gate);
    while (started < self->config.threads &&
           !(error = pthread_create(&threads[started], NULL, idle, &gate)))
        started++;
    pthread_mutex_unlock(&gate);
    while (started > 0)
        pthread_join(threads[--started], NULL);

    failure why;
    failure_set(&why, "cannot start a thread: %s (see ulimit -u and -v)", strerror(error));
    if (error)
        worker_blame_machine(self, &why);
}

static void describe_device(worker *self, const request *asked)
{
    tb_call call = {.device = self->config.device, .threads = 1};
    failure why;
    if (asked->api == OWN_DEVICE_API && !setup_load(self))
        return;
    const tb_device_api *api =
        asked->api == OWN_DEVICE_API ? self->variant->device : registry_device_api(asked->api);
    if (api->describe && api->describe(&call, asked->measure, &self->answer.device) == TB_OK)
        return;
    failure_set(&why, "%s", call.reason);
    worker_fail(self, STATUS_UNAVAILABLE, &why);
}

static void evaluate(worker *self, const argument_values *given)
{
    failure why;
    if (!objects_evaluate(self->config.op_folder, given, &self->answer.figures, &why))
        worker_fail(self, STATUS_ERROR, &why);
}

void serve_request(worker *self, const request *asked, const text_list *texts)
{
    switch (asked->kind) {
    case ASK_LOAD: setup_load(self); break;
    case ASK_OPEN: setup_open(self, &asked->conditions, texts); break;
    case ASK_VERIFY: verify(self); break;
    case ASK_START: timing_start(self, asked); break;
    case ASK_TURN: timing_turn(self, asked); break;
    case ASK_FINISH: timing_finish(self, asked); break;
    case ASK_THREADS: try_threads(self); break;
    case ASK_CEILINGS: measure_ceilings(self); break;
    case ASK_DEVICE: describe_device(self, asked); break;
    case ASK_TYPES: evaluate(self, NULL); break;
    case ASK_FIGURES: evaluate(self, &asked->arguments); break;
    case ASK_DERIVE: derive_answers(self, asked->without, texts); break;
    }
}

/* ---- In a worker process ---- */

static void send_reply(reply *answer)
{
    answer->magic = REPLY_MAGIC;
    if (send(WORKER_DESCRIPTOR, answer, sizeof *answer, MSG_NOSIGNAL) != sizeof *answer)
        _exit(EXIT_FAILURE);
}

static void announce(double seconds, const char *doing)
{
    reply notice = {.allowance = seconds};
    snprintf(notice.reason, sizeof notice.reason, "%s", doing);
    send_reply(&notice);
}

static bool receive(void *buffer, size_t size)
{
    for (size_t got = 0; got < size;) {
        ssize_t more = read(WORKER_DESCRIPTOR, (char *)buffer + got, size - got);
        if (more == 0 || (more < 0 && errno != EINTR))
            return false;
        got += more > 0 ? (size_t)more : 0;
    }
    return true;
}

static bool receive_texts(size_t bytes, text_list *texts)
{
    char *block = allocate(bytes, 1);
    bool ok = receive(block, bytes);
    for (size_t at = 0; ok && at < bytes; at += strlen(block + at) + 1)
        text_list_add(texts, block + at);
    free(block);
    return ok;
}

/* Kills this process after 50 ms, since a user's destructor may hang and many workers must end. */
static void hurry(void)
{
    enum { MICROSECONDS = 50000 };
    signal(SIGALRM, SIG_DFL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = MICROSECONDS}, NULL);
}

bool serve_parent(void)
{
    worker_config config;
    if (!receive(&config, sizeof config))
        return false;
    setvbuf(stdout, NULL, _IOLBF, 0); /* so that what a kernel prints outlives its crash */
    worker *own = serve_begin(&config);
    own->announce = announce;
    send_reply(&own->answer); /* tells the parent that the worker has started */

    request asked;
    text_list texts = {0};
    while (receive(&asked, sizeof asked) && receive_texts(asked.text_bytes, &texts)) {
        if (asked.kind == ASK_VERIFY || asked.kind == ASK_START || asked.kind == ASK_DERIVE)
            fault_watch(own, send_reply);
        serve_request(own, &asked, &texts);
        fflush(stdout);
        send_reply(&own->answer);
        text_list_free(&texts);
    }
    own->announce = NULL;
    if (own->kernel.variant)
        hurry();
    serve_end(own);
    return true;
}
