/* Calls on data that the kernel has not seen. Timed calls repeat one set of inputs, so a kernel
 * could cache its results. These calls put new inputs at the same addresses, and leave the old
 * output in place. Their outputs are judged, except where an op file has no answers. The operands
 * must be laid out FOR_TIMING. */
#ifndef HARNESS_WORKER_FRESH_H
#define HARNESS_WORKER_FRESH_H

#include "harness/worker/worker.h"

/* One timed call on wholly new inputs. */
bool fresh_call(worker *self, double *seconds);

/* Fails a kernel that mistakes new inputs for the old ones when only a few elements differ. If its
 * calls are `cheap`, the first few inputs are also changed one at a time. */
bool fresh_recheck(worker *self, bool cheap);

/* Sets answer.clues.needs_fresh_data if calls are quicker on inputs that they have had before. The
 * timed ones took `usual` seconds. */
bool fresh_audit(worker *self, double usual);

#endif
