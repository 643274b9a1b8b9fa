#include "harness/run/explain.h"

#include <stdlib.h>

#include "harness/base/file.h"

void explain_builds(run_state *self, const problem_run *in, const candidate *candidates,
                    size_t count)
{
    if (!in->method->dump_folder)
        return;
    char *folder = text_format("%s/%zu", in->method->dump_folder, in->number);
    for (const candidate *who = candidates; who < candidates + count; who++) {
        const kernel_file *file = who->variant->file;
        if (!file || !file->unit || !file->object || text_list_has(&self->explained, file->object))
            continue;
        text_list_add(&self->explained, file->object);
        char *stem = text_format("%s/%s", folder, who->dump_name);
        failure why;
        if (!file_make_folder(folder, &why) ||
            !compiler_explain(&file->compiler, file->unit, stem, &why))
            report_warn(self->report, "--dump has no assembly of %s: %s", who->variant->name,
                        why.text);
        free(stem);
    }
    free(folder);
}
