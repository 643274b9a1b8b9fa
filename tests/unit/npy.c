#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/problem/npy.h"
#include "harness/problem/npy_header.h"

#undef fail /* cmocka has its own */
#include <cmocka.h>

static char path[] = "/tmp/tbench-npy-XXXXXX";

static int make_file(void **state)
{
    (void)state;
    return close(mkstemp(path));
}

static int remove_file(void **state)
{
    (void)state;
    return unlink(path);
}

static void headers_as_other_writers_spell_them_are_read(void **state)
{
    (void)state;
    static const char *const spellings[] = {
        "{'descr': '<i2', 'fortran_order': True, 'shape': (3, 4), }    \n",
        "{'descr': '<i2', 'fortran_order': True, 'shape': (3L, 4L), }",
        "{\"shape\":(3,4,),\"fortran_order\":True,\"descr\":\"=i2\"}",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        npy_header header;
        failure why;
        assert_true(npy_header_parse(spellings[i], &header, &why));
        assert_int_equal(header.tensor.dtype, TB_I16);
        assert_int_equal(header.tensor.axes, 2);
        assert_memory_equal(header.tensor.shape, ((size_t[]){3, 4}), 2 * sizeof(size_t));
        assert_memory_equal(header.tensor.stride, ((ptrdiff_t[]){1, 3}), 2 * sizeof(ptrdiff_t));
    }
}

static void bad_headers_are_refused_with_the_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"{'descr': '<f8', 'fortran_order': False, 'shape': (4294967296, 4294967296)}",
         "too large"},
        {"{'descr': '<f8', 'fortran_order': False, 'shape': (1152921504606846976,)}", "too large"},
        {"{'descr': '|u1', 'fortran_order': False, 'shape': (99999999999999999999,)}", "too large"},
        {"{'shape': (-1,)}", "malformed at \"-1"},
        {"{'shape': (1 2)}", "malformed at \"2"},
        {"{'descr': '<f4", "ends too soon"},
        {"{'descr': ''}", "not supported"},
        {"{'descr': '<f4', 'shape': ()}", "lacks 'fortran_order'"},
        {"{'strides': ()}", "unknown key 'strides'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        npy_header header;
        failure why;
        assert_false(npy_header_parse(cases[i][0], &header, &why));
        if (!strstr(why.text, cases[i][1]))
            fail_msg("%s gives: %s", cases[i][0], why.text);
    }
}

static void a_strided_tensor_comes_back_in_any_other_layout(void **state)
{
    (void)state;
    enum { ROWS = 131, COLUMNS = 67, COUNT = ROWS * COLUMNS }; /* more than one chunk */
    static int32_t saved[COUNT], loaded[COUNT];
    for (int i = 0; i < COUNT; i++)
        saved[i] = i;
    tb_tensor flipped = {&saved[COUNT - 1], TB_I32, 2, {ROWS, COLUMNS}, {-COLUMNS, -1}};
    tb_tensor transposed = {loaded, TB_I32, 2, {ROWS, COLUMNS}, {1, ROWS}};

    failure why;
    assert_true(npy_save(path, &flipped, &why) && npy_load(path, &transposed, &why));
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(loaded[i % COLUMNS * ROWS + i / COLUMNS], COUNT - 1 - i);
}

static void bf16_is_saved_as_f32(void **state)
{
    (void)state;
    uint16_t half = 0xc0a0;
    float wide = 0;
    failure why;
    assert_true(npy_save(path, &(tb_tensor){.data = &half, .dtype = TB_BF16}, &why));
    assert_true(npy_load(path, &(tb_tensor){.data = &wide, .dtype = TB_F32}, &why));
    assert_true(wide == -5);
}

static size_t save_example(unsigned char *bytes, size_t room)
{
    failure why;
    tb_tensor tensor = {(double[6]){0}, TB_F64, 2, {2, 3}, {3, 1}};
    assert_true(npy_save(path, &tensor, &why));
    FILE *stream = fopen(path, "rb");
    size_t length = fread(bytes, 1, room, stream);
    fclose(stream);
    return length;
}

/* Whatever is described can be loaded, and whatever is refused is refused by name. */
static bool loads(const unsigned char *bytes, size_t length, failure *why)
{
    unlink(path); /* some file systems flush a file that is overwritten */
    FILE *stream = fopen(path, "wbx");
    fwrite(bytes, 1, length, stream);
    fclose(stream);

    tb_tensor tensor;
    if (!npy_describe(path, &tensor, why)) {
        assert_memory_equal(why->text, path, strlen(path));
        return false;
    }
    assert_in_range(tb_elements(&tensor) * tb_size_of(tensor.dtype), 1, length);
    tensor.data = allocate(tb_elements(&tensor), tb_size_of(tensor.dtype));
    assert_true(npy_load(path, &tensor, why));
    free(tensor.data);
    return true;
}

static void every_truncation_is_noticed(void **state)
{
    (void)state;
    unsigned char bytes[256];
    size_t length = save_example(bytes, sizeof bytes);
    failure why;
    assert_true(loads(bytes, length, &why));
    while (--length) {
        assert_false(loads(bytes, length, &why));
        assert_non_null(strstr(why.text, "truncated"));
    }
}

static void damaged_files_are_loaded_or_refused(void **state)
{
    (void)state;
    static const char alphabet[] = "0123459 ,()'\"{}:<>|fiub\n\x01\x02\xff";
    unsigned char intact[256], bytes[256];
    size_t length = save_example(intact, sizeof intact), loaded = 0;
    unsigned seed = 1;
    for (int trial = 0; trial < 3000; trial++) {
        memcpy(bytes, intact, length);
        for (int damage = 0; damage <= trial % 3; damage++)
            bytes[rand_r(&seed) % 72] =
                (unsigned char)alphabet[rand_r(&seed) % (int)sizeof alphabet];
        failure why;
        loaded += loads(bytes, length, &why);
    }
    assert_in_range(loaded, 10, 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(headers_as_other_writers_spell_them_are_read),
        cmocka_unit_test(bad_headers_are_refused_with_the_cause),
        cmocka_unit_test(a_strided_tensor_comes_back_in_any_other_layout),
        cmocka_unit_test(bf16_is_saved_as_f32),
        cmocka_unit_test(every_truncation_is_noticed),
        cmocka_unit_test(damaged_files_are_loaded_or_refused),
    };
    return cmocka_run_group_tests(tests, make_file, remove_file);
}
