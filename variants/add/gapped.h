/* Add in f32, an element at a time. The vector kernel needs a copy of each operand that has gaps,
 * and makes one after another. That is slower if all of them have gaps. Beyond the caches it is
 * slower even if only the output or both inputs do, since memory then serves one operand at a
 * time. */
#ifndef VARIANTS_ADD_GAPPED_H
#define VARIANTS_ADD_GAPPED_H

#include "variants/tbench.h"

bool gapped_add_suits(const tb_call *call);
tb_status gapped_add_run(tb_call *call); /* after space_prepare */

#endif
