/* The plain fields of a report's records, listed once for all that reads, writes or frees them. */
#ifndef HARNESS_REPORT_FIELDS_H
#define HARNESS_REPORT_FIELDS_H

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

/* Each list ends with a field that has no name. The first four are parts of `report`. */
extern const field tbench_fields[], run_fields[], machine_fields[], cache_fields[];
extern const field ceiling_fields[], device_fields[], result_fields[], caveat_fields[];
/* More of a result's, which CSV has after all its other columns. */
extern const field battery_fields[];

/* Like strchr, it leaves the record's constness to the caller. */
static inline void *field_in(const field *self, const void *record)
{
    return (char *)record + self->offset;
}

/* Sets every number to "not measured". */
void fields_clear(const field *fields, void *record);
void fields_free(const field *fields, void *record);

#endif
