#include "harness/machine/limits.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "harness/base/file.h"
#include "harness/base/text.h"

/* NULL if there is no such file. */
static char *read_file(const char *folder, const char *name)
{
    char *path = text_format("%s/%s", folder, name), *text = NULL;
    failure ignored;
    file_read_text(path, 1 << 16, &text, &ignored);
    free(path);
    return text;
}

/* A file's first or second number. No file, "max" and -1 all mean no limit. */
static double read_number(const char *folder, const char *name, int position)
{
    char *text = read_file(folder, name), *rest = text;
    double value = 0;
    for (int i = 0; text && i <= position; i++)
        value = strtod(rest, &rest);
    free(text);
    return value > 0 ? value : INFINITY;
}

/* quota_in and memory_in read the files of both cgroup v1 and v2. */
static double quota_in(const char *folder)
{
    return fmin(read_number(folder, "cpu.max", 0) / read_number(folder, "cpu.max", 1),
                read_number(folder, "cpu.cfs_quota_us", 0) /
                    read_number(folder, "cpu.cfs_period_us", 0));
}

static double memory_in(const char *folder)
{
    return fmin(read_number(folder, "memory.max", 0),
                read_number(folder, "memory.limit_in_bytes", 0));
}

/* The least limit among this process's groups and all their ancestors. */
static double tightest(const char *root, double (*limit_in)(const char *folder))
{
    double least = INFINITY;
    char *groups = read_file(root, "proc/self/cgroup");
    for (char *rest = groups, *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        for (char *slash = line ? strchr(line, '\0') : NULL; slash; slash = strrchr(line, '/')) {
            *slash = '\0';
            char *folder = text_format("%s/sys/fs/cgroup/%s%s", root, controllers, line);
            least = fmin(least, limit_in(folder));
            free(folder);
        }
    }
    free(groups);
    return least;
}

double limit_of_cores(const char *root)
{
    return tightest(root, quota_in);
}

double limit_of_memory(const char *root)
{
    static const char key[] = "MemAvailable:";
    double least = tightest(root, memory_in);

    char *summary = read_file(root, "proc/meminfo");
    const char *line = summary ? strstr(summary, key) : NULL;
    if (line)
        least = fmin(least, 1024 * strtod(line + strlen(key), NULL));
    free(summary);

    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0)
        least = fmin(least, (double)space.rlim_cur);
    return least;
}
