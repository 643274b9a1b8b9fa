/* Which variants take part in a job, and under what names: --variant, --kernel and --baseline. */
#ifndef HARNESS_PLAN_VARIANTS_H
#define HARNESS_PLAN_VARIANTS_H

#include "harness/plan/job.h"
#include "harness/plan/sweeps.h"

/* Caches which device APIs have a GPU, since asking is slow. Each API has the bit of its index in
 * the registry. */
typedef struct {
    unsigned asked, found;
} gpu_search;

/* Also sets the job's baseline. */
bool variants_choose(job *self, const settings *options, kernel_files *kernels,
                     const sweeps *shared, gpu_search *gpus, failure *why);

/* A built-in variant as the options set it up. It gets its name when it joins a job. */
variant_info variant_built_in(const op *kind, const tb_variant *descriptor,
                              const settings *options);

#endif
