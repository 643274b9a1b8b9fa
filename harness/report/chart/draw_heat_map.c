/* A grid of cells, darker where the rate is higher. The best has a frame. */
#include <math.h>

#include "harness/report/chart/canvas.h"
#include "harness/report/markup.h"

#define ROW_HEIGHT 26
#define LEFT 110
#define WIDEST_CELL 110
#define MOST_HEIGHT 900

/* From a pale yellow to a dark blue, which also reads in grey. */
static void draw_cell(FILE *stream, double x, double y, double width, double height, double share,
                      const char *tooltip)
{
    static const double stops[][3] = {{255, 252, 224}, {102, 194, 186}, {12, 44, 110}};
    int from = share > 0.5;
    double along = 2 * share - from;
    fprintf(stream,
            "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" stroke=\"white\" fill=\"#",
            x, y, width, height);
    for (int i = 0; i < 3; i++)
        fprintf(stream, "%02x",
                (unsigned)lround(stops[from][i] + along * (stops[from + 1][i] - stops[from][i])));
    fputs("\"><title>", stream);
    write_xml_text(stream, tooltip);
    fputs("</title></rect>\n", stream);
}

static void find_range(const chart *source, double *least, double *most)
{
    *least = INFINITY, *most = 0;
    for (size_t row = 0; row < source->series_count; row++)
        for (size_t i = 0; i < source->series[row].count; i++) {
            *least = fmin(*least, source->series[row].points[i].y.value);
            *most = fmax(*most, source->series[row].points[i].y.value);
        }
}

double draw_heat_map(FILE *stream, const chart *source)
{
    size_t rows = source->series_count, columns = source->categories.count;
    double width = fmin((CHART_WIDTH - LEFT - MARGIN) / (double)columns, WIDEST_CELL);
    double height = fmin(MOST_HEIGHT / (double)rows, ROW_HEIGHT), top = HEADER_HEIGHT + LEGEND_STEP;
    double bottom = top + height * (double)rows, least, most, best_x = 0, best_y = 0;
    find_range(source, &least, &most);
    draw_header(stream, source);
    draw_text(stream, LEFT - 8, top - 12, source->y_label,
              (text_style){.anchor = "end", .room = LEFT - 10});

    for (size_t row = 0; row < rows; row++) {
        const chart_series *cells = &source->series[row];
        double y = bottom - height * (double)(row + 1);
        if (row % (size_t)ceil(FONT / height) == 0)
            draw_text(stream, LEFT - 8, y + height / 2, cells->name,
                      (text_style){.anchor = "end", .colour = FAINT_INK, .room = LEFT - 10});
        for (const chart_point *cell = cells->points; cell && cell < cells->points + cells->count;
             cell++) {
            double x = LEFT + width * cell->x,
                   share = most > least ? (cell->y.value - least) / (most - least) : 1;
            figure rate = figure_of_number(cell->y.value);
            draw_cell(stream, x, y, width, height, share, cell->note);
            if (text_width(rate.text) < width && height > FONT)
                draw_text(
                    stream, x + width / 2, y + height / 2, rate.text,
                    (text_style){.anchor = "middle", .colour = share > 0.65 ? "#fff" : "#000"});
            if (cell->y.value == most)
                best_x = x, best_y = y;
        }
    }
    fprintf(stream,
            "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"none\" "
            "stroke=\"#e69f00\" stroke-width=\"3\"/>\n",
            best_x, best_y, width, height);
    for (size_t i = 0; i < columns; i += (size_t)ceil(40 / width))
        draw_text(stream, LEFT + width * ((double)i + 0.5), bottom + 14,
                  source->categories.items[i].key,
                  (text_style){.anchor = "middle", .colour = FAINT_INK, .room = fmax(width, 40)});
    draw_text(stream, LEFT + width * (double)columns / 2, bottom + 36, source->x_label,
              (text_style){.anchor = "middle"});
    return bottom + AXIS_HEIGHT;
}
