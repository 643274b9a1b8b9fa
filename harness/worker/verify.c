#include "harness/worker/verify.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/file.h"
#include "harness/problem/npy.h"

static bool run_between_guards(subject *self, placement where, const dataset *data)
{
    double seconds;
    if (!subject_lay_out(self, where, 1, data) || !subject_run_once(self, &seconds))
        return false;
    self->answer.seconds = fmin(self->answer.seconds, seconds);
    return true;
}

static bool trial(subject *self, placement where, data_kind kind)
{
    dataset data = subject_data(self, kind, 0);
    return run_between_guards(self, where, &data) && subject_judge(self, &data, NULL);
}

static bool save(const subject *self, const char *name, const tb_tensor *tensor, failure *why)
{
    char *path = text_format("%s/%s.npy", self->dump_folder, name);
    bool ok = npy_save(path, tensor, why);
    free(path);
    return ok;
}

static bool save_source(const subject *self, failure *why)
{
    const tb_device_api *api = self->variant->device;
    char *path = text_format("%s/%s%s", self->dump_folder, self->dump_name,
                             api ? api->source_suffix : ".txt");
    bool ok = file_replace_text(path, self->call.source, why);
    free(path);
    return ok;
}

static bool save_all(const subject *self, const tb_tensor *expected, failure *why)
{
    const operands *all = &self->operands;
    size_t inputs = problem_inputs(&self->problem);
    for (size_t i = 0; i < inputs; i++) {
        char name[32];
        snprintf(name, sizeof name, "in%zu", i);
        if (!save(self, name, &all->stored[i], why))
            return false;
    }
    return (!self->problem.accumulate || save(self, "initial", &all->seen[inputs], why)) &&
           save(self, "expected", expected, why) &&
           save(self, self->dump_name, &all->stored[inputs], why) &&
           (!self->call.source || save_source(self, why));
}

/* One more trial, whose operands are saved whether it passes or not. */
static bool dump(subject *self)
{
    dataset data = subject_data(self, self->files.count ? DATA_PLAIN : self->problem.op->dumps, 0);
    data.effort = 1 << 28;
    operand plain = *problem_output(&self->problem);
    plain.layout = LAYOUT_C;
    pages record = pages_map(operand_span(&plain), false);
    tb_tensor expected = operand_stored(&plain, record.start);

    failure why = {"the system has no memory for the expected values"};
    if (!record.start)
        return subject_fail(self, STATUS_ERROR, &why);
    bool ran = run_between_guards(self, FLUSH_WITH_END, &data);
    bool right = ran && subject_judge(self, &data, record.start);
    if (ran && !save_all(self, &expected, &why) && right)
        right = subject_fail(self, STATUS_ERROR, &why);
    pages_unmap(&record);
    return right;
}

bool verify(subject *self)
{
    self->answer.seconds = INFINITY;
    return (!self->dump_folder || dump(self)) && trial(self, FLUSH_WITH_END, DATA_EXACT) &&
           trial(self, FLUSH_WITH_START, DATA_SHARP);
}
