/* Makes up sizes for an op file: a default, and edge cases. All are valid, and the same each time.
 */
#ifndef HARNESS_DEFINITION_CASES_H
#define HARNESS_DEFINITION_CASES_H

#include "harness/definition/sizes.h"

/* For a file that gives no size=. It fails if it finds none that is valid. */
bool cases_guess_preset(const size_space *space, argument_values *preset, failure *why);

void cases_add(const size_space *space, const argument_values *preset, text_list *cases);

#endif
