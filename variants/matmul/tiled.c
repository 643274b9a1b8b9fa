/* Tiled: cut the matrices into square tiles, and finish with each tile of B while it is in cache.
 * The reordered loop streams all of B past every row of A. That costs nothing while B fits a
 * cache, so tiles pay only at larger sizes. Try --size 2048 --param tile=16..512. */
#include <string.h>

#include "variants/matmul/ladder.h"

static size_t smaller(size_t x, size_t y)
{
    return x < y ? x : y;
}

static void multiply(const tb_call *call, size_t m, size_t n, size_t k, const float *restrict a,
                     const float *restrict b, float *restrict c)
{
    size_t tile = (size_t)call->params[0];
    memset(c, 0, m * n * sizeof *c);
    for (size_t i0 = 0; i0 < m; i0 += tile)
        for (size_t p0 = 0; p0 < k; p0 += tile)
            for (size_t j0 = 0; j0 < n; j0 += tile) {
                size_t i1 = smaller(i0 + tile, m), p1 = smaller(p0 + tile, k);
                size_t j1 = smaller(j0 + tile, n);
                for (size_t i = i0; i < i1; i++)
                    for (size_t p = p0; p < p1; p++)
                        for (size_t j = j0; j < j1; j++)
                            c[i * n + j] += a[i * k + p] * b[p * n + j];
            }
}

static tb_status run(tb_call *call)
{
    return for_each_product(call, multiply);
}

static const tb_variant tiled = {
    .op = "matmul",
    .name = "tiled",
    .summary = "the reordered loops, a cache-sized tile at a time",
    .order = 4,
    .params = {{"tile", "the side of a tile, in elements", 128, 1, 65536}},
    .run = run,
};
TB_REGISTER(tiled)
