#include "harness/load/compiler.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <wordexp.h>

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/machine/process.h"

enum { COMPILE_SECONDS = 120 };

static const struct {
    const char *file, *text;
} headers[] = {
#include "header.inc"
};

const char *contract_header(void)
{
    return headers[0].text;
}

/* Splits as a shell would, but runs no command. */
static bool add_words(text_list *words, const char *source, const char *text, failure *why)
{
    wordexp_t split;
    if (wordexp(text, &split, WRDE_NOCMD) != 0)
        return fail(why, "%s: cannot split '%.200s' into words; see to its quotes", source, text);
    for (size_t i = 0; i < split.we_wordc; i++)
        text_list_add(words, split.we_wordv[i]);
    wordfree(&split);
    return true;
}

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* With stddef.h, the short form needs no header even for size_t. */
#define READING(self) "-I", (self)->folder, "-include", "stddef.h", "-Wno-unknown-pragmas"

/* Without the two that bind, a helper that is not static would not be inlined, and one named `step`
 * would be the C library's. */
#define BUILDING "-shared", "-fPIC", "-fno-semantic-interposition", "-Wl,-Bsymbolic"

/* The line that tells most: one about a full disk, or else the first error. */
static const char *telling_line(const char *printed)
{
    const char *signs[] = {strerror(ENOSPC), strerror(EDQUOT), "cannot run ", "error:"};
    const char *line = NULL;
    for (size_t i = 0; !line && i < COUNT_OF(signs); i++)
        line = strstr(printed, signs[i]);
    while (line && line > printed && line[-1] != '\n')
        line--;
    return line;
}

static bool run(const compiler *self, bool with_flags, const char *const *rest, process *child,
                failure *why)
{
    text_list words = {0};
    for (size_t i = 0; i < self->command.count; i++)
        text_list_add(&words, self->command.items[i]);
    for (size_t i = 0; with_flags && i < self->flags.count; i++)
        text_list_add(&words, self->flags.items[i]);
    do
        text_list_add(&words, *rest);
    while (*rest++);

    bool ok = process_start_program(child, words.items, why);
    text_list_free(&words);
    if (ok && process_end(child, COMPILE_SECONDS) == PROCESS_LATE)
        return fail(why, "the compiler took over %d s", COMPILE_SECONDS);
    if (!ok || child->wait_status == 0)
        return ok;
    const char *line = telling_line(child->printed);
    if (line)
        return fail(why, "%.*s", (int)strcspn(line, "\n"), line);
    process_describe_end(child, why);
    return fail_at(why, "the compiler");
}

static bool write_in_folder(const compiler *self, const char *name, const char *text, char **path,
                            failure *why)
{
    *path = text_format("%s/%s", self->folder, name);
    return file_replace_text(*path, text, why);
}

bool compiler_open(compiler *self, const char *cflags, const char *folder, failure *why)
{
    const char *name = getenv("CC");
    *self = (compiler){.folder = folder, .has_preset_flags = !cflags};
    cflags = cflags ? cflags : PRESET_CFLAGS;
    if (!add_words(&self->command, "CC", name ? name : "", why) ||
        !add_words(&self->flags, "--cflags", cflags, why))
        return false;
    if (self->command.count == 0)
        text_list_add(&self->command, "cc");

    process child;
    failure ignored;
    bool answers = run(self, false, WORDS("--version"), &child, &ignored);
    const char *version = answers && *child.printed ? child.printed : self->command.items[0];
    self->description = text_format("%.*s %s", (int)strcspn(version, "\n"), version, cflags);

    char *header;
    bool ok = write_in_folder(self, "tbench.h", contract_header(), &header, why) ||
              fail_at(why, "TMPDIR");
    free(header);
    return ok;
}

void compiler_close(compiler *self)
{
    text_list_free(&self->command);
    text_list_free(&self->flags);
    free(self->description);
    *self = (compiler){0};
}

/* A name that the compiler cannot take for an option. */
static char *as_operand(const char *path)
{
    return text_format("%s%s", strchr("-@", *path) ? "./" : "", path);
}

bool compiler_preprocess(const compiler *self, const char *source, const char *output, failure *why)
{
    process child;
    char *file = as_operand(source);
    bool ok =
        run(self, true, WORDS(READING(self), "-w", "-E", "-o", output, "-xc", file), &child, why);
    free(file);
    return ok;
}

bool compiler_build(const compiler *self, const char *source, const char *object, failure *why)
{
    process child;
    char *file = as_operand(source);
    bool ok =
        run(self, true, WORDS(BUILDING, READING(self), "-o", object, "-xc", file, "-xnone", "-lm"),
            &child, why);
    fputs(child.printed, stderr);
    free(file);
    return ok;
}

static bool build_text(const compiler *self, bool with_flags, const char *text, const char *object,
                       failure *why)
{
    process child;
    char *source;
    bool ok = write_in_folder(self, "own.c", text, &source, why) &&
              run(self, with_flags, WORDS(BUILDING, READING(self), "-o", object, source, "-lm"),
                  &child, why);
    free(source);
    return ok;
}

bool compiler_build_text(const compiler *self, const char *text, const char *object, failure *why)
{
    return build_text(self, false, text, object, why);
}

bool compiler_check(const compiler *self, const char *source, failure *why)
{
    process child;
    char *file = as_operand(source);
    bool ok =
        run(self, true,
            WORDS(READING(self), "-Wno-unused-command-line-argument", "-fsyntax-only", "-xc", file),
            &child, why);
    if (ok)
        fputs(child.printed, stderr);
    free(file);
    return ok;
}

/* Compiles the source with a text of tbench's own after it. */
static bool run_with_sequel(const compiler *self, const char *source, const char *text,
                            const char *const *options, failure *why)
{
    process child;
    char *sequel, *whole = realpath(source, NULL);
    bool ok = write_in_folder(self, "own.c", text, &sequel, why) &&
              (whole || fail(why, "%s: %s", source, strerror(errno)));
    const char *words[32] = {READING(self), "-include", whole, sequel}, **end = words;
    while (*end)
        end++;
    while (*options)
        *end++ = *options++;
    ok = ok && run(self, true, words, &child, why);
    free(sequel);
    free(whole);
    return ok;
}

bool compiler_build_sequel(const compiler *self, const char *source, const char *text,
                           const char *object, failure *why)
{
    return run_with_sequel(self, source, text, WORDS(BUILDING, "-w", "-o", object, "-lm"), why);
}

bool compiler_accepts(const compiler *self, const char *source, const char *text)
{
    failure why;
    return run_with_sequel(self, source, text,
                           WORDS("-fsyntax-only", "-Wno-error", "-Werror=int-conversion",
                                 "-Werror=incompatible-pointer-types"),
                           &why);
}

bool compiler_build_expanded(const compiler *self, const char *text, const char *object,
                             failure *why)
{
    process child;
    char *source;
    bool ok = write_in_folder(self, "own.i", text, &source, why) &&
              run(self, true, WORDS(BUILDING, "-w", "-fno-fast-math", "-o", object, source, "-lm"),
                  &child, why);
    free(source);
    return ok;
}

bool compiler_is_broken(const compiler *self, failure *why)
{
    if (strstr(why->text, strerror(ENOSPC)) || strstr(why->text, strerror(EDQUOT))) {
        failure_prefix(why, "TMPDIR has no room to compile in");
        return true;
    }
    failure control;
    char *object = text_format("%s/control.so", self->folder);
    bool works =
        build_text(self, self->has_preset_flags, "#include \"tbench.h\"\n", object, &control);
    free(object);
    if (!works)
        failure_set(why, "the C compiler, %.80s, does not work here (see $CC): %.800s",
                    self->command.items[0], control.text);
    return !works;
}
