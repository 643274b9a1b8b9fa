/* The vector kernels behind attention's `fast`.
 *
 * Each takes some queries through one block of keys, and carries a softmax on from the blocks
 * before: the largest score so far, and the sums of the weights and of the weighted values, both
 * relative to that. The queries have been scaled, so a weight is 2 to the power of its score. */
#ifndef VARIANTS_ATTENTION_KERNELS_H
#define VARIANTS_ATTENTION_KERNELS_H

#include <stdint.h>

#include "variants/simd/isa.h"

enum { MOST_BLOCK_KEYS = 96, MOST_DECODED_ROWS = 7, KEY_STREAMS = 4 };

typedef struct {
    const float *k, *v;
    size_t k_pitch, v_pitch; /* floats from one key to the next */
    size_t first, count;     /* of the keys */
} key_block;

typedef struct {
    const char *first[KEY_STREAMS];
    ptrdiff_t pitch; /* in bytes */
} streamed_rows;

/* A block whose keys come from several places in turn. One core reads four streams that lie far
 * apart nearly twice as fast as it reads one. The last turn reads every stream, whatever `count`
 * is. */
typedef struct {
    streamed_rows k, v;
    tb_dtype dtype;
    size_t count; /* of the keys, in all the streams together */
} key_streams;

/* Many queries, one in each lane. The arrays are [depth][width] or [width]. */
typedef struct {
    size_t width; /* a multiple of the lanes */
    size_t depth;
    const float *queries;
    float *sums, *most, *total;
    const int32_t *visible; /* how many keys each sees */
    size_t least_visible, most_visible;
} query_panel;

/* One query, along the lanes. The arrays are padded with zeros to whole vectors. */
typedef struct {
    size_t depth;
    const float *query;
    float *sums;
    float most, total;
} query_row;

typedef struct {
    size_t lanes, panel_width;
    void (*attend_panel)(const query_panel *panel, const key_block *block);
    void (*attend_rows)(query_row *rows, size_t count, const key_streams *block);

    /* Between adjacent elements of any storage type, and floats. */
    void (*widen)(size_t count, const void *from, tb_dtype dtype, float *to);
    void (*narrow)(size_t count, const float *from, tb_dtype dtype, void *to);
    /* Multiplies each column by its scale, and transposes. `rows` and `columns` are multiples of
     * the lanes. */
    void (*transpose)(size_t rows, size_t columns, const float *from, const float *scales,
                      float *to);
} attention_kernels;

SIMD_DECLARE(const attention_kernels, attention_kernels);

#endif
