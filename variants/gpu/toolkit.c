#include "variants/gpu/toolkit.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define PIP "/lib/python3*/*-packages/nvidia/*/lib"

static const struct {
    const char *variable; /* whose value goes in front, if any */
    const char *folders;
} places[] = {
    {"CUDA_HOME", "/lib64"},   {"CUDA_PATH", "/lib64"},
    {"VIRTUAL_ENV", PIP},      {"CONDA_PREFIX", "/lib"},
    {"CONDA_PREFIX", PIP},     {"HOME", "/.local" PIP},
    {NULL, "/usr/local" PIP},  {NULL, "/usr/local/cuda*/lib64"},
    {NULL, "/opt/cuda/lib64"},
};

glob_t toolkit_find(const char *const *sonames)
{
    glob_t found = {0};
    for (const char *const *name = sonames; *name; name++)
        glob(*name, GLOB_NOCHECK | (name > sonames ? GLOB_APPEND : 0), NULL, &found);
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *root = places[i].variable ? getenv(places[i].variable) : "";
        for (const char *const *name = sonames; root && *name; name++) {
            char pattern[PATH_MAX];
            (void)snprintf(pattern, sizeof pattern, "%s%s/%s", root, places[i].folders, *name);
            glob(pattern, GLOB_APPEND, NULL, &found);
        }
    }
    return found;
}
