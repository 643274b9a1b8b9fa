/* NumPy's .npy files: format versions 1 to 3, either order and either byte order. */
#ifndef HARNESS_PROBLEM_NPY_H
#define HARNESS_PROBLEM_NPY_H

#include "harness/base/failure.h"
#include "variants/tbench.h"

/* Reads the header alone, and checks that the file holds as much data as that promises.
 * `tensor` gets the type, the shape and the strides of the file's order, and no data. */
bool npy_describe(const char *path, tb_tensor *tensor, failure *why);

/* Reads the data into `tensor`, which has the file's shape, and any strides and type. */
bool npy_load(const char *path, const tb_tensor *tensor, failure *why);

/* Whether all the file's values can be converted to that type. */
bool npy_fits(const char *path, tb_dtype dtype, failure *why);

/* Saves a tensor of any strides in C order, atomically. NumPy has no bf16, so that becomes f32. */
bool npy_save(const char *path, const tb_tensor *tensor, failure *why);

#endif
