/* add, which takes 2 ms a call, and suspends tbench for 0.8 s while it is timed, as Ctrl-Z would.
 * The third worker does only timing. After its first few calls, warm-up calls and timed ones
 * alternate, so one of two calls in a row is timed. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static long count_worker(void)
{
    FILE *workers = fopen("workers", "a");
    fputc('.', workers);
    long count = ftell(workers);
    fclose(workers);
    return count;
}

void add(size_t n, const float *x, const float *y, float *out)
{
    static long worker, call;
    if (++call == 1)
        worker = count_worker();
    if (worker == 3 && (call == 6 || call == 7)) {
        fclose(fopen("suspended", "w"));
        kill(getppid(), SIGSTOP);
        usleep(800000);
        kill(getppid(), SIGCONT);
    }
    usleep(2000);
    for (size_t i = 0; i < n; i++)
        out[i] = x[i] + y[i];
}
