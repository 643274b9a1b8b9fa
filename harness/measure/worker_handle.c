#include "harness/measure/worker_handle.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/machine/process.h"
#include "harness/worker/serve.h"

enum { START_SECONDS = 120 };

struct worker_handle {
    worker *local; /* with --in-process */
    process child;
    reply answer;
};

static const reply *give_up(worker_handle *self, result_status status, symptom sign,
                            const failure *why)
{
    self->answer.clues.symptom = sign;
    self->answer.status = status;
    snprintf(self->answer.reason, sizeof self->answer.reason, "%s", why->text);
    return &self->answer;
}

/* A worker sends one reply before it runs any of a variant's code. */
static bool await_start(process *child, failure *why)
{
    reply notice;
    if (process_receive(child, &notice, sizeof notice, START_SECONDS) == PROCESS_ANSWERED)
        return true;
    if (*child->printed)
        failure_set(why, "%.*s", (int)strcspn(child->printed, "\n"), child->printed);
    else
        process_describe_end(child, why);
    return fail_at(why, "cannot start a worker");
}

worker_handle *worker_start(const worker_config *config, bool confined, bool echoes)
{
    worker_handle *self = allocate(1, sizeof *self);
    self->answer.max_error = self->answer.setup_seconds = self->answer.transfer_seconds = NAN;
    if (config->in_process) {
        self->local = serve_begin(config);
        return self;
    }
    failure why;
    process_setup setup = {.argument = WORKER_COMMAND,
                           .descriptor = WORKER_DESCRIPTOR,
                           .cpus = confined ? &config->cpus : NULL,
                           .threads = config->threads,
                           .fills_heap = !config->is_timed,
                           .has_large_stacks = config->has_large_stacks};
    bool forked = process_start_self(&self->child, &setup, &why);
    if (forked)
        process_send(&self->child, config, sizeof *config);
    if (!forked || !await_start(&self->child, &why))
        give_up(self, STATUS_ERROR, SYMPTOM_MACHINE, &why);
    self->child.echoes = echoes;
    return self;
}

/* Standard output is the report's, so what a kernel prints goes to standard error. */
static int divert_output(void)
{
    fflush(stdout);
    int saved = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return saved;
}

static void restore_output(int saved)
{
    fflush(stdout);
    dup2(saved, STDOUT_FILENO);
    close(saved);
}

static void send_request(const worker_handle *self, request asked, const text_list *texts)
{
    for (size_t i = 0; texts && i < texts->count; i++)
        asked.text_bytes += strlen(texts->items[i]) + 1;
    process_continue(&self->child);
    process_send(&self->child, &asked, sizeof asked);
    for (size_t i = 0; texts && i < texts->count; i++)
        process_send(&self->child, texts->items[i], strlen(texts->items[i]) + 1);
}

/* A worker explains a segmentation fault itself, unless its thread has no stack left for that. */
static symptom symptom_of_end(int wait_status)
{
    switch (WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0) {
    case SIGSEGV: return SYMPTOM_THREAD_FAULT;
    case SIGKILL:
    case SIGTERM:
    case SIGINT:
    case SIGHUP: return SYMPTOM_EXPLAINED;
    default: return SYMPTOM_NONE;
    }
}

static const reply *await_reply(worker_handle *self, double seconds)
{
    reply heard;
    failure why, doing = {"a turn of calls"};
    process_event event;
    while ((event = process_receive(&self->child, &heard, sizeof heard, seconds)) ==
           PROCESS_ANSWERED) {
        if (heard.magic != REPLY_MAGIC) {
            process_end(&self->child, 0);
            return give_up(self, STATUS_ERROR, SYMPTOM_EXPLAINED,
                           &(failure){"wrote to a file descriptor that belongs to tbench"});
        }
        if (heard.allowance <= 0) {
            process_stop(&self->child);
            self->answer = heard;
            return &self->answer;
        }
        seconds = heard.allowance;
        failure_set(&doing, "%.80s", heard.reason);
    }

    if (event == PROCESS_LATE) {
        failure_set(&why, "%.80s took over %.3g s (see --timeout)", doing.text, seconds);
        return give_up(self, STATUS_TIMEOUT, SYMPTOM_NONE, &why);
    }
    process_describe_end(&self->child, &why);
    return give_up(self, STATUS_CRASHED, symptom_of_end(self->child.wait_status), &why);
}

const reply *worker_ask(worker_handle *self, request asked, const text_list *texts, double seconds)
{
    if (self->local) {
        int saved = divert_output();
        serve_request(self->local, &asked, texts);
        restore_output(saved);
        return &self->local->answer;
    }
    if (!self->child.id && self->answer.status != STATUS_OK)
        return &self->answer;
    send_request(self, asked, texts);
    return await_reply(self, seconds);
}

void worker_end(worker_handle *self)
{
    if (self && self->local) {
        int saved = divert_output();
        serve_end(self->local);
        restore_output(saved);
    } else if (self) {
        process_end(&self->child, 2);
    }
    free(self);
}

reply worker_ask_once(const worker_config *config, bool confined, request asked)
{
    worker_handle *self = worker_start(config, confined, false);
    reply answer = *worker_ask(self, asked, NULL, 120);
    worker_end(self);
    return answer;
}
