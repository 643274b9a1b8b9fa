/* A variant as the parent process knows it, whether it is built in or comes from a user's file. */
#ifndef HARNESS_LOAD_VARIANT_H
#define HARNESS_LOAD_VARIANT_H

#include "harness/load/kernel_files.h"

enum { MAX_NAME = 64 };
#define OWN_DEVICE_API SIZE_MAX

/* What the parent needs of a variant's descriptor. The parent never loads a user's descriptor. */
typedef struct {
    char name[MAX_NAME];
    char builds_on[MAX_NAME]; /* or "" */
    tb_caveats caveats;
    size_t registrations; /* for the op, in its file */
    bool threaded, is_slow, is_short_form;
    bool is_library;   /* other people's code, behind a built-in variant */
    bool is_on_device; /* if so, the next two fields name the API */
    size_t device_api; /* one of the registry's, or OWN_DEVICE_API */
    char device_api_name[MAX_NAME];
    struct {
        char name[MAX_NAME];
        long preset, least, most;
    } params[TB_MAX_PARAMS];
} variant_traits;

variant_traits variant_traits_of(const tb_variant *descriptor);

typedef struct {
    const op *op;
    char *name; /* in the report */
    variant_traits traits;
    bool is_broken; /* it does not load, and the run will say why */

    /* A built-in one has no file, and goes by the name in its traits. */
    const kernel_file *file;
    size_t registration; /* which of that file's variants */
    char *library;       /* from --library, or NULL */

    char *arguments; /* the options that run it, for a shell */
    bool optional;   /* nobody asked for it, so it is left out where it is unavailable */
} variant_info;

/* A user's kernel, as opposed to a built-in variant or an op file's definition. */
static inline bool variant_is_kernel(const variant_info *self)
{
    return self->file && self->file->source;
}

/* The same variant, from another build of its kernel. */
variant_info variant_rebuilt(const variant_info *self, const kernel_file *file);

void variant_free(variant_info *self);

#endif
