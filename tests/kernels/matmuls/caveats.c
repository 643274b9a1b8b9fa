/* Right on most problems, and not general. */
#include <float.h>

#include "product.h"

void cubes_only(product p)
{
    if (p.m == p.n && p.n == p.k)
        plain(p);
}

void hangs_on_one_row(product p)
{
    while (p.m == 1)
        pause();
    plain(p);
}

static uintptr_t offset_in(const void *address, size_t block)
{
    return (uintptr_t)address % block;
}

void aligned_to_32(product p)
{
    if (p.n % 8 == 0 && offset_in(p.b, 32))
        abort();
    plain(p);
}

/* As when a loop is peeled until the output is aligned, and the input is then taken to be. */
void aligned_alike(product p)
{
    plain(p);
    if (p.n % 4 == 0 && offset_in(p.b, 16) != offset_in(p.c, 16))
        p.c[0] = 0;
}

/* Alignment would hide it, so it must not be taken for a caveat. */
void reads_whole_vectors(product p)
{
    plain(p);
    (void)((volatile float *)p.b)[(p.k * p.n + 3) / 4 * 4 - 1];
}

void skips_zeros(product p)
{
    memset(p.c, 0, p.m * p.n * sizeof *p.c);
    for (size_t at = 0; at < p.m * p.k; at++)
        for (size_t j = 0; p.a[at] != 0 && j < p.n; j++)
            p.c[at / p.k * p.n + j] += p.a[at] * p.b[at % p.k * p.n + j];
}

void skips_empty_rows(product p)
{
    memset(p.c, 0, p.m * p.n * sizeof *p.c);
    for (size_t q = 0; q < p.k; q++) {
        bool is_empty = true;
        for (size_t j = 0; j < p.n; j++)
            is_empty &= p.b[q * p.n + j] == 0;
        for (size_t at = 0; !is_empty && at < p.m * p.n; at++)
            p.c[at] += p.a[at / p.n * p.k + q] * p.b[q * p.n + at % p.n];
    }
}

/* It pads K with the last column of A, and trusts a zero to cancel that. */
void spreads_infinity(product p)
{
    plain(p);
    for (size_t at = 0; at < p.m * p.n; at++)
        p.c[at] += 0 * p.a[(at / p.n + 1) * p.k - 1];
}

void saturates(product p)
{
    plain(p);
    bool is_finite = true;
    for (size_t at = 0; at < p.m * p.k; at++)
        is_finite &= isfinite(p.a[at]) != 0;
    for (size_t at = 0; at < p.k * p.n; at++)
        is_finite &= isfinite(p.b[at]) != 0;
    for (size_t at = 0; is_finite && at < p.m * p.n; at++)
        p.c[at] = isinf(p.c[at]) ? copysignf(FLT_MAX, p.c[at]) : p.c[at];
}

static float flushed(float value)
{
    return fabsf(value) < FLT_MIN ? 0 : value;
}

void flushes_inputs(product p)
{
    multiply(p, p.k, flushed);
}

static float without_small(float value)
{
    return fabsf(value) < 1e-20F ? 0 : value;
}

/* It loses subnormals, but ordinary values too. */
void drops_small_values(product p)
{
    multiply(p, p.k, without_small);
}

void aligned_and_skipping(product p)
{
    if (offset_in(p.a, 16))
        abort();
    skips_zeros(p);
}

/* A caveat at once, and a plain fault only on a later case. */
void skips_zeros_and_a_term(product p)
{
    skips_zeros(p);
    p.c[0] += p.k > 100 ? 1.0F : 0.0F;
}
