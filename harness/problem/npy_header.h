/* The header of a .npy file: the text of a Python dictionary, such as
 *     {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), } */
#ifndef HARNESS_PROBLEM_NPY_HEADER_H
#define HARNESS_PROBLEM_NPY_HEADER_H

#include "harness/base/failure.h"
#include "variants/tbench.h"

typedef struct {
    tb_tensor tensor; /* without data; its size in bytes fits a ptrdiff_t */
    bool fortran_order;
    bool swapped; /* the file's byte order is not this machine's */
} npy_header;

bool npy_header_parse(const char *text, npy_header *header, failure *why);

/* For a tensor in C order and this machine's byte order, of any type but bf16. */
char *npy_header_format(const tb_tensor *tensor);

#endif
