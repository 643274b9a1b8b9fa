/* The choice between a product as it is posed and its transpose, C' = B' A'. */
#ifndef VARIANTS_GEMM_SWAPPING_H
#define VARIANTS_GEMM_SWAPPING_H

#include "variants/gemm/plan.h"

/* Each plan has its strategy, and is not yet cut. */
bool gemm_is_swap_quicker(const gemm_plan *plain, const gemm_plan *swapped,
                          const tb_machine *machine);

#endif
