#include "harness/load/language.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"

/* The C compiler preprocesses a device's sources, for their pragmas and macros. */
static const language languages[] = {
    {LANGUAGE_C, "C", ".c", "CC", "cc", "c", NULL, NULL},
    {LANGUAGE_CXX, "C++", ".cpp .cc .cxx .c++ .hpp", "CXX", "c++", "c++", "-lstdc++", NULL},
    {LANGUAGE_FORTRAN, "Fortran", ".f90 .f95 .f03 .f08 .f", "FC", "gfortran", NULL, "-lgfortran",
     NULL},
    {LANGUAGE_ASSEMBLY, "assembly", ".s", "CC", "cc", NULL, NULL, NULL},
    {LANGUAGE_OPENCL, "OpenCL C", ".cl", "CC", "cc", "c", NULL, "opencl"},
    {LANGUAGE_CUDA, "CUDA", ".cu .cuh", "CC", "cc", "c", NULL, "cuda"},
    {LANGUAGE_OBJECT, "shared object", ".so", "CC", "cc", NULL, NULL, NULL},
};

const language *language_for(language_id id)
{
    return &languages[id];
}

const language *language_of(const char *path)
{
    const language *found = NULL;
    for (size_t i = 0; !found && i < COUNT_OF(languages); i++) {
        text_list suffixes = text_split(languages[i].suffixes, " ");
        for (size_t j = 0; j < suffixes.count; j++)
            found = text_ends_with(path, suffixes.items[j]) ? &languages[i] : found;
        text_list_free(&suffixes);
    }
    return found;
}

bool language_is_header(const char *path)
{
    return text_ends_with(path, ".h") || !strchr(basename(path), '.');
}
