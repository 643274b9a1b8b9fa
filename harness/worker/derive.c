#include "harness/worker/derive.h"

#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/definition/bounds.h"
#include "harness/definition/data.h"
#include "harness/definition/objects.h"
#include "harness/definition/op_file.h"
#include "harness/definition/wide.h"
#include "harness/machine/clock.h"
#include "harness/worker/setup.h"

/* The most ulps by which the inputs are moved. A long sum needs a large move to round differently.
 * Integer outputs need a larger one, to cross any threshold that a kernel's rounding could cross.
 * If the definition never rounds, a small move is enough to break ties. */
enum { MOVE_FOR_FLOATS = 1024, MOVE_FOR_INTEGERS = 4096, MOVE_FOR_TIES = 16 };

/* What the outputs hold before the first call, and before the one that repeats it. */
enum { FIRST_FILL = 0xff, SECOND_FILL = 0x3c };

enum { PLAIN_RUN, MOVED_RUN, MOVED_BACK_RUN, RUNS };

typedef struct {
    worker *worker;
    const problem *problem;
    const outline *outline;
    argument_values arguments;
    figures figures;
    definition_build probe, wide;
    answers *answers;

    pages kept;       /* the outputs of the probe's runs */
    size_t run_bytes; /* the size of one run's outputs */
    bool involves_rounding, has_overflowed;
    int move;
} derivation;

static size_t slot_bytes(const operand *output)
{
    return round_up((size_t)operand_bytes(output), sizeof(double));
}

static char *kept_output(const derivation *self, unsigned set, int run, size_t which)
{
    char *place = self->kept.start + (set * RUNS + (unsigned)run) * self->run_bytes;
    for (size_t i = self->problem->input_count; i < which; i++)
        place += slot_bytes(&self->problem->operands[i]);
    return place;
}

static expectation *answers_for(const derivation *self, unsigned set, size_t which)
{
    expectation *values = answers_of_set(self->answers, set);
    for (size_t i = self->problem->input_count; i < which; i++)
        values += (size_t)shape_elements(&self->problem->operands[i].stored);
    return values;
}

static bool has_operand(const problem *of, size_t first, size_t end, bool of_floats)
{
    for (size_t i = first; i < end; i++)
        if (dtype_is_float(of->operands[i].dtype) == of_floats)
            return true;
    return false;
}

static bool has_float_inputs(const problem *of)
{
    for (size_t i = 0; i < of->operand_count; i++)
        if (of->operands[i].role != ROLE_OUTPUT && dtype_is_float(of->operands[i].dtype))
            return true;
    return false;
}

/* Whether the op turns integer inputs into integer outputs by way of floats. Its inputs cannot be
 * moved, so runs that round up and down show which elements are near a tie. */
static bool rounds_integers_alone(const derivation *self)
{
    const problem *of = self->problem;
    return self->involves_rounding && !has_float_inputs(of) &&
           has_operand(of, of->input_count, of->operand_count, false);
}

/* ---- Calls ---- */

static bool lay_out(const derivation *self, unsigned set, placement where, int move)
{
    worker *own = self->worker;
    const dataset *data = &self->answers->sets[set];
    failure why;
    worker_announce_chores(own);
    operands_free(&own->operands);
    if (!operands_place(&own->operands, self->problem, where, 1, 0, &why))
        return worker_blame_machine(own, &why);
    operands_poison(&own->operands);
    if (!operands_write(&own->operands, data, &own->files, &why))
        return worker_blame_machine(own, &why);
    if (move)
        data_move(self->outline, &self->figures, data, own->operands.stored, move);
    operands_seal(&own->operands);
    return true;
}

/* The wide build may be many times slower. */
static void announce_call(const derivation *self)
{
    const worker *own = self->worker;
    double first = worker_timeout(own) * (own->config.timeout > 0 ? 1 : 4);
    worker_announce(own, first + 100 * self->answers->seconds, "one call");
}

static bool call_probe(derivation *self, int rounding)
{
    const operands *all = &self->worker->operands;
    void *arrays[MAX_PARAMETERS + 1];
    for (size_t i = 0; i < self->outline->count; i++)
        arrays[i] = all->stored[self->outline->parameters[i].operand].data;
    announce_call(self);
    double start = clock_now();
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(rounding);
    self->probe.run(self->arguments.of, arrays);
    self->involves_rounding |= fetestexcept(FE_INEXACT) != 0;
    self->has_overflowed |= fetestexcept(FE_OVERFLOW) != 0;
    fesetenv(FE_DFL_ENV);
    self->answers->seconds = fmax(self->answers->seconds, clock_now() - start);
    failure why;
    return operands_check_surroundings(all, &why) || worker_fail(self->worker, STATUS_WRONG, &why);
}

static bool run_probe(derivation *self, unsigned set, int run)
{
    const operands *all = &self->worker->operands;
    int move = run == PLAIN_RUN ? 0 : run == MOVED_RUN ? self->move : -self->move;
    int rounding = run == PLAIN_RUN || !rounds_integers_alone(self) ? FE_TONEAREST
                   : run == MOVED_RUN                               ? FE_UPWARD
                                                                    : FE_DOWNWARD;
    if (!lay_out(self, set, run == MOVED_BACK_RUN ? FLUSH_WITH_START : FLUSH_WITH_END, move) ||
        !call_probe(self, rounding))
        return false;
    for (size_t i = self->problem->input_count; i < self->problem->operand_count; i++)
        memcpy(kept_output(self, set, run, i), all->stored[i].data,
               (size_t)operand_bytes(&self->problem->operands[i]));
    return true;
}

/* Without a wide build, the plain run's values are the expected ones. */
static bool find_expected(derivation *self, unsigned set)
{
    const problem *of = self->problem;
    expectation *outputs[MAX_PARAMETERS + 1];
    for (size_t i = of->input_count; i < of->operand_count; i++) {
        outputs[i] = answers_for(self, set, i);
        if (!self->wide.run)
            wide_read_output(&of->operands[i], kept_output(self, set, PLAIN_RUN, i),
                             dtype_bytes(of->operands[i].dtype), outputs[i]);
    }
    if (!self->wide.run)
        return true;
    failure why;
    if (!lay_out(self, set, FLUSH_WITH_END, 0))
        return false;
    announce_call(self);
    return wide_run(self->wide, &self->worker->operands, outputs, &why) ||
           worker_blame_machine(self->worker, &why);
}

/* ---- Whether the outputs depend on the inputs alone ---- */

static bool is_all(const char *bytes, size_t count, int value)
{
    while (count > 0 && (unsigned char)bytes[count - 1] == value)
        count--;
    return count == 0;
}

static bool check_repeated(const derivation *self, size_t which, failure *why)
{
    const tb_tensor *output = &self->worker->operands.stored[which];
    const char *name = self->problem->operands[which].name;
    const char *first = kept_output(self, 0, PLAIN_RUN, which), *second = output->data;
    size_t size = dtype_bytes(output->dtype), index = 0, count = tb_elements(output);
    for (; index < count && memcmp(first, second, size) == 0; index++)
        first += size, second += size;
    if (index == count)
        return true;
    char *element = cursor_name_element(output, name, index);
    if (is_all(first, size, FIRST_FILL) && is_all(second, size, SECOND_FILL))
        failure_set(
            why,
            "it leaves %s unwritten. Set every element, before any use of it. If %s is an input, "
            "make it const; if the op reads or keeps what it held, add `#pragma tbench updates=%s`",
            element, name, name);
    else
        failure_set(why,
                    "%s depends on more than the inputs. If it reads %s before writing it, set "
                    "that first or add `#pragma tbench updates=%s`",
                    element, name, name);
    free(element);
    return false;
}

static bool repeat_first_run(derivation *self)
{
    const problem *of = self->problem;
    if (!lay_out(self, 0, FLUSH_WITH_START, 0))
        return false;
    for (size_t i = of->input_count; i < of->operand_count; i++)
        if (of->operands[i].role == ROLE_OUTPUT)
            memset(self->worker->operands.stored[i].data, SECOND_FILL,
                   (size_t)operand_bytes(&of->operands[i]));
    if (!call_probe(self, FE_TONEAREST))
        return false;
    failure why;
    for (size_t i = of->input_count; i < of->operand_count; i++)
        if (!check_repeated(self, i, &why)) {
            self->worker->answer.clues.symptom = SYMPTOM_EXPLAINED;
            return worker_fail(self->worker, STATUS_WRONG, &why);
        }
    return true;
}

/* ---- Bounds ---- */

/* With a size of 1, or on the user's whole numbers, arithmetic may be exact by accident. */
static bool may_involve_rounding(const derivation *self)
{
    bool has_unit_size = false;
    for (size_t i = 0; i < self->outline->count; i++)
        has_unit_size |=
            self->outline->parameters[i].kind == PARAMETER_SIZE && self->arguments.of[i] == 1;
    const problem *of = self->problem;
    return self->involves_rounding || ((has_unit_size || self->answers->count == 1) &&
                                       has_operand(of, of->input_count, of->operand_count, true));
}

static samples samples_of(const derivation *self, unsigned set, size_t which)
{
    const problem *of = self->problem;
    bool is_float = dtype_is_float(of->operands[which].dtype);
    return (samples){
        .dtype = of->operands[which].dtype,
        .elements = (size_t)shape_elements(&of->operands[which].stored),
        .plain = kept_output(self, set, PLAIN_RUN, which),
        .moved = {kept_output(self, set, MOVED_RUN, which),
                  kept_output(self, set, MOVED_BACK_RUN, which)},
        .ulps = 0.6 * self->move,
        .involves_rounding = is_float ? may_involve_rounding(self) : self->involves_rounding,
        .has_float_inputs = has_float_inputs(of),
        .has_overflowed = self->has_overflowed,
    };
}

static bool is_too_vague(const derivation *self, unsigned set, size_t which, size_t index)
{
    const tb_tensor *output = &self->worker->operands.stored[which];
    const expectation *example = answers_for(self, set, which) + index;
    char *element = cursor_name_element(output, self->problem->operands[which].name, index);
    failure why;
    failure_set(&why,
                "it plainly disagrees with itself in higher precision, where %s is not %.9g but "
                "%.9g. Write it more stably, or give its inputs a range.NAME=; and it must not "
                "depend on a float's size",
                element,
                dtype_load(output->dtype, kept_output(self, set, PLAIN_RUN, which) +
                                              index * dtype_bytes(output->dtype)),
                dtype_is_float(output->dtype) ? example->expected
                                              : dtype_load(output->dtype, &example->bits));
    free(element);
    self->worker->answer.clues.symptom = SYMPTOM_VAGUE;
    return worker_fail(self->worker, STATUS_UNSUPPORTED, &why);
}

/* It is enough if one data set has bounds that can tell a right output from a wrong one. */
static bool bound_output(const derivation *self, size_t which)
{
    const char *name = self->problem->operands[which].name;
    bounds_tally tallies[MOST_ANSWER_SETS];
    bool is_telling = false;
    for (unsigned set = 0; set < self->answers->count; set++) {
        samples runs = samples_of(self, set, which);
        runs.least_typical = set == SCALE_LARGE ? tallies[0].typical : 0;
        tallies[set] = bounds_derive(&runs, answers_for(self, set, which));
        if (set == 0 && 16 * tallies[set].conflicts > runs.elements)
            return is_too_vague(self, set, which, tallies[set].vague_example);
        is_telling |= tallies[set].judged > 0 && tallies[set].tight >= tallies[set].vague;
        if (set == 0 && tallies[set].judged < runs.elements)
            snprintf(self->worker->answer.warning, TB_MAX_TEXT,
                     "some of %s is not finite on the timed data, and cannot be judged there; "
                     "`#pragma tbench range.NAME=LOW..HIGH` keeps an input within bounds",
                     name);
    }
    for (unsigned set = 0; !is_telling && set < self->answers->count; set++)
        if (tallies[set].vague > 0)
            return is_too_vague(self, set, which, tallies[set].vague_example);
    failure why;
    failure_set(&why,
                "it gives no finite value in %s. Keep its inputs where it is defined, as with "
                "`#pragma tbench range.NAME=0.1..10`, or rule the size out with requires=",
                name);
    return is_telling || worker_fail(self->worker, STATUS_UNSUPPORTED, &why);
}

/* ---- The whole ---- */

/* With --input, the user's files are the first set, and random values of the usual size replace the
 * set of small values. */
static void choose_data(const derivation *self)
{
    const unsigned rounds[] = {SCALE_ONE, SCALE_LARGE,
                               self->worker->files.count ? SCALES + SCALE_ONE : SCALE_SMALL};
    for (unsigned set = 0; set < COUNT_OF(rounds) && set < self->answers->count; set++)
        self->answers->sets[set] = worker_new_data(self->worker, DATA_PLAIN, rounds[set]);
}

static bool derive(derivation *self)
{
    const problem *of = self->problem;
    choose_data(self);
    if (!run_probe(self, 0, PLAIN_RUN) || !repeat_first_run(self))
        return false;
    self->move = !self->involves_rounding                                     ? MOVE_FOR_TIES
                 : has_operand(of, of->input_count, of->operand_count, false) ? MOVE_FOR_INTEGERS
                                                                              : MOVE_FOR_FLOATS;
    bool ok = true;
    for (unsigned set = 0; ok && set < self->answers->count; set++)
        ok = (set == 0 || run_probe(self, set, PLAIN_RUN)) && run_probe(self, set, MOVED_RUN) &&
             run_probe(self, set, MOVED_BACK_RUN) && find_expected(self, set);
    worker_announce_chores(self->worker);
    for (size_t i = of->input_count; ok && i < of->operand_count; i++)
        ok = bound_output(self, i);
    return ok;
}

static bool load_builds(derivation *self, omissions without)
{
    const char *folder = self->worker->config.op_folder;
    self->probe = objects_load_build(folder, without.probe ? WRITTEN_OBJECT : PROBE_OBJECT);
    if (!without.wide)
        self->wide = objects_load_build(folder, WIDE_OBJECT);
    return (self->probe.run && (self->wide.run || without.wide)) ||
           worker_fail(self->worker, STATUS_ERROR, &(failure){"it does not load"});
}

bool derive_answers(worker *self, omissions without, const text_list *texts)
{
    failure why;
    if (!objects_register_op(self->config.op_folder, &why))
        return worker_fail(self, STATUS_ERROR, &why);
    if (!setup_take_problem(self, texts))
        return false;

    const problem *of = &self->problem;
    derivation work = {.worker = self,
                       .problem = of,
                       .outline = op_file_outline(),
                       .arguments = op_file_arguments(of),
                       .figures = op_file_figures(of)};
    if (!load_builds(&work, without))
        return false;
    unsigned sets = without.generated_data ? 1 : MOST_ANSWER_SETS;
    for (size_t i = of->input_count; i < of->operand_count; i++)
        work.run_bytes += slot_bytes(&of->operands[i]);
    work.kept = pages_map(work.run_bytes * RUNS * sets, false);
    failure_set(&why, "the system has no memory for the definition's outputs");
    if (work.kept.start)
        work.answers = answers_create(texts->items[TEXT_ANSWERS], of, sets, &why);

    bool ok = work.answers ? derive(&work) : worker_blame_machine(self, &why);
    answers_close(work.answers);
    pages_unmap(&work.kept);
    setup_close(self);
    return ok;
}
