#include "harness/report/chart/canvas.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/utf8.h"
#include "harness/report/markup.h"

enum { TITLE_FONT = 16 };

static const char *const dashes[] = {"none", "7 4", "2 3", "9 3 2 3", "14 4"};
static const char *const markers[] = {
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m-3.5-3.5h7v7h-7z",
    "m0-5l4.5 8h-9z",
    "m0-5l5 5-5 5-5-5z",
    "m0 5l4.5-8h-9z",
    "m-1.5-4.5h3v3h3v3h-3v3h-3v-3h-3v-3h3z",
    "m5 0l-8 4.5v-9z",
};

static double character_width(const char *text)
{
    unsigned char first = (unsigned char)*text;
    if (first >= 0x80)
        return FONT * (first >= 0xf0 ? 1.3 : first >= 0xe0 ? 1.05 : 0.8);
    if (strchr("iljI.,:;'| ", first))
        return FONT * 0.34;
    if (strchr("ftr()[]-/", first))
        return FONT * 0.42;
    if (strchr("mwMW%@", first))
        return FONT;
    return FONT * (islower(first) || isdigit(first) ? 0.64 : 0.84);
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

double text_width(const char *text)
{
    double width = 0;
    for (; *text; text++)
        width += continues_character(*text) ? 0 : character_width(text);
    return width;
}

/* Cuts out the middle of a long text, since names tend to differ at their ends. */
static char *shortened(const char *text, double room)
{
    if (room <= 0 || text_width(text) <= room)
        return text_copy(text);
    const char *head = text, *tail = text + strlen(text);
    double front = room / 2 - 1.5 * FONT, back = front;
    while (front > 0) {
        front -= character_width(head);
        while (continues_character(*++head))
            continue;
    }
    while (back > 0)
        back -= continues_character(*--tail) ? 0 : character_width(tail);
    return text_format("%.*s…%s", (int)(head - text), text, tail);
}

static void write_tooltip(FILE *stream, const char *text)
{
    fputs("<title>", stream);
    write_xml_text(stream, text);
    fputs("</title>", stream);
}

void draw_text(FILE *stream, double x, double middle, const char *text, text_style style)
{
    if (!*text)
        return;
    double font = style.title ? TITLE_FONT : FONT, boldness = style.title ? 1.15 : 1;
    char *whole = text_copy(text);
    utf8_make_printable(whole);
    char *shown = shortened(whole, style.room * FONT / font / boldness);

    fprintf(stream, "<text x=\"%.1f\" y=\"%.1f\" fill=\"%s\"", x, middle + 0.35 * font,
            style.colour ? style.colour : INK);
    if (style.anchor)
        fprintf(stream, " text-anchor=\"%s\"", style.anchor);
    if (style.title)
        fprintf(stream, " font-size=\"%d\" font-weight=\"bold\"", TITLE_FONT);
    fputc('>', stream);
    write_xml_text(stream, shown);
    if (strcmp(shown, whole) != 0)
        write_tooltip(stream, whole);
    fputs("</text>\n", stream);
    free(shown);
    free(whole);
}

void draw_line(FILE *stream, double x1, double y1, double x2, double y2, const char *colour)
{
    fprintf(stream, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\"/>\n", x1, y1, x2, y2, colour);
}

void draw_arrowhead(FILE *stream, double x, double y, double degrees, const char *colour)
{
    fprintf(stream,
            "<path d=\"M-6-4L0 0L-6 4\" transform=\"translate(%.1f %.1f) rotate(%.0f)\" "
            "fill=\"none\" stroke=\"%s\" class=\"cut\"/>\n",
            x, y, degrees, colour);
}

void draw_header(FILE *stream, const chart *self)
{
    double room = CHART_WIDTH - 2 * MARGIN;
    draw_text(stream, MARGIN, 22, self->title, (text_style){.room = room, .title = true});
    draw_text(stream, MARGIN, 43, self->subtitle, (text_style){.room = room, .colour = FAINT_INK});
}

const char *series_colour(const chart_series *series)
{
    return series->guide ? "#808080" : colour_code(series->colour);
}

void draw_marker(FILE *stream, const chart_series *series, double x, double y, const char *tooltip)
{
    const char *colour = series_colour(series);
    fprintf(stream, "<path d=\"M%.1f %.1f%s\" fill=\"%s\" stroke=\"%s\" stroke-width=\"1.3\">", x,
            y, markers[series->marker % COUNT_OF(markers)], series->style % 2 ? "white" : colour,
            colour);
    if (tooltip)
        write_tooltip(stream, tooltip);
    fputs("</path>\n", stream);
}

void write_stroke(FILE *stream, const chart_series *series)
{
    fprintf(stream, " fill=\"none\" stroke=\"%s\" stroke-width=\"%s\" stroke-dasharray=\"%s\"",
            series_colour(series), series->guide ? "1.3" : "2",
            dashes[series->style % COUNT_OF(dashes)]);
}

void draw_box(FILE *stream, const chart_series *series, double x, double y, double width,
              double height)
{
    fprintf(stream, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\">", x, y,
            width, height, series_colour(series));
    write_tooltip(stream, series->name);
    fputs("</rect>\n", stream);
    /* Bars have no markers, so their stripes show both the style and the marker. */
    size_t stripes = series->style + 2 * (series->marker - series->colour);
    if (stripes > 0)
        fprintf(stream,
                "<path d=\"M%.1f %.1fh%.1f\" stroke=\"white\" stroke-width=\"%.1f\" "
                "stroke-dasharray=\"2 %zu\" stroke-dashoffset=\"-3\"/>\n",
                x, y + height / 2, width, height, 1 + 3 * stripes);
}

void draw_bottom_axis(FILE *stream, const axis *self, chart_unit unit, const char *label,
                      double top, double bottom)
{
    double taken = -INFINITY;
    for (size_t i = 0; i < self->tick_count; i++) {
        double x = axis_place(self, self->ticks[i]);
        figure tick = tick_label(self->ticks[i], unit);
        double reach = text_width(tick.text) / 2 + 3;
        draw_line(stream, x, top, x, bottom, GRID_INK);
        draw_line(stream, x, bottom, x, bottom + 4, FAINT_INK);
        if (x - reach < taken)
            continue;
        draw_text(stream, x, bottom + 15, tick.text, (text_style){.anchor = "middle"});
        taken = x + reach;
    }
    draw_line(stream, self->start, bottom, self->end, bottom, FAINT_INK);
    draw_text(stream, (self->start + self->end) / 2, bottom + 37, label,
              (text_style){.anchor = "middle"});
}
