#include "harness/base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_MACHINES_FAULT = 2 };

static void (*on_exhaustion)(void);

void memory_on_exhaustion(void (*handler)(void))
{
    on_exhaustion = handler;
}

void *allocated(void *memory)
{
    if (!memory) {
        if (on_exhaustion)
            on_exhaustion();
        fputs("tbench: out of memory\n", stderr);
        _Exit(EXIT_MACHINES_FAULT);
    }
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return allocated(calloc(count ? count : 1, size));
}

void *grow(void *items, size_t count, size_t size)
{
    /* The capacity is the next power of two, so it needs no field of its own. */
    if ((count & (count - 1)) == 0)
        items = allocated(reallocarray(items, count ? 2 * count : 1, size));
    memset((char *)items + count * size, 0, size);
    return items;
}
