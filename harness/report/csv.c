#include "harness/report/csv.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/utf8.h"
#include "harness/report/report.h"

static void start_cell(csv *self)
{
    if (self->in_row)
        fputc(',', self->stream);
    self->in_row = true;
}

void csv_text(csv *self, const char *text)
{
    start_cell(self);
    if (!text)
        return;

    /* Line breaks survive inside quotes; the other control characters have no place in CSV. */
    char *clean = text_copy(text);
    utf8_make_printable(clean);
    for (size_t i = 0; text[i]; i++)
        if (text[i] == '\n' || text[i] == '\t')
            clean[i] = text[i];

    /* A spreadsheet would run these as formulas, unless an apostrophe comes first. */
    char first = clean[strspn(clean, " \t\n")];
    const char *guard = first && strchr("=+-@", first) ? "'" : "";
    const char *quote = strpbrk(clean, "\",;\n\t") ? "\"" : "";
    char *escaped = text_replace(clean, "\"", "\"\"");
    fprintf(self->stream, "%s%s%s%s", quote, guard, escaped, quote);
    free(escaped);
    free(clean);
}

static void csv_number(csv *self, double value)
{
    start_cell(self);
    if (!isfinite(value))
        return;
    char *text = text_of_number(value);
    fputs(text, self->stream);
    free(text);
}

void csv_end_row(csv *self)
{
    fputc('\n', self->stream);
    self->in_row = false;
}

static void write_field(csv *self, const field *which, const void *record)
{
    const void *value = field_in(which, record);
    switch (which->kind) {
    case FIELD_TEXT: csv_text(self, *(char *const *)value); break;
    case FIELD_NUMBER: csv_number(self, *(const double *)value); break;
    case FIELD_WHOLE: csv_number(self, *(const int *)value); break;
    case FIELD_FLAG: csv_text(self, *(const bool *)value ? "true" : "false"); break;
    case FIELD_STATUS: csv_text(self, status_name(*(const result_status *)value)); break;
    }
}

void csv_add_record(csv *self, const field *fields, const void *record)
{
    for (const field *each = fields; each->name; each++)
        if (record)
            write_field(self, each, record);
        else
            csv_text(self, each->name);
}
