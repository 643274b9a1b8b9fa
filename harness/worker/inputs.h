/* Giving a variant its inputs: laying them out, filling them, and letting it pack the constant
 * ones. These return false once they have set answer.status and answer.reason. */
#ifndef HARNESS_WORKER_INPUTS_H
#define HARNESS_WORKER_INPUTS_H

#include "harness/worker/worker.h"

/* Places and fills the operands, in place of any others, and lends them to the call. */
bool inputs_lay_out(worker *self, placement where, size_t copies, const dataset *data);

/* Refills the first `copies` copies. */
bool inputs_write(worker *self, size_t copies, const dataset *data);

/* Packs the first `copies` copies again, after their inputs have been changed in place. */
bool inputs_pack(worker *self, size_t copies);

#endif
