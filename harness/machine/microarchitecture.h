/* The names of CPUs' designs, which a virtual machine's brand leaves out, and libcpuid knows only
 * for CPUs that are older than itself. Each gives NULL for one that is not known. */
#ifndef HARNESS_MACHINE_MICROARCHITECTURE_H
#define HARNESS_MACHINE_MICROARCHITECTURE_H

/* The model is with its extension. The families of Intel and AMD do not overlap here. */
const char *microarchitecture_of_x86(int family, int model, int stepping);
const char *microarchitecture_of_arm(unsigned long midr);

#endif
