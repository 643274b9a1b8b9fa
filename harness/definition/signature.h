/* Finds an op file's function, and reads its parameters. */
#ifndef HARNESS_DEFINITION_SIGNATURE_H
#define HARNESS_DEFINITION_SIGNATURE_H

#include "harness/definition/outline.h"
#include "harness/definition/tokens.h"

/* A parameter as it is written. */
typedef struct {
    char *name;
    char *type;       /* of an array, its elements' */
    text_list bounds; /* a C expression for each axis */
} declaration;

typedef struct {
    char *name;
    char *returns; /* the type, or NULL for void */
    declaration parameters[MAX_PARAMETERS];
    size_t count;
} signature;

/* Of the function named `stem`, or else of the only one that is not static. */
bool signature_read(const token_list *source, const char *stem, signature *self, failure *why);
void signature_free(signature *self);

/* As a kernel declares it, with pointers for the arrays. */
char *signature_with_pointers(const signature *self);

#endif
