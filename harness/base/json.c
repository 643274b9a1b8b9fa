#include "harness/base/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/base/utf8.h"

static const char blanks[] = " \t\r\n";

/* cJSON reports only the position of an error, so this guesses the cause. */
static bool explain(const char *text, const char *stop, failure *why)
{
    if (!text[strspn(text, blanks)])
        return fail(why, "the file is empty");
    size_t line = 1;
    for (const char *at = text; at < stop; at++)
        line += *at == '\n';
    if (!strpbrk(stop, "]}"))
        return fail(why, "line %zu: the JSON is truncated, or more text follows its end", line);
    int length = (int)strcspn(stop, "\r\n");
    return fail(why,
                "line %zu: not valid JSON near '%.*s'; JSON needs straight double quotes, and has "
                "no comments or trailing commas",
                line, length < 24 ? length : 24, stop);
}

bool json_parse(const char *text, cJSON **root, failure *why)
{
    const char *stop = text;
    *root = cJSON_ParseWithOpts(text, &stop, true);
    return *root || explain(text, stop, why);
}

cJSON *json_of_text(const char *text)
{
    if (!text)
        return allocated(cJSON_CreateNull());
    char *valid = utf8_repaired(text);
    cJSON *item = allocated(cJSON_CreateString(valid));
    free(valid);
    return item;
}

cJSON *json_of_number(double value)
{
    if (!isfinite(value))
        return allocated(cJSON_CreateNull());

    /* cJSON's own printing loses the last digit of one double in six. */
    char *text = text_of_number(value);
    cJSON *item = allocated(cJSON_CreateRaw(text));
    free(text);
    return item;
}

cJSON *json_add(cJSON *parent, const char *name, cJSON *child)
{
    bool added =
        name ? cJSON_AddItemToObject(parent, name, child) : cJSON_AddItemToArray(parent, child);
    return allocated(added ? child : NULL);
}

cJSON *json_add_text(cJSON *parent, const char *name, const char *text)
{
    return json_add(parent, name, json_of_text(text));
}

cJSON *json_add_number(cJSON *parent, const char *name, double value)
{
    return json_add(parent, name, json_of_number(value));
}

void json_write(FILE *stream, cJSON *root)
{
    char *text = allocated(cJSON_Print(root));
    fprintf(stream, "%s\n", text);
    free(text);
    cJSON_Delete(root);
}
