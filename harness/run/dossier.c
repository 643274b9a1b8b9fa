#include "harness/run/dossier.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/run/battery.h"
#include "harness/run/inquiry/diagnose.h"
#include "harness/run/inquiry/examine.h"
#include "harness/worker/registry.h"

dossier *dossier_of(dossier **all, const contestant *who, const op *kind)
{
    bool is_first = true;
    for (dossier *each = *all; each; each = each->next) {
        if (each->op != kind || strcmp(each->who->name, who->name) != 0)
            continue;
        if (each->who->threads == who->threads && strcmp(each->who->params, who->params) == 0)
            return each;
        is_first = false;
    }
    dossier *added = allocate(1, sizeof *added);
    *added = (dossier){.next = *all, .op = kind, .who = who, .is_first = is_first};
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

/* Where a caveat decides the exit status, the clock must not decide whether it is found. A check of
 * given problems is otherwise about those alone. */
static double seconds_to_search(const dossier *self, const plan *in)
{
    const contestant *who = self->who;
    bool is_gated = settings_get(in->options, "fail-slower") && in->kernels.count > 0;
    bool could_be_baseline =
        is_gated && who->variant && registry_is_peer(who->variant) && !who->variant->device;
    if (in->in_process || !(who->file || could_be_baseline))
        return 0;
    if (is_gated || settings_get(in->options, "strict"))
        return INFINITY;
    return in->mode != MODE_TIME ? 0 : self->is_first ? SEARCH_SECONDS : SEARCH_SECONDS / 5;
}

void dossier_screen(dossier *self, entrant *own, bool in_full)
{
    caveats_merge(&own->caveats, &self->found);
    examine(own, in_full);
    entrant_dismiss(own);
    diagnose(own, NULL, &self->diagnosis_seconds);
    double seconds = self->is_searched ? 0 : seconds_to_search(self, own->heat->plan);
    if (own->verified && own->status == STATUS_OK && seconds > 0) {
        self->found = battery_search(own->who, own->heat, seconds, &self->diagnosis_seconds);
        self->is_searched = true;
        caveats_merge(&own->caveats, &self->found);
    }
    convict_of_caveats(own);
}
