#include "harness/worker/dump.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness/base/file.h"
#include "harness/problem/npy.h"

static void save(subject *self, const char *folder, const char *name, const tb_tensor *tensor)
{
    char *path = text_format("%s/%s.npy", folder, name);
    if (!*self->answer.trouble.text)
        npy_save(path, tensor, &self->answer.trouble);
    free(path);
}

void dump_inputs(subject *self, const char *folder)
{
    const tb_device_api *api = self->variant->device;
    size_t inputs = problem_inputs(&self->problem);
    file_make_folder(folder, &self->answer.trouble);
    for (size_t i = 0; i < inputs; i++) {
        char name[32];
        snprintf(name, sizeof name, "in%zu", i);
        save(self, folder, name, &self->operands.stored[i]);
    }
    if (self->problem.accumulate)
        save(self, folder, "initial", &self->operands.seen[inputs]);

    char *path = text_format("%s/%s%s", folder, self->dump_name, api ? api->source_suffix : ".txt");
    if (self->call.source)
        file_replace_text(path, self->call.source, &self->answer.trouble);
    free(path);
}

void dump_outputs(subject *self, const char *folder, const dataset *data)
{
    operand plain = *problem_output(&self->problem);
    plain.layout = LAYOUT_C;
    pages record = pages_map(operand_span(&plain), false);
    if (!record.start) {
        failure_set(&self->answer.trouble, "no memory for the expected values of --dump");
        return;
    }
    double max_error = 0;
    failure told_elsewhere;
    operands_judge(&self->operands, self->copy, data, record.start, &max_error, &told_elsewhere);
    tb_tensor expected = operand_stored(&plain, record.start);
    save(self, folder, "expected", &expected);
    save(self, folder, self->dump_name, &self->call.out);
    pages_unmap(&record);
}

static char *folder_of_failure(const subject *self)
{
    return text_format("%s/%s.failed", self->dump_folder, self->dump_name);
}

void dump_remove_earlier(const subject *self)
{
    char *output = text_format("%s/%s.npy", self->dump_folder, self->dump_name);
    char *folder = folder_of_failure(self);
    DIR *files = opendir(folder);
    for (const struct dirent *file; files && (file = readdir(files));)
        if (text_ends_with(file->d_name, ".npy") ||
            strncmp(file->d_name, self->dump_name, strlen(self->dump_name)) == 0)
            unlinkat(dirfd(files), file->d_name, 0);
    if (files)
        closedir(files);
    rmdir(folder);
    unlink(output);
    free(folder);
    free(output);
}

void dump_failure(subject *self, const dataset *data)
{
    char *folder = folder_of_failure(self);
    dump_inputs(self, folder);
    dump_outputs(self, folder, data);
    free(folder);
}
