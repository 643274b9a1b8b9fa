#include "harness/load/registry.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"

static const tb_variant **variants;
static size_t count;
static registration *diverted;

/* A variant that sets no order comes at the end of the ladder. */
static bool precedes(const tb_variant *a, const tb_variant *b)
{
    int difference = (a->order ? a->order : 49) - (b->order ? b->order : 49);
    return difference ? difference < 0 : strcmp(a->name, b->name) < 0;
}

static void catch_registration(int contract, const tb_variant *variant)
{
    if (contract != TB_CONTRACT) { /* so the descriptor may be laid out in any way */
        diverted->other_contract = true;
        diverted->contract = contract;
        return;
    }
    diverted->variants = grow(diverted->variants, diverted->count, sizeof(const tb_variant *));
    diverted->variants[diverted->count++] = variant;
}

void tb_register(int contract, const tb_variant *variant)
{
    if (diverted) {
        catch_registration(contract, variant);
        return;
    }
    variants = grow(variants, count, sizeof(const tb_variant *));
    size_t place = count++;
    for (; place > 0 && precedes(variant, variants[place - 1]); place--)
        variants[place] = variants[place - 1];
    variants[place] = variant;
}

void registry_divert(registration *catcher)
{
    diverted = catcher;
}

const tb_variant *registry_at(const char *op_name, size_t index)
{
    for (size_t i = 0; i < count; i++)
        if ((!op_name || strcmp(variants[i]->op, op_name) == 0) && index-- == 0)
            return variants[i];
    return NULL;
}

const tb_variant *registry_find(const char *op_name, const char *name)
{
    const tb_variant *variant;
    for (size_t i = 0; (variant = registry_at(op_name, i)); i++)
        if (text_equal(variant->name, name) || (variant->alias && text_equal(variant->alias, name)))
            break;
    return variant;
}

const tb_device_api *registry_device_api(size_t index)
{
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (variants[first]->device != variants[i]->device)
            first++;
        if (variants[i]->device && first == i && index-- == 0)
            return variants[i]->device;
    }
    return NULL;
}

bool registry_is_library(const tb_variant *variant)
{
    for (size_t i = 0; i < count; i++)
        if (variants[i] == variant)
            return variant->order >= 80;
    return false;
}
