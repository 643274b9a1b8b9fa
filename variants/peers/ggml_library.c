#include "variants/peers/ggml_library.h"

#include <dlfcn.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>

#include "variants/library.h"

#define BASE "libggml-base.so"

/* ---- Finding its files ---- */

/* That of a build for many CPUs says how well it suits this one, and 0 if it cannot run. */
static int score_of(void *library)
{
    int (*score)(void) = (int (*)(void))dlsym(library, "ggml_backend_score");
    return score ? score() : 1;
}

/* The best of those whose names match, in the folder or where a build or an installation has them.
 */
static void *open_best(const char *folder, const char *name)
{
    static const char *const places[] = {".", "lib", "lib64", "bin", "src", "../bin", "lib/ollama"};
    void *best = NULL;
    int best_score = 0;
    for (size_t i = 0; !best && i < sizeof places / sizeof *places; i++) {
        char pattern[2 * PATH_MAX];
        glob_t found = {0};
        (void)snprintf(pattern, sizeof pattern, "%s/%s/%s", folder, places[i], name);
        glob(pattern, 0, NULL, &found);
        for (size_t j = 0; j < found.gl_pathc; j++) {
            void *library = dlopen(found.gl_pathv[j], RTLD_NOW | RTLD_LOCAL);
            if (library && score_of(library) > best_score) {
                best = library;
                best_score = score_of(library);
            }
        }
        globfree(&found);
    }
    return best;
}

static tb_status open_backend(tb_call *call, void **backend)
{
    char path[PATH_MAX];
    struct stat status;
    void *base = NULL;
    if (call->library) {
        (void)snprintf(path, sizeof path, "%s", call->library);
        bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
        base = open_best(is_file ? dirname(path) : path, BASE "*");
        if (!base)
            return tb_fail(call, TB_UNAVAILABLE, "%.400s has no " BASE " that loads",
                           call->library);
    } else if (library_open(call, (const char *[]){BASE, BASE ".0", NULL},
                            "build ggml or llama.cpp with shared libraries, and give --library "
                            "ggml=FOLDER",
                            &base) != TB_OK) {
        return TB_UNAVAILABLE;
    }
    dlinfo(base, RTLD_DI_ORIGIN, path);
    *backend = open_best(path, "libggml-cpu*.so*");
    return *backend ? TB_OK
                    : tb_fail(call, TB_UNAVAILABLE, "%.400s has no libggml-cpu for this CPU", path);
}

/* ---- Starting it ---- */

static bool has(void *library, const char *question)
{
    int (*ask)(void) = (int (*)(void))dlsym(library, question);
    return !ask || ask();
}

static void describe(tb_call *call, void *library)
{
    const char *(*version)(void) = (const char *(*)(void))dlsym(library, "ggml_version");
    (void)snprintf(call->impl, sizeof call->impl, "ggml %s", version ? version() : "(no version)");

    const tb_machine *cpu = call->machine;
    bool has_avx2 = cpu->isa == TB_AVX2 || cpu->isa == TB_AVX512;
    const char *unused =
        has_avx2 && !has(library, "ggml_cpu_has_avx2")                  ? "AVX2"
        : cpu->isa == TB_AVX512 && !has(library, "ggml_cpu_has_avx512") ? "AVX-512"
        : cpu->extensions & TB_CPU_AVX512_VNNI && !has(library, "ggml_cpu_has_avx512_vnni") ? "VNNI"
        : cpu->extensions & TB_CPU_DOTPROD && !has(library, "ggml_cpu_has_dotprod") ? "dot products"
                                                                                    : NULL;
    if (unused)
        (void)snprintf(call->warning, sizeof call->warning,
                       "it was built without this CPU's %s, so it is slower than ggml can be; "
                       "build it with GGML_NATIVE=ON",
                       unused);
}

static void ignore_log(int level, const char *text, void *context)
{
    (void)level, (void)text, (void)context;
}

static struct {
    ggml_handle (*cpu_reg)(void);
    ggml_handle (*reg_dev_get)(ggml_handle registry, size_t index);
    ggml_handle (*dev_init)(ggml_handle device, const char *params);
    void *(*get_proc_address)(ggml_handle registry, const char *name);
    void (*log_set)(void (*log)(int, const char *, void *), void *context);
    void (*set_n_threads)(ggml_handle backend, int threads);
    void (*threadpool_params_init)(void *params, int threads);
    ggml_handle (*threadpool_new)(void *params);
    void (*set_threadpool)(ggml_handle backend, ggml_handle pool);
} setup;

static tb_status bind(tb_call *call, void *library, ggml_api *api)
{
    const library_symbol symbols[] = {
        {"ggml_backend_cpu_reg", &setup.cpu_reg},
        {"ggml_backend_reg_dev_get", &setup.reg_dev_get},
        {"ggml_backend_dev_init", &setup.dev_init},
        {"ggml_backend_reg_get_proc_address", &setup.get_proc_address},
        {"ggml_log_set", &setup.log_set},
        {"ggml_backend_cpu_set_n_threads", &setup.set_n_threads},
        {"ggml_threadpool_params_init", &setup.threadpool_params_init},
        {"ggml_threadpool_new", &setup.threadpool_new},
        {"ggml_backend_cpu_set_threadpool", &setup.set_threadpool},
        {"ggml_init", &api->init},
        {"ggml_free", &api->free},
        {"ggml_tensor_overhead", &api->tensor_overhead},
        {"ggml_graph_overhead", &api->graph_overhead},
        {"ggml_new_tensor_2d", &api->new_tensor_2d},
        {"ggml_mul_mat", &api->mul_mat},
        {"ggml_new_graph", &api->new_graph},
        {"ggml_build_forward_expand", &api->build_forward_expand},
        {"ggml_get_data", &api->get_data},
        {"ggml_backend_dev_buffer_type", &api->dev_buffer_type},
        {"ggml_backend_dev_supports_op", &api->dev_supports_op},
        {"ggml_backend_buft_name", &api->buft_name},
        {"ggml_backend_buft_get_alloc_size", &api->buft_get_alloc_size},
        {"ggml_backend_alloc_ctx_tensors_from_buft", &api->alloc_ctx_tensors_from_buft},
        {"ggml_backend_buffer_free", &api->buffer_free},
        {"ggml_backend_tensor_set", &api->tensor_set},
        {"ggml_backend_graph_compute", &api->graph_compute},
        {0},
    };
    return library_bind(call, library, symbols);
}

tb_status ggml_library_load(tb_call *call, ggml_api *api)
{
    void *library = NULL;
    tb_status status = open_backend(call, &library);
    if (status || (status = bind(call, library, api)))
        return status;
    describe(call, library);
    setup.log_set(ignore_log, NULL);

    ggml_handle registry = setup.cpu_reg();
    api->device = setup.reg_dev_get(registry, 0);
    api->backend = setup.dev_init(api->device, NULL);
    if (!api->backend)
        return tb_fail(call, TB_ERROR, "ggml cannot start its CPU backend");
    const ggml_handle *(*extra_types)(ggml_handle) =
        (const ggml_handle *(*)(ggml_handle))setup.get_proc_address(
            registry, "ggml_backend_dev_get_extra_bufts");
    api->repacking_types = extra_types ? extra_types(api->device) : NULL;

    /* Without a pool of its own, it would make one in each call. */
    static _Alignas(64) char pool_params[4096];
    setup.set_n_threads(api->backend, call->threads);
    setup.threadpool_params_init(pool_params, call->threads);
    setup.set_threadpool(api->backend, setup.threadpool_new(pool_params));
    return TB_OK;
}
