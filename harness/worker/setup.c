#include "harness/worker/setup.h"

#include <malloc.h>
#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/definition/objects.h"
#include "harness/load/call.h"
#include "harness/load/registry.h"
#include "harness/machine/clock.h"
#include "harness/machine/cpu.h"
#include "harness/machine/pool.h"
#include "harness/problem/spelling.h"
#include "harness/worker/calls.h"
#include "harness/worker/convention.h"

static worker *preparing;

static void *scratch(size_t bytes)
{
    pages memory = pages_map(bytes, bytes >= 64 << 10);
    if (!memory.start) {
        /* A request for a few copies of the operands is reasonable, so the machine is at fault. */
        if ((double)bytes < 4 * problem_memory(&preparing->problem) + 64e6)
            preparing->answer.clues.symptom = SYMPTOM_MACHINE;
        return NULL;
    }
    memset(memory.start, 0, bytes); /* so that no first touch falls on the clock */
    preparing->scratch = grow(preparing->scratch, preparing->scratch_count, sizeof memory);
    preparing->scratch[preparing->scratch_count++] = memory;
    return memory.start;
}

/* Outside a timed worker, what malloc hands out is full of NaNs. glibc fills it with the complement
 * of this value's low byte. */
static void fill_heap(const worker *self)
{
    mallopt(M_PERTURB, self->config.is_timed ? 0 : self->conditions.zeroes_heap ? 0xff : 0x100);
}

static void pass_on_texts(worker *self)
{
    snprintf(self->answer.impl, TB_MAX_TEXT, "%.*s", TB_MAX_TEXT - 1, self->call.impl);
    snprintf(self->answer.warning, TB_MAX_TEXT, "%.*s", TB_MAX_TEXT - 1, self->call.warning);
}

/* ---- The variant ---- */

static bool load_kernel(worker *self)
{
    const worker_config *config = &self->config;
    const op *kind;
    failure why;
    worker_announce(self, worker_timeout(self) + 5, "loading");
    bool ok = (!*config->op_folder || objects_register_op(config->op_folder, &why)) &&
              op_find(config->op, &kind, &why) &&
              kernel_load(&config->kernel, kind, &self->kernel, &why);
    self->answer.traits.registrations = self->kernel.registrations;
    if (!ok)
        return worker_fail(self, STATUS_ERROR, &why);

    self->variant = self->kernel.variant;
    fenv_t usual = self->environment;
    self->environment = self->kernel.environment;
    if (convention_check_modes(&usual, &self->environment, true, &why))
        return true;
    failure_prefix(&why, "on loading");
    self->answer.clues.symptom = SYMPTOM_EXPLAINED;
    return worker_fail(self, STATUS_WRONG, &why);
}

bool setup_load(worker *self)
{
    const worker_config *config = &self->config;
    preparing = self;
    fill_heap(self);
    fegetenv(&self->environment);
    if (worker_is_users(self) && !load_kernel(self))
        return false;
    if (!worker_is_users(self) && !(self->variant = registry_find(config->op, config->variant)))
        return worker_fail(self, STATUS_ERROR, &(failure){"there is no such variant"});

    self->answer.traits = variant_traits_of(self->variant);
    self->answer.traits.registrations = self->kernel.registrations;
    self->answer.traits.is_short_form =
        self->variant == &self->kernel.driver && !config->kernel.is_packed;
    self->machine = (tb_machine){config->isa,
                                 config->machine.l1,
                                 config->machine.l2,
                                 config->machine.l3,
                                 pool_run,
                                 pool_barrier,
                                 scratch,
                                 cpu_extensions(config->isa),
                                 config->machine.cores_per_l3};
    self->call = (tb_call){.machine = &self->machine,
                           .threads = config->threads,
                           .library = *config->library ? config->library : NULL,
                           .device = config->device};
    memcpy(self->call.params, config->params, sizeof config->params);
    bool ok = call_hook(self, self->variant->load, "loading");
    memcpy(self->loaded_impl, self->call.impl, TB_MAX_TEXT);
    pass_on_texts(self);
    return ok;
}

/* ---- A problem ---- */

static bool is_supported(const worker *self, const problem *of, failure *why)
{
    const tb_variant *variant = self->variant;
    unsigned dtypes = variant->dtypes ? variant->dtypes : TB_TYPE(TB_F32);
    for (size_t i = 0; i < of->operand_count; i++) {
        const operand *each = &of->operands[i];
        if (!each->has_own_dtype && !(dtypes & TB_TYPE(each->dtype))) {
            char *list = dtype_list(dtypes);
            failure_set(why, "takes only %s%s", list,
                        variant == &self->kernel.driver ? " (see dtype=)"
                        : worker_is_users(self)         ? " (see .dtypes)"
                                                        : "");
            free(list);
            return false;
        }
        tb_tensor stored = operand_stored(each, NULL);
        if (!(variant->features & TB_STRIDED) && !tb_is_contiguous(&stored))
            return fail(why, "takes only contiguous, row-major operands");
    }
    return !(variant->device && self->config.cold) || fail(why, "--cache cold is not for devices");
}

static void describe_problem(worker *self, const problem *of)
{
    tb_call *call = &self->call;
    self->tensors = call_describe(call, of);
    self->kernel.foreign.problem = of;
    self->kernel.foreign.alignment = self->conditions.leeway.alignment;
    call->state = self->variant == &self->kernel.driver ? &self->kernel.foreign : NULL;
    call->source = NULL;
    memcpy(call->impl, self->loaded_impl, TB_MAX_TEXT);
}

static bool prepare(worker *self, const problem *of)
{
    failure why;
    if (!is_supported(self, of, &why))
        return worker_fail(self, STATUS_UNSUPPORTED, &why);
    self->answer.clues.declined =
        !expressions_evaluate(&self->kernel.expressions, of, &self->kernel.foreign.launch, &why);
    if (self->answer.clues.declined)
        return worker_fail(self, STATUS_UNSUPPORTED, &why);

    describe_problem(self, of);
    self->prepared = true;
    preparing = self;
    double start = clock_now();
    bool ok = call_hook(self, self->variant->prepare, "preparing");
    if (self->variant->prepare)
        self->answer.setup_seconds = clock_now() - start;
    self->packed_bytes = self->call.constants ? self->call.packed_bytes : 0;
    if (ok && self->packed_bytes && !(self->variant->features & TB_PACKS && self->variant->pack))
        ok = worker_fail(
            self, STATUS_ERROR,
            &(failure){"it sets packed_bytes, and so needs TB_PACKS and a `pack` hook"});
    self->answer.clues.declined = self->answer.status == STATUS_UNSUPPORTED;
    pass_on_texts(self);
    if (ok)
        self->answer.clues.symptom = SYMPTOM_NONE; /* it coped with any refused scratch memory */
    return ok;
}

bool setup_take_problem(worker *self, const text_list *texts)
{
    setup_close(self);
    self->answer = (reply){.max_error = NAN, .transfer_seconds = NAN, .setup_seconds = NAN};
    failure why;
    if (!problem_parse(texts->items[TEXT_PROBLEM], &self->problem, &why) ||
        !problem_parse(texts->items[TEXT_TOLD], &self->told, &why))
        return worker_fail(self, STATUS_ERROR, &why);
    if (*texts->items[TEXT_DUMP_FOLDER])
        self->dump_folder = text_copy(texts->items[TEXT_DUMP_FOLDER]);
    self->dump_name = text_copy(texts->items[TEXT_DUMP_NAME]);
    for (size_t i = TEXT_INPUTS; i < texts->count; i++)
        text_list_add(&self->files, texts->items[i]);
    return true;
}

bool setup_open(worker *self, const conditions *given, const text_list *texts)
{
    if (!setup_take_problem(self, texts))
        return false;
    self->conditions = *given;
    if (self->kernel.alignment > given->leeway.alignment)
        self->conditions.leeway.alignment = self->kernel.alignment;
    fill_heap(self);

    failure why;
    const char *path = texts->items[TEXT_ANSWERS];
    if (*path && !(self->answers = answers_open(path, &why)))
        return worker_blame_machine(self, &why);
    self->answer.timeout = worker_timeout(self);
    return prepare(self, &self->told);
}

void setup_close(worker *self)
{
    if (self->prepared)
        call_hook(self, self->variant->release, "releasing");
    while (self->scratch_count > 0)
        pages_unmap(&self->scratch[--self->scratch_count]);
    worker_free_operands(self);
    answers_close(self->answers);
    problem_free(&self->problem);
    problem_free(&self->told);
    text_list_free(&self->files);
    free(self->scratch);
    free(self->tensors);
    free(self->dump_folder);
    free(self->dump_name);
    self->scratch = NULL;
    self->tensors = NULL;
    self->answers = NULL;
    self->dump_folder = self->dump_name = NULL;
    self->prepared = false;
}
