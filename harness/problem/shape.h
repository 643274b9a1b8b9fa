/* Shapes, and the text of --size. */
#ifndef HARNESS_PROBLEM_SHAPE_H
#define HARNESS_PROBLEM_SHAPE_H

#include "harness/problem/length.h"
#include "variants/tbench.h"

#define SHAPE_MAX_ELEMENTS MAX_LENGTH

typedef struct {
    int axes;
    size_t length[TB_MAX_AXES];
} shape;

/* "3x4", "3 X 4", "3×4", "3*4", "[3, 4]", or "scalar" for no axes. */
bool shape_parse(const char *text, shape *result, failure *why);
bool shape_parse_with_zeros(const char *text, shape *result, failure *why);
/* "SHAPE" or "SHAPE:SHAPE". A single shape is given as both. */
bool shape_parse_pair(const char *text, shape pair[2], bool *is_pair, failure *why);
char *shape_text(const shape *self);
char *shape_pair_text(const shape *first, const shape *second);

shape shape_of(const tb_tensor *tensor);
double shape_elements(const shape *self); /* a double, so that it cannot overflow */
bool shape_equal(const shape *a, const shape *b);

/* By NumPy's rules. */
bool shape_broadcast(const shape *a, const shape *b, shape *result, failure *why);

#endif
