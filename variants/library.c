#include "variants/library.h"

#include <dlfcn.h>
#include <string.h>

tb_status library_open(tb_call *call, const char *const *sonames, const char *how_to_get,
                       void **library)
{
    if (call->library) {
        *library = dlopen(call->library, RTLD_NOW | RTLD_LOCAL);
        return *library ? TB_OK : tb_fail(call, TB_UNAVAILABLE, "%s", dlerror());
    }
    for (const char *const *soname = sonames; *soname; soname++) {
        *library = dlopen(*soname, RTLD_NOW | RTLD_LOCAL);
        if (*library)
            return TB_OK;
    }
    return tb_fail(call, TB_UNAVAILABLE, "cannot load %s; %s", sonames[0], how_to_get);
}

tb_status library_bind(tb_call *call, void *library, const library_symbol *symbols)
{
    for (const library_symbol *symbol = symbols; symbol->name; symbol++) {
        void *address = dlsym(library, symbol->name);
        if (!address)
            return tb_fail(call, TB_UNAVAILABLE, "%s has no %s",
                           call->library ? call->library : "the library", symbol->name);
        memcpy(symbol->pointer, &address, sizeof address);
    }
    return TB_OK;
}
