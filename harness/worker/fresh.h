/* Calls on data that the kernel has not seen. Timed calls repeat one set of inputs, which a kernel
 * could remember, wholly or in part. These calls put new inputs at the old addresses, under the old
 * output. All of them are judged, but for some of an op file's. They need the operands laid out
 * FOR_TIMING. */
#ifndef HARNESS_WORKER_FRESH_H
#define HARNESS_WORKER_FRESH_H

#include "harness/worker/worker.h"

/* One timed call on wholly new inputs. */
bool fresh_call(worker *self, double *seconds);

/* Fails a kernel that takes new inputs for the old ones, if only a few elements tell them apart.
 * Only a `cheap` one has each input changed alone. */
bool fresh_recheck(worker *self, bool cheap);

/* Sets answer.clues.needs_fresh_data if calls are quicker on inputs that they have had before. The
 * timed ones took `usual` seconds. */
bool fresh_audit(worker *self, double usual);

#endif
