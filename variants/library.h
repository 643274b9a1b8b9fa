/* Other people's shared libraries, loaded at run time so that tbench builds and runs without them.
 * Each is loaded locally: two of them may well export the same names. */
#ifndef VARIANTS_LIBRARY_H
#define VARIANTS_LIBRARY_H

#include "variants/tbench.h"

/* Opens call->library if there is one, or else the first of `sonames` that loads; the list ends
 * with NULL. Failing that it answers TB_UNAVAILABLE, quoting `how_to_get`. */
tb_status library_open(tb_call *call, const char *const *sonames, const char *how_to_get,
                       void **library);

typedef struct {
    const char *name;
    void *pointer; /* to the function pointer that receives its address */
} library_symbol;

/* Fills in the pointers of a list that ends with {0}, or answers TB_UNAVAILABLE and names the
 * first symbol that is missing. */
tb_status library_bind(tb_call *call, void *library, const library_symbol *symbols);

#endif
