/* Memory for tensors, straight from the system. */
#ifndef HARNESS_MACHINE_PAGES_H
#define HARNESS_MACHINE_PAGES_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char *start;   /* NULL if the system refused */
    size_t size;   /* whole pages */
    size_t margin; /* inaccessible bytes, at least, on either side */
    void *mapping;
    size_t mapping_size;
} pages;

size_t page_size(void);

/* Zeroed and not yet touched. With `huge`, whole huge pages where the system offers them. */
pages pages_map(size_t bytes, bool huge);
/* Like pages_map without `huge`, for one of `count` mappings. The margins shrink when there are
 * many, to limit the address space that they take together. */
pages pages_map_one_of(size_t count, size_t bytes);
void pages_make_read_only(const pages *self);
void pages_unmap(pages *self);

static inline size_t round_up(size_t value, size_t step)
{
    return (value + step - 1) / step * step;
}

/* Arranges for inaccessible pages to follow whatever this process maps next. */
void pages_guard_next_mapping(void);

#endif
