/* The three ways to carry out a plan. */
#ifndef VARIANTS_GEMM_DRIVERS_H
#define VARIANTS_GEMM_DRIVERS_H

#include "variants/gemm/generate/generate.h"
#include "variants/gemm/plan.h"

typedef struct {
    void *(*prepare)(const gemm_plan *plan,
                     const tb_machine *machine); /* NULL if the system refuses */
    void (*run)(void *state, const tb_call *call);
} gemm_driver;

extern const gemm_driver gemm_by_tasks, gemm_by_teams, gemm_by_generated_code;

/* Given the state of gemm_by_generated_code, returns the function that computes the whole call, or
 * NULL if no single function does. If there is one, call it instead: the driver then has no code to
 * run. */
gemm_whole_call *gemm_whole_function(const void *state);

#endif
