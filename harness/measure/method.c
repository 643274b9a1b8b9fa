#include "harness/measure/method.h"

#include <stdlib.h>

#include "harness/machine/cpu.h"
#include "harness/measure/worker_handle.h"

void candidate_free(candidate *self)
{
    if (self->own_variant)
        variant_free(self->own_variant);
    free(self->own_variant);
    free(self->params);
    free(self->setting);
    free(self->dump_name);
}

worker_config method_errand(const method *self, int threads, int near)
{
    return (worker_config){
        .machine = self->machine,
        .cpus = topology_place(&self->machine, threads, near),
        .threads = threads,
        .isa = cpu_best_isa(),
        .device = self->device,
        .in_process = self->in_process,
        .seed = self->seed,
        .timeout = self->timeout,
    };
}

static void copy_text(char *room, size_t size, const char *text)
{
    snprintf(room, size, "%s", text ? text : "");
}

#define COPY_TEXT(room, text) copy_text(room, sizeof(room), text)

worker_config method_worker(const method *self, const candidate *who, int near)
{
    const variant_info *variant = who->variant;
    worker_config config = method_errand(self, who->threads, near);
    config.isa = who->isa;
    config.cold = who->cold;
    memcpy(config.params, who->values, sizeof config.params);
    COPY_TEXT(config.op, variant->op->name);
    COPY_TEXT(config.op_folder, self->op_folder);
    COPY_TEXT(config.library, variant->library);
    const kernel_file *file = variant->file;
    if (!file) {
        COPY_TEXT(config.variant, variant->traits.name);
        return config;
    }
    config.kernel = (kernel_entry){.registration = variant->registration,
                                   .dtype = file->habits.dtype,
                                   .is_packed = file->is_packed,
                                   .adds_into_output = file->habits.adds_into_output};
    COPY_TEXT(config.kernel.object, file->object);
    COPY_TEXT(config.kernel.expressions, file->expressions);
    COPY_TEXT(config.kernel.function, file->function);
    return config;
}

reply method_load(const method *self, const variant_info *variant)
{
    if (variant->file && !variant->file->object)
        return (reply){.status = STATUS_ERROR};
    candidate who = {.variant = variant, .threads = 1, .isa = cpu_best_isa()};
    worker_config config = method_worker(self, &who, -1);
    return worker_ask_once(&config, false, (request){.kind = ASK_LOAD});
}
