/* What a run learns of each kernel with each choice of parameters and threads, so that it has to
 * look only once. */
#ifndef HARNESS_RUN_DOSSIER_H
#define HARNESS_RUN_DOSSIER_H

#include "harness/run/entrant.h"

typedef struct dossier {
    struct dossier *next;
    const op *op;
    const contestant *who;
    bool is_first; /* of this kernel's choices */

    bool is_searched;
    caveats found;
    double diagnosis_seconds;
} dossier;

/* Adds it to the list, if it is not there. */
dossier *dossier_of(dossier **all, const contestant *who, const op *kind);
void dossiers_free(dossier **all);

/* Everything that comes before the clock: verifies the entrant, or with `in_full` checks it, says
 * what went wrong if it fails, and looks for its caveats if it does not. */
void dossier_screen(dossier *self, entrant *own, bool in_full);

#endif
