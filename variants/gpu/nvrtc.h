/* NVIDIA's run-time compiler, which needs no GPU. */
#ifndef VARIANTS_GPU_NVRTC_H
#define VARIANTS_GPU_NVRTC_H

#include "variants/tbench.h"

tb_status nvrtc_load(tb_call *call);

/* Machine code for sm_`architecture`, which the caller frees. Unlike PTX, it also loads in a driver
 * that is some minor versions older than the compiler. */
tb_status nvrtc_compile(tb_call *call, const char *source, const char *const *flags,
                        int architecture, char **cubin);

#endif
