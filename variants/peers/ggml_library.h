/* ggml's CPU backend, loaded at run time. The little of its interface that is needed is declared
 * here, with every object opaque, so that it serves many releases. */
#ifndef VARIANTS_PEERS_GGML_LIBRARY_H
#define VARIANTS_PEERS_GGML_LIBRARY_H

#include <stdint.h>

#include "variants/tbench.h"

typedef struct ggml_object *ggml_handle; /* to any kind of object */

typedef struct {
    size_t bytes;
    void *memory;
    bool has_no_data; /* its tensors get none from it */
} ggml_context_params;

typedef struct {
    ggml_handle (*init)(ggml_context_params);
    void (*free)(ggml_handle context);
    size_t (*tensor_overhead)(void), (*graph_overhead)(void);
    ggml_handle (*new_tensor_2d)(ggml_handle context, int type, int64_t columns, int64_t rows);
    ggml_handle (*mul_mat)(ggml_handle context, ggml_handle w, ggml_handle x);
    ggml_handle (*new_graph)(ggml_handle context);
    void (*build_forward_expand)(ggml_handle graph, ggml_handle result);
    void *(*get_data)(ggml_handle tensor);

    ggml_handle (*dev_buffer_type)(ggml_handle device);
    bool (*dev_supports_op)(ggml_handle device, ggml_handle result);
    const char *(*buft_name)(ggml_handle buffer_type);
    size_t (*buft_get_alloc_size)(ggml_handle buffer_type, ggml_handle tensor);
    ggml_handle (*alloc_ctx_tensors_from_buft)(ggml_handle context, ggml_handle buffer_type);
    void (*buffer_free)(ggml_handle buffer);
    void (*tensor_set)(ggml_handle tensor, const void *data, size_t offset, size_t bytes);
    int (*graph_compute)(ggml_handle backend, ggml_handle graph);

    ggml_handle device, backend;
    const ggml_handle *repacking_types; /* of buffers, the best first; ends with NULL */
} ggml_api;

/* From the folder call->library, or else from the loader's path. Sets call->impl, and
 * call->warning for a build without this CPU's vector instructions. */
tb_status ggml_library_load(tb_call *call, ggml_api *api);

#endif
