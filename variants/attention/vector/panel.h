/* Many queries at once. With a query in each lane, both products broadcast elements of K and V from
 * where they lie, and the softmax needs no sum across lanes. */
#include "variants/attention/kernels.h"
#include "variants/counts.h"
#include "variants/simd/floats.h"

/* A tile of sums stays in registers. */
enum { TILE_ROWS = 6, PANEL_VECTORS = VECTOR_REGISTERS == 32 ? 4 : 2 };

typedef struct {
    const float *a; /* K or V, whose elements are broadcast */
    size_t row_stride, step_stride;
    const float *b; /* [steps][vectors] */
    size_t steps;
    float *c;           /* [rows][vectors] */
    const vf32 *shrink; /* by which c is scaled and added to; or NULL to set it */
} tile_product;

typedef vf32 tile_sums[TILE_ROWS][PANEL_VECTORS];

/* With `sets`, the products replace the sums. */
SIMD_INLINE void add_outer_product(tile_sums sums, const float *a, size_t row_stride,
                                   const float *b, size_t rows, size_t vectors, bool sets)
{
    vf32 columns[PANEL_VECTORS];
    SIMD_UNROLL
    for (size_t j = 0; j < vectors; j++)
        columns[j] = vf32_load(b + j * VF32_LANES);
    SIMD_UNROLL
    for (size_t i = 0; i < rows; i++) {
        vf32 element = vf32_broadcast(a[i * row_stride]);
        SIMD_UNROLL
        for (size_t j = 0; j < vectors; j++)
            sums[i][j] =
                sets ? element * columns[j] : vf32_accumulate(sums[i][j], element, columns[j]);
    }
}

SIMD_INLINE void multiply_tile(const tile_product *self, size_t first_row, size_t rows,
                               size_t vectors, bool adds)
{
    float *c = self->c + first_row * vectors * VF32_LANES;
    const float *a = self->a + first_row * self->row_stride;
    tile_sums sums;
    SIMD_UNROLL
    for (size_t i = 0; adds && i < rows; i++) {
        SIMD_UNROLL
        for (size_t j = 0; j < vectors; j++)
            sums[i][j] = vf32_load(c + (i * vectors + j) * VF32_LANES) * self->shrink[j];
    }
    if (!adds)
        add_outer_product(sums, a, self->row_stride, self->b, rows, vectors, true);
    for (size_t step = adds ? 0 : 1; step < self->steps; step++)
        add_outer_product(sums, a + step * self->step_stride, self->row_stride,
                          self->b + step * vectors * VF32_LANES, rows, vectors, false);
    SIMD_UNROLL
    for (size_t i = 0; i < rows; i++) {
        SIMD_UNROLL
        for (size_t j = 0; j < vectors; j++)
            vf32_store(c + (i * vectors + j) * VF32_LANES, sums[i][j]);
    }
}

/* Two tiles of four rows keep the FMA units busier than one of six and one of two. */
SIMD_INLINE void multiply(const tile_product *self, size_t rows, size_t vectors, bool adds)
{
    size_t row = 0;
    for (; row + TILE_ROWS <= rows && rows - row != 8; row += TILE_ROWS)
        multiply_tile(self, row, TILE_ROWS, vectors, adds);
    for (; row + 4 <= rows; row += 4)
        multiply_tile(self, row, 4, vectors, adds);
    for (; row < rows; row++)
        multiply_tile(self, row, 1, vectors, adds);
}

SIMD_INLINE void mask_scores(const query_panel *panel, const key_block *block, size_t keys,
                             vf32 *scores, size_t vectors)
{
    for (size_t key = larger(panel->least_visible, block->first) - block->first; key < keys; key++)
        for (size_t j = 0; j < vectors; j++) {
            vi32 visible = (vi32)vf32_load((const float *)panel->visible + j * VF32_LANES);
            vf32 *own = &scores[key * vectors + j];
            *own = vf32_select(visible > (int32_t)(block->first + key), *own,
                               vf32_broadcast(-INFINITY));
        }
}

SIMD_INLINE void exponentiate(vf32 *scores, size_t keys, const vf32 *most, vf32 *total,
                              size_t vectors)
{
    vf32 weights[MOST_EXPS];
    SIMD_UNROLL
    for (size_t i = 0; i < keys * vectors; i++)
        weights[i] = scores[i] - most[i % vectors];
    vf32_exp2_each(weights, keys * vectors);
    SIMD_UNROLL
    for (size_t i = 0; i < keys * vectors; i++)
        total[i % vectors] += scores[i] = weights[i];
}

/* Turns the scores into weights, and gives the factors by which the earlier ones shrink. */
SIMD_INLINE void weigh(const query_panel *panel, size_t keys, vf32 *scores, vf32 *shrink,
                       size_t vectors)
{
    vf32 most[PANEL_VECTORS], total[PANEL_VECTORS];
    SIMD_UNROLL
    for (size_t j = 0; j < vectors; j++)
        most[j] = vf32_load(panel->most + j * VF32_LANES);
    for (size_t key = 0; key < keys; key++) {
        SIMD_UNROLL
        for (size_t j = 0; j < vectors; j++)
            most[j] = vf32_max(most[j], scores[key * vectors + j]);
    }
    SIMD_UNROLL
    for (size_t j = 0; j < vectors; j++) {
        shrink[j] = vf32_exp2(vf32_load(panel->most + j * VF32_LANES) - most[j]);
        total[j] = vf32_load(panel->total + j * VF32_LANES) * shrink[j];
        vf32_store(panel->most + j * VF32_LANES, most[j]);
    }
    size_t key = 0, together = MOST_EXPS / vectors;
    for (; key + together <= keys; key += together)
        exponentiate(scores + key * vectors, together, most, total, vectors);
    for (; key < keys; key++)
        exponentiate(scores + key * vectors, 1, most, total, vectors);
    SIMD_UNROLL
    for (size_t j = 0; j < vectors; j++)
        vf32_store(panel->total + j * VF32_LANES, total[j]);
}

SIMD_INLINE void attend_vectors(const query_panel *panel, const key_block *block, size_t vectors)
{
    vf32 scores[MOST_BLOCK_KEYS * PANEL_VECTORS], shrink[PANEL_VECTORS];
    size_t keys = smaller(block->count, panel->most_visible - block->first);
    tile_product scoring = {block->k,     block->k_pitch,  1,   panel->queries,
                            panel->depth, (float *)scores, NULL};
    tile_product mixing = {block->v, 1,           block->v_pitch, (const float *)scores,
                           keys,     panel->sums, shrink};
    multiply(&scoring, keys, vectors, false);
    mask_scores(panel, block, keys, scores, vectors);
    weigh(panel, keys, scores, shrink, vectors);
    multiply(&mixing, panel->depth, vectors, true);
}

static void attend_panel(const query_panel *panel, const key_block *block)
{
    size_t vectors = panel->width / VF32_LANES;
    if (vectors == 1)
        attend_vectors(panel, block, 1);
    else if (vectors == PANEL_VECTORS)
        attend_vectors(panel, block, PANEL_VECTORS);
    else if (vectors == 2)
        attend_vectors(panel, block, 2);
    else
        attend_vectors(panel, block, PANEL_VECTORS - 1);
}
