#include "harness/problem/cursor.h"

#include "harness/base/text.h"

void cursor_find_row(cursor *self)
{
    const tb_tensor *tensor = self->tensor;
    ptrdiff_t size = (ptrdiff_t)dtype_bytes(tensor->dtype);
    size_t rest = self->index;
    self->element = tensor->data;
    self->left = 1;
    for (int axis = tensor->axes - 1; axis >= 0; axis--) {
        size_t position = rest % tensor->shape[axis];
        rest /= tensor->shape[axis];
        self->element += (ptrdiff_t)position * tensor->stride[axis] * size;
        if (axis == tensor->axes - 1) {
            self->left = tensor->shape[axis] - position;
            self->step = tensor->stride[axis] * size;
        }
    }
}

char *cursor_name_element(const tb_tensor *tensor, const char *name, size_t index)
{
    char *text = text_copy(name);
    size_t inner = tb_elements(tensor);
    for (int axis = 0; axis < tensor->axes; axis++) {
        inner /= tensor->shape[axis];
        text_append(&text, "%s%zu", axis ? ", " : "[", index / inner % tensor->shape[axis]);
    }
    text_append(&text, "%s", tensor->axes ? "]" : "");
    return text;
}
