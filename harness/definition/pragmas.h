/* Checks the keys of an op file's `#pragma tbench` against its parameters, and applies them. */
#ifndef HARNESS_DEFINITION_PRAGMAS_H
#define HARNESS_DEFINITION_PRAGMAS_H

#include "harness/base/settings.h"
#include "harness/definition/outline.h"

/* The parameters must have their kinds and roles already. */
bool pragmas_apply(const settings *keys, outline *to, failure *why);

#endif
