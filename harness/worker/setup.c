#include "harness/worker/setup.h"

#include <malloc.h>
#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/machine/clock.h"
#include "harness/machine/pool.h"
#include "harness/worker/calls.h"
#include "harness/worker/convention.h"
#include "harness/worker/registry.h"

static subject *preparing;

static void *scratch(size_t bytes)
{
    pages memory = pages_map(bytes, bytes >= 64 << 10);
    if (!memory.start) {
        /* Room for a few copies of the operands is a fair thing to ask for. */
        if ((double)bytes < 4 * problem_memory(&preparing->problem) + 64e6)
            preparing->answer.symptom = SYMPTOM_MACHINE;
        return NULL;
    }
    memset(memory.start, 0, bytes); /* so that no first touch falls on the clock */
    preparing->scratch = grow(preparing->scratch, preparing->scratch_count, sizeof memory);
    preparing->scratch[preparing->scratch_count++] = memory;
    return memory.start;
}

/* Outside a timed worker, what malloc hands out is full of NaNs. glibc fills it with the complement
 * of this value's low byte. */
static void fill_heap(const subject *self)
{
    mallopt(M_PERTURB, self->task.is_timed ? 0 : self->conditions.zeroes_heap ? 0xff : 0x100);
}

static void pass_on_texts(subject *self)
{
    snprintf(self->answer.impl, TB_MAX_TEXT, "%.*s", TB_MAX_TEXT - 1, self->call.impl);
    snprintf(self->answer.warning, TB_MAX_TEXT, "%.*s", TB_MAX_TEXT - 1, self->call.warning);
}

/* ---- The variant ---- */

static bool load_kernel(subject *self)
{
    const assignment *task = &self->task;
    const op *kind;
    failure why;
    subject_announce(self, subject_timeout(self) + 5, "loading");
    bool ok =
        op_find(task->op, &kind, &why) &&
        kernel_load(task->kernel, kind, task->packed, task->registration, &self->kernel, &why) &&
        (!*task->requirement || kernel_load_requirement(task->requirement, &self->kernel, &why));
    self->answer.traits.registrations = self->kernel.registrations;
    if (!ok)
        return subject_fail(self, STATUS_ERROR, &why);

    self->variant = self->kernel.variant;
    fenv_t usual = self->environment;
    self->environment = self->kernel.environment;
    if (convention_check_modes(&usual, &self->environment, true, &why))
        return true;
    failure_prefix(&why, "on loading");
    self->answer.symptom = SYMPTOM_EXPLAINED;
    return subject_fail(self, STATUS_WRONG, &why);
}

bool setup_load(subject *self)
{
    const assignment *task = &self->task;
    preparing = self;
    fill_heap(self);
    fegetenv(&self->environment);
    if (*task->kernel && !load_kernel(self))
        return false;
    if (!*task->kernel && !(self->variant = registry_find(task->op, task->variant)))
        return subject_fail(self, STATUS_ERROR, &(failure){"there is no such variant"});

    self->answer.traits = traits_of(self->variant);
    self->answer.traits.registrations = self->kernel.registrations;
    self->answer.traits.is_short_form = self->kernel.foreign.function && !*task->packed;
    self->machine = (tb_machine){task->isa, task->machine.l1, task->machine.l2, task->machine.l3,
                                 pool_run,  pool_barrier,     scratch};
    self->call = (tb_call){.machine = &self->machine,
                           .threads = task->threads,
                           .library = *task->library ? task->library : NULL,
                           .device = task->device};
    memcpy(self->call.params, task->params, sizeof task->params);
    bool ok = call_hook(self, self->variant->load, "loading");
    memcpy(self->loaded_impl, self->call.impl, TB_MAX_TEXT);
    pass_on_texts(self);
    return ok;
}

/* ---- A problem ---- */

static bool is_supported(const subject *self, const problem *of, failure *why)
{
    const tb_variant *variant = self->variant;
    unsigned dtypes = variant->dtypes ? variant->dtypes : TB_TYPE(TB_F32);
    for (size_t i = 0; i < of->operand_count; i++) {
        const operand *each = &of->operands[i];
        bool is_fixed = of->op->gives_bool && each == problem_output(of);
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

/* The short form is called once for each matrix of a batch, and those follow each other closely. */
static bool can_be_aligned(const subject *self, const problem *of, failure *why)
{
    size_t alignment = self->conditions.leeway.alignment;
    if (!self->kernel.foreign.function || *self->task.packed || !of->k || !alignment)
        return true;
    for (const operand *each = of->operands; each < of->operands + of->operand_count; each++) {
        if (each->stored.axes <= 2)
            continue;
        const size_t *last = each->stored.length + each->stored.axes - 2;
        size_t elements = last[0] * last[1];
        if ((double)elements < shape_elements(&each->stored) &&
            elements * tb_size_of(each->dtype) % alignment)
            return fail(why, "the matrices of this batch are not all aligned to %zu bytes",
                        alignment);
    }
    return true;
}

static void describe_problem(subject *self, const problem *of)
{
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

static bool prepare(subject *self, const problem *of)
{
    failure why;
    if (!is_supported(self, of, &why) || !can_be_aligned(self, of, &why))
        return subject_fail(self, STATUS_UNSUPPORTED, &why);
    self->answer.declined = !kernel_takes(&self->kernel, of, &why);
    if (self->answer.declined)
        return subject_fail(self, STATUS_UNSUPPORTED, &why);

    describe_problem(self, of);
    self->prepared = true;
    preparing = self;
    double start = clock_now();
    bool ok = call_hook(self, self->variant->prepare, "preparing");
    if (self->variant->prepare)
        self->answer.setup_seconds = clock_now() - start;
    self->answer.declined = self->answer.status == STATUS_UNSUPPORTED;
    pass_on_texts(self);
    if (ok)
        self->answer.symptom = SYMPTOM_NONE; /* it has done without the scratch memory */
    return ok;
}

bool setup_open(subject *self, const conditions *given, const text_list *texts)
{
    setup_close(self);
    self->answer = (reply){.max_error = NAN, .transfer_seconds = NAN, .setup_seconds = NAN};
    self->conditions = *given;
    if (self->kernel.alignment > given->leeway.alignment)
        self->conditions.leeway.alignment = self->kernel.alignment;
    fill_heap(self);

    failure why;
    if (!problem_parse(texts->items[TEXT_PROBLEM], &self->problem, &why) ||
        !problem_parse(texts->items[TEXT_TOLD], &self->told, &why))
        return subject_fail(self, STATUS_ERROR, &why);
    if (*texts->items[TEXT_DUMP_FOLDER])
        self->dump_folder = text_copy(texts->items[TEXT_DUMP_FOLDER]);
    self->dump_name = text_copy(texts->items[TEXT_DUMP_NAME]);
    for (size_t i = TEXT_INPUTS; i < texts->count; i++)
        text_list_add(&self->files, texts->items[i]);
    self->answer.timeout = subject_timeout(self);
    return prepare(self, &self->told);
}

void setup_close(subject *self)
{
    if (self->prepared)
        call_hook(self, self->variant->release, "releasing");
    while (self->scratch_count > 0)
        pages_unmap(&self->scratch[--self->scratch_count]);
    operands_free(&self->operands);
    problem_free(&self->problem);
    problem_free(&self->told);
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
