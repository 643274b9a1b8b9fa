/* Runs an op file's definition, to work out a problem's answers. That takes 13 calls: for each of
 * three sets of data, three of the probe and one of the wide build; and one to see that the outputs
 * depend on nothing but the inputs. */
#ifndef HARNESS_WORKER_DERIVE_H
#define HARNESS_WORKER_DERIVE_H

#include "harness/worker/worker.h"

/* Its status is `unsupported` if the definition runs, but gives nothing to judge a kernel by. */
bool derive_answers(worker *self, omissions without, const text_list *texts);

#endif
