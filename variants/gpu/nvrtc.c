#include "variants/gpu/nvrtc.h"

#include <stdlib.h>

#include "variants/gpu/device.h"

enum { MOST_OPTIONS = 1024 };

typedef int size_getter(void *program, size_t *bytes);
typedef int text_getter(void *program, char *text);

static struct {
    int (*create)(void **program, const char *source, const char *name, int header_count,
                  const char **headers, const char **header_names);
    int (*compile)(void *program, int option_count, const char **options);
    size_getter *cubin_size, *log_size;
    text_getter *cubin, *log;
    int (*destroy)(void **program);
} nvrtc;

static const library_symbol symbols[] = {
    {"nvrtcCreateProgram", &nvrtc.create},       {"nvrtcCompileProgram", &nvrtc.compile},
    {"nvrtcGetCUBINSize", &nvrtc.cubin_size},    {"nvrtcGetCUBIN", &nvrtc.cubin},
    {"nvrtcGetProgramLogSize", &nvrtc.log_size}, {"nvrtcGetProgramLog", &nvrtc.log},
    {"nvrtcDestroyProgram", &nvrtc.destroy},     {0},
};

tb_status nvrtc_load(tb_call *call)
{
    static const char *const sonames[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2",
                                          "libnvrtc.so", NULL};
    void *library;
    tb_status status = library_open(call, sonames, "install the CUDA toolkit's NVRTC", &library);
    return status == TB_OK ? library_bind(call, library, symbols) : status;
}

static char *copy_out(void *program, size_getter *get_size, text_getter *get_text)
{
    size_t bytes = 0;
    get_size(program, &bytes);
    char *text = calloc(bytes + 1, 1);
    if (text)
        get_text(program, text);
    return text;
}

tb_status nvrtc_compile(tb_call *call, const char *source, const char *const *flags,
                        int architecture, char **cubin)
{
    void *program;
    if (nvrtc.create(&program, source, "composed.cu", 0, NULL, NULL) != 0)
        return tb_fail(call, TB_ERROR, "NVRTC cannot take the source");
    char target[32];
    (void)snprintf(target, sizeof target, "-arch=sm_%d", architecture);

    const char *options[MOST_OPTIONS] = {target};
    int count = 1;
    while (flags && *flags && count < MOST_OPTIONS)
        options[count++] = *flags++;

    tb_status status;
    if (nvrtc.compile(program, count, options) == 0) {
        *cubin = copy_out(program, nvrtc.cubin_size, nvrtc.cubin);
        status = *cubin ? TB_OK : gpu_out_of_memory(call);
    } else {
        char *log = copy_out(program, nvrtc.log_size, nvrtc.log);
        status = gpu_fail_to_build(call, log ? log : "out of memory");
        free(log);
    }
    nvrtc.destroy(&program);
    return status;
}
