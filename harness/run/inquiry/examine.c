#include "harness/run/inquiry/examine.h"

#include "harness/machine/affinity.h"
#include "harness/run/inquiry/classify.h"

bool examine(entrant *own, bool in_full)
{
    for (bool has_restarted = false;; has_restarted = true) {
        if (own->worker || entrant_launch(own, affinity_current_cpu(), false))
            (void)(in_full ? entrant_check(own) : entrant_verify(own));
        if (!entrant_has_failed(own))
            return has_restarted;
        entrant_dismiss(own);
        if (!classify(own)) {
            own->finished = !run_is_cut_short(own->heat->mishaps); /* or it might be a caveat */
            return has_restarted;
        }
        entrant_restart(own);
    }
}

void convict_of_caveats(entrant *own)
{
    const caveat *found = entrant_forbidden_caveat(own);
    if (!found || own->status != STATUS_OK || run_is_cut_short(own->heat->mishaps))
        return;
    entrant_drop_out(own, STATUS_WRONG, found->detail);
    own->reproduce = text_copy(found->reproduce);
}
