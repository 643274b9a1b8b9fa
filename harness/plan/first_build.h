/* The build of a kernel that shows its variants and parameters, and stands for its defaults. */
#ifndef HARNESS_PLAN_FIRST_BUILD_H
#define HARNESS_PLAN_FIRST_BUILD_H

#include "harness/plan/sweeps.h"

/* The one with no defines. If the kernel needs some, it is the first that builds among a few from
 * --tuned and --define. Its `fault` is for the caller to tell. */
const kernel_file *first_build(kernel_files *kernels, const kernel_source *source, const op *kind,
                               const sweeps *shared);

#endif
