/* Cells of RFC 4180 CSV that a spreadsheet shows as they are. */
#ifndef HARNESS_REPORT_CSV_H
#define HARNESS_REPORT_CSV_H

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    FILE *stream;
    bool in_row;
} csv;

void csv_text(csv *self, const char *text); /* empty for NULL */
void csv_number(csv *self, double value);   /* empty unless finite */
void csv_end_row(csv *self);

#endif
