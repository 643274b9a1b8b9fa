/* REVERSED INTERLEAVED APPROXIMATE DROPPED_TERM HALF_INPUTS WRONG_CONSTANT */
#include "ways.h"

#pragma tbench size = 8x300

/* In double, where half the precision is a float's. */
void logsumexp(size_t rows, size_t cols, const double x[rows][cols], double y[rows])
{
    for (size_t row = 0; row < rows; row++) {
        double sum = 0;
        for (size_t i = 0; i < terms(cols); i++) {
            double value = x[row][nth(i, cols)];
            double term = exp(WAY == HALF_INPUTS ? (float)value : value);
            sum += WAY == APPROXIMATE ? nextafter(nextafter(term, INFINITY), INFINITY) : term;
        }
        y[row] = log(sum) * (WAY == WRONG_CONSTANT ? 1 + 1e-11 : 1);
    }
}
