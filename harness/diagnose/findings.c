#include "harness/diagnose/findings.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/diagnose/battery.h"
#include "harness/diagnose/diagnose.h"
#include "harness/diagnose/examine.h"

findings *findings_of(findings **all, const candidate *who)
{
    bool is_first = true;
    for (findings *each = *all; each; each = each->next) {
        if (each->who.variant->op != who->variant->op ||
            strcmp(each->who.variant->name, who->variant->name) != 0)
            continue;
        if (each->who.threads == who->threads && strcmp(each->who.params, who->params) == 0)
            return each;
        is_first = false;
    }
    findings *added = allocate(1, sizeof *added);
    *added = (findings){.next = *all, .who = *who, .is_first = is_first};
    return *all = added;
}

void findings_free(findings **all)
{
    while (*all) {
        findings *first = *all;
        *all = first->next;
        caveats_free(&first->found);
        free(first);
    }
}

/* If a caveat can decide the exit status, the search has no time limit, so that its result does not
 * depend on the machine's speed. Otherwise a `check` of given problems does not search at all. */
static double seconds_to_search(const findings *self, const method *how)
{
    const variant_info *variant = self->who.variant;
    bool is_gated = how->is_gated && how->has_kernels;
    bool could_be_baseline =
        is_gated && variant->traits.is_library && !variant->traits.is_on_device;
    if (how->in_process || !(variant_is_kernel(variant) || could_be_baseline))
        return 0;
    if (is_gated || how->is_strict)
        return INFINITY;
    if (how->mode != MODE_TIME)
        return 0;
    return SEARCH_SECONDS / (self->is_first ? 1 : how->is_tuning ? 2 : 5);
}

void findings_screen(findings *self, measurement *own, bool in_full)
{
    caveats_merge(&own->caveats, &self->found);
    examine(own, in_full);
    measurement_dismiss(own);
    diagnose(own, NULL, &self->diagnosis_seconds);
    double seconds = self->is_searched ? 0 : seconds_to_search(self, own->run->method);
    if (own->verified && own->status == STATUS_OK && seconds > 0) {
        self->found = battery_search(own->who, own->run, seconds, &self->diagnosis_seconds);
        self->is_searched = true;
        caveats_merge(&own->caveats, &self->found);
    }
    convict_of_caveats(own);
}
