#include "harness/run/worker.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/run/process.h"
#include "harness/worker/serve.h"

struct worker {
    subject *local; /* with --in-process */
    process child;
    reply answer;
};

static const reply *give_up(worker *self, result_status status, const failure *why)
{
    self->answer.status = status;
    snprintf(self->answer.reason, sizeof self->answer.reason, "%s", why->text);
    return &self->answer;
}

worker *worker_start(const assignment *task, bool confined, bool echoes)
{
    worker *self = allocate(1, sizeof *self);
    self->answer.max_error = self->answer.setup_seconds = self->answer.transfer_seconds = NAN;
    failure why;
    if (task->in_process) {
        self->local = serve_begin(task);
    } else if (process_start_worker(&self->child, confined ? &task->cpus : NULL, task->threads,
                                    &why)) {
        self->child.echoes = echoes;
        process_send(&self->child, task, sizeof *task);
    } else {
        give_up(self, STATUS_ERROR, &why);
    }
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

static void send_request(const worker *self, request asked, const text_list *texts)
{
    for (size_t i = 0; texts && i < texts->count; i++)
        asked.text_bytes += strlen(texts->items[i]) + 1;
    process_continue(&self->child);
    process_send(&self->child, &asked, sizeof asked);
    for (size_t i = 0; texts && i < texts->count; i++)
        process_send(&self->child, texts->items[i], strlen(texts->items[i]) + 1);
}

static const reply *await_reply(worker *self, double seconds)
{
    reply heard;
    failure why, doing = {"a turn of calls"};
    process_event event;
    while ((event = process_receive(&self->child, &heard, sizeof heard, seconds)) ==
           PROCESS_ANSWERED) {
        if (heard.magic != REPLY_MAGIC) {
            process_end(&self->child, 0);
            return give_up(self, STATUS_ERROR, &(failure){"wrote to a descriptor not its own"});
        }
        if (heard.allowance <= 0) {
            process_stop(&self->child);
            self->answer = heard;
            return &self->answer;
        }
        seconds = heard.allowance;
        failure_set(&doing, "%.80s", heard.reason);
    }

    if (event == PROCESS_LATE)
        failure_set(&why, "%.80s took over %.3g s (see --timeout)", doing.text, seconds);
    else
        process_describe_end(&self->child, &why);
    return give_up(self, event == PROCESS_LATE ? STATUS_TIMEOUT : STATUS_CRASHED, &why);
}

const reply *worker_ask(worker *self, request asked, const text_list *texts, double seconds)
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

void worker_end(worker *self)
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

reply worker_ask_once(const assignment *task, bool confined, request asked)
{
    worker *self = worker_start(task, confined, false);
    reply answer = *worker_ask(self, asked, NULL, 120);
    worker_end(self);
    return answer;
}
