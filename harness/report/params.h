/* A result's params, such as "TILE=8 kc=256", by name. */
#ifndef HARNESS_REPORT_PARAMS_H
#define HARNESS_REPORT_PARAMS_H

#include "harness/base/settings.h"

settings params_of(const char *label); /* takes NULL */

#endif
