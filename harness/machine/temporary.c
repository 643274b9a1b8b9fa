#include "harness/machine/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/text.h"

/* perf sets this variable for the program that it runs. It reads symbols only after the run, so the
 * .so files must then be kept. */
static bool is_profiled(void)
{
    return getenv("PERF_BUILDID_DIR");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    if (!is_profiled() || !text_ends_with(path, ".so"))
        remove(path);
    return 0;
}

static void remove_tree(const char *path)
{
    nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* The janitor: waits for the pipe to close, and then removes the folder. It calls setsid so that
 * signals to tbench's job miss it, and closes inherited files so that no reader of tbench's output
 * waits for it. */
static _Noreturn void keep_watch(const char *path, int lifeline)
{
    enum { FEW_DESCRIPTORS = 256, DYING_MICROSECONDS = 50000 };
    setsid();
    prctl(PR_SET_NAME, "janitor"); /* which `pkill tbench` spares */
    for (int descriptor = 0; descriptor < FEW_DESCRIPTORS; descriptor++)
        if (descriptor != lifeline)
            close(descriptor);
    char nothing;
    while (read(lifeline, &nothing, 1) < 0 && errno == EINTR)
        continue;
    usleep(DYING_MICROSECONDS); /* for a compiler that is still writing there */
    remove_tree(path);
    _exit(EXIT_SUCCESS);
}

/* If no janitor can be started, temporary_remove still removes the folder on a normal exit. */
static void start_janitor(temporary_folder *self)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    self->janitor = fork();
    if (self->janitor == 0) {
        close(ends[1]);
        keep_watch(self->path, ends[0]);
    }
    close(ends[0]);
    self->lifeline = ends[1];
}

bool temporary_make(temporary_folder *self, const char *parent, failure *why)
{
    char *name = text_format("%s/tbench-XXXXXX", parent);
    *self = (temporary_folder){.path = mkdtemp(name) ? realpath(name, NULL) : NULL};
    bool ok = self->path || fail(why, "cannot make %s: %s (see TMPDIR)", name, strerror(errno));
    free(name);
    if (self->path)
        start_janitor(self);
    return ok;
}

void temporary_remove(temporary_folder *self)
{
    if (self->path)
        remove_tree(self->path);
    if (self->janitor > 0) {
        kill(self->janitor, SIGKILL);
        waitpid(self->janitor, NULL, 0);
    }
    if (self->janitor != 0)
        close(self->lifeline);
    free(self->path);
    *self = (temporary_folder){0};
}
