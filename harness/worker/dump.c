#include "harness/worker/dump.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/problem/npy.h"

static void save(worker *self, const char *folder, const char *name, const tb_tensor *tensor)
{
    char *path = text_format("%s/%s.npy", folder, name);
    if (!*self->answer.trouble.text)
        npy_save(path, tensor, &self->answer.trouble);
    free(path);
}

/* The names of outputs after the first end in their operand's name. */
static char *output_name(const worker *self, const char *name, size_t index)
{
    return index == self->problem.input_count
               ? text_copy(name)
               : text_format("%s.%s", name, self->problem.operands[index].name);
}

static void save_output(worker *self, const char *folder, const char *name, size_t index,
                        const tb_tensor *tensor)
{
    char *full = output_name(self, name, index);
    save(self, folder, full, tensor);
    free(full);
}

void dump_inputs(worker *self, const char *folder)
{
    const tb_device_api *api = self->variant->device;
    size_t inputs = self->problem.input_count;
    file_make_folder(folder, &self->answer.trouble);
    for (size_t i = 0; i < inputs; i++) {
        char name[32];
        snprintf(name, sizeof name, "in%zu", i);
        save(self, folder, name, &self->operands.stored[i]);
    }
    for (size_t i = inputs; i < self->problem.operand_count; i++)
        if (self->problem.operands[i].role == ROLE_UPDATED)
            save_output(self, folder, "initial", i, &self->operands.seen[i]);

    char *path = text_format("%s/%s%s", folder, self->dump_name,
                             api && api->source_suffix ? api->source_suffix : ".txt");
    if (self->call.source)
        file_replace_text(path, self->call.source, &self->answer.trouble);
    free(path);
}

static operand row_major(operand output)
{
    output.layout = LAYOUT_C;
    return output;
}

void dump_outputs(worker *self, const char *folder, const dataset *data)
{
    const problem *of = &self->problem;
    size_t count = problem_outputs(of);
    pages *records = allocate(count, sizeof *records);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = (records[i] = pages_map((size_t)operand_bytes(&problem_output(of)[i]), false)).start ||
             fail(&self->answer.trouble, "no memory for the expected values of --dump");
    double max_error = 0;
    failure told_elsewhere;
    if (ok)
        operands_judge(&self->operands, self->copy, data, records, &max_error, &told_elsewhere);
    for (size_t i = 0; i < count; i++) {
        operand plain = row_major(problem_output(of)[i]);
        tb_tensor expected = operand_stored(&plain, records[i].start);
        save_output(self, folder, "expected", of->input_count + i, &expected);
        save_output(self, folder, self->dump_name, of->input_count + i, &self->call.outs[i]);
        pages_unmap(&records[i]);
    }
    free(records);
}

static char *folder_of_failure(const worker *self)
{
    return text_format("%s/%s.failed", self->dump_folder, self->dump_name);
}

void dump_remove_earlier(const worker *self)
{
    for (size_t i = self->problem.input_count; i < self->problem.operand_count; i++) {
        char *name = output_name(self, self->dump_name, i);
        char *path = text_format("%s/%s.npy", self->dump_folder, name);
        unlink(path);
        free(path);
        free(name);
    }
    char *folder = folder_of_failure(self);
    DIR *files = opendir(folder);
    for (const struct dirent *file; files && (file = readdir(files));)
        if (text_ends_with(file->d_name, ".npy") ||
            strncmp(file->d_name, self->dump_name, strlen(self->dump_name)) == 0)
            unlinkat(dirfd(files), file->d_name, 0);
    if (files)
        closedir(files);
    rmdir(folder);
    free(folder);
}

void dump_failure(worker *self, const dataset *data)
{
    char *folder = folder_of_failure(self);
    dump_inputs(self, folder);
    dump_outputs(self, folder, data);
    free(folder);
}
