#include "harness/run/foresee.h"

#include "harness/machine/affinity.h"
#include "harness/measure/measurement.h"

/* A device variant is loaded but not prepared: that would warm the driver's cache, and make the
 * setup time that is measured later too short. */
static bool is_idle(const job *in, const candidate *who, failure *why)
{
    mishaps unheeded = {0};
    problem_run aside = {.method = &in->method, .is_aside = true, .mishaps = &unheeded};
    worker_handle *worker = NULL;
    result_status status = STATUS_UNSUPPORTED;
    for (size_t i = 0; status == STATUS_UNSUPPORTED && i < in->problems.count; i++) {
        problem_run_set_problem(&aside, in->problems.items[i].text);
        measurement own = measurement_for(who, &aside);
        own.worker = worker;
        if ((worker || measurement_launch(&own, affinity_current_cpu(), false)) &&
            !who->variant->traits.is_on_device)
            measurement_open(&own);
        status = own.status;
        if (i == 0 && own.reason)
            failure_set(why, "%s is %s: %s", who->variant->name, status_name(status), own.reason);
        worker = own.worker;
        own.worker = NULL;
        measurement_free(&own);
    }
    worker_end(worker);
    problem_free(&aside.problem);
    return status >= STATUS_UNSUPPORTED;
}

bool foresee_idleness(const job *in, const variant_info *variant, failure *why)
{
    for (const candidate *who = in->candidates; who < in->candidates + in->candidate_count; who++)
        if (strcmp(who->variant->name, variant->name) == 0 && !is_idle(in, who, why))
            return false;
    return true;
}
