/* Scales, and round numbers to mark them with. */
#include <math.h>

#include "harness/report/chart/canvas.h"

axis axis_linear(double most)
{
    double power = pow(10, floor(log10(most / 6))), rough = most / 6 / power;
    double step = power * (rough <= 1 ? 1 : rough <= 2 ? 2 : rough <= 5 ? 5 : 10);
    axis self = {.tick_count = (size_t)ceil(most / step) + 1};
    for (size_t i = 0; i < self.tick_count; i++)
        self.most = self.ticks[i] = (double)i * step;
    return self;
}

static void add_tick(axis *self, double value)
{
    if (value >= self->least && value <= self->most && self->tick_count < MOST_TICKS)
        self->ticks[self->tick_count++] = value;
}

axis axis_logarithmic(double least, double most, chart_unit unit)
{
    /* Padding keeps markers off the frame. */
    double air = pow(fmax(most / least, 2), 0.04), base = unit == UNIT_AMOUNT ? 10 : 2;
    axis self = {.least = least / air, .most = most * air, .logarithmic = true};
    int first = (int)floor(log(self.least) / log(base)),
        last = (int)ceil(log(self.most) / log(base));
    int stride = 1 + (last - first - 1) / MOST_TICKS;
    /* The less an axis spans, the more ticks each power of the base gets. Each list ends in 0. */
    static const double multiples[][20] = {
        {1},
        {1, 2, 5},
        {1, 1.5, 2, 3, 5, 7},
        {1, 1.25, 1.5, 2, 3, 4, 5, 6, 8},
        {1, 1.1, 1.2, 1.3, 1.4, 1.6, 1.8, 2, 2.25, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9}};
    double span = self.most / self.least;
    size_t fineness = unit != UNIT_AMOUNT || span >= 2000 ? 0
                      : span > 30                         ? 1
                      : span > 8                          ? 2
                      : span > 2.5                        ? 3
                                                          : 4;
    for (int exponent = first - first % stride; exponent <= last; exponent += stride)
        for (const double *multiple = multiples[fineness]; *multiple > 0; multiple++)
            add_tick(&self, *multiple * pow(base, exponent));
    if (self.tick_count < 2) {
        self.tick_count = 0;
        add_tick(&self, least);
        add_tick(&self, most);
    }
    return self;
}

double axis_place(const axis *self, double value)
{
    double share = self->logarithmic ? log(value / self->least) / log(self->most / self->least)
                                     : (value - self->least) / (self->most - self->least);
    return self->start + fmin(fmax(share, 0), 1) * (self->end - self->start);
}

figure tick_label(double value, chart_unit unit)
{
    if (unit == UNIT_BYTES)
        return figure_of_bytes(value);

    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    size_t prefix = 0;
    if (unit == UNIT_AMOUNT && value >= 1e5)
        for (; value >= 1000 && prefix < 4; prefix++)
            value /= 1000;
    figure label;
    snprintf(label.text, sizeof label.text, "%.*g%s", unit == UNIT_COUNT ? 9 : 5, value,
             prefixes[prefix]);
    return label;
}
