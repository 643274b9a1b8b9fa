#include "harness/worker/subject.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/base/random.h"
#include "harness/machine/clock.h"
#include "harness/machine/pool.h"
#include "harness/worker/registry.h"

/* Cold copies are visited this many apart, so that no prefetcher runs ahead into the next. */
enum { COPY_STEP = 104729 };

static subject *active; /* whose hook is running */

static void *scratch(size_t bytes)
{
    pages memory = pages_map(bytes, bytes >= 64 << 10);
    if (!memory.start)
        return NULL;
    memset(memory.start, 0, bytes); /* so that no first touch falls on the clock */
    active->scratch = grow(active->scratch, active->scratch_count, sizeof memory);
    active->scratch[active->scratch_count++] = memory;
    return memory.start;
}

bool subject_fail(subject *self, result_status status, const failure *why)
{
    self->answer.status = status;
    snprintf(self->answer.reason, sizeof self->answer.reason, "%s", why->text);
    return false;
}

static void announce(const subject *self, double seconds, const char *doing)
{
    if (self->announce)
        self->announce(seconds, doing);
}

void subject_announce_chores(const subject *self)
{
    double reference = self->files.count || self->dump_folder ? self->problem.flops / 1e7 : 0;
    announce(self, 60 + self->problem.bytes / 1e6 + reference, "checking");
}

/* Generous even for a naive kernel that misses the cache at every step. */
static double call_timeout(const subject *self)
{
    if (self->task.timeout > 0)
        return self->task.timeout;
    double base = self->variant && self->variant->device ? 60 : 5; /* a first launch may compile */
    return base + self->problem.flops / 5e7 + self->problem.bytes / 1e7;
}

static void enter_variant(subject *self)
{
    active = self;
    self->call.reason[0] = '\0';
    if (self->task.in_process) /* a worker has this from its environment */
        omp_set_num_threads(self->task.threads);
    fesetenv(&self->environment);
}

static bool leave_variant(subject *self, tb_status status)
{
    static const result_status meanings[] = {STATUS_OK, STATUS_UNSUPPORTED, STATUS_UNAVAILABLE,
                                             STATUS_ERROR, STATUS_WRONG};
    fegetenv(&self->environment);
    fesetenv(FE_DFL_ENV);
    if (status == TB_OK)
        return true;
    failure why;
    failure_set(&why, "%.*s", TB_MAX_TEXT,
                *self->call.reason ? self->call.reason : "a hook failed");
    return subject_fail(self, status <= TB_WRONG ? meanings[status] : STATUS_ERROR, &why);
}

bool subject_call(subject *self, tb_hook *hook, const char *doing)
{
    if (!hook)
        return true;
    /* Built-in variants may have libraries to load and kernels to build. */
    announce(self, call_timeout(self) + (*self->task.kernel ? 5 : 120), doing);
    enter_variant(self);
    return leave_variant(self, hook(&self->call));
}

static void pass_on_texts(subject *self)
{
    snprintf(self->answer.impl, TB_MAX_TEXT, "%.*s", TB_MAX_TEXT - 1, self->call.impl);
    snprintf(self->answer.warning, TB_MAX_TEXT, "%.*s", TB_MAX_TEXT - 1, self->call.warning);
}

static bool find_variant(subject *self, failure *why)
{
    const op *kind;
    if (!*self->task.kernel) {
        self->variant = registry_find(self->task.op, self->task.variant);
        return self->variant || fail(why, "there is no such variant");
    }
    announce(self, call_timeout(self) + 5, "loading");
    if (!op_find(self->task.op, &kind, why) ||
        !kernel_load(self->task.kernel, kind, self->task.packed, &self->kernel, why))
        return false;
    self->variant = self->kernel.variant;
    return true;
}

bool subject_load(subject *self)
{
    const assignment *task = &self->task;
    failure why;
    bool found = find_variant(self, &why);
    fegetenv(&self->environment); /* loading code built with -ffast-math changes it */
    fesetenv(FE_DFL_ENV);
    if (!found)
        return subject_fail(self, STATUS_ERROR, &why);

    self->answer.traits = traits_of(self->variant);
    self->machine = (tb_machine){task->isa, task->machine.l1, task->machine.l2, task->machine.l3,
                                 pool_run,  pool_barrier,     scratch};
    self->call = (tb_call){.machine = &self->machine,
                           .threads = task->threads,
                           .library = *task->library ? task->library : NULL,
                           .device = task->device};
    memcpy(self->call.params, task->params, sizeof task->params);
    bool ok = subject_call(self, self->variant->load, "loading");
    memcpy(self->loaded_impl, self->call.impl, TB_MAX_TEXT);
    pass_on_texts(self);
    return ok;
}

static bool is_supported(const subject *self, failure *why)
{
    const tb_variant *variant = self->variant;
    unsigned dtypes = variant->dtypes ? variant->dtypes : TB_TYPE(TB_F32);
    for (size_t i = 0; i < self->problem.operand_count; i++) {
        const operand *each = &self->problem.operands[i];
        bool is_fixed = self->problem.op->gives_bool && each == problem_output(&self->problem);
        if (!is_fixed && !(dtypes & TB_TYPE(each->dtype))) {
            char *list = dtype_list(dtypes);
            failure_set(why, "takes only %s", list);
            free(list);
            return false;
        }
        tb_tensor stored = operand_stored(each, NULL);
        if (!(variant->features & TB_STRIDED) && !tb_is_contiguous(&stored))
            return fail(why, "takes only contiguous, row-major operands");
    }
    return !(variant->device && self->task.cold) || fail(why, "--cache cold is not for devices");
}

static void describe_problem(subject *self)
{
    const problem *of = &self->problem;
    tb_call *call = &self->call;
    self->inputs = allocate(problem_inputs(of), sizeof *self->inputs);
    for (size_t i = 0; i < problem_inputs(of); i++)
        self->inputs[i] = operand_seen(&of->operands[i], NULL);
    call->in = self->inputs;
    call->inputs = problem_inputs(of);
    call->out = operand_seen(problem_output(of), NULL);
    call->relu = of->relu;
    call->accumulate = of->accumulate;
    call->scales = of->scales;
    call->predicate = of->predicate;
    call->eps = of->eps;
    call->falsy = of->falsy;

    self->kernel.foreign.problem = of;
    call->state = self->kernel.foreign.function ? &self->kernel.foreign : NULL;
    call->source = NULL;
    memcpy(call->impl, self->loaded_impl, TB_MAX_TEXT);
}

bool subject_open(subject *self, const text_list *texts)
{
    subject_close(self);
    self->answer = (reply){.max_error = NAN, .transfer_seconds = NAN, .setup_seconds = NAN};
    failure why;
    if (!problem_parse(texts->items[TEXT_PROBLEM], &self->problem, &why))
        return subject_fail(self, STATUS_ERROR, &why);
    if (*texts->items[TEXT_DUMP_FOLDER])
        self->dump_folder = text_copy(texts->items[TEXT_DUMP_FOLDER]);
    self->dump_name = text_copy(texts->items[TEXT_DUMP_NAME]);
    for (size_t i = TEXT_INPUTS; i < texts->count; i++)
        text_list_add(&self->files, texts->items[i]);
    self->answer.timeout = call_timeout(self);
    if (!is_supported(self, &why))
        return subject_fail(self, STATUS_UNSUPPORTED, &why);

    describe_problem(self);
    self->prepared = true;
    double start = clock_now();
    bool ok = subject_call(self, self->variant->prepare, "preparing");
    if (self->variant->prepare)
        self->answer.setup_seconds = clock_now() - start;
    pass_on_texts(self);
    return ok;
}

void subject_close(subject *self)
{
    if (self->prepared)
        subject_call(self, self->variant->release, "releasing");
    while (self->scratch_count > 0)
        pages_unmap(&self->scratch[--self->scratch_count]);
    operands_free(&self->operands);
    problem_free(&self->problem);
    text_list_free(&self->files);
    free(self->scratch);
    free(self->inputs);
    free(self->dump_folder);
    free(self->dump_name);
    self->scratch = NULL;
    self->inputs = NULL;
    self->dump_folder = self->dump_name = NULL;
    self->prepared = false;
}

void subject_use_copy(subject *self, size_t copy)
{
    self->copy = copy;
    operands_lend(&self->operands, copy, self->inputs, &self->call.out);
}

bool subject_run(subject *self, size_t calls, double *seconds)
{
    tb_hook *run = self->variant->run, *wait = self->variant->wait;
    size_t copies = self->operands.copies, step = COPY_STEP % copies ? COPY_STEP % copies : 1;
    tb_status status = TB_OK;

    enter_variant(self);
    double start = clock_now();
    for (size_t i = 0; i < calls && status == TB_OK; i++) {
        if (self->task.cold)
            subject_use_copy(self, self->copy + step - (self->copy + step < copies ? 0 : copies));
        status = run(&self->call);
    }
    if (wait && status == TB_OK)
        status = wait(&self->call);
    *seconds = clock_now() - start;
    return leave_variant(self, status);
}

bool subject_run_once(subject *self, double *seconds)
{
    double start = clock_now();
    if (!subject_call(self, self->variant->upload, "uploading"))
        return false;
    announce(self, self->answer.timeout, "one call");
    if (!subject_run(self, 1, seconds) ||
        !subject_call(self, self->variant->download, "downloading"))
        return false;
    if (self->variant->upload || self->variant->download)
        self->answer.transfer_seconds =
            fmin(self->answer.transfer_seconds, clock_now() - start - *seconds);
    return true;
}

dataset subject_data(const subject *self, data_kind kind, unsigned n)
{
    return (dataset){
        .kind = kind == DATA_PLAIN && n == 0 && self->files.count ? DATA_GIVEN : kind,
        .seed = random_stream(self->task.seed, 4 * n + kind).state,
        .effort = 1 << 20,
    };
}

bool subject_lay_out(subject *self, placement where, size_t copies, const dataset *data)
{
    failure why;
    subject_announce_chores(self);
    operands_free(&self->operands);
    if (!operands_place(&self->operands, &self->problem, where, copies, self->kernel.alignment,
                        &why))
        return subject_fail(self, STATUS_ERROR, &why);
    operands_poison(&self->operands);
    subject_use_copy(self, 0);
    return operands_fill(&self->operands, data, &self->files, &why) ||
           subject_fail(self, STATUS_ERROR, &why);
}
