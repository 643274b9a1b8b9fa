#include "harness/load/compiler.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/machine/process.h"

#define COMPILE_SECONDS 120

static const struct {
    const char *file, *text;
} headers[] = {
#include "header.inc"
};

const char *contract_header(void)
{
    return headers[0].text;
}

bool compiler_split(const char *text, const char *source, text_list *words, failure *why)
{
    wordexp_t split;
    if (wordexp(text ? text : "", &split, WRDE_NOCMD) != 0)
        return fail(why, "%s: cannot split '%.200s' into words; check its quotes", source, text);
    for (size_t i = 0; i < split.we_wordc; i++)
        text_list_add(words, split.we_wordv[i]);
    wordfree(&split);
    return true;
}

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* With this, the short form needs no header even for size_t. */
#define PRELUDE "#ifndef __ASSEMBLER__\n#include <stddef.h>\n#endif\n"

/* Without the last two flags, a helper that is not static would not be inlined, and one named
 * `step` would resolve to the C library's. */
#define BUILDING "-shared", "-fPIC", "-fno-semantic-interposition", "-Wl,-Bsymbolic"

/* The most useful line of the compiler's output: one about a full disk, or else the first error. */
static const char *telling_line(const char *printed)
{
    const char *signs[] = {strerror(ENOSPC), strerror(EDQUOT), "cannot run ", "error:", "Error:"};
    const char *line = NULL;
    for (size_t i = 0; !line && i < COUNT_OF(signs); i++)
        line = strstr(printed, signs[i]);
    while (line && line > printed && line[-1] != '\n')
        line--;
    return line;
}

static void add_all(text_list *words, const text_list *more)
{
    for (size_t i = 0; more && i < more->count; i++)
        text_list_add(words, more->items[i]);
}

/* Adds the file under a name that the compiler cannot mistake for an option. */
static void add_file(text_list *words, const compiler *self, const char *path)
{
    const language *own = language_is_header(path) ? self->language : language_of(path);
    text_list_take(words, text_format("-x%s", own && own->as ? own->as : "none"));
    text_list_take(words, text_format("%s%s", strchr("-@", *path) ? "./" : "", path));
}

static void add_reading(text_list *words, const compiler *self)
{
    bool is_fortran = self->language->id == LANGUAGE_FORTRAN;
    text_list_take(words, text_format("-I%s", self->headers));
    text_list_add(words, is_fortran ? "-cpp" : "-Wno-unknown-pragmas");
    text_list_add(words, is_fortran ? "-J" : "-include");
    text_list_add(words, is_fortran ? self->folder : "tbench_prelude.h");
}

/* The files come before the flags, since a library must follow the code that needs it. */
static bool run(const compiler *self, const char *const *files, bool with_flags,
                const char *const *rest, process *child, failure *why)
{
    text_list words = {0};
    add_all(&words, &self->command);
    for (const char *const *file = files; file && *file; file++)
        add_file(&words, self, *file);
    if (with_flags) {
        text_list_add(&words, "-xnone");
        add_all(&words, &self->flags);
        add_all(&words, self->more_flags);
    }
    if (files)
        add_reading(&words, self);
    do
        text_list_add(&words, *rest);
    while (*rest++);

    bool ok = process_start_program(child, words.items, self->folder, why);
    text_list_free(&words);
    double seconds = self->seconds > 0 ? self->seconds : COMPILE_SECONDS;
    if (ok && process_end(child, seconds) == PROCESS_LATE)
        return fail(why, "the compiler took over %.0f s", seconds);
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

bool compiler_open(compiler *self, const language *of, compiler_choices chosen, const char *folder,
                   failure *why)
{
    const char *name = chosen.command ? chosen.command : getenv(of->variable);
    const char *cflags = chosen.cflags ? chosen.cflags : PRESET_CFLAGS;
    *self = (compiler){.language = of,
                       .has_preset_flags = !chosen.cflags && !chosen.flags,
                       .headers = folder,
                       .folder = folder};
    if (!compiler_split(name, chosen.command ? "cc=" : of->variable, &self->command, why) ||
        !compiler_split(cflags, "--cflags", &self->flags, why) ||
        !compiler_split(chosen.flags, "flags=", &self->flags, why))
        return false;
    if (self->command.count == 0)
        text_list_add(&self->command, of->compiler);

    process child;
    failure ignored;
    bool answers = run(self, NULL, false, WORDS("--version"), &child, &ignored);
    const char *version = answers && *child.printed ? child.printed : self->command.items[0];
    self->description = text_format("%.*s %s", (int)strcspn(version, "\n"), version, cflags);
    if (chosen.flags)
        text_append(&self->description, " %s", chosen.flags);

    char *header, *prelude = NULL;
    bool ok = (write_in_folder(self, "tbench.h", contract_header(), &header, why) &&
               write_in_folder(self, "tbench_prelude.h", PRELUDE, &prelude, why)) ||
              fail_at(why, "TMPDIR");
    free(prelude);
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

bool compiler_preprocess(const compiler *self, const char *source, bool keeps_macros,
                         const char *output, failure *why)
{
    process child;
    return run(self, WORDS(source), true,
               WORDS("-w", "-E", "-o", output, keeps_macros ? "-dD" : NULL), &child, why);
}

bool compiler_build(const compiler *self, const text_list *files, const char *object,
                    char **printed, failure *why)
{
    text_list given = {0}, rest = {0};
    for (const char *const *word = WORDS(BUILDING, "-o", object, "-lm"); *word; word++)
        text_list_add(&rest, *word);
    for (size_t i = 0; i < files->count; i++) {
        const language *own = language_of(files->items[i]);
        if (own && own->runtime && own != self->language)
            text_list_add(&rest, own->runtime);
        const char *path = files->items[i], *slash = strrchr(path, '/');
        if (slash && strstr(slash, ".so")) /* the loader may look for it by name */
            text_list_take(&rest, text_format("-Wl,-rpath,%.*s/", (int)(slash - path), path));
    }
    add_all(&given, files);
    text_list_add(&given, NULL);
    text_list_add(&rest, NULL);

    process child = {0};
    bool ok = run(self, (const char *const *)given.items, true, (const char *const *)rest.items,
                  &child, why);
    *printed = text_copy(child.printed);
    text_list_free(&rest);
    text_list_free(&given);
    return ok;
}

bool compiler_explain(const compiler *self, const char *source, const char *stem, failure *why)
{
    bool is_clang = strstr(self->description, "clang");
    char *assembly = text_format("%s.s", stem), *remarks = text_format("%s.remarks", stem);
    char *option = text_format(
        is_clang ? "-foptimization-record-file=%s" : "-fopt-info-vec-optimized-missed=%s", remarks);
    process child;
    unlink(remarks); /* gcc would append */
    bool ok =
        run(self, WORDS(source), true,
            WORDS("-fPIC", "-fno-semantic-interposition", "-fno-lto", "-w", "-S", "-o", assembly,
                  option, is_clang ? "-foptimization-record-passes=vectorize" : NULL),
            &child, why);
    free(option);
    free(remarks);
    free(assembly);
    return ok;
}

static bool build_text(const compiler *self, const char *name, const char *text, bool with_flags,
                       const char *const *options, failure *why)
{
    process child;
    char *source;
    bool ok = write_in_folder(self, name, text, &source, why) &&
              run(self, WORDS(source), with_flags, options, &child, why);
    free(source);
    return ok;
}

bool compiler_build_text(const compiler *self, const char *text, const char *object, failure *why)
{
    return build_text(self, "own.c", text, false, WORDS(BUILDING, "-w", "-o", object, "-lm"), why);
}

bool compiler_build_expanded(const compiler *self, const char *text, const char *object,
                             failure *why)
{
    return build_text(self, "own.i", text, true,
                      WORDS(BUILDING, "-w", "-fno-fast-math", "-o", object, "-lm"), why);
}

bool compiler_check(const compiler *self, const char *source, failure *why)
{
    process child;
    bool ok = run(self, WORDS(source), true,
                  WORDS("-Wno-unused-command-line-argument", "-fsyntax-only"), &child, why);
    if (ok)
        fputs(child.printed, stderr);
    return ok;
}

/* Compiles the source with a text of tbench's own after it. */
static bool run_with_sequel(const compiler *self, const char *source, const char *text,
                            const char *const *options, failure *why)
{
    char *whole = realpath(source, NULL);
    const char *words[32] = {"-include", whole}, **end = words + 2;
    while (*options)
        *end++ = *options++;
    const char *name = self->language->id == LANGUAGE_CXX ? "own.cpp" : "own.c";
    bool ok = (whole || fail(why, "%s: %s", source, strerror(errno))) &&
              build_text(self, name, text, true, words, why);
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

bool compiler_is_broken(const compiler *self, failure *why)
{
    if (strstr(why->text, strerror(ENOSPC)) || strstr(why->text, strerror(EDQUOT))) {
        failure_prefix(why, "TMPDIR has no room to compile in");
        return true;
    }
    const language *own = self->language;
    bool is_fortran = own->id == LANGUAGE_FORTRAN;
    compiler plain = *self;
    plain.more_flags = NULL;
    failure control;
    char *object = text_format("%s/.control.so", self->folder);
    bool works = build_text(&plain, is_fortran ? "control.f90" : "control.c",
                            is_fortran ? "end\n" : "#include \"tbench.h\"\n",
                            self->has_preset_flags, WORDS(BUILDING, "-o", object), &control);
    free(object);
    if (!works)
        failure_set(why, "the %s compiler, %.80s, does not work here (see $%s): %.800s",
                    own->runtime ? own->name : "C", self->command.items[0], own->variable,
                    control.text);
    return !works;
}
