/* REVERSED APPROXIMATE REWRITTEN DROPPED_TERM HALF_INPUTS WRONG_CONSTANT */
#include "ways.h"

#pragma tbench size = 8x500

/* It sums in double, and a kernel need not. */
void norm(int rows, int cols, const float x[rows][cols], float length[rows])
{
    size_t n = (size_t)cols;
    for (int row = 0; row < rows; row++) {
        double exact = 0;
        float rough = 0;
        for (size_t i = 0; i < terms(n); i++) {
            float value = input(x[row][nth(i, n)]);
            exact += (double)value * value;
            rough = fmaf(value, value, rough);
        }
        length[row] =
            WAY == AS_DEFINED ? (float)sqrt(exact) : constant(1) * approximate(sqrtf(rough));
    }
}
