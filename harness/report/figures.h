/* Numbers as people read them. They come by value, so that they can go straight into a printf.
 * A number that was not measured gives an empty text. */
#ifndef HARNESS_REPORT_FIGURES_H
#define HARNESS_REPORT_FIGURES_H

#include "harness/report/report.h"

typedef struct {
    char text[48];
} figure;

figure figure_of_number(double value);     /* "0.0123", "12.3", "1234" */
figure figure_of_seconds(double seconds);  /* "12.3 ms" */
figure figure_of_bytes(double bytes);      /* "32 KiB" */
figure figure_of_share(double share);      /* "4.5%", "87%" */
figure figure_of_ratio(double ratio);      /* "1.032x", "45.1x" */
figure figure_of_interval(estimate ratio); /* "1.021..1.044" */
figure figure_of_margin(estimate value);   /* "1.2%": how far the interval reaches from the value */
figure figure_of_count(size_t count, const char *noun); /* "1 core", "2 cores" */

#endif
