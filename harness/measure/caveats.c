#include "harness/measure/caveats.h"

#include <stdlib.h>

static const char *const names[CAVEAT_KINDS] = {"sizes", "alignment", "special-values",
                                                "subnormals", "accuracy"};

/* What the variant declares in its keys and its descriptor. A submission's descriptor is ignored,
 * so that it cannot loosen its task. */
static leeway leeway_declared(const variant_info *variant)
{
    leeway declared = variant->file ? variant->file->habits.leeway : (leeway){0};
    if (variant_is_kernel(variant) && variant->file->source->is_submission)
        return declared;
    declared.finite |= variant->traits.caveats.finite;
    declared.normal |= variant->traits.caveats.normal;
    if (declared.tolerance == 0 && variant->traits.caveats.tolerance > 0 &&
        variant->traits.caveats.tolerance < 1)
        declared.tolerance = variant->traits.caveats.tolerance;
    return declared;
}

caveats caveats_declared(const candidate *who)
{
    caveats self = {.leeway = leeway_declared(who->variant)};
    const leeway *given = &self.leeway;
    if (who->variant->file && keys_get(&who->variant->file->keys, "requires"))
        self.of[CAVEAT_SIZES].detail =
            text_format("requires=%s", settings_get(&who->variant->file->keys, "requires"));
    if (given->alignment)
        self.of[CAVEAT_ALIGNMENT].detail = text_format("align=%zu", given->alignment);
    if (given->finite)
        self.of[CAVEAT_SPECIAL_VALUES].detail = text_copy("values=finite");
    if (given->normal)
        self.of[CAVEAT_SUBNORMALS].detail = text_copy("values=normal");
    if (given->tolerance > 0)
        self.of[CAVEAT_ACCURACY].detail = text_format("tolerance=%g", given->tolerance);
    return self;
}

static void caveat_free(caveat *self)
{
    free(self->detail);
    free(self->problem);
    free(self->reproduce);
}

void caveats_free(caveats *self)
{
    for (int kind = 0; kind < CAVEAT_KINDS; kind++)
        caveat_free(&self->of[kind]);
    *self = (caveats){0};
}

void caveats_add(caveats *self, caveat_kind kind, const caveat *found)
{
    caveat *known = &self->of[kind];
    if (known->problem && known->cost < found->cost)
        return;
    caveat_free(known);
    *known = (caveat){text_copy(found->detail), text_copy(found->problem), found->cost,
                      text_copy(found->reproduce), found->is_fatal};
}

void caveats_merge(caveats *self, const caveats *other)
{
    for (caveat_kind kind = 0; kind < CAVEAT_KINDS; kind++)
        if (other->of[kind].problem)
            caveats_add(self, kind, &other->of[kind]);
    if (other->leeway.alignment > self->leeway.alignment)
        self->leeway.alignment = other->leeway.alignment;
    self->leeway.finite |= other->leeway.finite;
    self->leeway.normal |= other->leeway.normal;
}

const caveat *caveats_first_undeclared(const caveats *self, bool only_fatal)
{
    const caveat *first = NULL;
    for (const caveat *each = self->of; each < self->of + CAVEAT_KINDS; each++)
        if (each->problem && (each->is_fatal || !only_fatal) &&
            (!first || each->cost < first->cost))
            first = each;
    return first;
}

void caveats_record(const caveats *self, result *into)
{
    for (int kind = 0; kind < CAVEAT_KINDS; kind++) {
        const caveat *each = &self->of[kind];
        if (each->detail)
            *result_add_caveat(into) =
                (report_caveat){text_copy(names[kind]), !each->problem, text_copy(each->detail),
                                text_copy(each->reproduce)};
    }
}
