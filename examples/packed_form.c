/* A dense layer with a full addend, in the calling convention of the code that TVM generates.
 *
 *     tbench dense --kernel examples/packed_form.c --packed fused_dense_add --addend full
 */
#include <dlpack/dlpack.h>

void TVMAPISetLastError(const char *message);

enum { TENSOR_HANDLE = 7 };

int fused_dense_add(void *values, const int *type_codes, int count)
{
    DLTensor **tensors = values; /* X, W, bias, addend, Y */
    if (count != 5 || type_codes[0] != TENSOR_HANDLE || tensors[0]->dtype.bits != 32 ||
        tensors[3]->ndim != 2) {
        TVMAPISetLastError("expected five f32 tensors, the fourth a full addend");
        return -1;
    }

    const float *x = tensors[0]->data, *w = tensors[1]->data;
    const float *bias = tensors[2]->data, *addend = tensors[3]->data;
    float *y = tensors[4]->data;
    int64_t m = tensors[0]->shape[0], k = tensors[0]->shape[1], n = tensors[1]->shape[0];
    for (int64_t i = 0; i < m; i++)
        for (int64_t j = 0; j < n; j++) {
            float sum = 0;
            for (int64_t p = 0; p < k; p++)
                sum += x[i * k + p] * w[j * k + p];
            y[i * n + j] = sum + bias[j] + addend[i * n + j];
        }
    return 0;
}
