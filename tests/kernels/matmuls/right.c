/* Right, however suspicious they look. */
#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <time.h>

#include "product.h"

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

/* At one size only, or the search for its caveats would take a minute. */
void sleeps(product p)
{
    if (p.m == 8 && p.n == 8)
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    plain(p);
}

static void tally(const char *path)
{
    FILE *file = calls % 64 ? NULL : fopen(path, "a");
    if (file) {
        (void)fputc('.', file);
        (void)fclose(file);
    }
}

void starts_at_once(product p)
{
    tally("at_once.tally");
    plain(p);
}

/* Like a library that generates its code in the first call. */
void starts_slowly(product p)
{
    if (calls == 1)
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    tally("slowly.tally");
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

/* Stands in for a neighbour who arrives in the middle of a run. */
void slows_down(product p)
{
    if (calls > 5000)
        usleep(2000);
    plain(p);
}

/* It changes the rounding mode, and puts it back. */
void restores_rounding(product p)
{
    fesetround(FE_UPWARD);
    fesetround(FE_TONEAREST);
    plain(p);
}
