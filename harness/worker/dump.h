/* --dump: the open problem's operands as .npy files. A file that cannot be written is no fault of
 * the variant's, so it goes into answer.trouble and leaves the status alone. */
#ifndef HARNESS_WORKER_DUMP_H
#define HARNESS_WORKER_DUMP_H

#include "harness/worker/worker.h"

void dump_inputs(worker *self, const char *folder);
void dump_outputs(worker *self, const char *folder, const dataset *data);

/* Dumps the inputs and outputs of the trial that has just failed, into the folder NAME.failed. */
void dump_failure(worker *self, const dataset *data);

/* Removes the output and the failure that an earlier run dumped under this variant's name. */
void dump_remove_earlier(const worker *self);

#endif
