/* Tells a caveat from a plain failure: the kernel passes with some leeway, and without it fails in
 * the same way each time. */
#ifndef HARNESS_DIAGNOSE_CLASSIFY_H
#define HARNESS_DIAGNOSE_CLASSIFY_H

#include "harness/measure/measurement.h"

/* Adds the caveats that explain its failure. Returns whether it would pass under them: lost
 * accuracy is noted too, but stays a failure. */
bool classify(measurement *failed);

/* Describes the failure as a caveat of this kind. `finding` says what it means, and `key` would
 * declare it. */
void classify_as(caveat_kind kind, const char *finding, const char *key, const measurement *failed,
                 const char *reason, caveats *into);

#endif
