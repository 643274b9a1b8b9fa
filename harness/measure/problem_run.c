#include "harness/measure/problem_run.h"

#include <stdlib.h>

#include "harness/machine/signals.h"
#include "harness/problem/spelling.h"

void problem_run_set_problem(problem_run *self, const char *text)
{
    problem parsed;
    failure why;
    if (!problem_parse(text, &parsed, &why))
        abort();
    problem_free(&self->problem);
    self->problem = parsed;
}

problem_run problem_run_aside(const problem_run *of, const char *text)
{
    problem_run aside = *of;
    aside.problem = (problem){0};
    aside.is_aside = true;
    problem_run_set_problem(&aside, text);
    return aside;
}

bool run_is_cut_short(const mishaps *so_far)
{
    return signals_interrupted() || *so_far->fault.text;
}
