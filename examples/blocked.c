/* A blocked matmul whose shape is set by macros, to sweep or to tune:
 *
 *     tbench matmul --kernel examples/blocked.c -D MR=2,4,6 -D NR=16,32 -o sweep.svg
 *     tbench tune matmul --kernel examples/blocked.c -D MR=1..4+1,6,8 -D NR=8,16..64+16 \
 *         -D KC=16..256 -D MC=8..128 -D UNROLL=1,2,4 -o best.h
 */
#include <stddef.h>

#ifndef MR
#define MR 2 /* rows of C in registers */
#endif
#ifndef NR
#define NR 16 /* and columns, in whole vectors */
#endif
#ifndef KC
#define KC 64 /* the depth of a packed panel of B */
#endif
#ifndef MC
#define MC 32 /* rows of A that use a panel before the next is packed */
#endif
#ifndef UNROLL
#define UNROLL 1
#endif

#ifdef __AVX512F__
enum { LANES = NR % 16 ? 8 : 16 };
#else
enum { LANES = 8 };
#endif
enum { VECTORS = NR / LANES, STEPS = UNROLL };

typedef float vector __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static void pack(size_t depth, size_t width, const float *b, size_t n, float panel[KC][NR])
{
    for (size_t p = 0; p < depth; p++)
        if (width == NR)
            __builtin_memcpy(panel[p], b + p * n, sizeof panel[p]);
        else
            for (size_t j = 0; j < NR; j++)
                panel[p][j] = b[p * n + least(j, width - 1)];
}

/* A tile at the edge repeats its last row and column, and stores only what is inside. */
static void add_tile(size_t height, size_t width, size_t depth, const float *a, size_t k,
                     float panel[KC][NR], float *c, size_t n)
{
    vector sums[MR][VECTORS] = {0};
#pragma GCC unroll STEPS
    for (size_t p = 0; p < depth; p++)
        for (size_t i = 0; i < MR; i++)
            for (size_t j = 0; j < VECTORS; j++)
                sums[i][j] += a[least(i, height - 1) * k + p] * ((vector *)panel[p])[j];

    if (height == MR && width == NR) {
        for (size_t i = 0; i < MR; i++)
            for (size_t j = 0; j < VECTORS; j++)
                ((vector *)(c + i * n))[j] += sums[i][j];
        return;
    }
    vector edge[MR][VECTORS];
    for (size_t i = 0; i < MR; i++)
        for (size_t j = 0; j < VECTORS; j++)
            edge[i][j] = sums[i][j];
#pragma GCC unroll 1
    for (size_t at = 0; at < height * width; at++)
        c[at / width * n + at % width] += ((float *)edge[at / width])[at % width];
}

void matmul(size_t m, size_t n, size_t k, const float *a, const float *b, float *c)
{
    _Alignas(64) float panel[KC][NR];
    __builtin_memset(c, 0, m * n * sizeof *c);
    for (size_t first = 0; first < m; first += MC)
        for (size_t p = 0; p < k; p += KC)
            for (size_t j = 0; j < n; j += NR) {
                size_t depth = least(KC, k - p), width = least(NR, n - j),
                       end = least(first + MC, m);
                pack(depth, width, b + p * n + j, n, panel);
                for (size_t i = first; i < end; i += MR)
                    add_tile(least(MR, end - i), width, depth, a + i * k + p, k, panel,
                             c + i * n + j, n);
            }
}
