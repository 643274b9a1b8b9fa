/* Names of microarchitectures, such as "Zen 4". A virtual machine's brand string leaves them out,
 * and libcpuid knows only CPUs that are older than itself. Both functions return NULL for an
 * unknown CPU. */
#ifndef HARNESS_MACHINE_MICROARCHITECTURE_H
#define HARNESS_MACHINE_MICROARCHITECTURE_H

/* `family` and `model` include their extended bits. No vendor is needed, since the known Intel and
 * AMD families do not overlap. */
const char *microarchitecture_of_x86(int family, int model, int stepping);
const char *microarchitecture_of_arm(unsigned long midr);

#endif
