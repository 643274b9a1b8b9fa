/* Strassen's kernel that packs the next blocks between this block's tiles. The tiles prefetch what
 * that packing reads, so memory works while the arithmetic does. */
#include "variants/matmul/vector/strassen_sums.h"

/* ---- Prefetching ---- */

enum { MOST_FETCHES = 64 }; /* of one tile */

/* For so many steps along k, each turn prefetches a tile's width at `data`, and moves on by `pace`.
 */
typedef struct {
    const char *data;
    size_t steps, pace;
} fetch;

typedef struct {
    fetch items[MOST_FETCHES];
    size_t count;
} fetch_list;

/* Adds a fetch like `each` for some rows of every term, but leaves room for one more. */
SIMD_INLINE void list_rows(fetch_list *list, const strassen_sum *sum, range rows, size_t left,
                           fetch each)
{
    size_t count = list->count;
    for (size_t i = 0; i < rows.count && count + sum->count < MOST_FETCHES; i++)
        for (size_t t = 0; t < sum->count; t++) {
            each.data = gemm_from(sum->terms[t].matrix, rows.first + i, left).data;
            list->items[count++] = each;
        }
    list->count = count;
}

/* A tile fetches its own places in C, and then the sources of the rows that are packed after it.
 * The steps that remain fetch its share of the next strip of A, at a pace that needs half of k. */
SIMD_INLINE void list_fetches(fetch_list *list, const gemm_block *block, const strassen_sum *into,
                              const strassen_packing next[], const range due[], size_t top,
                              size_t left)
{
    list->count = 0;
    list_rows(list, into, (range){top, TILE_ROWS}, left, (fetch){.steps = (size_t)2 * STEPS});
    for (size_t o = 0; o < STRASSEN_OPERANDS; o++)
        list_rows(
            list, &next[o].from, due[o], 0,
            (fetch){.steps = divide_up(next[o].columns, TILE_COLUMNS) * STEPS, .pace = PANEL_ROW});
    size_t share = TILE_ROWS * (size_t)block->a.row / divide_up(block->n, TILE_COLUMNS);
    list->items[list->count] =
        (fetch){gemm_from(block->a, top + TILE_ROWS, 0).data + left / TILE_COLUMNS * share,
                block->k, divide_up(2 * share * STEPS, block->k)};
}

/* Into L1. While memory is busy, a Zen 5 is a tenth slower if it prefetches only into L2. */
SIMD_INLINE void prefetch_tile_width(const char *data)
{
    SIMD_UNROLL
    for (size_t line = 0; line < PANEL_ROW; line += CACHE_LINE)
        __builtin_prefetch(data + line);
}

/* ---- Multiplying ---- */

/* There is one loop for all whole turns, since gcc spills sums in a second. */
SIMD_INLINE void multiply_whole_tile(const gemm_block *block, const fetch *fetches, size_t top,
                                     size_t left, tile sums)
{
    const real *a[TILE_ROWS];
    const char *b = find_operands(block, top, left, a);
    EACH_SUM(TILE_ROWS, TILE_VECTORS)
    sums[i][j] = (vector){0};

    size_t p = 0;
    for (size_t depth = block->k - block->k % STEPS; p < depth; fetches++) {
        const char *ahead = fetches->data;
        for (size_t end = least(depth, p + fetches->steps); p < end;
             p = next_turn(p), ahead += fetches->pace) {
            prefetch_tile_width(ahead);
            take_turn(TILE_ROWS, sums, a, p, &b);
        }
    }
    SIMD_NO_UNROLL
    for (; p < block->k; p++, b += PANEL_ROW)
        add_outer_product(TILE_ROWS, TILE_VECTORS, sums, a, p, b);
}

static __attribute__((noinline)) void pack_fetched(const strassen_packing *packing, range rows)
{
    pack_rows(packing, rows, 0);
}

static void multiply_and_pack(const gemm_block *block, const strassen_sum *into,
                              const strassen_packing next[STRASSEN_OPERANDS])
{
    size_t tiles = divide_up(block->m, TILE_ROWS) * divide_up(block->n, TILE_COLUMNS), begun = 0;
    range due[STRASSEN_OPERANDS] = {{0}}; /* the rows to pack after this tile */
    for (size_t top = 0; top < block->m; top += TILE_ROWS)
        for (size_t left = 0; left < block->n; left += TILE_COLUMNS) {
            begun++;
            for (size_t o = 0; o < STRASSEN_OPERANDS; o++) {
                due[o].first += due[o].count;
                due[o].count = next[o].rows * begun / tiles - due[o].first;
            }
            fetch_list fetches;
            list_fetches(&fetches, block, into, next, due, top, left);
            tile sums;
            multiply_whole_tile(block, fetches.items, top, left, sums);
            for (size_t t = 0; t < into->count; t++)
                add_tile(&into->terms[t], top, left, sums);
            for (size_t o = 0; o < STRASSEN_OPERANDS; o++)
                if (due[o].count)
                    pack_fetched(&next[o], due[o]);
        }
}

const strassen_overlapped SIMD_NAME(strassen_overlapped_table) = {multiply_and_pack};
