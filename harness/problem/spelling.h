/* Problems to and from text. A problem travels as one canonical text, such as
 * "dense 144x64x384 dtype=f16 layout=c:f:c:c:c addend=full act=relu". */
#ifndef HARNESS_PROBLEM_SPELLING_H
#define HARNESS_PROBLEM_SPELLING_H

#include "harness/problem/op.h"

/* From "size", "dtype", "layout" and the op's own options, each with one value. */
bool problem_build(const op *kind, const settings *chosen, problem *self, failure *why);
/* Splits a problem's text into the op and settings that problem_build takes. If *kind is set on
 * entry, the text may leave out the op's name. */
bool problem_split(const char *text, const op **kind, settings *chosen, failure *why);
bool problem_parse(const char *text, problem *self, failure *why);
/* The text of the problem that differs in one setting, or NULL if there is no such problem. */
char *problem_respell(const char *text, const char *key, const char *value);

#endif
