/* The forms of `interleaved`, whose vectors hold several steps of k for each of a few columns of B.
 * The planner prices them, and vector/interleaved.h computes with them. */
#ifndef VARIANTS_GEMM_INTERLEAVING_H
#define VARIANTS_GEMM_INTERLEAVING_H

#include <stdint.h>

#include "variants/gemm/kernels.h"

/* Sums stay in registers only if a kernel's form is a constant before its loops are unrolled. */
#define GEMM_FORM_INLINE static inline __attribute__((always_inline))

enum { GEMM_TALL_FORM_ROWS = 8, GEMM_BROAD_FORM_ROWS = 4, GEMM_BROAD_FORM_VECTORS = 5 };

typedef struct {
    size_t n;       /* columns of B */
    size_t steps;   /* of k in a vector */
    size_t columns; /* in a vector */
    size_t vectors; /* across B */
    size_t rows;    /* of a tile */
} gemm_interleaving;

GEMM_FORM_INLINE bool gemm_nearly_fill(size_t columns, size_t lanes)
{
    return columns > lanes * 3 / 4;
}

GEMM_FORM_INLINE gemm_interleaving gemm_form_with(size_t steps, size_t rows, size_t n, size_t lanes)
{
    return (gemm_interleaving){n, steps, lanes / steps, divide_up(n, lanes / steps), rows};
}

/* The tall form wastes the fewest lanes in at most three vectors. But a lone vector needs a load of
 * A for each multiply-add, so a k of two vectors pays for the final sums of more. */
GEMM_FORM_INLINE gemm_interleaving gemm_tall_form(size_t n, size_t k, size_t lanes)
{
    bool is_long = k >= 2 * lanes, has_pairs = n == 2 || n == 5 || n == 6 || (is_long && n == 4);
    size_t steps = gemm_nearly_fill(n, lanes)      ? 2
                   : n == 1 || (is_long && n == 3) ? lanes
                                                   : lanes / (has_pairs ? 2 : 4);
    return gemm_form_with(steps, GEMM_TALL_FORM_ROWS, n, lanes);
}

/* The broad form gives each column a whole vector, or else half of one. It loads A less often and
 * wastes fewer lanes, but takes longer to pack B and to add up its sums. */
GEMM_FORM_INLINE gemm_interleaving gemm_broad_form(size_t n, size_t lanes)
{
    size_t steps = n <= GEMM_BROAD_FORM_VECTORS ? lanes : lanes / 2;
    return gemm_form_with(steps, GEMM_BROAD_FORM_ROWS, n, lanes);
}

/* It exists where it fits the registers, and has more steps than the tall form. */
GEMM_FORM_INLINE bool gemm_has_broad_form(size_t n, size_t lanes)
{
    gemm_interleaving broad = gemm_broad_form(n, lanes);
    return broad.vectors <= GEMM_BROAD_FORM_VECTORS &&
           broad.steps > gemm_tall_form(n, SIZE_MAX, lanes).steps;
}

/* The last tile may have so few rows, if that leaves sums enough to hide the FMA's latency. */
GEMM_FORM_INLINE size_t gemm_shortest_tile(gemm_interleaving form)
{
    return form.vectors > 1 ? GEMM_BROAD_FORM_ROWS : form.rows;
}

#endif
