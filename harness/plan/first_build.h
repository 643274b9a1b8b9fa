/* A kernel's first build, which reveals its variants and parameters and serves as its defaults. */
#ifndef HARNESS_PLAN_FIRST_BUILD_H
#define HARNESS_PLAN_FIRST_BUILD_H

#include "harness/plan/sweeps.h"

/* Builds the kernel with no defines. If that fails, it tries a few sets of them from --tuned and
 * --define, and returns the first that builds. The caller reports the result's `fault`, if any. */
const kernel_file *first_build(kernel_files *kernels, const kernel_source *source, const op *kind,
                               const sweeps *shared);

#endif
