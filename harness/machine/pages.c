#include "harness/machine/pages.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, MARGIN = 1 << 20 };

size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

pages pages_map(size_t bytes, bool huge)
{
    if (bytes > SIZE_MAX / 2)
        return (pages){0};
    size_t grain = huge ? HUGE_PAGE : page_size();
    pages self = {.size = round_up(bytes ? bytes : 1, grain), .margin = MARGIN};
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
