/* add, in the convention of TVM 0.21 and later. */
#include <dlpack/dlpack.h>

typedef struct {
    int32_t code, padding;
    DLTensor *tensor;
} any;

void TVMFFIErrorSetRaisedFromCStr(const char *kind, const char *message);

int current(void *handle, const any *arguments, int32_t count, any *result)
{
    (void)handle, (void)result;
    if (count != 3 || arguments[1].code != 7 || arguments[0].tensor->dtype.bits != 32) {
        TVMFFIErrorSetRaisedFromCStr("TypeError", "not f32");
        return -1;
    }
    const float *x = arguments[0].tensor->data, *y = arguments[1].tensor->data;
    const DLTensor *out = arguments[2].tensor;
    for (int64_t i = 0; i < out->shape[0]; i++)
        ((float *)out->data)[i * out->strides[0]] = x[i] + y[i];
    return 0;
}
