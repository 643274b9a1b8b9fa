/* The one adapter from a problem to the tb_call that a variant sees. */
#ifndef HARNESS_LOAD_CALL_H
#define HARNESS_LOAD_CALL_H

#include "harness/problem/op.h"

/* Sets the problem's part of the call, with no data yet. The call points into the tensors that
 * this returns, one for each operand, which are the caller's to free. */
tb_tensor *call_describe(tb_call *call, const problem *of);

#endif
