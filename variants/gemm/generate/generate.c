#include "variants/gemm/generate/generate.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "variants/gemm/generate/generator.h"

static x86_address data_of_input(x86_register inputs, size_t number)
{
    return (x86_address){inputs,
                         (ptrdiff_t)(number * sizeof(tb_tensor) + offsetof(tb_tensor, data))};
}

/* Turns the arguments of a gemm_whole_call into those of a gemm_function. */
static void emit_entry(generator *self, const gemm_entry *entry)
{
    const x86_register call = X86_RCX, spare = X86_RAX;
    x86_code *code = &self->code;
    if (entry->swaps) {
        x86_copy(code, spare, pointers[A]);
        x86_copy(code, pointers[A], pointers[B]);
        x86_copy(code, pointers[B], spare);
    }
    if (entry->b_is_packed)
        x86_load_pointer(code, pointers[B], (x86_address){call, offsetof(tb_call, packed)});
    if (self->problem->has_epilogue) { /* which takes the call's register */
        x86_load_pointer(code, spare, (x86_address){call, offsetof(tb_call, in)});
        x86_load_pointer(code, pointers[BIAS], data_of_input(spare, 2));
        if (self->problem->has_addend)
            x86_load_pointer(code, X86_R8, data_of_input(spare, 3));
    }
    if (transposes_b(self))
        x86_set_pointer(code, X86_R9, entry->copy);
}

/* Leaves B at the copy. If the tiles prefetch from the given B, its address is left on the stack.
 */
static void emit_copy_of_b(generator *self)
{
    if (self->run == RUN_OF_GIVEN_B)
        x86_push(&self->code, pointers[B]);
    transposition_emit(&self->code, &self->copy);
    x86_copy(&self->code, pointers[B], X86_R9);
}

static void emit_function(generator *self, const gemm_entry *entry)
{
    if (entry)
        emit_entry(self, entry);
    if (transposes_b(self))
        emit_copy_of_b(self);
    generator_emit_product(self);
    x86_return_zero(&self->code);
}

/* Offsets in the code have 32 bits. */
static bool is_within_reach(gemm_matrix matrix, size_t rows, size_t columns)
{
    return (double)rows * fabs((double)matrix.row) + (double)columns * fabs((double)matrix.column) <
           1 << 29;
}

static bool can_address(const gemm_problem *p, gemm_matrix matrix, size_t rows)
{
    return (p->n == 1 || matrix.column == (ptrdiff_t)tb_size_of(p->type)) &&
           is_within_reach(matrix, rows, p->n);
}

/* An absent term has strides of 0. */
static bool can_add(const gemm_problem *p, gemm_matrix term)
{
    return term.column ? can_address(p, term, p->m) : is_within_reach(term, p->m, 1);
}

bool gemm_can_generate(const gemm_problem *p, const tb_machine *machine)
{
    bool has_code = machine->isa == TB_AVX2 || machine->isa == TB_AVX512;
#ifdef TBENCH_SIMDE /* the CPU need not have what such a build emulates */
    has_code &= machine->isa != TB_AVX512;
#endif
    return has_code && (p->type == TB_F32 || p->type == TB_F64) &&
           is_within_reach(p->a, p->m, p->k) && can_address(p, p->b, p->k) &&
           can_address(p, p->c, p->m) && can_add(p, p->bias) && can_add(p, p->addend);
}

bool gemm_can_unstage_c(const gemm_problem *p)
{
    return !p->has_epilogue && p->m > 1 && p->n > 1 && p->c.row == (ptrdiff_t)tb_size_of(p->type) &&
           p->c.column != p->c.row && is_within_reach(p->c, p->m, p->n);
}

bool gemm_can_transpose_b(const gemm_problem *p)
{
    return p->k > 1 && p->b.row == (ptrdiff_t)tb_size_of(p->type) && p->b.column != 0 &&
           is_within_reach(p->b, p->k, p->n);
}

/* For code that has been emitted once without bytes, to learn its length. */
static bool make_room(x86_code *code, const tb_machine *machine)
{
    code->bytes = machine->scratch(round_up(code->length, (size_t)sysconf(_SC_PAGESIZE)));
    code->length = 0;
    return code->bytes;
}

static void *make_executable(const x86_code *code)
{
    return mprotect(code->bytes, code->length, PROT_READ | PROT_EXEC) == 0 ? code->bytes : NULL;
}

static void *generate(const gemm_problem *problem, gemm_blocking blocking, const gemm_entry *entry,
                      const gemm_tuning *tuning, const tb_machine *machine)
{
    bool is_avx512 = machine->isa == TB_AVX512 && !generator_prefers_avx2(problem, tuning, machine);
    generator self = {.code = {.is_avx512 = is_avx512, .is_f64 = problem->type == TB_F64},
                      .problem = problem,
                      .copy = {.rows = problem->k,
                               .columns = problem->n,
                               .from_column = blocking.given_b_column,
                               .to_row = problem->b.row,
                               .prefetches = blocking.b_fetcher == GEMM_COPY_FETCHES,
                               .may_be_wide = is_avx512 && blocking.transposes_widely},
                      .mr = 1,
                      .nr = 1,
                      .depth = blocking.depth,
                      .share_rows = blocking.share_rows,
                      .fetches_beside = blocking.fetches_beside,
                      .run = blocking.b_fetcher == GEMM_TILES_FETCH ? RUN_OF_GIVEN_B : NO_RUN,
                      .c_is_near = blocking.c_is_near,
                      .way = blocking.way,
                      .down_lead = blocking.down_lead,
                      .b_is_near = gemm_span_of_b(problem) <= machine->l1,
                      .row_bytes = problem->n * tb_size_of(problem->type),
                      .widest = is_avx512 ? 64 : 32,
                      .registers = is_avx512 ? 32 : 16};
    generator_choose_tiling(&self, tuning, machine);
    emit_function(&self, entry);
    if (!make_room(&self.code, machine))
        return NULL;
    emit_function(&self, entry);
    return make_executable(&self.code);
}

gemm_function *gemm_generate(const gemm_problem *problem, gemm_blocking blocking,
                             const gemm_tuning *tuning, const tb_machine *machine)
{
    return (gemm_function *)generate(problem, blocking, NULL, tuning, machine);
}

gemm_whole_call *gemm_generate_whole(const gemm_problem *problem, gemm_blocking blocking,
                                     gemm_entry entry, const gemm_tuning *tuning,
                                     const tb_machine *machine)
{
    return (gemm_whole_call *)generate(problem, blocking, &entry, tuning, machine);
}

static void emit_unstaging(x86_code *code, const transposition *job)
{
    x86_copy(code, X86_R9, X86_RDI);
    transposition_emit(code, job);
    x86_return_zero(code);
}

gemm_unstaging *gemm_generate_unstaging(const gemm_problem *problem, ptrdiff_t c_column,
                                        const tb_machine *machine)
{
    const transposition job = {.rows = problem->n,
                               .columns = problem->m,
                               .from_column = problem->c.row,
                               .to_row = c_column,
                               .is_exact = true};
    x86_code code = {.is_f64 = problem->type == TB_F64};
    emit_unstaging(&code, &job);
    if (!make_room(&code, machine))
        return NULL;
    emit_unstaging(&code, &job);
    return (gemm_unstaging *)make_executable(&code);
}
