/* Where the CUDA toolkit's libraries may be. pip and conda put them off the loader's path. */
#ifndef VARIANTS_GPU_TOOLKIT_H
#define VARIANTS_GPU_TOOLKIT_H

#include <glob.h>

/* The sonames themselves, and then the files of those names in the usual places. `sonames` and the
 * result's gl_pathv end with NULL. The caller passes the result to globfree. */
glob_t toolkit_find(const char *const *sonames);

#endif
