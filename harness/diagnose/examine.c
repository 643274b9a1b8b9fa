#include "harness/diagnose/examine.h"

#include "harness/diagnose/classify.h"
#include "harness/machine/affinity.h"

bool examine(measurement *own, bool in_full)
{
    for (bool has_restarted = false;; has_restarted = true) {
        if (own->worker || measurement_launch(own, affinity_current_cpu(), false))
            (void)(in_full ? measurement_check(own) : measurement_verify(own));
        if (!measurement_has_failed(own))
            return has_restarted;
        measurement_dismiss(own);
        if (!classify(own)) {
            own->finished = !run_is_cut_short(own->run->mishaps); /* if cut short, no verdict */
            return has_restarted;
        }
        measurement_restart(own);
    }
}

void convict_of_caveats(measurement *own)
{
    const caveat *found = measurement_forbidden_caveat(own);
    if (!found || own->status != STATUS_OK || run_is_cut_short(own->run->mishaps))
        return;
    measurement_drop_out(own, STATUS_WRONG, found->detail);
    own->reproduce = text_copy(found->reproduce);
}
