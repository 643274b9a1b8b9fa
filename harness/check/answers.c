#include "harness/check/answers.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* Closes the file. */
static answers *map(int file, size_t bytes, int protection, failure *why)
{
    void *start = file < 0 ? MAP_FAILED : mmap(NULL, bytes, protection, MAP_SHARED, file, 0);
    if (start == MAP_FAILED)
        failure_set(why, "cannot keep the definition's answers in TMPDIR: %s", strerror(errno));
    close(file);
    return start == MAP_FAILED ? NULL : start;
}

answers *answers_create(const char *path, const problem *of, unsigned count, failure *why)
{
    size_t elements = 0;
    for (size_t i = 0; i < problem_outputs(of); i++)
        elements += (size_t)shape_elements(&problem_output(of)[i].stored);
    size_t bytes = sizeof(answers) + count * elements * sizeof(expectation);

    /* Reserve the blocks now: on a full disk, a later write through the mapping would crash. */
    int file = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    int error = file < 0 ? 0 : posix_fallocate(file, 0, (off_t)bytes);
    if (error) {
        close(file);
        file = -1;
        errno = error;
    }
    answers *self = map(file, bytes, PROT_READ | PROT_WRITE, why);
    if (self)
        *self = (answers){.bytes = bytes, .elements = elements, .count = count};
    return self;
}

answers *answers_open(const char *path, failure *why)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    return map(file, file < 0 ? 0 : (size_t)lseek(file, 0, SEEK_END), PROT_READ, why);
}

void answers_close(answers *self)
{
    if (self)
        munmap(self, self->bytes);
}

dataset answers_data(const answers *self, unsigned set)
{
    dataset data = self->sets[set];
    data.answers = answers_of_set(self, set);
    return data;
}

static void judge_integers(const expectation *values, judge *verdict)
{
    tb_dtype dtype = verdict->output.tensor->dtype;
    size_t elements = tb_elements(verdict->output.tensor), spare = 1 + elements / 1000;
    for (const expectation *each = values; each < values + elements; each++) {
        long double expected = dtype_load_exactly(dtype, &each->bits);
        bool is_rare = each->bound == RARELY_OFF_BY_ONE;
        judge_next_whole(verdict, expected, is_rare ? spare > 0 : each->bound);
        spare -=
            is_rare && spare > 0 && dtype_load_exactly(dtype, verdict->output.element) != expected;
    }
}

void answers_judge(const expectation *values, size_t outputs, judge *verdicts)
{
    for (judge *verdict = verdicts; verdict < verdicts + outputs; verdict++) {
        size_t elements = tb_elements(verdict->output.tensor);
        if (!values) {
            verdict->passed_over = elements;
            continue;
        }
        if (dtype_is_float(verdict->output.tensor->dtype))
            for (size_t i = 0; i < elements; i++)
                judge_next(verdict, values[i].expected, values[i].bound);
        else
            judge_integers(values, verdict);
        values += elements;
    }
}
