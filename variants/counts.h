/* Arithmetic on sizes. */
#ifndef VARIANTS_COUNTS_H
#define VARIANTS_COUNTS_H

#include <stddef.h>

#include "variants/tbench.h"

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t divide_up(size_t count, size_t divisor)
{
    return (count + divisor - 1) / divisor;
}

static inline size_t round_up(size_t count, size_t unit)
{
    return divide_up(count, unit) * unit;
}

/* How many last-level caches the first so many threads have between them. */
static inline size_t l3s_of(size_t threads, const tb_machine *machine)
{
    return divide_up(threads, larger(1, (size_t)machine->cores_per_l3));
}

typedef struct {
    size_t first, count;
} range;

static inline range units_of(size_t first, size_t end, size_t length, size_t unit)
{
    first = smaller(first * unit, length);
    return (range){first, smaller(end * unit, length) - first};
}

/* Cuts an axis into `parts` at multiples of `unit`, and returns one. The longer parts come first,
 * so that threads that claim them in turn end together. */
static inline range part_of(size_t part, size_t parts, size_t length, size_t unit)
{
    if (parts == 1)
        return (range){0, length};
    size_t units = divide_up(length, unit), each = units / parts, longer = units % parts;
    size_t first = part * each + smaller(part, longer);
    return units_of(first, first + each + (part < longer), length, unit);
}

#endif
