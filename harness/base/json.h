/* cJSON, with errors that people can act on, and output that is exact and always UTF-8. */
#ifndef HARNESS_BASE_JSON_H
#define HARNESS_BASE_JSON_H

#include <cjson/cJSON.h>
#include <stdio.h>

#include "harness/base/failure.h"

/* Fails with "line N: " and the text there. The caller frees *root with cJSON_Delete. */
bool json_parse(const char *text, cJSON **root, failure *why);

cJSON *json_of_text(const char *text); /* null for NULL; bytes that are not UTF-8 become U+FFFD */
cJSON *json_of_number(double value);   /* null unless finite; reads back as the same double */

/* Each returns what it added. `name` is NULL when the parent is an array. */
cJSON *json_add(cJSON *parent, const char *name, cJSON *child);
cJSON *json_add_text(cJSON *parent, const char *name, const char *text);
cJSON *json_add_number(cJSON *parent, const char *name, double value);

/* Prints `root`, then frees it. */
void json_write(FILE *stream, cJSON *root);

#endif
