/* A language model, as the matrix products that a token passes through. */
#ifndef HARNESS_PROBLEM_MODEL_H
#define HARNESS_PROBLEM_MODEL_H

#include "harness/base/text.h"

/* All the weight matrices of one shape and type. */
typedef struct {
    uint64_t n, k;
    const char *dtype;
    text_list names; /* without their layers' numbers */
    double uses;     /* how many there are */
} model_product;

typedef struct {
    char *name;
    model_product *products;
    size_t count;
    double weights;  /* in all those matrices */
    text_list notes; /* on what is left out */
} model;

/* A non-NULL `dtype` replaces every matrix's type. Call model_free even after a failure. */
bool model_from_file(model *self, const char *path, const char *dtype, failure *why);
bool model_built_in(model *self, const char *name, const char *dtype, failure *why);
void model_free(model *self);

#endif
