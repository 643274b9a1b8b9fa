/* RFC 4180 CSV that a spreadsheet shows as it is. */
#ifndef HARNESS_REPORT_CSV_H
#define HARNESS_REPORT_CSV_H

#include <stdbool.h>
#include <stdio.h>

#include "harness/report/field.h"

typedef struct {
    FILE *stream;
    bool in_row;
} csv;

void csv_text(csv *self, const char *text); /* NULL leaves the cell empty */
/* Adds a cell for each of the record's fields. If `record` is NULL, the cells are the fields'
 * names. */
void csv_add_record(csv *self, const field *fields, const void *record);
void csv_end_row(csv *self);

#endif
