#include "harness/report/html.h"

#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/report/chart/canvas.h"

static const char style[] =
    ":root{color-scheme:light dark;--ground:#fff;--ink:" INK ";--faint:" FAINT_INK
    ";--rule:" GRID_INK ";--panel:#f4f6f8;"
    "--good:#0072b2;--warning:" WARNING_INK ";--bad:#b03000}\n"
    "@media(prefers-color-scheme:dark){:root{--ground:#16181c;--ink:#e4e4e4;--faint:#a0a4aa;--rule:"
    "#363a40;--panel:#22262c;"
    "--good:#6cbcf0;--warning:#f0b050;--bad:#ff8a66}}\n"
    "body{font:16px/1.45 "
    "Helvetica,Arial,sans-serif;color:var(--ink);background:var(--ground);max-width:920px;"
    "margin:1.5em auto;padding:0 .8em;overflow-wrap:break-word}\n"
    "h1{font-size:1.5em}h2{font-size:1.2em;margin-top:1.8em;border-bottom:1px solid "
    "var(--rule)}h3{font-size:1em;margin:1.4em 0 .4em}\n"
    "header{background:var(--panel);padding:.5em .9em;border-radius:6px}\n"
    "a,.good{color:var(--good)}p{margin:.6em 0}nav ol{margin:1em "
    "0}summary{cursor:pointer;padding:.4em 0}\n"
    "table{display:block;overflow-x:auto;border-collapse:collapse;font-size:14px;margin:.6em "
    "0;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:.2em .6em;border-bottom:1px solid "
    "var(--rule);vertical-align:baseline}th{font-weight:normal;vertical-align:bottom}\n"
    "td.r{white-space:nowrap}pre{background:var(--panel);padding:.5em;overflow-x:auto}\n"
    ".l{text-align:left}.r{text-align:right}.strong{font-weight:bold}.quiet{color:var(--faint)}\n"
    ".warning{color:var(--warning)}.bad{color:var(--bad);font-weight:bold}\n"
    /* On a phone a chart scrolls sideways, since its text cannot shrink much. */
    "figure{margin:1em "
    "0;overflow-x:auto;break-inside:avoid}svg{display:block;width:100%;min-width:640px;height:auto}"
    "\n"
    "svg [fill=white]{fill:var(--ground)}svg [stroke=white]{stroke:var(--ground)}\n"
    "svg [fill='" INK "']{fill:var(--ink)}svg [stroke='" INK "']{stroke:var(--ink)}\n"
    "svg [fill='" FAINT_INK "']{fill:var(--faint)}svg [stroke='" FAINT_INK
    "']{stroke:var(--faint)}\n"
    "svg [stroke='" GRID_INK "']{stroke:var(--rule)}\n";

static void write_head(FILE *stream, const char *title)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>",
          stream);
    write_xml_text(stream, title);
    fprintf(stream, "</title>\n<style>\n%s</style>\n</head>\n<body>\n<h1>", style);
    write_xml_text(stream, title);
    fputs("</h1>\n", stream);
}

static void write_contents(FILE *stream, const text_list *sections)
{
    fputs("<nav><ol>\n", stream);
    for (size_t i = 0; i < sections->count; i++) {
        fprintf(stream, "<li><a href=\"#section-%zu\">", i + 1);
        write_xml_text(stream, sections->items[i]);
        fputs("</a></li>\n", stream);
    }
    fputs("</ol></nav>\n", stream);
}

void html_write_page(FILE *stream, const char *title, html_part *opening, html_part *body,
                     const void *subject)
{
    char *text;
    size_t length;
    page top = page_for(stream, FORMAT_HTML, (terminal){0});
    page rest = page_for(allocated(open_memstream(&text, &length)), FORMAT_HTML, (terminal){0});
    body(&rest, subject);
    fclose(rest.stream);

    write_head(stream, title);
    fputs("<header>\n", stream);
    opening(&top, subject);
    fputs("</header>\n", stream);
    write_contents(stream, &rest.sections);
    fprintf(stream, "%s</body>\n</html>\n", text);
    text_list_free(&rest.sections);
    free(text);
}
