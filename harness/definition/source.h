/* Reads an op file, and compiles it. None of its code runs here. */
#ifndef HARNESS_DEFINITION_SOURCE_H
#define HARNESS_DEFINITION_SOURCE_H

#include "harness/base/settings.h"
#include "harness/definition/signature.h"
#include "harness/load/compiler.h"

typedef struct {
    const compiler *compiler; /* whose folder gets the objects */
    token_list tokens;
    signature signature;
    settings keys; /* from its pragmas */
    outline outline;
} op_source;

/* Builds WRITTEN_OBJECT. The outline then lacks only what depends on the parameters' types. */
bool source_open(op_source *self, const compiler *cc, const char *path, failure *why);

/* Completes the outline, and builds PROBE_OBJECT and WIDE_OBJECT, if they compile. */
bool source_finish(op_source *self, const figures *types, failure *why);
void source_free(op_source *self);

bool source_uses_openmp(const op_source *self);
/* Whether the source may depend on a float's bits or size, which differ in the other builds. */
bool source_may_pun(const op_source *self);

#endif
