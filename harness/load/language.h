/* The languages that a kernel can be in, told by its file's suffix. */
#ifndef HARNESS_LOAD_LANGUAGE_H
#define HARNESS_LOAD_LANGUAGE_H

#include <stdbool.h>

typedef enum {
    LANGUAGE_C,
    LANGUAGE_CXX,
    LANGUAGE_FORTRAN,
    LANGUAGE_ASSEMBLY,
    LANGUAGE_OPENCL,
    LANGUAGE_CUDA,
    LANGUAGE_OBJECT, /* a shared object, built already */
} language_id;

typedef struct {
    language_id id;
    const char *name, *suffixes;
    const char *variable, *compiler; /* the environment variable, and the default compiler */
    const char *as;                  /* for the compiler's -x; NULL to go by the suffix */
    const char *runtime;             /* the library that its code needs, or NULL */
    const char *device_api;          /* that builds and runs it, or NULL on the host */
} language;

#define MOST_SOURCE_BYTES ((size_t)64 << 20)
#define KERNEL_SUFFIXES ".c, .cpp, .f90, .s, .cl, .cu or .so"

const language *language_for(language_id id);
const language *language_of(const char *path); /* NULL if there is none */

/* It ends in .h, or has no suffix, as with Eigen's. Such a file can be in C or in C++. */
bool language_is_header(const char *path);

#endif
