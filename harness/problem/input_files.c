#include "harness/problem/input_files.h"

#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/problem/npy.h"
#include "harness/problem/spelling.h"

static shape without_leading_ones(shape of)
{
    shape kept = {0};
    for (int axis = 0; axis < of.axes; axis++)
        if (of.length[axis] != 1 || kept.axes > 0)
            kept.length[kept.axes++] = of.length[axis];
    return kept;
}

static bool check_file(const operand *wanted, const char *path, const tb_tensor *file,
                       bool may_convert, failure *why)
{
    shape given = shape_of(file), a = without_leading_ones(given),
          b = without_leading_ones(wanted->stored);
    bool is_convertible = shape_equal(&a, &b) && !dtype_of(wanted->dtype)->blocks;
    if (shape_equal(&a, &b) && file->dtype == dtype_in_files(wanted->dtype))
        return true;
    if (is_convertible && may_convert)
        return npy_fits(path, wanted->dtype, why);
    char *has = shape_text(&given), *needs = shape_text(&wanted->stored);
    failure_set(why, "%s holds %s of %s, where %s must be %s of %s%s", path, has,
                dtype_of(file->dtype)->name, wanted->name, needs,
                dtype_of(dtype_in_files(wanted->dtype))->name,
                is_convertible ? "; give --dtype to convert the files" : "");
    free(needs);
    free(has);
    return false;
}

bool input_files_match(const char *text, const text_list *paths, const tb_tensor *files,
                       bool may_convert, failure *why)
{
    problem built;
    if (!problem_parse(text, &built, why))
        return false;
    /* The outputs that are read too may follow the inputs. */
    size_t inputs = built.input_count, most = inputs;
    size_t least = inputs - (inputs > 0 && built.operands[inputs - 1].role == ROLE_UNUSED);
    for (size_t i = inputs; i < built.operand_count; i++)
        most += built.operands[i].role == ROLE_UPDATED;
    bool ok = (paths->count >= least && paths->count <= most) ||
              fail(why, "%s takes %zu inputs here, not %zu", built.op->name,
                   paths->count < least ? inputs : most, paths->count);
    for (size_t i = 0, file = 0; ok && file < paths->count; i++)
        if (built.operands[i].role != ROLE_OUTPUT) {
            ok = check_file(&built.operands[i], paths->items[file], &files[file], may_convert, why);
            file++;
        }
    problem_free(&built);
    return ok;
}

/* The --dtype that the files imply. If their types differ, the output is f64 if any file is, and
 * otherwise f32. */
static char *dtypes_of(const op *kind, const tb_tensor *files, size_t count)
{
    tb_dtype output = files[0].dtype;
    char *text = NULL;
    for (size_t i = 0; kind->mixes_dtypes && i < count; i++) {
        tb_dtype each = files[i].dtype;
        if (each != output)
            output = each == TB_F64 || output == TB_F64 ? TB_F64 : TB_F32;
        text_append(&text, "%s:", dtype_of(each)->name);
    }
    text_append(&text, "%s", dtype_of(output)->name);
    return text;
}

static bool fit_two_inputs(const shape *shapes, size_t count, settings *chosen, failure *why)
{
    if (count != 2)
        return fail(why, "two files are needed, not %zu", count);
    char *size = shape_pair_text(&shapes[0], &shapes[1]);
    settings_set(chosen, "size", size);
    free(size);
    return true;
}

bool input_files_imply(const op *kind, const tb_tensor *files, size_t count, settings *chosen,
                       failure *why)
{
    shape *shapes = allocate(count, sizeof *shapes);
    for (size_t i = 0; i < count; i++)
        shapes[i] = shape_of(&files[i]);
    char *dtypes = dtypes_of(kind, files, count);
    if (!op_is_quantised(kind))
        settings_add(chosen, "dtype", dtypes);
    bool ok = (kind->fit_inputs ? kind->fit_inputs : fit_two_inputs)(shapes, count, chosen, why);
    free(dtypes);
    free(shapes);
    return ok;
}
