#include "harness/report/chart/palette.h"

#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"

/* All are visible on white and on a dark background. The first six are Okabe and Ito's, which
 * colour-blind readers can tell apart. They go to the variants that most often share a chart. */
static const struct {
    const char *code, *variants;
} colours[] = {
    {"#0072b2", "openblas"},        {"#d55e00", "fast"},     {"#009e73", "mkl"},
    {"#cc79a7", "onednn"},          {"#e69f00", "blis"},     {"#56b4e9", "simd"},
    {"#8c8c8c", "naive reference"}, {"#8e5bd1", "reorder"},  {"#a0522d", "tiled"},
    {"#6aa61e", "openmp"},          {"#e0308a", "parallel"}, {"#17b3b3", "packed"},
    {"#5a6ff0", "registers"},       {"#b5ad1f", "unroll"},   {"#c43c3c", "transpose"},
    {"#5f8a8b", "pthreads"},        {"#b07c4f", "unfused"},  {"#a845b8", "libxsmm"},
    {"#3d8f4d", "strassen"},        {"#7a7ab8", "ggml"},
};
enum { COLOURS = COUNT_OF(colours), NO_COLOUR = COLOURS };

const char *colour_code(size_t colour)
{
    return colours[colour % COLOURS].code;
}

static size_t own_colour(const char *variant)
{
    size_t found = NO_COLOUR;
    for (size_t i = 0; i < COLOURS; i++) {
        text_list owners = text_split(colours[i].variants, " ");
        found = text_list_has(&owners, variant) ? i : found;
        text_list_free(&owners);
    }
    return found;
}

/* A variant that is not in the table gets a colour from a hash of its name, or the next free one if
 * that is taken. */
static void choose_colours(palette *self)
{
    bool taken[COLOURS + 1] = {false};
    self->colours = allocate(self->variants.count, sizeof *self->colours);
    for (size_t i = 0; self->variants.items && i < self->variants.count; i++)
        taken[self->colours[i] = own_colour(self->variants.items[i])] = true;
    for (size_t i = 0; self->variants.items && i < self->variants.count; i++) {
        const char *name = self->variants.items[i];
        if (self->colours[i] != NO_COLOUR)
            continue;
        size_t colour = (size_t)(text_digest(0, name, strlen(name)) >> 32) % COLOURS;
        for (size_t tries = 0; tries < COLOURS && taken[colour]; tries++)
            colour = (colour + 1) % COLOURS;
        taken[self->colours[i] = colour] = true;
    }
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static int by_count(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

static char *key_threads(const entry *item)
{
    return text_format("%d", item->result->threads);
}

palette palette_of(const run_list *runs)
{
    group_list variants = groups_of(&runs->all, key_name),
               counts = groups_of(&runs->all, key_threads);
    palette self = {.threads = allocate(counts.count, sizeof *self.threads),
                    .thread_count = counts.count};
    for (size_t i = 0; i < variants.count; i++)
        text_list_add(&self.variants, variants.items[i].key);
    for (size_t i = 0; i < counts.count; i++)
        self.threads[i] = counts.items[i].entries->result->threads;
    if (self.variants.items) {
        qsort((void *)self.variants.items, variants.count, sizeof(char *), by_text);
        qsort(self.threads, counts.count, sizeof *self.threads, by_count);
    }
    choose_colours(&self);
    groups_free(&counts);
    groups_free(&variants);
    return self;
}

size_t palette_colour(const palette *self, const char *variant)
{
    for (size_t i = 0; i < self->variants.count; i++)
        if (strcmp(self->variants.items[i], variant) == 0)
            return self->colours[i];
    return 0;
}

size_t palette_thread_style(const palette *self, int threads)
{
    size_t style = 0;
    while (style + 1 < self->thread_count && self->threads[style] < threads)
        style++;
    return style;
}

void palette_free(palette *self)
{
    text_list_free(&self->variants);
    free(self->colours);
    free(self->threads);
}
