#include "harness/machine/pages.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, MARGIN = 1 << 20, WIDE_MARGINS = 16 };

size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static pages map(size_t bytes, size_t grain, size_t margin)
{
    if (bytes > SIZE_MAX / 2)
        return (pages){0};
    pages self = {.size = round_up(bytes ? bytes : 1, grain), .margin = margin};
    self.mapping_size = self.size + grain + 2 * self.margin;
    /* Private, because a shared mapping gets no huge pages. */
    self.mapping = mmap(NULL, self.mapping_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (self.mapping == MAP_FAILED)
        return (pages){0};

    uintptr_t base = (uintptr_t)self.mapping;
    self.start = (char *)self.mapping + (round_up(base + self.margin, grain) - base);
    if (mprotect(self.start, self.size, PROT_READ | PROT_WRITE) != 0)
        pages_unmap(&self);
    else if (self.size >= HUGE_PAGE)
        madvise(self.start, self.size, MADV_HUGEPAGE);
    return self;
}

pages pages_map(size_t bytes, bool huge)
{
    return map(bytes, huge ? HUGE_PAGE : page_size(), MARGIN);
}

pages pages_map_one_of(size_t count, size_t bytes)
{
    size_t margin = count > WIDE_MARGINS ? (size_t)MARGIN * WIDE_MARGINS / count : MARGIN;
    return map(bytes, page_size(), round_up(margin, page_size()));
}

void pages_make_read_only(const pages *self)
{
    mprotect(self->start, self->size, PROT_READ);
}

void pages_unmap(pages *self)
{
    if (self->start)
        munmap(self->mapping, self->mapping_size);
    *self = (pages){0};
}

/* Linux puts a new mapping in the highest gap that fits. So this maps a guard and fills the gaps
 * above it, which leaves the space just below the guard for the next mapping. */
void pages_guard_next_mapping(void)
{
    enum {
        GUARD_BYTES = 1 << 20,
        MOST_FILLINGS = 1024,
        FLAGS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE
    };
    uintptr_t guard = (uintptr_t)mmap(NULL, GUARD_BYTES, PROT_NONE, FLAGS, -1, 0);
    for (int i = 0; i < MOST_FILLINGS; i++)
        if ((uintptr_t)mmap(NULL, 16 << 10, PROT_NONE, FLAGS, -1, 0) < guard)
            return;
}
