/* --dump: the open problem's operands as .npy files. A file that cannot be written is no fault of
 * the variant's, so it goes into answer.trouble and leaves the status alone. */
#ifndef HARNESS_WORKER_DUMP_H
#define HARNESS_WORKER_DUMP_H

#include "harness/worker/subject.h"

void dump_inputs(subject *self, const char *folder);
void dump_outputs(subject *self, const char *folder, const dataset *data);

/* Both, in a folder of the variant's own, for the trial that it has just failed. */
void dump_failure(subject *self, const dataset *data);

/* Removes the output and the failure that an earlier run dumped under this variant's name. */
void dump_remove_earlier(const subject *self);

#endif
