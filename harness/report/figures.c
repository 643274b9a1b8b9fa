#include "harness/report/figures.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static figure with_digits(double value, int digits, const char *unit)
{
    figure shown = {""};
    if (!isfinite(value))
        return shown;

    /* The exponent is read after rounding, so that 99.96 is "100" and not "100.0". */
    snprintf(shown.text, sizeof shown.text, "%.*e", digits - 1, value);
    double rounded = fabs(strtod(shown.text, NULL));
    if (rounded < 1e-4 || rounded >= 1e9) {
        snprintf(shown.text, sizeof shown.text, "%.2g%s", value, unit);
    } else {
        int decimals = digits - 1 - (int)floor(log10(rounded));
        snprintf(shown.text, sizeof shown.text, "%.*f%s", decimals > 0 ? decimals : 0, value, unit);
    }
    return shown;
}

figure figure_of_number(double value)
{
    return with_digits(value, 3, "");
}

figure figure_of_seconds(double seconds)
{
    static const char *const units[] = {" s", " ms", " us", " ns"};
    size_t unit = 0;
    for (; seconds > 0 && seconds < 0.9995 && unit < 3; unit++)
        seconds *= 1000;
    return with_digits(seconds, 3, units[unit]);
}

figure figure_of_bytes(double bytes)
{
    figure shown = {""};
    if (bytes > 0) {
        char *text = text_of_bytes(bytes);
        snprintf(shown.text, sizeof shown.text, "%s", text);
        free(text);
    }
    return shown;
}

figure figure_of_share(double share)
{
    figure shown = {""};
    if (fabs(share) >= 1e6)
        return with_digits(100 * share, 2, "%");
    if (isfinite(share))
        snprintf(shown.text, sizeof shown.text, "%.*f%%", fabs(share) < 0.0995, 100 * share);
    return shown;
}

/* Just above 1, three digits would hide a difference of half a percent. */
static figure with_ratio_digits(double ratio, const char *unit)
{
    bool just_above = ratio >= 0.9995 && ratio < 2;
    return with_digits(just_above ? fmax(ratio, 1) : ratio, just_above ? 4 : 3, unit);
}

figure figure_of_ratio(double ratio)
{
    return with_ratio_digits(ratio, "x");
}

figure figure_of_interval(estimate ratio)
{
    figure shown = {""};
    if (isfinite(ratio.low) && isfinite(ratio.high))
        snprintf(shown.text, sizeof shown.text, "%.20s..%.20s",
                 with_ratio_digits(ratio.low, "").text, with_ratio_digits(ratio.high, "").text);
    return shown;
}

figure figure_of_margin(estimate value)
{
    double reach = fmax(value.high - value.value, value.value - value.low) / value.value;
    return reach > 1 ? (figure){">100%"} : figure_of_share(reach);
}

figure figure_of_count(size_t count, const char *noun)
{
    figure shown;
    snprintf(shown.text, sizeof shown.text, "%zu %s%s", count, noun, count == 1 ? "" : "s");
    return shown;
}
