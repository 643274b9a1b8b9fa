#include "harness/problem/form.h"

#include <stdio.h>

/* A built-in op's signature has its arrays in the order of the operands. */
short_form form_of(const op *kind, tb_dtype dtype)
{
    if (kind->form)
        return *kind->form;
    short_form self = {0};
    text_list written = text_split(strchr(kind->signature, '(') + 1, ",)");
    for (size_t arrays = 0; *written.items[self.count]; self.count++) {
        const char *text = written.items[self.count], *star = strchr(text, '*');
        form_parameter *each = &self.parameters[self.count];
        snprintf(each->name, sizeof each->name, "%s", (star ? star : strchr(text, ' ')) + 1);
        each->kind = star ? FORM_ARRAY : strstr(text, "size_t ") ? FORM_SIZE : FORM_SCALAR;
        bool is_f32 = !star || (op_is_quantised(kind) && !strstr(text, "void "));
        each->dtype = is_f32 ? TB_F32 : dtype;
        each->operand = star ? arrays++ : 0;
    }
    text_list_free(&written);
    return self;
}

const char *form_name(const op *kind, const char *name, bool is_column_major)
{
    for (size_t i = 0; is_column_major && kind->column_major_swaps[i]; i++)
        if (strcmp(kind->column_major_swaps[i], name) == 0)
            return kind->column_major_swaps[i ^ 1];
    return name;
}
