#include "cli/outputs.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/plan/shard.h"
#include "harness/run/describe.h"

static bool wants_colour(void)
{
    const char *veto = getenv("NO_COLOR"), *kind = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(veto && *veto) && !(kind && text_equal(kind, "dumb"));
}

terminal outputs_terminal(void)
{
    struct winsize window = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
    const char *given = getenv("COLUMNS");
    uint64_t columns = window.ws_col;
    failure ignored;
    if (given && !text_to_whole(given, 1, UINT16_MAX, &columns, &ignored))
        columns = window.ws_col;
    return (terminal){columns > 0 && columns < FEWEST_COLUMNS ? FEWEST_COLUMNS : columns,
                      wants_colour()};
}

static char *expand(const char *pattern, const settings *options)
{
    size_t rank = 0, ranks;
    failure reported_elsewhere;
    if (settings_get(options, "shard"))
        shard_parse(settings_get(options, "shard"), &rank, &ranks, &reported_elsewhere);
    else
        shard_from_launcher(&rank, &ranks);
    char *host = describe_host(), *number = text_format("%zu", rank);
    char *half = text_replace(pattern, "{host}", host),
         *path = text_replace(half, "{rank}", number);
    free(half);
    free(number);
    free(host);
    return path;
}

static bool check_path(const invocation *call, const char *path, FILE **held, failure *why)
{
    output_format format;
    bool has_winners = text_equal(call->words[1], "tune") || text_equal(call->words[1], "report");
    if (text_ends_with(path, ".h") && !has_winners)
        return fail(why, "-o %s: only tbench tune and tbench report write a header of tuned values",
                    path);
    return output_format_of_path(path, &format, why) && file_check_writable(path, why) &&
           (!file_is_stream(path) || file_hold_stream(path, held, why));
}

bool outputs_spare_inputs(const outputs *self, failure *why)
{
    for (size_t i = 0; i < self->paths.count; i++)
        if (file_was_input(self->paths.items[i]))
            return fail(why, "-o %s would overwrite a file that this command reads",
                        self->paths.items[i]);
    return true;
}

bool outputs_open(const invocation *call, outputs *self, failure *why)
{
    *self = (outputs){.format = FORMAT_TABLE, .terminal = outputs_terminal()};
    const char *name = settings_get(&call->options, "format");
    if (name && !output_format_named(name, &self->format, why))
        return fail_at(why, "--format");
    if (settings_get(&call->options, "json")) {
        if (name && self->format != FORMAT_JSON)
            return fail(why, "--json and --format %s disagree", name);
        self->format = FORMAT_JSON;
    }

    const text_list *patterns = settings_all(&call->options, "output");
    self->held = patterns->count ? allocate(patterns->count, sizeof(FILE *)) : NULL;
    for (size_t i = 0; i < patterns->count; i++) {
        text_list_take(&self->paths, expand(patterns->items[i], &call->options));
        if (!check_path(call, self->paths.items[i], &self->held[i], why)) {
            outputs_free(self);
            return false;
        }
    }
    return true;
}

bool outputs_save(const outputs *self, const output_content *content, failure *why)
{
    bool ok = true;
    for (size_t i = 0; i < self->paths.count; i++)
        ok &= output_save(self->paths.items[i], content, why);
    return ok;
}

void outputs_print(const outputs *self, const output_content *content)
{
    output_content shown = *content;
    shown.terminal = self->terminal;
    output_write(stdout, self->format, &shown);
}

bool outputs_flush(failure *why)
{
    bool ok = (fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE ||
              fail(why, "cannot write to standard output: %s", strerror(errno));
    clearerr(stdout);
    return ok;
}

void outputs_free(outputs *self)
{
    for (size_t i = 0; i < self->paths.count; i++)
        if (self->held[i])
            fclose(self->held[i]);
    free(self->held);
    self->held = NULL;
    text_list_free(&self->paths);
}
