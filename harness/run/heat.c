#include "harness/run/heat.h"

#include <stdlib.h>

#include "harness/run/signals.h"

void heat_set_problem(heat *self, const char *text)
{
    problem parsed;
    failure why;
    if (!problem_parse(text, &parsed, &why))
        abort();
    problem_free(&self->problem);
    self->problem = parsed;
}

heat heat_aside(const heat *of, const char *text)
{
    heat aside = *of;
    aside.problem = (problem){0};
    aside.is_aside = true;
    heat_set_problem(&aside, text);
    return aside;
}

bool run_is_cut_short(const mishaps *so_far)
{
    return signals_interrupted() || *so_far->fault.text;
}
