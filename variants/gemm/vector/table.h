/* One table of GEMM kernels, for REAL_BITS and the instruction set being compiled for. */
#include "variants/gemm/vector/dots.h"
#include "variants/gemm/vector/finish.h"
#include "variants/gemm/vector/pack.h"
#include "variants/gemm/vector/panelwise.h"
#include "variants/gemm/vector/streams.h"
#include "variants/gemm/vector/tiles.h"

#if VECTOR_BYTES == 64
#include "variants/gemm/vector/interleaved.h"
#define INTERLEAVED multiply_interleaved
#define BROAD multiply_broad
#else
#define INTERLEAVED NULL
#define BROAD NULL
#endif

#if VECTOR_BYTES >= 32 && REAL_BITS == 32
#include "variants/gemm/vector/short_rows.h"
#define SHORT_ROWS multiply_short_rows
#else
#define SHORT_ROWS NULL
#endif

#if VECTOR_BYTES == 64 && REAL_BITS == 32
#include "variants/gemm/vector/paired.h"
#include "variants/gemm/vector/paired_dots.h"
#define PACK_PAIRS pack_pairs
#define PAIRED multiply_paired
#define PAIRED_DOTS multiply_paired_dots
#else
#define PACK_PAIRS NULL
#define PAIRED NULL
#define PAIRED_DOTS NULL
#endif

const gemm_kernels KERNEL_TABLE = {
    .real_size = sizeof(real),
    .lanes = LANES,
    .tile_rows = TILE_ROWS,
    .tile_columns = TILE_COLUMNS,
    .pack = pack,
    .tiles = multiply_by_tiles,
    .panelwise = multiply_panelwise,
    .streams = multiply_by_streams,
    .dots = multiply_by_dots,
    .interleaved = INTERLEAVED,
    .broad = BROAD,
    .short_rows = SHORT_ROWS,
    .finish = finish,
    .pack_pairs = PACK_PAIRS,
    .paired = PAIRED,
    .paired_dots = PAIRED_DOTS,
};
