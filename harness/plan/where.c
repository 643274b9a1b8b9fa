#include "harness/plan/where.h"

#include <ctype.h>
#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"

enum { MAX_NAMES = 64 };

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

static void list_names(const char *text, text_list *names)
{
    text_list keywords =
        text_split("true false char short int long unsigned float double size_t", " ");
    for (const char *end; *text; text = end + (end == text)) {
        for (end = text; is_in_word(*end);)
            end++;
        char *word = text_format("%.*s", (int)(end - text), text);
        bool is_called = end[strspn(end, " ")] == '(';
        if (*word && !isdigit((unsigned char)*word) && !is_called &&
            !text_list_has(&keywords, word) && !text_list_has(names, word))
            text_list_add(names, word);
        free(word);
    }
    text_list_free(&keywords);
}

bool where_add(where_filter *self, const char *expression, const compiler *cc, failure *why)
{
    self->clauses = grow(self->clauses, self->count, sizeof *self->clauses);
    where_clause *added = &self->clauses[self->count++];
    char *source = text_copy("#include <stdbool.h>\nint tb_holds(const long *tb_values) {\n");
    char *object = text_format("%s/where%zu.so", cc->folder, self->count);
    list_names(expression, &added->names);
    for (size_t i = 0; i < added->names.count; i++)
        text_append(&source, "const long %s = tb_values[%zu];\n", added->names.items[i], i);
    text_append(&source, "#line 1 \"expression\"\nreturn (%s) != 0; }\n", expression);

    void *library = NULL;
    bool ok = (added->names.count <= MAX_NAMES ||
               fail(why, "more than the limit of %d names", MAX_NAMES)) &&
              compiler_build_text(cc, source, object, why) &&
              ((library = dlopen(object, RTLD_NOW | RTLD_LOCAL)) || fail(why, "%s", dlerror()));
    void *address = ok ? dlsym(library, "tb_holds") : NULL;
    memcpy(&added->holds, &address, sizeof address);
    free(object);
    free(source);
    return ok ||
           fail_at(why, "--where '%.200s' is no C expression over the swept names", expression);
}

void where_free(where_filter *self)
{
    for (size_t i = 0; i < self->count; i++)
        text_list_free(&self->clauses[i].names);
    free(self->clauses);
}

static sigjmp_buf after_division;

static void on_division(int number)
{
    (void)number;
    siglongjmp(after_division, 1);
}

static bool evaluate(const where_clause *self, const long *values)
{
    struct sigaction earlier;
    sigaction(SIGFPE, &(struct sigaction){.sa_handler = on_division, .sa_flags = SA_NODEFER},
              &earlier);
    volatile bool holds = false;
    if (sigsetjmp(after_division, 0) == 0)
        holds = self->holds(values);
    sigaction(SIGFPE, &earlier, NULL);
    return holds;
}

static bool keeps(const where_clause *self, const settings *values)
{
    long numbers[MAX_NAMES];
    for (size_t i = 0; i < self->names.count; i++) {
        const char *text = settings_get(values, self->names.items[i]);
        if (!text)
            return true;
        numbers[i] = strtol(text, NULL, 0);
    }
    return evaluate(self, numbers);
}

bool where_keeps(const where_filter *self, const settings *values)
{
    for (size_t i = 0; i < self->count; i++)
        if (!keeps(&self->clauses[i], values))
            return false;
    return true;
}
