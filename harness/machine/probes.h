/* Loops that do nothing but arithmetic, or nothing but move memory. probes.c is compiled once for
 * each instruction set. */
#ifndef HARNESS_MACHINE_PROBES_H
#define HARNESS_MACHINE_PROBES_H

#include <stdbool.h>
#include <stddef.h>

/* Which mix of reads and writes moves the most differs by level and by CPU, so all are tried. */
typedef enum {
    TRAFFIC_READ,
    TRAFFIC_ADD,
    TRAFFIC_UPDATE,
    TRAFFIC_STREAMED_COPY,
    TRAFFIC_STREAMED_ADD,
    TRAFFIC_KINDS,
} traffic;

/* Each returns how much it did: operations, or bytes read and written. */
typedef struct {
    double (*multiply_add)(size_t steps);
    double (*multiply_bytes)(size_t steps, bool has_dot_products);
    double (*move)(traffic kind, char *memory, size_t bytes); /* memory is aligned to 64 */
} probe_set;

extern const probe_set probes_portable, probes_avx2, probes_avx512, probes_neon;

#endif
