/* NVIDIA's run-time compiler, which needs no GPU. */
#ifndef VARIANTS_GPU_NVRTC_H
#define VARIANTS_GPU_NVRTC_H

#include "variants/gpu/device.h"

/* Loads the installed version that suits the device and its driver best. */
tb_status nvrtc_load(tb_call *call, const gpu_device *device);

/* An image for that device, which the caller frees. It is machine code, which also loads in a
 * driver that is some minor versions older than NVRTC; or PTX, for a device that is newer than
 * NVRTC. */
tb_status nvrtc_compile(tb_call *call, const char *source, const char *const *flags, char **image);

#endif
