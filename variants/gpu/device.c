#include "variants/gpu/device.h"

#include <stdlib.h>
#include <string.h>

struct gpu_program {
    gpu_program *next;
    void *built;
    char source[];
};

tb_status gpu_load_driver(tb_call *call, const char *soname, const char *how_to_get,
                          const library_symbol *symbols)
{
    const char *own_library = call->library;
    call->library = NULL;
    void *driver;
    tb_status status = library_open(call, (const char *[]){soname, NULL}, how_to_get, &driver);
    if (status == TB_OK)
        status = library_bind(call, driver, symbols);
    call->library = own_library;
    return status;
}

tb_status gpu_open(tb_call *call, const gpu_api *api, gpu_device **device)
{
    tb_status status = api->find(call, device);
    if (status != TB_OK)
        return status;
    const tb_device *facts = &(*device)->facts;
    (void)snprintf(call->impl, sizeof call->impl, "%s (%s)", facts->name, facts->driver);
    return api->connect(call, *device);
}

tb_status gpu_build(tb_call *call, gpu_device *device, const char *source, const char *const *flags,
                    void **program)
{
    for (gpu_program *known = device->programs; known; known = known->next) {
        if (strcmp(known->source, source) == 0) {
            *program = known->built;
            return TB_OK;
        }
    }
    tb_status status = device->api->build(call, device, source, flags, program);
    if (status != TB_OK)
        return status;

    size_t bytes = strlen(source) + 1;
    gpu_program *fresh = malloc(sizeof *fresh + bytes);
    if (!fresh)
        return gpu_out_of_memory(call);
    *fresh = (gpu_program){device->programs, *program};
    memcpy(fresh->source, source, bytes);
    device->programs = fresh;
    return TB_OK;
}

tb_status gpu_fail_to_build(tb_call *call, const char *log)
{
    const char *line = strstr(log, "error");
    if (!line)
        line = log;
    while (line > log && line[-1] != '\n')
        line--;
    return tb_fail(call, TB_ERROR, "the kernel does not build: %.*s", (int)strcspn(line, "\n"),
                   line);
}
