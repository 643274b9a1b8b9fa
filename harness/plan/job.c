#include "harness/plan/job.h"

#include <stdlib.h>

void job_free(job *self)
{
    for (size_t i = 0; i < self->candidate_count; i++)
        candidate_free(&self->candidates[i]);
    for (size_t i = 0; i < self->variant_count; i++)
        variant_free(&self->variants[i]);
    settings_free(&self->params);
    free(self->candidates);
    free(self->variants);
    free(self->method.baseline);
    free(self->method.battery_arguments);
    text_list_free(&self->method.inputs);
    problem_list_free(&self->method.edge_cases);
    problem_list_free(&self->problems);
}
