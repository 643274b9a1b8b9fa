#include "harness/problem/suite.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "harness/base/file.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"

enum { MAX_BYTES = 4 << 20, MAX_KEYS = 64 };

static const struct {
    const char *file, *text;
} built_in[] = {
#include "suites.inc"
};

char *suite_name_at(size_t index)
{
    if (index >= COUNT_OF(built_in))
        return NULL;
    const char *file = built_in[index].file;
    return text_format("%.*s", (int)strcspn(file, "."), file);
}

static bool read_value(const char *key, const cJSON *value, settings *run, failure *why)
{
    if (cJSON_IsString(value)) {
        settings_add(run, key, value->valuestring);
    } else if (cJSON_IsBool(value)) {
        settings_add(run, key, cJSON_IsTrue(value) ? "true" : "false");
    } else if (cJSON_IsNumber(value)) {
        char *text = text_of_number(value->valuedouble);
        settings_add(run, key, text);
        free(text);
    } else if (cJSON_IsArray(value) && text_equal(key, "size")) { /* a shape in a list of them */
        char *text = allocated(cJSON_PrintUnformatted(value));
        settings_add(run, key, text);
        cJSON_free(text);
    } else {
        return fail(why, "\"%.80s\" must be a number, a string, true or false, or a list of them",
                    key);
    }
    return true;
}

static bool read_run(const cJSON *object, settings *run, failure *why)
{
    if (!cJSON_IsObject(object) || cJSON_GetArraySize(object) > MAX_KEYS)
        return fail(why,
                    "a run is an object of options, such as {\"op\": \"matmul\", \"size\": 256}");
    for (const cJSON *field = object->child; field; field = field->next) {
        if (settings_get(run, field->string))
            return fail(why, "\"%.80s\" is given twice", field->string);
        if (!cJSON_IsArray(field) && !read_value(field->string, field, run, why))
            return false;
        if (cJSON_IsArray(field) && !field->child)
            return fail(why, "\"%.80s\" is an empty list", field->string);
        for (const cJSON *item = field->child; item; item = item->next)
            if (!read_value(field->string, item, run, why))
                return false;
    }
    return true;
}

static bool read_runs(const cJSON *list, suite *self, failure *why)
{
    if (!cJSON_IsArray(list))
        return fail(why, "\"runs\" must be a list");
    for (const cJSON *run = list->child; run; run = run->next) {
        self->runs = grow(self->runs, self->count, sizeof *self->runs);
        if (!read_run(run, &self->runs[self->count++], why))
            return fail_at(why, "run %zu", self->count);
    }
    return true;
}

static bool read_suite(const cJSON *root, suite *self, failure *why)
{
    static const char *const keys[] = {"description", "runs"};
    if (!cJSON_IsObject(root))
        return fail(why, "a suite is an object with \"description\" and \"runs\"");
    for (const cJSON *field = root->child; field; field = field->next) {
        size_t key;
        if (!text_choose("key", field->string, keys, COUNT_OF(keys), &key, why) ||
            (key == 1 && !read_runs(field, self, why)))
            return false;
        if (key == 0 && (!cJSON_IsString(field) || self->description))
            return fail(why, "\"description\" must be a single string");
        if (key == 0)
            self->description = text_copy(field->valuestring);
    }
    return self->count > 0 || fail(why, "the suite has no \"runs\"");
}

bool suite_parse(const char *text, suite *self, failure *why)
{
    cJSON *root = NULL;
    *self = (suite){0};
    bool ok = json_parse(text, &root, why) && read_suite(root, self, why);
    cJSON_Delete(root);
    if (!ok)
        suite_free(self);
    return ok;
}

/* A built-in suite hides a file of the same name; "./quick" names the file. */
static bool find_text(const char *name, char **text, failure *why)
{
    text_list names = {0};
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        text_list_take(&names, suite_name_at(i));
    size_t index;
    bool is_built_in =
        text_choose("suite", name, (const char *const *)names.items, names.count, &index, why);
    text_list_free(&names);

    struct stat status;
    if (is_built_in)
        *text = text_copy(built_in[index].text);
    else if (strpbrk(name, "/.") || stat(name, &status) == 0)
        return file_read_text(name, MAX_BYTES, text, why);
    return is_built_in;
}

bool suite_open(const char *name_or_path, suite *self, failure *why)
{
    char *text;
    if (!find_text(name_or_path, &text, why))
        return false;
    bool ok = suite_parse(text, self, why) || fail_at(why, "%s", name_or_path);
    if (ok)
        self->path = text_copy(name_or_path);
    free(text);
    return ok;
}

void suite_free(suite *self)
{
    for (size_t i = 0; i < self->count; i++)
        settings_free(&self->runs[i]);
    free(self->runs);
    free(self->description);
    free(self->path);
    *self = (suite){0};
}
