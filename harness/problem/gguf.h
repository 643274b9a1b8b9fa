/* The header of a GGUF file, as llama.cpp keeps a model: the names, shapes and types of its
 * tensors. Their data is never read. */
#ifndef HARNESS_PROBLEM_GGUF_H
#define HARNESS_PROBLEM_GGUF_H

#include <stdint.h>

#include "harness/base/failure.h"
#include "harness/problem/blocks.h"

enum { GGUF_MOST_AXES = 4, GGUF_LONGEST_NAME = 127 };

typedef struct {
    char name[GGUF_LONGEST_NAME + 1];
    uint32_t axes;
    uint64_t lengths[GGUF_MOST_AXES]; /* the innermost axis first */
    uint32_t type;
} gguf_tensor;

typedef struct {
    gguf_tensor *tensors;
    size_t count;
    unsigned parts; /* how many files the model is split into, or 0 */
} gguf_header;

/* Whether the file's name ends in .gguf, or its first bytes are "GGUF". */
bool gguf_is_meant(const char *path);

/* The caller frees header->tensors, also after a failure. */
bool gguf_read(const char *path, gguf_header *header, failure *why);

double gguf_values(const gguf_tensor *tensor);
const dtype_traits *gguf_quantised_type(uint32_t type); /* NULL for one that tbench lacks */
char *gguf_type_name(uint32_t type);

#endif
