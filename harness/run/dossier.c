#include "harness/run/dossier.h"

#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/run/battery.h"
#include "harness/run/inquiry/diagnose.h"
#include "harness/run/inquiry/examine.h"

dossier *dossier_of(dossier **all, const contestant *who, const op *kind)
{
    bool is_threaded = who->threads > 1;
    for (dossier *each = *all; each; each = each->next)
        if (each->op == kind && each->is_threaded == is_threaded &&
            strcmp(each->name, who->name) == 0)
            return each;
    dossier *added = allocate(1, sizeof *added);
    *added = (dossier){.next = *all, .op = kind, .name = who->name, .is_threaded = is_threaded};
    return *all = added;
}

void dossiers_free(dossier **all)
{
    while (*all) {
        dossier *first = *all;
        *all = first->next;
        caveats_free(&first->found);
        free(first);
    }
}

/* A check of given problems is about those alone, unless it is told to be strict. */
static bool is_to_be_searched(const entrant *own)
{
    const plan *in = own->heat->plan;
    return own->who->file && !in->in_process &&
           (in->mode == MODE_TIME || settings_get(in->options, "strict"));
}

void dossier_screen(dossier *self, entrant *own, bool in_full)
{
    caveats_merge(&own->caveats, &self->found);
    examine(own, in_full);
    entrant_dismiss(own);
    diagnose(own, NULL, &self->diagnosis_seconds);
    if (own->verified && own->status == STATUS_OK && !self->is_searched && is_to_be_searched(own)) {
        self->found = battery_search(own->who, own->heat, &self->diagnosis_seconds);
        self->is_searched = true;
        caveats_merge(&own->caveats, &self->found);
    }
    convict_of_caveats(own);
}
