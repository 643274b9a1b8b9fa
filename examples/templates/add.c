/* out[n] = x[n] + y[n].
 * This kernel is right, and slow. Save it as mine.c, make it faster, and run:
 *
 *     tbench add --kernel mine.c --baseline naive
 *     tbench check add --kernel mine.c
 *
 * The output holds garbage on entry, and the arrays are aligned only to their elements. */
#include <stddef.h>

void add(size_t n, const float *x, const float *y, float *out)
{
    for (size_t i = 0; i < n; i++)
        out[i] = x[i] + y[i];
}
