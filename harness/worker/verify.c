#include "harness/worker/verify.h"

#include <math.h>

#include "harness/worker/dump.h"

bool verify_output(subject *self, const dataset *data)
{
    failure why;
    subject_announce_chores(self);
    if (operands_judge(&self->operands, self->copy, data, NULL, &self->answer.max_error, &why))
        return true;
    if (self->dump_folder)
        dump_failure(self, data);
    return subject_fail(self, STATUS_WRONG, &why);
}

/* Its operands are saved in `folder`, unless that is NULL. */
static bool trial(subject *self, placement where, dataset data, const char *folder)
{
    double seconds;
    if (!subject_lay_out(self, where, 1, &data))
        return false;
    if (folder)
        dump_inputs(self, folder);
    if (!subject_run_once(self, &seconds))
        return false;
    self->answer.seconds = fmin(self->answer.seconds, seconds);
    if (folder) {
        subject_announce_chores(self);
        dump_outputs(self, folder, &data);
    }
    return verify_output(self, &data);
}

bool verify(subject *self)
{
    dataset shown = subject_data(self, self->files.count ? DATA_PLAIN : self->problem.op->dumps, 0);
    shown.effort = 1 << 28; /* so that what people look at is wholly random, at most sizes */
    self->answer.seconds = INFINITY;
    return (!self->dump_folder || trial(self, FLUSH_WITH_END, shown, self->dump_folder)) &&
           trial(self, FLUSH_WITH_END, subject_data(self, DATA_EXACT, 0), NULL) &&
           trial(self, FLUSH_WITH_START, subject_data(self, DATA_SHARP, 0), NULL);
}
