/* Shares the rows of a softmax or an rmsnorm among threads, and copies those that are not plain. */
#ifndef VARIANTS_ROWWISE_DRIVER_H
#define VARIANTS_ROWWISE_DRIVER_H

#include "variants/rowwise/kernels.h"

tb_status rowwise_prepare(tb_call *call, row_kernel *kernel);
tb_status rowwise_run(tb_call *call);

#endif
