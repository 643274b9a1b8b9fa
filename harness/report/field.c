#include "harness/report/field.h"

#include <math.h>
#include <stdlib.h>

void fields_clear(const field *fields, void *record)
{
    for (const field *each = fields; each->name; each++)
        if (each->kind == FIELD_NUMBER)
            *(double *)field_in(each, record) = NAN;
}

void fields_free(const field *fields, void *record)
{
    for (const field *each = fields; each->name; each++)
        if (each->kind == FIELD_TEXT)
            free(*(char **)field_in(each, record));
}
