/* The data of an op file. */
#ifndef HARNESS_DEFINITION_DATA_H
#define HARNESS_DEFINITION_DATA_H

#include "harness/definition/outline.h"
#include "harness/problem/dataset.h"

/* The scale is a dataset's round modulo SCALES. An exp that overflows shows only on large values,
 * and a forgotten epsilon only on small ones. */
typedef enum { SCALE_ONE, SCALE_LARGE, SCALE_SMALL, SCALES } data_scale;

/* Writes the inputs and the updated outputs. */
void data_fill(const outline *of, const figures *found, const dataset *data,
               const tb_tensor *stored);

/* Moves each float that is read by a random number of ulps, from `most` / 16 to `most`. With -most,
 * each moves as far the other way. None leaves its range. */
void data_move(const outline *of, const figures *found, const dataset *data,
               const tb_tensor *stored, int most);

#endif
