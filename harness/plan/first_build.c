#include "harness/plan/first_build.h"

#include <math.h>

#include "harness/base/random.h"
#include "harness/report/params.h"

enum { MOST_BUILDS = 8, MOST_DRAWS = 100000 };

typedef struct {
    kernel_files *kernels;
    const kernel_source *source;
    const op *op;
    const kernel_file *file;
    int builds;
} attempt;

static bool goes_on(const attempt *self)
{
    return (!self->file->object || *self->file->fault.text) && self->builds <= MOST_BUILDS;
}

static void try_with(attempt *self, const settings *defines)
{
    failure kept_in_the_file;
    self->file = kernel_files_ask_for(self->kernels, self->source, self->op, defines);
    kernel_files_build(self->kernels, 1, &kept_in_the_file);
    self->builds++;
}

/* The kernel's parameters are unknown until it is built, so this first guesses that the macros are
 * the names with a capital letter. If that does not build, it defines every name. */
static void try_winner(attempt *self, const report_tuning *winner)
{
    settings all = params_of_variant(winner->params), macros = {0};
    for (size_t i = 0; i < all.count; i++)
        if (strpbrk(all.items[i].key, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
            settings_copy_key(&macros, &all, all.items[i].key);
    try_with(self, &macros);
    if (goes_on(self))
        try_with(self, &all);
    settings_free(&macros);
    settings_free(&all);
}

const kernel_file *first_build(kernel_files *kernels, const kernel_source *source, const op *kind,
                               const sweeps *shared)
{
    attempt self = {.kernels = kernels, .source = source, .op = kind};
    try_with(&self, &(settings){0});
    for (size_t i = 0; i < shared->tuned.count; i++)
        for (size_t j = 0; j < shared->tuned.items[i].tuning_count && goes_on(&self); j++)
            try_winner(&self, &shared->tuned.items[i].tunings[j]);

    generator random = {0};
    size_t combinations = (size_t)fmin(settings_combinations(&shared->defines), 0x1p52);
    for (size_t draws = 0; shared->defines.count > 0 && draws < MOST_DRAWS && goes_on(&self);
         draws++) {
        bool in_order = draws == 0 || combinations <= MOST_BUILDS;
        settings chosen = settings_combination(
            &shared->defines, (in_order ? draws : random_bits(&random)) % combinations);
        if (where_keeps(&shared->where, &chosen))
            try_with(&self, &chosen);
        settings_free(&chosen);
    }
    return self.file;
}
