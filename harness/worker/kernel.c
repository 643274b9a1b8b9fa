#include "harness/worker/kernel.h"

#include <dlfcn.h>

#include "harness/worker/registry.h"

static tb_status prepare_short_form(tb_call *call)
{
    const op *kind = ((const foreign_function *)call->state)->op;
    const char *reason = kind->short_form_refuses ? kind->short_form_refuses(call) : NULL;
    return reason ? tb_fail(call, TB_UNSUPPORTED, "%s", reason) : TB_OK;
}

static tb_status run_short_form(tb_call *call)
{
    const foreign_function *self = call->state;
    self->op->call_short_form(self->function, call);
    return TB_OK;
}

static const tb_variant short_form = {
    .features = TB_THREADED,
    .prepare = prepare_short_form,
    .run = run_short_form,
};

static bool find_function(void *library, const char *name, user_kernel *kernel)
{
    void *address = dlsym(library, name);
    memcpy(&kernel->foreign.function, &address, sizeof address);
    return address;
}

/* The loader starts with the path, which for a compiled kernel is a temporary one. */
static const char *loader_error(const char *path)
{
    const char *text = dlerror();
    size_t length = strlen(path);
    return strncmp(text, path, length) == 0 && text[length] == ':' ? text + length + 2 : text;
}

bool kernel_load(const char *path, const op *kind, const char *packed, user_kernel *kernel,
                 failure *why)
{
    registration caught = {.op_name = kind->name};
    registry_divert(&caught);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    registry_divert(NULL);
    if (!library)
        return fail(why, "does not load: %s", loader_error(path));

    *kernel = (user_kernel){.variant = caught.variant, .foreign.op = kind};
    if (*packed)
        return find_function(library, packed, kernel)
                   ? kernel_adopt_packed(library, kernel, why)
                   : fail(why, "defines no function '%s'", packed);
    if (caught.other_contract)
        return fail(
            why,
            "was built for version %d of the contract in tbench.h, and this tbench has version %d",
            caught.contract, TB_CONTRACT);
    if (caught.variant)
        return caught.variant->run || fail(why, "its tb_variant has no `run`");
    if (kind->signature && find_function(library, kind->name, kernel)) {
        kernel->variant = &short_form;
        return true;
    }
    if (caught.other_op)
        return fail(why, "registers a variant of %s, not of %s", caught.other_op, kind->name);
    if (kind->signature)
        return fail(why,
                    "defines no function '%s'; it needs `%s`, not static, or a TB_REGISTER line",
                    kind->name, kind->signature);
    return fail(why, "has no TB_REGISTER line, and %s has no short form", kind->name);
}
