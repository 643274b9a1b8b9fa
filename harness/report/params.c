#include "harness/report/params.h"

#include <string.h>

settings params_of(const char *label)
{
    settings found = {0};
    text_list pairs = text_split(label ? label : "", " ");
    for (size_t i = 0; i < pairs.count; i++) {
        char *value = pairs.items[i];
        const char *name = strsep(&value, "=");
        if (value && *name)
            settings_set(&found, name, value);
    }
    text_list_free(&pairs);
    return found;
}

settings params_of_variant(const char *label)
{
    settings found = params_of(label);
    settings_remove(&found, "isa");
    settings_remove(&found, "cache");
    return found;
}
