#include "harness/report/chart/image.h"

#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/report/chart/canvas.h"
#include "harness/report/markup.h"

#define TITLE_HEIGHT 36
#define LINE_HEIGHT 18
enum { LINE_LENGTH = 110 };

static double draw_chart(FILE *stream, const chart *source)
{
    switch (source->shape) {
    case SHAPE_BARS:
    case SHAPE_RATIO_BARS:
    case SHAPE_RATIO_DOTS: return draw_bars(stream, source);
    case SHAPE_HEAT_MAP: return draw_heat_map(stream, source);
    default: return draw_plot(stream, source);
    }
}

/* Returns the y coordinate below the last note. */
static double draw_notes(FILE *stream, const text_list *notes, const char *colour, double top)
{
    for (size_t i = 0; i < notes->count; i++) {
        char *text = printable(notes->items[i]);
        text_list lines = wrapped_lines(text, LINE_LENGTH, true);
        for (size_t line = 0; line < lines.count; line++)
            draw_text(stream, MARGIN, top + ((double)line + 0.5) * LINE_HEIGHT, lines.items[line],
                      (text_style){.colour = colour});
        top += (double)lines.count * LINE_HEIGHT + LINE_HEIGHT / 3.0;
        text_list_free(&lines);
        free(text);
    }
    return top;
}

static double draw_all(FILE *stream, const image *self)
{
    double height = self->title ? TITLE_HEIGHT : 0;
    if (self->title)
        draw_text(
            stream, CHART_WIDTH / 2.0, MARGIN, self->title,
            (text_style){.anchor = "middle", .room = CHART_WIDTH - 2 * MARGIN, .title = true});
    for (size_t i = 0; i < self->count && i < MOST_CHARTS; i++) {
        fprintf(stream, "<g transform=\"translate(0 %.0f)\">\n", height);
        height += draw_chart(stream, &self->charts[i]);
        fputs("</g>\n", stream);
    }
    height = draw_notes(stream, &self->warnings, WARNING_INK, height);
    return draw_notes(stream, &self->remarks, FAINT_INK, height);
}

void image_write(FILE *stream, const image *self)
{
    char *body;
    size_t length;
    FILE *canvas = allocated(open_memstream(&body, &length));
    double height = draw_all(canvas, self);
    fclose(canvas);

    fprintf(stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" "
            "viewBox=\"0 0 %d %.0f\" role=\"img\" font-family=\"Helvetica, Arial, sans-serif\" "
            "font-size=\"%d\">\n<title>",
            CHART_WIDTH, height, CHART_WIDTH, height, FONT);
    write_xml_text(stream, self->title   ? self->title
                           : self->count ? self->charts->title
                                         : "No chart");
    fprintf(stream, "</title>\n<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n%s</svg>\n",
            body);
    free(body);
}

char *remark_on_the_rest(const chart_list *charts)
{
    if (charts->count <= MOST_CHARTS)
        return NULL;
    return text_format(
        "These are the first %d of %zu charts. Choose others with --variant, --problem or --size.",
        MOST_CHARTS, charts->count);
}
