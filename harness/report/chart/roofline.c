/* Rate against arithmetic intensity, under the ceilings of one thread count or one device. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/report/chart/kinds.h"
#include "harness/report/chart/labels.h"
#include "harness/report/figures.h"

/* A device's ceilings are returned in the same struct as a CPU's. All are 0 if none were
 * measured. */
static report_ceiling ceiling_of(const entry *item)
{
    const report_machine *machine = &item->report->machine;
    const char *device = item->result->device;
    for (size_t i = 0; device && i < machine->device_count; i++)
        if (strcmp(device, or_empty(machine->devices[i].name)) == 0)
            return (report_ceiling){.gflops = machine->devices[i].gflops,
                                    .l2_gbps = machine->devices[i].cache_gbps,
                                    .dram_gbps = machine->devices[i].gbps};
    for (size_t i = 0; !device && i < machine->ceiling_count; i++)
        if (machine->ceilings[i].threads == item->result->threads)
            return machine->ceilings[i];
    return (report_ceiling){0};
}

static double intensity_of(const result *self)
{
    return self->flops / self->bytes;
}

/* Quantised products have a higher peak, and so a chart of their own. */
static bool is_under_integer_peak(const entry *item)
{
    return *or_empty(item->result->dtype) == 'q' && is_drawable(ceiling_of(item).int8_gops);
}

static char *key_roof(const entry *item)
{
    const result *self = item->result;
    if (isnan(rate_of(self, RATE_FLOPS).value) || !is_drawable(intensity_of(self)) ||
        !is_drawable(ceiling_of(item).gflops))
        return NULL;
    return text_format("%zu\n%d\n%d\n%s", item->run, is_under_integer_peak(item),
                       self->device ? 0 : self->threads, or_empty(self->device));
}

static void add_corner(chart_series *roof, double intensity, double gflops)
{
    chart_add_point(roof, intensity, (estimate){gflops, NAN, NAN}, NULL);
}

static void add_roofs(chart *plot, const entry *item, double least, double most)
{
    static const char *const levels[] = {"L1", "L2", "L3", "memory"};
    report_ceiling ceiling = ceiling_of(item);
    bool is_integer = is_under_integer_peak(item);
    double peak = is_integer ? ceiling.int8_gops : ceiling.gflops, ridge = INFINITY;
    double rates[] = {ceiling.l1_gbps, ceiling.l2_gbps, ceiling.l3_gbps, ceiling.dram_gbps};
    for (size_t i = 0; i < 4; i++)
        if (is_drawable(rates[i])) {
            ridge = fmin(ridge, peak / rates[i]);
            most = fmax(most, peak / rates[i]);
        }
    least = fmin(least, ridge) / 2;

    chart_series *top = chart_add_guide(
        plot, text_format(is_integer ? "int8 peak, %s GOP/s" : "f32 peak, %s GFLOP/s",
                          figure_of_number(peak).text));
    add_corner(top, isfinite(ridge) ? ridge : least, peak);
    add_corner(top, 2 * most, peak);
    for (size_t i = 0; i < 4; i++)
        if (is_drawable(rates[i])) {
            chart_series *slope = chart_add_guide(
                plot, text_format("%s, %s GB/s", levels[i], figure_of_number(rates[i]).text));
            add_corner(slope, least, least * rates[i]);
            add_corner(slope, peak / rates[i], peak);
        }
}

/* With one problem, a point is labelled with its variant. With several, the legend names the
 * variants, and only each problem's fastest point gets a label: the problem. */
static char *label_of(const group *results, const result *own)
{
    bool has_other_problems = false, is_best = true;
    for (size_t i = 0; i < results->count; i++) {
        const result *other = results->entries[i].result;
        bool is_same_problem = strcmp(other->problem, own->problem) == 0;
        has_other_problems |= !is_same_problem;
        is_best &= !is_same_problem || other->seconds.value >= own->seconds.value;
    }
    if (!has_other_problems)
        return key_variant(&(entry){.result = own});
    return is_best ? brief_problem(results, own) : NULL;
}

static void add_roofline(chart_list *charts, const run_list *runs, const group *results)
{
    const char *device = results->entries->result->device;
    chart *plot = charts_add(charts, SHAPE_POINTS,
                             text_format("Roofline%s%s", device ? " of " : "", or_empty(device)),
                             device ? text_copy("") : machine_of(results, runs));
    plot->x_label = "FLOP per byte";
    plot->y_label = rate_unit(RATE_FLOPS);

    double least = INFINITY, most = 0;
    group_list variants = candidates_of(results, runs, 0);
    for (size_t i = 0; i < variants.count; i++) {
        chart_series *series = chart_add_series(charts, plot, text_copy(variants.items[i].key),
                                                variants.items[i].entries->result->variant, 0);
        for (size_t j = 0; j < variants.items[i].count; j++) {
            const result *each = variants.items[i].entries[j].result;
            estimate rate = rate_of(each, RATE_FLOPS);
            chart_point *point =
                chart_add_point(series, intensity_of(each), rate,
                                text_format("%s, %s: %s GFLOP/s", series->name, each->problem,
                                            figure_of_number(rate.value).text));
            point->label = label_of(results, each);
            least = fmin(least, intensity_of(each));
            most = fmax(most, intensity_of(each));
        }
    }
    add_roofs(plot, results->entries, least, most);
    groups_free(&variants);
}

void chart_rooflines(chart_list *charts, const run_list *runs)
{
    group_list roofs = groups_of(&runs->all, key_roof);
    for (size_t i = 0; i < roofs.count; i++)
        add_roofline(charts, runs, &roofs.items[i]);
    groups_free(&roofs);
}
