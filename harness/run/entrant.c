#include "harness/run/entrant.h"

#include <math.h>
#include <stdlib.h>

#include "harness/run/signals.h"

/* For a worker to announce what it does next. */
enum { ANSWER_SECONDS = 60 };

entrant entrant_for(const contestant *who)
{
    return (entrant){.who = who, .max_error = NAN, .setup_seconds = NAN, .transfer_seconds = NAN};
}

void entrant_dismiss(entrant *self)
{
    worker_end(self->worker);
    self->worker = NULL;
}

void entrant_free(entrant *self)
{
    entrant_dismiss(self);
    free(self->reason);
    free(self->impl);
    free(self->warning);
    free(self->trouble);
    free(self->seconds.items);
    free(self->probes.items);
}

static void keep_text(char **kept, const char *text)
{
    if (!*kept && *text)
        *kept = text_copy(text);
}

static bool drop_out(entrant *self, result_status status, const char *reason)
{
    self->status = status;
    self->finished = true;
    keep_text(&self->reason, reason);
    return false;
}

/* NULL unless all is well. */
static const reply *ask(entrant *self, request asked, const text_list *texts, double seconds)
{
    if (self->status != STATUS_OK || signals_interrupted())
        return NULL;
    const reply *answer = worker_ask(self->worker, asked, texts, seconds);
    if (signals_interrupted())
        return NULL;
    self->max_error = fmax(self->max_error, answer->max_error);
    self->transfer_seconds = fmin(self->transfer_seconds, answer->transfer_seconds);
    keep_text(&self->warning, answer->warning);
    keep_text(&self->trouble, answer->trouble.text);
    if (asked.kind == ASK_OPEN)
        keep_text(&self->impl, answer->impl);
    if (answer->status == STATUS_OK)
        return answer;
    drop_out(self, answer->status, answer->reason);
    return NULL;
}

bool entrant_launch(entrant *self, const heat *in, int near, bool for_timing)
{
    const contestant *who = self->who;
    if (signals_interrupted())
        return false;
    if (who->file && !who->file->object)
        return drop_out(self, STATUS_ERROR, who->file->reason);

    bool on_host = !(who->variant && who->variant->device);
    assignment task = plan_assignment(in->plan, in->job, who, near);
    task.is_timed = for_timing;
    self->worker = worker_start(&task, on_host, !for_timing);
    return ask(self, (request){.kind = ASK_LOAD}, NULL, ANSWER_SECONDS);
}

/* A name that is a path, or that of another file of the dump, cannot serve as it is. */
static char *dump_name(const heat *in, const contestant *who)
{
    bool is_alone = true;
    for (size_t i = 0; i < in->job->contestant_count; i++) {
        const contestant *other = &in->job->contestants[i];
        is_alone &= other == who || strcmp(other->name, who->name) != 0 || other > who;
    }
    const char *name = who->name;
    bool is_taken =
        strcmp(name, "expected") == 0 || strcmp(name, "initial") == 0 ||
        (strncmp(name, "in", 2) == 0 && name[2] && !name[2 + strspn(name + 2, "0123456789")]);
    char *full = is_alone && !is_taken ? text_copy(name)
                                       : text_format("%s %s%sthreads=%d", name, who->params,
                                                     *who->params ? " " : "", who->threads);
    for (char *letter = full; *letter; letter++)
        if (*letter == '/' || (*letter == ' ' && (!is_alone || is_taken)))
            *letter = '_';
    return full;
}

static bool open_problem(entrant *self, const heat *in, const char *dump_folder)
{
    text_list texts = {0};
    text_list_add(&texts, in->problem.text);
    text_list_add(&texts, dump_folder);
    text_list_take(&texts, *dump_folder ? dump_name(in, self->who) : text_copy(""));
    const text_list *inputs = settings_all(&in->job->options, "input");
    for (size_t i = 0; i < inputs->count; i++)
        text_list_add(&texts, inputs->items[i]);

    const reply *answer = ask(self, (request){.kind = ASK_OPEN}, &texts, ANSWER_SECONDS);
    text_list_free(&texts);
    if (!answer)
        return false;
    self->timeout = answer->timeout;
    if (!self->verified) /* later launches may find a driver's cache warm */
        self->setup_seconds = answer->setup_seconds;
    return true;
}

bool entrant_open(entrant *self, const heat *in)
{
    return open_problem(self, in, "");
}

bool entrant_verify(entrant *self, const heat *in)
{
    const char *root = in->plan->dump_folder;
    char *folder = root ? text_format("%s/%zu", root, in->number) : text_copy("");
    bool opened = open_problem(self, in, folder);
    free(folder);
    const reply *answer =
        opened ? ask(self, (request){.kind = ASK_VERIFY}, NULL, ANSWER_SECONDS) : NULL;
    if (answer)
        self->call_seconds = answer->seconds;
    self->verified = answer;
    return answer;
}

bool entrant_start(entrant *self)
{
    request asked = {.kind = ASK_START, .seconds = self->call_seconds, .digest = self->digest};
    const reply *answer = ask(self, asked, NULL, ANSWER_SECONDS);
    /* Noise only ever slows a call, so a much slower figure than the last is not believed. */
    if (answer)
        self->call_seconds = fmax(fmin(answer->seconds, 2 * self->call_seconds), 1e-9);
    return answer;
}

bool entrant_take_turn(entrant *self, size_t warm_up_calls, size_t calls, const reply **answer)
{
    /* One call may take its whole timeout, while the others take their usual time. */
    double others = (double)(warm_up_calls + calls - 1) * self->call_seconds;
    request asked = {.kind = ASK_TURN, .calls = calls, .warm_up_calls = warm_up_calls};
    *answer = ask(self, asked, NULL, self->timeout + 20 * others);
    return *answer;
}

bool entrant_finish(entrant *self)
{
    const reply *answer = ask(self, (request){.kind = ASK_FINISH}, NULL, ANSWER_SECONDS);
    if (answer) {
        self->digest = answer->digest;
        if (answer->threads_used > self->threads_used)
            self->threads_used = answer->threads_used;
    }
    return answer;
}
