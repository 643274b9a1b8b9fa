/* A wrong prefetch changes no result, so this follows the addresses themselves. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define SIMD_ISA portable
#define REAL_BITS 32
#include "variants/gemm/vector/lookahead.h"

enum { RUNS = 24, LINES = 10, STRIDE = 16 * CACHE_LINE, STRIPS = 12 };

static char next_block[4 * RUNS * STRIDE], next_rows[4 * RUNS * STRIDE];

/* How many lines of the next block all the strips fetch between them. */
static size_t lines_fetched(size_t turns)
{
    gemm_runs usual = {next_rows, STRIDE, RUNS, (size_t)LINES * CACHE_LINE}, next = usual;
    next.data = next_block;
    bool is_fetched[RUNS * STRIDE / CACHE_LINE] = {0};
    for (size_t strip = 0; strip < STRIPS; strip++) {
        lookahead ahead = look_ahead(&usual, &next, turns, strip, STRIPS);
        for (size_t turn = 0; turn < turns; turn++, fetch_ahead(false, &ahead))
            for (ptrdiff_t byte = 0; byte < ahead.pace; byte += CACHE_LINE) {
                size_t line = ((uintptr_t)(ahead.at + byte) - (uintptr_t)next_block) / CACHE_LINE;
                if (line < sizeof is_fetched)
                    is_fetched[line] = true;
            }
    }
    size_t count = 0;
    for (size_t line = 0; line < sizeof is_fetched; line++)
        count += is_fetched[line] && line % (STRIDE / CACHE_LINE) < LINES;
    return count;
}

static void the_strips_fetch_the_whole_next_block_if_two_lines_a_turn_can(void **state)
{
    (void)state;
    for (size_t turns = 1; turns <= 100; turns++)
        assert_int_equal(lines_fetched(turns), least((size_t)RUNS * LINES, 2 * turns * STRIPS));
}

/* Six rows of f32 and four steps a turn, as in a strip of one tile. */
static void a_strip_fetches_the_next_rows_as_fast_as_it_uses_its_own(void **state)
{
    (void)state;
    enum { ROWS = 6, BYTES = 768, TURNS = BYTES / 16 };
    gemm_runs usual = {next_rows, STRIDE, ROWS, BYTES}, none = {next_block, STRIDE, 0, BYTES};
    lookahead ahead = look_ahead(&usual, &none, TURNS, 0, STRIPS);
    for (size_t turn = 0; turn < TURNS; turn++)
        fetch_ahead(false, &ahead);
    assert_ptr_equal(ahead.at, next_rows + (size_t)ROWS * STRIDE);
    assert_int_equal(look_ahead(&usual, &none, (size_t)2 * TURNS, 0, STRIPS).pace, CACHE_LINE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_strips_fetch_the_whole_next_block_if_two_lines_a_turn_can),
        cmocka_unit_test(a_strip_fetches_the_next_rows_as_fast_as_it_uses_its_own),
    };
    return cmocka_run_group_tests_name("lookahead", tests, NULL, NULL);
}
