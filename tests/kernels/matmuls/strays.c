/* Right values, and a stray access. */
#include "product.h"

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

void overruns_a_static_buffer(product p)
{
    static float packed[1024];
    volatile float *volatile start = packed;
    for (size_t at = 0; at < 3072; at++)
        start[at] = start[at];
    plain(p);
}
