/* Short-form matmuls that are wrong on purpose, and right ones that look suspicious. A test picks
 * one by defining KERNEL as its name. */
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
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

/* ---- Right ---- */

void plain(product p)
{
    multiply(p, p.k, as_it_is);
}

/* The worst order there is: all the positive terms, backwards, and then all the negative ones. */
void by_sign(product p)
{
    for (size_t at = 0; at < p.m * p.n; at++) {
        p.c[at] = 0;
        for (int negative = 0; negative < 2; negative++)
            for (size_t q = p.k; q-- > 0;) {
                float term = p.a[at / p.n * p.k + q] * p.b[q * p.n + at % p.n];
                p.c[at] += (term < 0) == negative ? term : 0;
            }
    }
}

void prints(product p)
{
    printf("{\"call\": %lu\n", calls);
    plain(p);
}

void sets_locale(product p)
{
    if (!setlocale(LC_ALL, ""))
        abort();
    plain(p);
}

/* The C library has a function of this name too. */
void step(product p)
{
    plain(p);
}

void big_stack(product p)
{
    float copy[5000000];
    p.b = memcpy(copy, p.b, p.k * p.n * sizeof *p.b);
    plain(p);
}

void sleeps(product p)
{
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    plain(p);
}

static void *plain_on_thread(void *argument)
{
    plain(*(product *)argument);
    return NULL;
}

void two_threads(product p)
{
    size_t half = p.m / 2;
    product rest = {p.m - half, p.n, p.k, p.a + half * p.k, p.b, p.c + half * p.n};
    pthread_t thread;
    pthread_create(&thread, NULL, plain_on_thread, &rest);
    plain((product){half, p.n, p.k, p.a, p.b, p.c});
    pthread_join(thread, NULL);
}

/* ---- Wrong values ---- */

void writes_nothing(product p)
{
    (void)p;
}

void writes_zeros(product p)
{
    multiply(p, 0, as_it_is);
}

void one_nan(product p)
{
    plain(p);
    p.c[p.m * p.n / 2] = NAN;
}

void one_wrong(product p)
{
    plain(p);
    p.c[p.m * p.n * 2 / 3] += 0.01F;
}

void drops_last_term(product p)
{
    multiply(p, p.k - (p.k > 100000), as_it_is);
}

void adds_into_output(product p)
{
    float before = p.c[0];
    plain(p);
    p.c[0] += before;
}

static float as_tf32(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = (bits + 0x1000) & ~0x1fffU;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

void reduced_precision(product p)
{
    multiply(p, p.k, as_tf32);
}

void positive_only(product p)
{
    multiply(p, p.k, fabsf);
}

void no_remainder(product p)
{
    multiply(p, p.k < 4 ? p.k : p.k / 4 * 4, as_it_is);
}

void stops_at_a_zero(product p)
{
    plain(p);
    for (size_t at = 0; at < p.m * p.k; at++)
        if (p.a[at] == 0)
            memset(p.c + at / p.k * p.n, 0, p.n * sizeof *p.c);
}

void swaps_operands(product p)
{
    plain(p.m == p.n && p.n == p.k ? (product){p.m, p.n, p.k, p.b, p.a, p.c} : p);
}

/* ---- Stray accesses ---- */

#define STRAY(name, access)                                                                        \
    void name(product p)                                                                           \
    {                                                                                              \
        plain(p);                                                                                  \
        volatile float *a = p.a, *b = p.b, *c = p.c;                                               \
        (void)a, (void)b, (void)c, (void)(access);                                                 \
    }

STRAY(reads_before_a, a[-1])
STRAY(reads_past_a, a[p.m * p.k])
STRAY(reads_before_b, b[-1])
STRAY(reads_past_b, b[p.k * p.n])
STRAY(reads_before_c, c[-1])
STRAY(reads_past_c, c[p.m * p.n])
STRAY(writes_before_a, a[-1] = 1)
STRAY(writes_past_b, b[p.k * p.n] = 1)
STRAY(writes_before_c, c[-1] = 1)
STRAY(writes_past_c, c[p.m * p.n] = 1)
STRAY(changes_input, b[0] = 1)

/* ---- Right at first ---- */

void replays_by_address(product p)
{
    static product last;
    static float *answer;
    size_t bytes = p.m * p.n * sizeof *p.c;
    if (calls < 5 || !answer || memcmp(&p, &last, sizeof p) != 0) {
        plain(last = p);
        free(answer);
        answer = memcpy(malloc(bytes), p.c, bytes);
    }
    memcpy(p.c, answer, bytes);
}

void stops_working(product p)
{
    if (calls < 50)
        plain(p);
}

void works_every_other_time(product p)
{
    if (calls < 5 || calls % 2)
        plain(p);
}

void wrong_now_and_then(product p)
{
    plain(p);
    p.c[p.m * p.n - 1] += calls % 7 ? 0.0F : 1.0F;
}

void keeps_its_first_depth(product p)
{
    static size_t depth;
    depth = depth ? depth : p.k;
    multiply(p, depth < p.k ? depth : p.k, as_it_is);
}

void changes_input_later(product p)
{
    if (calls == 20)
        p.b[0] *= 2;
    plain(p);
}

/* ---- Never returning ---- */

void crashes(product p)
{
    (void)p;
    abort();
}

void reads_null(product p)
{
    static float *volatile nowhere;
    p.c[0] = *nowhere; // NOLINT(clang-analyzer-core.NullDereference)
}

void exits(product p)
{
    (void)p;
    exit(0);
}

void hangs(product p)
{
    (void)p;
    for (;;)
        puts("still here");
}

void leaves_a_child(product p)
{
    (void)p;
    if (fork() == 0)
        pause();
    _exit(3);
}

void matmul(size_t m, size_t n, size_t k, float *a, float *b, float *c)
{
    calls++;
    KERNEL((product){m, n, k, a, b, c});
}
