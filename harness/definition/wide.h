/* Calls the wide build of a definition, whose floats are larger than a problem's. */
#ifndef HARNESS_DEFINITION_WIDE_H
#define HARNESS_DEFINITION_WIDE_H

#include "harness/check/answers.h"
#include "harness/check/operands.h"
#include "harness/definition/objects.h"

/* Runs on widened copies of the operands, which must be row-major. `outputs` is indexed by operand,
 * and each output's entry gets its expected values. */
bool wide_run(definition_build wide, const operands *on, expectation *const *outputs, failure *why);

/* Takes the expected values from a plain array, whose elements have so many bytes. */
void wide_read_output(const operand *output, const void *array, size_t bytes, expectation *values);

#endif
