#include "variants/gpu/nvrtc.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>

#include "variants/gpu/toolkit.h"

enum { MOST_OPTIONS = 1024, MOST_ARCHITECTURES = 256 };

/* Where a toolkit has its headers, as seen from its libraries. */
static const char *const header_folders[] = {"../include", "../include/cccl"};
enum { HEADER_FOLDERS = sizeof header_folders / sizeof *header_folders };

typedef int size_getter(void *program, size_t *bytes);
typedef int text_getter(void *program, char *text);

typedef struct {
    int (*create)(void **program, const char *source, const char *name, int header_count,
                  const char **headers, const char **header_names);
    int (*compile)(void *program, int option_count, const char **options);
    size_getter *cubin_size, *ptx_size, *log_size;
    text_getter *cubin, *ptx, *log;
    int (*destroy)(void **program);

    void *library;
    char folder[PATH_MAX]; /* that it lies in */
    int major, minor;
    int target; /* the newest architecture that it knows and the device can run */
} compiler;

static compiler nvrtc;
static const gpu_device *chosen_for;

/* ---- Choosing one -------------------------------------------------------------------------- */

static tb_status open_compiler(tb_call *call, const gpu_device *device, compiler *self)
{
    int (*version)(int *major, int *minor), (*count_known)(int *count), (*get_known)(int *all);
    const library_symbol symbols[] = {{"nvrtcCreateProgram", &self->create},
                                      {"nvrtcCompileProgram", &self->compile},
                                      {"nvrtcGetCUBINSize", &self->cubin_size},
                                      {"nvrtcGetCUBIN", &self->cubin},
                                      {"nvrtcGetPTXSize", &self->ptx_size},
                                      {"nvrtcGetPTX", &self->ptx},
                                      {"nvrtcGetProgramLogSize", &self->log_size},
                                      {"nvrtcGetProgramLog", &self->log},
                                      {"nvrtcDestroyProgram", &self->destroy},
                                      {"nvrtcVersion", &version},
                                      {"nvrtcGetNumSupportedArchs", &count_known},
                                      {"nvrtcGetSupportedArchs", &get_known},
                                      {0}};
    tb_status status = library_bind(call, self->library, symbols);
    if (status != TB_OK)
        return status;
    version(&self->major, &self->minor);
    dlinfo(self->library, RTLD_DI_ORIGIN, self->folder);
    if (self->major > device->cuda_major)
        return tb_fail(
            call, TB_UNAVAILABLE,
            "NVRTC %d.%d is too new for this driver; install NVRTC %d, or a newer driver",
            self->major, self->minor, device->cuda_major);

    int known[MOST_ARCHITECTURES], count = 0;
    if (count_known(&count) != 0 || count > MOST_ARCHITECTURES || get_known(known) != 0)
        count = 0;
    for (int i = 0; i < count; i++)
        if (known[i] <= device->architecture && known[i] > self->target)
            self->target = known[i];
    return self->target ? TB_OK
                        : tb_fail(call, TB_UNAVAILABLE,
                                  "NVRTC %d.%d cannot compile for sm_%d; install an older NVRTC",
                                  self->major, self->minor, device->architecture);
}

/* NVRTC asks the loader for these by name, which fails off its path unless they are loaded. */
static void load_builtins(const compiler *self)
{
    char path[2 * PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/libnvrtc-builtins.so.%d.%d", self->folder, self->major,
                   self->minor);
    dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

/* The first that has the device's own architecture, or else the one that comes closest. */
static tb_status choose(tb_call *call, const gpu_device *device, const char *const *paths)
{
    nvrtc = (compiler){0};
    tb_status status = library_open(call, paths, "install the CUDA toolkit's NVRTC", &(void *){0});
    for (; status == TB_OK && *paths && nvrtc.target != device->architecture; paths++) {
        compiler each = {.library = dlopen(*paths, RTLD_NOW | RTLD_LOCAL)};
        if (each.library && open_compiler(call, device, &each) == TB_OK &&
            each.target > nvrtc.target)
            nvrtc = each;
    }
    if (!nvrtc.target)
        return TB_UNAVAILABLE;
    *call->reason = '\0';
    load_builtins(&nvrtc);
    chosen_for = device;
    return TB_OK;
}

tb_status nvrtc_load(tb_call *call, const gpu_device *device)
{
    if (chosen_for == device && nvrtc.target)
        return TB_OK;
    if (call->library)
        return choose(call, device, (const char *[]){call->library, NULL});
    glob_t found = toolkit_find((const char *[]){"libnvrtc.so.13", "libnvrtc.so.12",
                                                 "libnvrtc.so.11.2", "libnvrtc.so", NULL});
    tb_status status = choose(call, device, (const char *const *)found.gl_pathv);
    globfree(&found);
    return status;
}

/* ---- Compiling ----------------------------------------------------------------------------- */

static char *copy_out(void *program, size_getter *get_size, text_getter *get_text)
{
    size_t bytes = 0;
    get_size(program, &bytes);
    char *text = calloc(bytes + 1, 1);
    if (text)
        get_text(program, text);
    return text;
}

tb_status nvrtc_compile(tb_call *call, const char *source, const char *const *flags, char **image)
{
    void *program;
    if (nvrtc.create(&program, source, "composed.cu", 0, NULL, NULL) != 0)
        return tb_fail(call, TB_ERROR, "NVRTC cannot take the source");
    char target[32];
    bool is_native = nvrtc.target == chosen_for->architecture;
    (void)snprintf(target, sizeof target, "-arch=%s_%d", is_native ? "sm" : "compute",
                   nvrtc.target);

    const char *options[MOST_OPTIONS] = {target};
    int count = 1;
    while (flags && *flags && count < MOST_OPTIONS - HEADER_FOLDERS)
        options[count++] = *flags++;
    char includes[HEADER_FOLDERS][2 * PATH_MAX];
    for (int i = 0; i < HEADER_FOLDERS; i++) {
        (void)snprintf(includes[i], sizeof includes[i], "-I%s/%s", nvrtc.folder, header_folders[i]);
        options[count++] = includes[i];
    }

    tb_status status;
    if (nvrtc.compile(program, count, options) == 0) {
        *image = is_native ? copy_out(program, nvrtc.cubin_size, nvrtc.cubin)
                           : copy_out(program, nvrtc.ptx_size, nvrtc.ptx);
        status = *image ? TB_OK : gpu_out_of_memory(call);
    } else {
        char *log = copy_out(program, nvrtc.log_size, nvrtc.log);
        status = gpu_fail_to_build(call, log ? log : "out of memory");
        free(log);
    }
    nvrtc.destroy(&program);
    return status;
}
