/* Writes what became of an entrant into the report. */
#ifndef HARNESS_RUN_RECORD_H
#define HARNESS_RUN_RECORD_H

#include "harness/run/entrant.h"

/* `baseline` may be NULL. An entrant that was interrupted, or that is optional and unavailable,
 * leaves no result. Returns the result, or NULL. */
result *record(report *into, const entrant *own, const entrant *baseline);

#endif
