/* What the driver asks of an instruction set. The kernels compute in one type, called real: f64
 * for f64 operands and f32 for the rest. They cannot fail, and know nothing of threads. */
#ifndef VARIANTS_GEMM_KERNELS_H
#define VARIANTS_GEMM_KERNELS_H

#include <stdlib.h>

#include "variants/counts.h"
#include "variants/simd/isa.h"

enum { CACHE_LINE = 64 };

static inline size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t most(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* The step that cuts a length into the fewest near-equal parts of at most `limit`. */
static inline size_t even_step(size_t length, size_t limit)
{
    return divide_up(length, divide_up(length, most(limit, 1)));
}

/* ---- Views of memory; all strides are in bytes --------------------------------------------- */

typedef struct {
    char *data;
    ptrdiff_t row, column;
} gemm_matrix;

/* The part of a matrix that begins at this row and column. */
static inline gemm_matrix gemm_from(gemm_matrix matrix, size_t row, size_t column)
{
    matrix.data += (ptrdiff_t)row * matrix.row + (ptrdiff_t)column * matrix.column;
    return matrix;
}

static inline gemm_matrix gemm_transposed(gemm_matrix matrix)
{
    return (gemm_matrix){matrix.data, matrix.column, matrix.row};
}

/* The bytes from one row to the next, in whichever direction. */
static inline size_t gemm_pitch(gemm_matrix matrix)
{
    return (size_t)labs(matrix.row);
}

/* Whether each row starts a line, given that the first does. */
static inline bool gemm_has_aligned_rows(gemm_matrix matrix)
{
    return gemm_pitch(matrix) % CACHE_LINE == 0;
}

/* Whether at least every other row does. */
static inline bool gemm_has_half_aligned_rows(gemm_matrix matrix)
{
    return gemm_pitch(matrix) % (CACHE_LINE / 2) == 0;
}

/* Whether a matrix of this many rows is best walked down its columns. */
static inline bool gemm_by_columns(gemm_matrix matrix, size_t rows)
{
    return rows > 1 && labs(matrix.row) < labs(matrix.column);
}

/* A matrix cut into panels, each as wide as the register tile and with contiguous rows. A row-major
 * matrix is such already. In a packed copy, each panel is contiguous as a whole. */
typedef struct {
    char *data;
    ptrdiff_t row, panel;
} gemm_panels;

/* `count` runs of `bytes` each. */
typedef struct {
    const char *data;
    ptrdiff_t stride;
    size_t count, bytes;
} gemm_runs;

/* ---- Kernels ------------------------------------------------------------------------------- */

/* Where the operands come from, and so what is worth prefetching. */
typedef enum {
    GEMM_NEAR,    /* the caches: nothing */
    GEMM_WALKING, /* B is read in place from further out: its later panels or columns */
    /* For `tiles`, B is packed, but all else is beyond L2: A, C and the source of the next block.
     * For `streams` and `dots`, B is in memory, or is read as if it were: the next lines of each
     * stream.
     * For `interleaved`, A is beyond L2: its next rows. */
    GEMM_FAR,
    GEMM_IN_ORDER, /* for `dots`, B's columns nearly adjoin: the next ones, as a single stream */
    GEMM_REACHES,
} gemm_reach;

/* The exponent field of the smallest nonzero element in a block of bf16. It is 0 for a
 * subnormal, and 256 if all are zeros. */
typedef unsigned gemm_exponent;

/* C[m, n] = A[m, k] B[k, n], or += with `accumulate`. A and C are real, with contiguous rows,
 * except that AVX2's `dots` of a real B take a C of any strides, and paired kernels a bf16 A. */
typedef struct {
    size_t m, n, k;
    gemm_matrix a, c;
    bool accumulate;
    gemm_reach reach;

    /* For `streams` and `dots`: B as it is. */
    gemm_matrix b;
    tb_dtype b_type;

    /* For `tiles`: B's whole panels, and the narrower one after them, whose rows can be read in
     * whole vectors. For `panelwise` and `interleaved`, `panels` is room for one. For
     * `paired_dots`, it is room for A. */
    gemm_panels panels, edge;
    gemm_matrix unpacked; /* if its data is not NULL, the first strip fills `panels` from here */
    gemm_runs next;       /* for GEMM_FAR and `panelwise`: what will be read after this block */
    bool fetches_into_l1; /* for GEMM_FAR with AVX-512: prefetch into L1, not L2 */

    /* If `bias` is not NULL, the kernel applies the epilogue, in registers or just after. */
    const char *bias;
    ptrdiff_t to_addend; /* from C, whose strides it has; or 0 if there is none */
    bool relu;

    /* For `paired`. A is bf16, with contiguous rows or packed as pairs, and C's rows are padded to
     * whole vectors. If `out` has data, the results go there as bf16, and the bias and the addend
     * are laid out like it. */
    gemm_matrix out;
    gemm_exponent a_exponent, b_exponent; /* of what is packed */
    bool has_folded_edge;
} gemm_block;

typedef void gemm_multiply(const gemm_block *block);

/* The last panel of a B for `paired` may be *folded*, if it has at most so many columns. A vector
 * then holds two pairs for each of half as many columns, in the place of two rows of the panel. Any
 * steps that are left over stay as they are. */
enum { GEMM_FOLDED_COLUMNS = 24, GEMM_FOLDED_STEPS = 4 };
enum { GEMM_PAIR = 4 };                                         /* bytes of two bf16 */
enum { GEMM_AVX2_BYTES = 32 };                                  /* of a vector */
enum { GEMM_SHORT_COLUMN = 512, GEMM_TRANSPOSING_LEAD = 2048 }; /* bytes */

/* A transposition goes through short columns in an order that the hardware does not follow,
 * although together they are one run of memory. So each step prefetches as many bytes as it reads,
 * further along that run. This has been timed only with AVX2. */
static inline bool gemm_fetches_columns(size_t vector_bytes, ptrdiff_t column)
{
    return vector_bytes == GEMM_AVX2_BYTES && column > 0 && column <= GEMM_SHORT_COLUMN;
}

enum { GEMM_NARROW_DOT_ROWS = 3, GEMM_DOT_COLUMNS = 4 }; /* of a tile */

/* Whether so many rows of dots take AVX2's tiles of 4 x 3, which they fill, and not those of 3 x 4.
 * Such a tile ends in more shuffles for its sums, so it needs some vectors along k. */
static inline bool gemm_has_tall_dots(size_t vector_bytes, size_t rows, size_t vectors)
{
    return vector_bytes == GEMM_AVX2_BYTES && rows % 4 == 0 && rows % GEMM_NARROW_DOT_ROWS != 0 &&
           vectors >= 4 * rows;
}

/* Whether a matrix is large enough for a generated transposition to use AVX-512. */
static inline bool gemm_fills_wide_patch(size_t rows, size_t columns, size_t size)
{
    return rows * size >= GEMM_AVX2_BYTES && columns * size > GEMM_AVX2_BYTES;
}

/* The lanes that `short_rows` gives to each row of A. */
static inline size_t gemm_padded_steps(size_t k)
{
    return k <= 2 ? 2 : k <= 4 ? 4 : k <= 8 ? 8 : 16;
}

/* Whether that moves them: not if they need no padding, or a vector has only one. */
static inline bool gemm_short_rows_move(size_t k, size_t lanes)
{
    return k < gemm_padded_steps(k) && gemm_padded_steps(k) < lanes;
}

/* `finish` takes so many adjoining rows as one, if they have at most so many columns. */
enum { GEMM_JOINED_ROWS = 16, GEMM_JOINED_COLUMNS = 32 };

/* out[m, n] = relu(sums + bias + addend), narrowed to `type`, which is also bias's and addend's. */
typedef struct {
    size_t m, n;
    gemm_matrix sums;              /* real: either `out` itself or a padded buffer */
    size_t parts, part_stride;     /* how many such matrices to add up, so many bytes apart */
    gemm_matrix bias, addend, out; /* data is NULL for a term that is absent */
    tb_dtype type;
    bool relu;
} gemm_epilogue;

typedef struct {
    size_t real_size, lanes;
    size_t tile_rows, tile_columns; /* the columns are a power of two */

    /* Widens a matrix of any layout, and pads its rows with zeros to whole vectors. */
    void (*pack)(const gemm_panels *to, const gemm_matrix *from, tb_dtype type, size_t rows,
                 size_t columns);
    gemm_multiply *tiles;     /* keeps a piece of C in registers */
    gemm_multiply *panelwise; /* likewise, and packs B itself, a panel at a time */
    gemm_multiply *streams;   /* keeps a piece of B there; needs C's rows padded to whole vectors */
    gemm_multiply *dots;      /* needs B's columns contiguous, and k at least a vector long */
    gemm_multiply *interleaved; /* needs as long a k, and few columns; only AVX-512 has it */
    gemm_multiply *broad;       /* likewise, in the other form of interleaving.h */
    gemm_multiply *short_rows;  /* for f32 of a shorter k, one column, and no gaps in A or C */
    void (*finish)(const gemm_epilogue *epilogue);

    /* For bf16, with AVX-512 and its extension for that type. Packing pads rows with zeros to
     * pairs, and needs room for pairs of vectors. */
    gemm_exponent (*pack_pairs)(const gemm_panels *to, const gemm_matrix *from, size_t rows,
                                size_t columns, bool folds_edge);
    gemm_multiply *paired;
    gemm_multiply *paired_dots; /* needs B's columns contiguous, and C's rows padded */
} gemm_kernels;

SIMD_DECLARE(const gemm_kernels, gemm_kernels_f32);
SIMD_DECLARE(const gemm_kernels, gemm_kernels_f64);

#endif
