#include "harness/load/variant.h"

#include <stdlib.h>

#include "harness/load/registry.h"

variant_traits variant_traits_of(const tb_variant *descriptor)
{
    variant_traits found = {.threaded = descriptor->features & TB_THREADED,
                            .is_slow = descriptor->features & TB_SLOW,
                            .is_library = registry_is_library(descriptor)};
    snprintf(found.name, MAX_NAME, "%s", descriptor->name ? descriptor->name : "");
    for (size_t i = 0; i < TB_MAX_PARAMS && descriptor->params[i].name; i++) {
        const tb_param *param = &descriptor->params[i];
        snprintf(found.params[i].name, MAX_NAME, "%s", param->name);
        found.params[i].preset = param->preset;
        found.params[i].least = param->least;
        found.params[i].most = param->most;
    }
    for (size_t i = 0; registry_device_api(i); i++)
        if (registry_device_api(i) == descriptor->device) {
            found.is_on_device = true;
            found.device_api = i;
        }
    return found;
}

void variant_free(variant_info *self)
{
    free(self->name);
    free(self->requirement);
    free(self->library);
    free(self->arguments);
}
