#include "harness/worker/worker.h"

bool worker_fail(worker *self, result_status status, const failure *why)
{
    self->answer.status = status;
    snprintf(self->answer.reason, sizeof self->answer.reason, "%s", why->text);
    return false;
}

bool worker_blame_machine(worker *self, const failure *why)
{
    self->answer.clues.symptom = SYMPTOM_MACHINE;
    return worker_fail(self, STATUS_ERROR, why);
}

void worker_add_cause(worker *self, const char *cause)
{
    size_t length = strlen(self->answer.reason);
    snprintf(self->answer.reason + length, sizeof self->answer.reason - length, "; %s", cause);
}

void worker_announce(const worker *self, double seconds, const char *doing)
{
    if (self->announce)
        self->announce(seconds, doing);
}

void worker_announce_chores(const worker *self)
{
    bool is_in_full = self->files.count || self->dump_folder;
    double reference = self->problem.work / (is_in_full ? 1e7 : 1e9);
    worker_announce(self, 60 + self->problem.bytes / 1e6 + reference, "checking");
}

/* Generous even for a naive kernel that misses the cache at every step. */
double worker_timeout(const worker *self)
{
    if (self->config.timeout > 0)
        return self->config.timeout;
    double base = self->variant && self->variant->device ? 60 : 5; /* a first launch may compile */
    double known = self->answers ? 10 * self->answers->seconds : 0;
    return base + known + self->problem.work / 5e7 + self->problem.bytes / 1e7;
}

void worker_use_copy(worker *self, size_t copy)
{
    self->copy = copy;
    operands_lend(&self->operands, copy, self->tensors);
    self->call.out.data = self->call.outs[0].data;
    if (self->packed.start)
        self->call.packed = self->packed.start + copy * self->packed_stride;
}

void worker_free_operands(worker *self)
{
    operands_free(&self->operands);
    pages_unmap(&self->packed);
}

size_t worker_next_copy(const worker *self)
{
    size_t next = self->copy + self->copy_step;
    return next < self->operands.copies ? next : next - self->operands.copies;
}

dataset worker_new_data(const worker *self, data_kind kind, unsigned round)
{
    const problem *of = &self->problem;
    bool is_given = kind == DATA_PLAIN && round == 0 && self->files.count;
    /* Problems differ in their data too, so that between them they meet more of its patterns. */
    uint64_t stream = random_mix((uint64_t)of->bytes + of->n) + (uint64_t)DATA_KINDS * round + kind;
    return (dataset){
        .kind = is_given ? DATA_GIVEN : kind,
        .round = round,
        .seed = random_stream(self->config.seed, stream).state,
        .effort = 1 << 20,
        .leeway = is_given ? (leeway){.tolerance = self->conditions.leeway.tolerance}
                           : self->conditions.leeway,
    };
}

dataset worker_data(const worker *self, data_kind kind, unsigned round)
{
    if (!self->answers)
        return worker_new_data(self, kind, round);
    dataset data = answers_data(self->answers, round % self->answers->count);
    data.leeway.tolerance = self->conditions.leeway.tolerance;
    return data;
}
