#include "harness/load/kernel_source.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/file.h"
#include "harness/base/memory.h"

enum { SUBMISSION_COMPILE_SECONDS = 30 };

/* ---- From the options ---- */

static const language *language_by_keys(const kernel_source *self)
{
    const char *cc = keys_get(&self->stated, "cc");
    if (!language_is_header(self->path) || !keys_get(&self->stated, "call"))
        return language_of(self->path);
    bool is_c = text_ends_with(self->path, ".h") && !(cc && strstr(cc, "++"));
    return language_for(is_c ? LANGUAGE_C : LANGUAGE_CXX);
}

static bool add_file(source_list *list, const settings *options, const char *given,
                     const char *text, failure *why)
{
    list->items = grow(list->items, list->count, sizeof *list->items);
    kernel_source *self = &list->items[list->count++];
    self->given = text_copy(given);
    self->text = text_copy(text);
    self->packed = settings_get(options, "packed");
    settings own = {0};
    struct stat status;
    bool ok = keys_split_kernel(text, &self->path, &own, why) &&
              ((stat(self->path, &status) == 0 && access(self->path, R_OK) == 0) ||
               fail(why, "%s", strerror(errno)));
    keys_take_options(&self->stated, options);
    settings_override(&self->stated, &own);
    settings_free(&own);
    ok = ok &&
         ((S_ISREG(status.st_mode) && (self->language = language_by_keys(self))) ||
          fail(why, "a kernel is a file that ends in " KERNEL_SUFFIXES ", or a header with call="));
    return ok;
}

static bool add_kernel(source_list *list, const settings *options, const char *given,
                       const char *text, failure *why)
{
    return add_file(list, options, given, text, why) ||
           fail_at(why, "--kernel %s", list->items[list->count - 1].path);
}

/* Headers are left out, though one may be named as a kernel. */
static int is_kernel(const struct dirent *file)
{
    const char *name = file->d_name;
    return *name != '.' && file->d_type != DT_DIR && language_of(name) &&
           !text_ends_with(name, ".hpp") && !text_ends_with(name, ".cuh");
}

/* The keys after a folder's name are for each of its files. */
static bool add_given(source_list *list, const settings *options, const char *given, failure *why)
{
    char *folder;
    settings keys = {0};
    struct dirent **files = NULL;
    int count = keys_split_kernel(given, &folder, &keys, why)
                    ? scandir(folder, &files, is_kernel, versionsort)
                    : -1;
    bool ok =
        count < 0
            ? add_kernel(list, options, given, given, why)
            : count > 0 || fail(why, "--kernel %s: no file there ends in " KERNEL_SUFFIXES, folder);
    for (int i = 0; i < count; i++) {
        const char *quote = keys.count ? "\"" : "";
        char *text = text_format("%s%s%s%s%s", quote, folder,
                                 text_ends_with(folder, "/") ? "" : "/", files[i]->d_name, quote);
        for (size_t j = 0; j < keys.count; j++) {
            const char *value = settings_get(&keys, keys.items[j].key);
            text_append(&text, strchr(value, '"') ? " %s='%s'" : " %s=\"%s\"", keys.items[j].key,
                        value);
        }
        ok = ok && add_kernel(list, options, given, text, why);
        free(text);
        free(files[i]);
    }
    free(files);
    free(folder);
    settings_free(&keys);
    return ok;
}

static void add_submission(source_list *list, const settings *options, const char *given)
{
    failure why;
    bool ok = add_file(list, options, given, given, &why);
    kernel_source *self = &list->items[list->count - 1];
    self->is_submission = true;
    self->flaw = ok ? NULL : text_copy(why.text);
    self->language = ok ? self->language : language_for(LANGUAGE_C);
}

bool kernel_sources_list(const settings *options, bool are_submissions, source_list *list,
                         failure *why)
{
    const text_list *texts = settings_all(options, "kernel");
    for (size_t i = 0; i < texts->count; i++)
        if (are_submissions)
            add_submission(list, options, texts->items[i]);
        else if (!add_given(list, options, texts->items[i], why))
            return false;
    return true;
}

void kernel_sources_free(source_list *list)
{
    for (kernel_source *each = list->items; each && each < list->items + list->count; each++) {
        free(each->given);
        free(each->text);
        free(each->path);
        free(each->flaw);
        settings_free(&each->stated);
        source_survey_free(&each->survey);
        compiler_close(&each->compiler);
        text_list_free(&each->with);
        text_list_free(&each->device_flags);
    }
    free(list->items);
    *list = (source_list){0};
}

/* ---- Surveying ---- */

static bool starts_with(const char *line, const char *start)
{
    return strncmp(line, start, strlen(start)) == 0;
}

/* A macro that starts with an underscore is the system's. */
static void scan(const char *path, bool is_expanded, source_survey *found)
{
    size_t room = 0, length;
    FILE *source = fopen(path, "re"), *macros = allocated(open_memstream(&found->macros, &length));
    char *line = NULL;
    while (source && getline(&line, &room, source) > 0) {
        bool is_macro = starts_with(line, "#define ") || starts_with(line, "#undef ");
        if (is_expanded && is_macro && strchr(line, ' ')[1] != '_')
            fputs(line, macros);
        found->has_full_form |=
            !is_macro && strstr(line, "tb_register(") && !strstr(line, "int contract");
        found->uses_openmp |=
            starts_with(line, "#pragma omp parallel") || strcasestr(line, "!$omp parallel");
        found->uses_intrinsics |= strstr(line, "intrin.h") != NULL;
    }
    free(line);
    fclose(macros);
    if (source)
        fclose(source);
}

/* Where the preprocessor fails, perhaps for want of a pragma's flags, the source is read as it is.
 */
bool kernel_source_survey(const kernel_source *self, const compiler *cc, source_survey *found,
                          failure *why)
{
    source_survey_free(found);
    bool ok = true;
    if (self->language->id == LANGUAGE_OBJECT) {
        found->macros = text_copy("");
    } else {
        char *expanded = text_format("%s/expanded.i", cc->folder);
        failure shows_on_building;
        bool is_expanded =
            compiler_preprocess(cc, self->path, true, expanded, &shows_on_building) &&
            access(expanded, F_OK) == 0;
        ok = keys_read_pragmas(is_expanded ? expanded : self->path, &found->keys, why);
        scan(is_expanded ? expanded : self->path, is_expanded, found);
        unlink(expanded);
        free(expanded);
    }
    if (self->is_submission)
        keys_drop_liberties(&found->keys, &found->ignored);
    found->has_pragmas = found->keys.count > 0;
    settings_override(&found->keys, &self->stated);
    return ok;
}

void source_survey_free(source_survey *self)
{
    settings_free(&self->keys);
    settings_free(&self->ignored);
    free(self->macros);
    *self = (source_survey){0};
}

/* ---- Opening ---- */

/* A name may be a pattern. It is looked for from here, and then beside the kernel. */
static bool add_companions(kernel_source *self, const char *name, failure *why)
{
    char *beside = file_beside(self->path, name);
    glob_t found = {0};
    bool ok = glob(name, 0, NULL, &found) == 0 || glob(beside, 0, NULL, &found) == 0 ||
              fail(why, "with=%s: there is no such file", name);
    for (size_t i = 0; ok && i < found.gl_pathc; i++) {
        char *whole = realpath(found.gl_pathv[i], NULL);
        if (whole && !file_is_same(whole, self->path))
            text_list_add(&self->with, whole);
        free(whole);
    }
    globfree(&found);
    free(beside);
    return ok;
}

static bool find_companions(kernel_source *self, const char *list, failure *why)
{
    text_list names = text_split(list ? list : "", list && access(list, F_OK) == 0 ? "" : ", ");
    bool ok = true;
    text_list_free(&self->with);
    for (size_t i = 0; ok && i < names.count; i++)
        ok = !*names.items[i] || add_companions(self, names.items[i], why);
    text_list_free(&names);
    return ok;
}

/* NVRTC has none of the host's headers. The adapter declares what a kernel takes from these. */
#define HOST_HEADERS                                                                               \
    "algorithm assert.h cassert cfloat climits cmath cstddef cstdint cstdio cstdlib cublas_v2.h "  \
    "cuda.h cuda_runtime.h device_launch_parameters.h float.h iostream limits.h math.h stddef.h "  \
    "stdint.h stdio.h stdlib.h"
/* NVRTC finds these in its toolkit. The host's preprocessor only has to get past them. */
#define TOOLKIT_HEADERS                                                                            \
    "cooperative_groups.h cooperative_groups/memcpy_async.h cooperative_groups/reduce.h "          \
    "cuda/barrier cuda/pipeline cuda_bf16.h cuda_fp16.h cuda_fp8.h cuda_pipeline.h mma.h"

/* Writes an empty header for each name, and adds their folder to the flags. */
static bool add_empty_headers(const kernel_source *self, const char *folder, const char *list,
                              text_list *flags, failure *why)
{
    text_list names = text_split(list, " ");
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++) {
        char *path = text_format("%s/%s/%s", self->compiler.headers, folder, names.items[i]);
        char *parent = file_beside(path, "");
        ok = file_make_folder(parent, why) && file_replace_text(path, "", why);
        free(parent);
        free(path);
    }
    text_list_take(flags, text_format("-I%s/%s", self->compiler.headers, folder));
    text_list_free(&names);
    return ok;
}

/* The host's compiler only preprocesses a device's source, so it gets only the flags for that. */
static bool set_device_flags(kernel_source *self, const char *given, failure *why)
{
    text_list *flags = &self->device_flags, *own = &self->compiler.flags;
    text_list_free(flags);
    bool ok = true;
    if (self->language->id == LANGUAGE_CUDA) {
        ok = add_empty_headers(self, "host", HOST_HEADERS, flags, why) &&
             add_empty_headers(self, "toolkit", TOOLKIT_HEADERS, own, why);
        text_list_add(flags, "-default-device");
    }
    ok = ok && compiler_split(given, "flags=", flags, why);
    char *whole = allocated(realpath(self->path, NULL));
    text_list_take(flags, text_format("-I%.*s", (int)(strrchr(whole, '/') - whole) + 1, whole));
    free(whole);
    for (size_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i];
        if (starts_with(flag, "-D") || starts_with(flag, "-I") || *flag != '-')
            text_list_add(own, flag);
    }
    const char *predefined = self->language->id == LANGUAGE_CUDA
                                 ? "-D__CUDACC__"
                                 : "-D__OPENCL_VERSION__=120 -Dcl_khr_fp64";
    ok = ok && compiler_split(predefined, "", own, why);
    for (size_t i = 0; i < self->with.count; i++) {
        text_list_add(own, "-include");
        text_list_add(own, self->with.items[i]);
    }
    return ok;
}

static bool open_with(kernel_source *self, const settings *keys, const char *cflags,
                      const text_list *defines, const char *folder, failure *why)
{
    bool on_device = self->language->device_api;
    compiler_choices chosen = {keys_get(keys, "cc"), cflags, keys_get(keys, "flags")};
    compiler_close(&self->compiler);
    if (!find_companions(self, keys_get(keys, "with"), why) ||
        !compiler_open(&self->compiler, self->language,
                       on_device ? (compiler_choices){.cflags = ""} : chosen, folder, why) ||
        (on_device && !set_device_flags(self, chosen.flags, why)))
        return false;
    self->compiler.seconds = self->is_submission ? SUBMISSION_COMPILE_SECONDS : 0;
    compiler defined = self->compiler;
    defined.more_flags = defines;
    return kernel_source_survey(self, &defined, &self->survey, why);
}

bool kernel_source_open(kernel_source *self, const char *cflags, const text_list *defines,
                        const char *folder, failure *why)
{
    if (!folder)
        return kernel_source_survey(self, &self->compiler, &self->survey, why);
    if (!open_with(self, &self->stated, cflags, defines, folder, why))
        return false;
    if (!self->survey.has_pragmas)
        return true;
    /* The pragmas may choose another compiler, flags or files. */
    settings all = {0};
    settings_override(&all, &self->survey.keys);
    bool may_differ = keys_get(&all, "cc") || keys_get(&all, "flags") || keys_get(&all, "with");
    bool ok = !may_differ || open_with(self, &all, cflags, defines, folder, why);
    settings_free(&all);
    return ok;
}
