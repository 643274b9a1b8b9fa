/* Describes a field of a struct once, for all the code that reads, writes or frees it. */
#ifndef HARNESS_REPORT_FIELD_H
#define HARNESS_REPORT_FIELD_H

#include <stddef.h>

typedef enum {
    FIELD_TEXT,   /* char * */
    FIELD_NUMBER, /* double */
    FIELD_WHOLE,  /* int */
    FIELD_FLAG,   /* bool */
    FIELD_STATUS, /* result_status */
} field_kind;

typedef struct {
    const char *name;
    field_kind kind;
    size_t offset;
} field;

/* Like strchr, it leaves the record's constness to the caller. */
static inline void *field_in(const field *self, const void *record)
{
    return (char *)record + self->offset;
}

/* Sets every number to "not measured". */
void fields_clear(const field *fields, void *record);
void fields_free(const field *fields, void *record);

#endif
