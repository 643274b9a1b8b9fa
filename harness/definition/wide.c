#include "harness/definition/wide.h"

#include "harness/definition/op_file.h"

static void widen(const tb_tensor *from, void *array, size_t bytes)
{
    size_t count = tb_elements(from);
    if (bytes == dtype_bytes(from->dtype)) {
        memcpy(array, from->data, count * bytes);
        return;
    }
    cursor place = cursor_at(from, 0);
    for (size_t i = 0; i < count; i++)
        if (bytes == sizeof(double))
            ((double *)array)[i] = cursor_read(&place);
        else
            ((long double *)array)[i] = cursor_read(&place);
}

void wide_read_output(const operand *output, const void *array, size_t bytes, expectation *values)
{
    const char *element = array;
    for (size_t left = (size_t)shape_elements(&output->stored); left > 0; left--) {
        if (!dtype_is_float(output->dtype))
            memcpy(&values->bits, element, bytes);
        else if (bytes > sizeof(double))
            values->expected = (double)*(const long double *)element;
        else
            values->expected = dtype_load(bytes == sizeof(double) ? TB_F64 : TB_F32, element);
        element += bytes;
        values++;
    }
}

bool wide_run(definition_build wide, const operands *on, expectation *const *outputs, failure *why)
{
    const outline *described = op_file_outline();
    pages copies[MAX_PARAMETERS + 1] = {0};
    void *arrays[MAX_PARAMETERS + 1] = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < described->count; i++) {
        const parameter *each = &described->parameters[i];
        if (each->kind != PARAMETER_ARRAY)
            continue;
        const tb_tensor *stored = &on->stored[each->operand];
        copies[i] = pages_map(tb_elements(stored) * wide.element_bytes[i], false);
        ok =
            (arrays[i] = copies[i].start) || fail(why, "the system has no memory for the operands");
        if (ok)
            widen(stored, arrays[i], wide.element_bytes[i]);
    }
    if (ok)
        wide.run(op_file_arguments(on->problem).of, arrays);
    for (size_t i = 0; i < described->count; i++) {
        const parameter *each = &described->parameters[i];
        if (ok && arrays[i] && each->role != ROLE_INPUT)
            wide_read_output(&on->problem->operands[each->operand], arrays[i],
                             wide.element_bytes[i], outputs[each->operand]);
        pages_unmap(&copies[i]);
    }
    return ok;
}
