/* oneDNN 3's primitives. The little of its C interface that they need is declared here, so that
 * building takes none of its headers.
 *
 * A variant's `prepare` calls primitive_begin, primitive_operand for each operand, one of the
 * library's own functions to fill in `description`, and then primitive_finish. */
#ifndef VARIANTS_PEERS_PRIMITIVE_H
#define VARIANTS_PEERS_PRIMITIVE_H

#include <stdint.h>

#include "variants/library.h"

typedef struct dnnl_object *dnnl_handle; /* to any kind of object */
typedef int dnnl_status;                 /* 0 for success */

enum {
    DNNL_ARG_SRC_0 = 1,
    DNNL_ARG_SRC_1 = 2,
    DNNL_ARG_DST = 17,
    DNNL_ARG_WEIGHTS = 33,
    DNNL_ARG_BIAS = 41,
    DNNL_ARG_MULTIPLE_SRC = 1024,
    DNNL_BINARY_ADD = 0x1fff0,
    DNNL_FORWARD_INFERENCE = 0x60,
};

enum { DNNL_MOST_AXES = 12, DNNL_CPU_ENGINE = 1 };
enum { MOST_ARGUMENTS = TB_MAX_INPUTS + 2 };

typedef struct {
    int role;
    dnnl_handle memory;
} dnnl_argument;

typedef struct {
    dnnl_handle engine, description, primitive;
    int count;
    dnnl_argument arguments[MOST_ARGUMENTS];
    dnnl_handle layouts[MOST_ARGUMENTS];
    size_t operands[MOST_ARGUMENTS]; /* an input's number, or call->inputs for the output */

    /* For weights whose layout is left to the library. */
    int packed; /* their argument, or -1 */
    dnnl_handle open_layout, reorder;
    dnnl_handle given; /* their memory before the reorder */
} primitive;

/* Opens the newest oneDNN, which may be version 2. */
tb_status primitive_open(tb_call *call, void **library);

/* Also binds the functions that the variant itself calls. */
tb_status primitive_load(tb_call *call, const library_symbol *more);
int primitive_minor_version(void); /* once it is loaded */
dnnl_handle primitive_engine(void);
dnnl_handle primitive_stream(void);
int primitive_type(tb_dtype dtype); /* as oneDNN numbers it */

tb_status primitive_begin(tb_call *call); /* leaves a `primitive` in call->state */
/* Adds an argument. A broadcast axis gets length 1, which is how oneDNN says it. */
tb_status primitive_operand(tb_call *call, int role, size_t operand);
/* Makes `open_layout`, with which to describe the weights in place of that argument's own layout.
 * The variant then needs primitive_pack for a hook. */
dnnl_status primitive_leave_layout_open(const tb_call *call, int argument);
tb_status primitive_finish(tb_call *call, dnnl_status described);

tb_status primitive_pack(tb_call *call);
tb_status primitive_run(tb_call *call);
tb_status primitive_release(tb_call *call);

#endif
