/* Calls a function that TVM generated, and implements the few runtime functions that it needs. */
#ifndef HARNESS_LOAD_PACKED_H
#define HARNESS_LOAD_PACKED_H

#include "harness/load/foreign.h"

#define PACKED_PREFIX "__tvm_ffi_" /* of a function's symbol, from TVM 0.22 */
enum { PACKED_ALIGNMENT = 64 };

/* Links the library to that runtime, and gives the variant that drives a foreign_function of it. */
bool packed_adopt(void *library, tb_variant *variant, failure *why);

#endif
