#include "harness/problem/problem.h"

#include <stdlib.h>

#include "harness/base/memory.h"

operand *problem_add_operand(problem *self, operand_role role, const char *name,
                             const shape *stored, const shape *seen)
{
    self->operands = grow(self->operands, self->operand_count, sizeof *self->operands);
    operand *added = &self->operands[self->operand_count++];
    *added = (operand){.role = role, .stored = *stored, .seen = seen ? *seen : *stored};
    snprintf(added->name, sizeof added->name, "%s", name);
    self->input_count += role < ROLE_OUTPUT;
    return added;
}

const tb_attribute *problem_attribute(const problem *self, const char *name)
{
    for (size_t i = 0; i < self->attribute_count; i++)
        if (strcmp(self->attributes[i].name, name) == 0)
            return &self->attributes[i];
    return NULL;
}

double problem_get(const problem *self, const char *name)
{
    const tb_attribute *found = problem_attribute(self, name);
    return found ? found->values[0] : 0;
}

void problem_set_list(problem *self, const char *name, const double *values, size_t count)
{
    tb_attribute *own = (tb_attribute *)problem_attribute(self, name);
    if (!own) {
        self->attributes = grow(self->attributes, self->attribute_count, sizeof *own);
        own = &self->attributes[self->attribute_count++];
    }
    free((void *)own->values);
    double *copy = memcpy(allocate(count, sizeof *copy), values, count * sizeof *copy);
    *own = (tb_attribute){name, copy, count};
}

void problem_set(problem *self, const char *name, double value)
{
    problem_set_list(self, name, &value, 1);
}

bool problem_updates(const problem *self)
{
    for (size_t i = self->input_count; i < self->operand_count; i++)
        if (self->operands[i].role == ROLE_UPDATED)
            return true;
    return false;
}

double problem_bytes_written(const problem *self)
{
    double bytes = 0;
    for (size_t i = self->input_count; i < self->operand_count; i++)
        bytes += operand_bytes(&self->operands[i]);
    return bytes;
}

double problem_constant_bytes(const problem *self)
{
    double bytes = 0;
    for (size_t i = 0; i < self->input_count; i++)
        bytes += self->operands[i].is_constant ? operand_bytes(&self->operands[i]) : 0;
    return bytes;
}

void problem_free(problem *self)
{
    free(self->text);
    free(self->size);
    free(self->dtype);
    free(self->options);
    free(self->operands);
    for (size_t i = 0; i < self->attribute_count; i++)
        free((void *)self->attributes[i].values);
    free(self->attributes);
    *self = (problem){0};
}

tb_dtype problem_arithmetic(const problem *self)
{
    for (size_t i = 0; i < self->operand_count; i++)
        if (dtype_of(self->operands[i].dtype)->arithmetic == TB_F64)
            return TB_F64;
    return TB_F32;
}

double problem_cost(const problem *self)
{
    double cost = self->work;
    for (size_t i = 0; i < self->operand_count; i++)
        cost += 4 * shape_elements(&self->operands[i].stored);
    return cost;
}

double problem_memory(const problem *self)
{
    double bytes = 0;
    for (size_t i = 0; i < self->operand_count; i++)
        bytes += (double)operand_span(&self->operands[i]);
    return bytes;
}

static tb_tensor strided(const operand *self)
{
    tb_tensor tensor = {.dtype = self->dtype, .axes = self->stored.axes};
    ptrdiff_t stride = self->layout == LAYOUT_STEP ? 2 : self->layout == LAYOUT_FLIP ? -1 : 1;
    ptrdiff_t padding = self->layout == LAYOUT_PADDED ? (ptrdiff_t)self->padding : 0;
    for (int i = 0; i < tensor.axes; i++) {
        int axis = self->layout == LAYOUT_F ? i : tensor.axes - 1 - i;
        tensor.shape[axis] = self->stored.length[axis];
        tensor.stride[axis] = stride;
        stride = stride * (ptrdiff_t)tensor.shape[axis] + (i < 2 ? padding : 0);
    }
    return tensor;
}

double operand_bytes(const operand *self)
{
    return shape_elements(&self->stored) * (double)dtype_bytes(self->dtype);
}

size_t operand_span(const operand *self)
{
    tb_tensor tensor = strided(self);
    size_t elements = 1;
    for (int axis = 0; axis < tensor.axes; axis++)
        elements += (tensor.shape[axis] - 1) * (size_t)labs(tensor.stride[axis]);
    return elements * dtype_bytes(self->dtype);
}

tb_tensor operand_stored(const operand *self, void *memory)
{
    tb_tensor tensor = strided(self);
    tensor.data = memory;
    if (memory && self->layout == LAYOUT_FLIP)
        tensor.data = (char *)memory + operand_span(self) - dtype_bytes(self->dtype);
    return tensor;
}

tb_tensor operand_seen(const operand *self, void *memory)
{
    tb_tensor stored = operand_stored(self, memory);
    tb_tensor seen = {.data = stored.data, .dtype = self->dtype, .axes = self->seen.axes};
    for (int axis = 0; axis < seen.axes; axis++) {
        int own = axis - (seen.axes - stored.axes);
        seen.shape[axis] = self->seen.length[axis];
        if (own >= 0 && stored.shape[own] == seen.shape[axis])
            seen.stride[axis] = stored.stride[own];
    }
    return seen;
}
