#include "harness/load/kernel.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/load/device_kernel.h"
#include "harness/load/packed.h"
#include "harness/load/registry.h"
#include "harness/machine/pages.h"

static tb_status prepare_short_form(tb_call *call)
{
    return foreign_check_problem(call->state, call);
}

static tb_status run_short_form(tb_call *call)
{
    const foreign_function *self = call->state;
    const problem *of = self->problem;
    for (size_t i = 0; self->adds_into_output && i < call->outputs; i++)
        if (problem_output(of)[i].role == ROLE_OUTPUT)
            memset(call->outs[i].data, 0, (size_t)operand_bytes(&problem_output(of)[i]));
    of->op->call_short_form(of, self->function, call);
    return TB_OK;
}

static const tb_variant short_form_driver = {
    .features = TB_THREADED,
    .prepare = prepare_short_form,
    .run = run_short_form,
};

static bool find_function(void *library, const char *name, user_kernel *kernel)
{
    void *const *definition = dlsym(library, "tb_definition"); /* an op file's may be static */
    void *address = definition ? *definition : dlsym(library, name);
    memcpy(&kernel->foreign.function, &address, sizeof address);
    return address;
}

/* Code from gcc calls the runtime that tbench has loaded already, and code from clang its own. */
static void find_openmp(void *library, user_kernel *kernel)
{
    void *address = dlsym(library, "GOMP_parallel");
    if (address && !dlsym(library, "__kmpc_fork_call"))
        address = dlsym(RTLD_DEFAULT, "GOMP_parallel");
    memcpy(&kernel->parallel, &address, sizeof address);
}

/* The loader starts with the path, which for a compiled kernel is a temporary one. */
static const char *loader_error(const char *path)
{
    const char *text = dlerror();
    size_t length = strlen(path);
    return strncmp(text, path, length) == 0 && text[length] == ':' ? text + length + 2 : text;
}

/* A file's constructors run only the first time, and --in-process loads it many times. */
typedef struct loaded_file {
    struct loaded_file *next;
    void *library;
    registration caught;
    fenv_t environment;
} loaded_file;

static const loaded_file *load_file(const char *path)
{
    static loaded_file *all;
    loaded_file fresh = {.next = all};
    if (!all)
        pages_guard_next_mapping(); /* so that an overrun of its static arrays faults */
    registry_divert(&fresh.caught);
    fresh.library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    registry_divert(NULL);
    fegetenv(&fresh.environment);
    fesetenv(FE_DFL_ENV);
    if (!fresh.library)
        return NULL;
    for (const loaded_file *known = all; known; known = known->next)
        if (known->library == fresh.library)
            return known;
    all = allocate(1, sizeof *all);
    *all = fresh;
    return all;
}

/* Whether it exports a C++ function of this name. Such a symbol spells "6matmul" for matmul. */
static bool has_mangled(void *library, const char *name)
{
    struct link_map *map;
    const char *symbols = NULL;
    size_t size = 0;
    if (dlinfo(library, RTLD_DI_LINKMAP, &map) != 0)
        return false;
    for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            memcpy(&symbols, &entry->d_un.d_ptr, sizeof symbols);
        size = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : size;
    }
    char *spelled = text_format("%zu%s", strlen(name), name);
    bool found = false;
    for (size_t at = 0; symbols && !found && at < size; at += strlen(symbols + at) + 1)
        found = strncmp(symbols + at, "_Z", 2) == 0 && strstr(symbols + at, spelled) &&
                dlsym(library, symbols + at);
    free(spelled);
    return found;
}

static bool lacks_function(const loaded_file *file, const char *name, failure *why)
{
    if (has_mangled(file->library, name))
        return fail(why, "its function '%s' has a C++ name; declare it extern \"C\"", name);
    return fail(why, "defines no function '%s'", name);
}

static bool explain_absence(const loaded_file *file, const op *kind, failure *why)
{
    if (file->caught.count > 0) {
        const char *other = file->caught.variants[0]->op;
        return fail(why, "registers a variant of %s, not of %s", other ? other : "no op",
                    kind->name);
    }
    if (!kind->signature)
        return fail(why, "has no TB_REGISTER line, and %s has no short form", kind->name);
    if (has_mangled(file->library, kind->name))
        return lacks_function(file, kind->name, why);
    return fail(why,
                "defines no function '%s'; it needs `%s`, not static, or a TB_REGISTER line. "
                "function= names another function, and call= calls it in any way",
                kind->name, kind->signature);
}

static bool adopt_packed(const loaded_file *file, const char *name, user_kernel *kernel,
                         failure *why)
{
    char *prefixed = text_format(PACKED_PREFIX "%s", name);
    bool has_prefix = find_function(file->library, prefixed, kernel);
    free(prefixed);
    kernel->alignment = PACKED_ALIGNMENT;
    kernel->foreign.has_current_packing =
        has_prefix || strncmp(name, PACKED_PREFIX, strlen(PACKED_PREFIX)) == 0;
    return has_prefix || find_function(file->library, name, kernel)
               ? packed_adopt(file->library, &kernel->driver, why)
               : lacks_function(file, name, why);
}

static bool adopt_object(const kernel_entry *entry, const op *kind, user_kernel *kernel,
                         failure *why)
{
    const loaded_file *file = load_file(entry->object);
    if (!file) {
        const char *cause = loader_error(entry->object);
        return fail(
            why, "does not load: %s%s", cause,
            strstr(cause, "undefined symbol")
                ? "; add the file that defines it with with=, or the library with flags=-lNAME"
                : "");
    }

    kernel->environment = file->environment;
    find_openmp(file->library, kernel);
    if (entry->is_packed)
        return adopt_packed(file, entry->function, kernel, why);
    if (file->caught.other_contract)
        return fail(
            why,
            "was built for version %d of the contract in tbench.h, and this tbench has version %d",
            file->caught.contract, TB_CONTRACT);

    for (size_t i = 0; i < file->caught.count; i++) {
        const tb_variant *each = file->caught.variants[i];
        if (each->op && text_equal(each->op, kind->name) &&
            kernel->registrations++ == entry->registration)
            kernel->variant = each;
    }
    if (kernel->variant != &kernel->driver)
        return kernel->variant->run || fail(why, "its tb_variant has no `run`");
    if (kind->signature && *entry->function &&
        !find_function(file->library, entry->function, kernel))
        return lacks_function(file, entry->function, why);
    if (!kind->signature ||
        (!*entry->function && !find_function(file->library, kind->name, kernel)))
        return explain_absence(file, kind, why);
    kernel->driver = short_form_driver;
    return true;
}

bool kernel_load(const kernel_entry *entry, const op *kind, user_kernel *kernel, failure *why)
{
    *kernel = (user_kernel){
        .variant = &kernel->driver,
        .foreign = {.adds_into_output = entry->adds_into_output, .name = entry->function}};
    fegetenv(&kernel->environment);
    const language *own = language_of(entry->object);
    bool ok = own && own->device_api
                  ? device_kernel_adopt(entry->object, &kernel->foreign, &kernel->driver, why)
                  : adopt_object(entry, kind, kernel, why);
    if (!entry->is_packed)
        kernel->driver.dtypes = TB_TYPE(entry->dtype);
    return ok && (!*entry->expressions ||
                  expressions_load(entry->expressions, &kernel->expressions, why));
}

void kernel_unload(user_kernel *kernel)
{
    free(kernel->foreign.source);
    text_list_free(&kernel->foreign.flags);
}
