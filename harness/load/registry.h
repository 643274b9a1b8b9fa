/* The built-in variants, which call tb_register at start-up. A user's registrations are diverted,
 * and are not listed here. */
#ifndef HARNESS_LOAD_REGISTRY_H
#define HARNESS_LOAD_REGISTRY_H

#include "variants/tbench.h"

/* The built-in variants of an op, or of all ops if that is NULL, in order; NULL past the last. */
const tb_variant *registry_at(const char *op_name, size_t index);
/* By name or alias, in any letter case; NULL if there is none. */
const tb_variant *registry_find(const char *op_name, const char *name);

/* The distinct ways to reach devices; NULL past the last. */
const tb_device_api *registry_device_api(size_t index);

/* What a user's file registers while it is being loaded. */
typedef struct {
    const tb_variant **variants;
    size_t count;
    bool other_contract;
    int contract;
} registration;

/* Sends registrations to `catcher`, until this is called again with NULL. */
void registry_divert(registration *catcher);

/* Whether it is a built-in variant that calls other people's code. */
bool registry_is_library(const tb_variant *variant);

#endif
