/* A result's params, such as "TILE=8 kc=256", by name. */
#ifndef HARNESS_REPORT_PARAMS_H
#define HARNESS_REPORT_PARAMS_H

#include "harness/base/settings.h"

settings params_of(const char *label); /* takes NULL */

/* Only the defines and parameters, without a swept --isa or --cache. */
settings params_of_variant(const char *label);

#endif
