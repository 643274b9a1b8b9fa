/* The quantised types, as the judge knows them. Each stores a run of weights as a block: small
 * integers, and the scales that they are multiplied by. The layouts are ggml's. */
#ifndef HARNESS_PROBLEM_BLOCKS_H
#define HARNESS_PROBLEM_BLOCKS_H

#include "harness/problem/dtype.h"

enum { LONGEST_BLOCK = 256 }; /* in values */

typedef struct {
    size_t first, count;
} byte_range;

struct block_format {
    size_t values, bytes;
    uint32_t gguf_type;
    byte_range halves;     /* the scales in f16 */
    byte_range sub_scales; /* the integer ones, if there are any */

    /* Writes the block's values, and returns its "reach": a bound on any term that a kernel could
     * form from the block's scales and integers, such as an offset that it subtracts later. */
    float (*decode)(const uint8_t *block, float *values);
};

extern const block_format blocks_q8_0, blocks_q4_0, blocks_q4_k, blocks_q6_k;

#endif
