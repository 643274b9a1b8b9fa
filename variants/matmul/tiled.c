/* Tiled: cut B into square tiles, and finish with each tile while it is in the cache.
 * The reordered loop streams all of B past every row of A. That costs nothing while B fits a
 * cache, so tiles pay only when B is large. */
#include <string.h>

#include "variants/matmul/ladder.h"

static void multiply(const tb_call *call, size_t m, size_t n, size_t k, const float *restrict a,
                     const float *restrict b, float *restrict c)
{
    size_t tile = (size_t)call->params[0];
    memset(c, 0, m * n * sizeof *c);
    for (size_t j0 = 0; j0 < n; j0 += tile)
        for (size_t p0 = 0; p0 < k; p0 += tile) {
            size_t j1 = smaller(j0 + tile, n), p1 = smaller(p0 + tile, k);
            for (size_t i = 0; i < m; i++)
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
    .summary = "a cache-sized tile of B at a time",
    .order = 7,
    .features = TB_STEP,
    .params = {{"tile", "the side of a tile, in elements", 128, 1, 65536}},
    .run = run,
    .step = {"reorder", "32x4000x4000",
             "Small tiles make short loops, and large ones leave the cache. Find the best:\n"
             "tbench matmul --variant tiled --size 32x4000x4000 --param tile=16..2048"},
};
TB_REGISTER(tiled)
