#include "harness/load/variant.h"

#include <stdlib.h>

#include "harness/load/registry.h"

variant_traits variant_traits_of(const tb_variant *descriptor)
{
    variant_traits found = {.threaded = descriptor->features & TB_THREADED,
                            .is_slow = descriptor->features & TB_SLOW,
                            .is_library = registry_is_library(descriptor)};
    snprintf(found.name, MAX_NAME, "%s", descriptor->name ? descriptor->name : "");
    if (descriptor->features & TB_STEP && descriptor->step.builds_on)
        snprintf(found.builds_on, MAX_NAME, "%s", descriptor->step.builds_on);
    if (descriptor->features & TB_CAVEATS)
        found.caveats = descriptor->caveats;
    for (size_t i = 0; i < TB_MAX_PARAMS && descriptor->params[i].name; i++) {
        const tb_param *param = &descriptor->params[i];
        snprintf(found.params[i].name, MAX_NAME, "%s", param->name);
        found.params[i].preset = param->preset;
        found.params[i].least = param->least;
        found.params[i].most = param->most;
    }
    if (!descriptor->device)
        return found;
    /* If a user's device API has the name of a built-in one, the built-in one measures its
     * ceilings. */
    const char *api = descriptor->device->name ? descriptor->device->name : "device";
    snprintf(found.device_api_name, MAX_NAME, "%s", api);
    found.is_on_device = true;
    found.device_api = OWN_DEVICE_API;
    for (size_t i = 0; registry_device_api(i); i++)
        if (text_equal(registry_device_api(i)->name, api))
            found.device_api = i;
    return found;
}

variant_info variant_rebuilt(const variant_info *self, const kernel_file *file)
{
    variant_info other = *self;
    other.file = file;
    other.name = text_copy(self->name);
    other.library = text_copy(self->library);
    other.arguments = text_copy(self->arguments);
    return other;
}

void variant_free(variant_info *self)
{
    free(self->name);
    free(self->library);
    free(self->arguments);
}
