#include "harness/load/device_kernel.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "harness/base/file.h"
#include "harness/load/registry.h"

static tb_status prepare(tb_call *call)
{
    const foreign_function *self = call->state;
    const problem *of = self->problem;
    call->state = NULL; /* for the host's `release` */
    if (of->m && tb_elements(&call->out) != of->m * of->n)
        return tb_fail(call, TB_UNSUPPORTED, "a device's short form takes no batch");
    tb_status status = foreign_check_problem(self, call);
    if (status != TB_OK)
        return status;

    hosted_kernel kernel = {.source = self->source,
                            .flags = (const char *const *)self->flags.items + 1,
                            .function = self->name,
                            .launch = self->launch};
    for (size_t i = 0; self->adds_into_output && i < call->outputs; i++)
        kernel.zeroed |= (uint32_t)(problem_output(of)[i].role == ROLE_OUTPUT) << i;
    call->state = &kernel;
    return self->host->prepare(call);
}

bool device_kernel_adopt(const char *path, foreign_function *self, tb_variant *variant,
                         failure *why)
{
    struct stat status = {0};
    stat(path, &status); /* a worker's malloc fills all that it hands out, so the limit is tight */
    if (!file_read_text(path, (size_t)status.st_size, &self->source, why))
        return false;
    char *first_line = text_format("%.*s", (int)strcspn(self->source, "\n"), self->source);
    self->flags = text_split(first_line, "\t");
    text_list_add(&self->flags, NULL);
    free(first_line);

    self->host = registry_find(HOSTED_OP, language_of(path)->device_api);
    *variant = *self->host;
    variant->prepare = prepare;
    return true;
}
