/* Writes the function that tbench calls in place of a kernel's own, where that has another
 * signature or language. It has the short form's parameters, and its body is the kernel's call=. */
#ifndef HARNESS_LOAD_ADAPTER_H
#define HARNESS_LOAD_ADAPTER_H

#include "harness/load/keys.h"
#include "harness/problem/form.h"

#define ADAPTER_FUNCTION "tb_adapter"

typedef struct {
    const op *op;
    const settings *keys;
    kernel_habits habits;
} adaptation;

/* The code is appended to the kernel's source. With `declares`, it can be compiled on its own. */
char *adapter_in_c(const adaptation *self, bool is_cxx, bool declares);
char *adapter_in_fortran(const adaptation *self, const char *source);

/* The user's `source`, with what variants/hosted.h needs. */
char *adapter_in_opencl(const char *source);
char *adapter_in_cuda(const adaptation *self, const char *source);

/* The kernel that the host launches, and its arguments as a list in C. */
bool adapter_device_call(const adaptation *self, bool has_adapter, char **function,
                         char **arguments, failure *why);

#endif
