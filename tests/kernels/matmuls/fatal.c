/* These never return. */
#include <signal.h>

#include "product.h"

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

void overflows_its_stack(product p)
{
    volatile float huge[50000000];
    for (size_t i = sizeof huge / sizeof *huge; i-- > 0;)
        huge[i] = p.a[0];
}

void killed_from_outside(product p)
{
    if (p.k > 4)
        raise(SIGKILL);
    plain(p);
}
