/* Allocation for bookkeeping, where running out is fatal. Tensors live in machine/pages.h. */
#ifndef HARNESS_BASE_MEMORY_H
#define HARNESS_BASE_MEMORY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Zeroed memory for `count` items. */
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);

/* Makes room for one more, zeroed, item in an array of `count` that only this function has grown:
 *     items = grow(items, count, sizeof *items);
 *     items[count++] = item; */
__attribute__((returns_nonnull)) void *grow(void *items, size_t count, size_t size);

/* Returns `memory`. If it is NULL, exits with "out of memory". */
__attribute__((returns_nonnull)) void *allocated(void *memory);

/* Sets a function to call before exiting when memory runs out. */
void memory_on_exhaustion(void (*handler)(void));

#endif
