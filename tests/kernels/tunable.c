/* add, which sleeps for longer the further X and Y are from 3 and 2. The quickest of all are
 * faulty. */
#include <stdlib.h>
#include <unistd.h>

#ifndef X
#define X 1
#endif
#ifndef Y
#define Y 1
#endif
#if X == 7
#error "seven"
#endif

void add(size_t n, const float *x, const float *y, float *out)
{
    int fault = X;
    if (fault == 8)
        abort();
    if (fault == 9)
        pause();
    if (fault < 7)
        usleep(1000 + 2000 * (unsigned)(abs(X - 3) + abs(Y - 2)));
    for (size_t i = fault == 11 && n < 8; i < n; i++)
        out[i] = fault == 10 ? x[i] : x[i] + y[i];
}
