/* What the short-form matmuls of this folder share. A test picks one by defining KERNEL as its
 * name, and including its file. */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef KERNEL
#define KERNEL plain
#endif

typedef struct {
    size_t m, n, k;
    float *a, *b, *c;
} product;

static unsigned long calls;

static void multiply(product p, size_t depth, float (*read)(float))
{
    for (size_t i = 0; i < p.m; i++) {
        memset(p.c + i * p.n, 0, p.n * sizeof *p.c);
        for (size_t q = 0; q < depth; q++)
            for (size_t j = 0; j < p.n; j++)
                p.c[i * p.n + j] += read(p.a[i * p.k + q]) * read(p.b[q * p.n + j]);
    }
}

static float as_it_is(float value)
{
    return value;
}

void plain(product p)
{
    multiply(p, p.k, as_it_is);
}

void KERNEL(product p); // NOLINT(readability-redundant-declaration)

void matmul(size_t m, size_t n, size_t k, float *a, float *b, float *c)
{
    calls++;
    KERNEL((product){m, n, k, a, b, c});
}
