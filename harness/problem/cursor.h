/* The judge's own walk over a tensor of any strides, in row-major order. */
#ifndef HARNESS_PROBLEM_CURSOR_H
#define HARNESS_PROBLEM_CURSOR_H

#include "harness/problem/dtype.h"

typedef struct {
    const tb_tensor *tensor;
    size_t index;   /* of the next element */
    size_t left;    /* elements until the last axis wraps */
    char *element;  /* the one last returned */
    ptrdiff_t step; /* bytes */
} cursor;

static inline cursor cursor_at(const tb_tensor *tensor, size_t index)
{
    return (cursor){.tensor = tensor, .index = index};
}

void cursor_find_row(cursor *self);

/* The element with this row-major index, as "C[3, 1]". */
char *cursor_name_element(const tb_tensor *tensor, const char *name, size_t index);

static inline void *cursor_next(cursor *self)
{
    if (self->left == 0)
        cursor_find_row(self);
    else
        self->element += self->step;
    self->left--;
    self->index++;
    return self->element;
}

static inline double cursor_read(cursor *self)
{
    return dtype_load(self->tensor->dtype, cursor_next(self));
}

static inline void cursor_write(cursor *self, double value)
{
    dtype_store(self->tensor->dtype, cursor_next(self), value);
}

#endif
