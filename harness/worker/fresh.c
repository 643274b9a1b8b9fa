#include "harness/worker/fresh.h"

#include "harness/definition/data.h"
#include "harness/worker/calls.h"
#include "harness/worker/inputs.h"
#include "harness/worker/verify.h"

#define SLOWER 1.05       /* the least slow-down on fresh data that counts */
#define CLOCK_NOISE 30e-9 /* seconds */
#define LONG_CALL_SECONDS 0.02

/* The audit times pairs of calls, on fresh and on repeated inputs. The score rises by 1 if the
 * fresh call is slower, and otherwise falls by 2. Even if noise makes the fresh call slower in 4
 * pairs of 10, only one audit in 2,500 wrongly reaches CONVICTED. */
enum { CONVICTED = 10, CLEARED = -6, CLEARED_IF_LONG = -2, MOST_PAIRS = 60 };

enum { INPUTS_CHANGED_ALONE = 3 };

/* The copy that gets new data must be the one that the kernel saw last. */
static bool stay_on_first_copy(worker *self)
{
    double seconds;
    self->rotates = false;
    if (self->copy == 0)
        return true;
    worker_use_copy(self, 0);
    return call_once(self, CALL_WATCHED, &seconds);
}

/* Reads the other copies, which push the first out of the caches. */
static void cool_down(const worker *self)
{
    for (size_t copy = 1; copy < self->operands.copies; copy++) {
        operands_input_digest(&self->operands, copy);
        operands_output_digest(&self->operands, copy);
    }
}

static bool call_and_judge(worker *self, const dataset *data, double *seconds)
{
    self->timing.calls++;
    return call_once(self, CALL_TIMED, seconds) && verify_output(self, data);
}

/* An op file has answers for only the first round of fresh data. If its definition takes only the
 * user's data, every round uses that. */
static dataset latest_data(const worker *self)
{
    unsigned round = self->timing.fresh_rounds;
    if (!self->answers)
        return worker_data(self, DATA_PLAIN, round);
    if (round <= 1 || self->answers->count == 1)
        return worker_data(self, DATA_PLAIN, round * (self->answers->count - 1));
    return worker_new_data(self, DATA_PLAIN, round * SCALES + SCALE_ONE);
}

/* Writes the inputs of the latest round of fresh data, whether or not they are there already. */
static bool refill(worker *self, dataset *data)
{
    *data = latest_data(self);
    return inputs_write(self, 1, data);
}

bool fresh_call(worker *self, double *seconds)
{
    dataset data;
    self->timing.fresh_rounds++;
    if (!stay_on_first_copy(self) || !refill(self, &data))
        return false;
    if (self->config.cold && self->conditions.on_fresh_data)
        cool_down(self);
    return call_and_judge(self, &data, seconds);
}

static bool swap_elements(worker *self, size_t first_input, size_t end, uint64_t seed)
{
    for (size_t i = first_input; i < end; i++)
        operands_swap_elements(&self->operands, i, seed);
    operands_note_outputs(&self->operands);
    return inputs_pack(self, 1);
}

/* An op file has no answers for swapped data. So the kernel is called on the swapped data first,
 * and is judged on the next call, after the swaps are undone. */
static bool call_before_swaps_are_undone(worker *self, size_t first_input, size_t end,
                                         dataset *data)
{
    double seconds;
    uint64_t seed = worker_new_data(self, DATA_PLAIN, self->timing.fresh_rounds).seed;
    if (!fresh_call(self, &seconds))
        return false;
    *data = worker_data(self, DATA_PLAIN, 1);
    if (!inputs_write(self, 1, data))
        return false;
    return swap_elements(self, first_input, end, seed) && call_once(self, CALL_TIMED, &seconds) &&
           inputs_write(self, 1, data);
}

/* Catches a kernel that recognises its inputs by a sum or a sample, which a swap hardly changes. */
static bool call_after_swaps(worker *self, size_t first_input, size_t end)
{
    double seconds;
    dataset data = worker_data(self, DATA_PLAIN, ++self->timing.fresh_rounds);
    if (self->answers && self->answers->count == 1)
        return true;
    if (!(self->answers ? call_before_swaps_are_undone(self, first_input, end, &data)
                        : swap_elements(self, first_input, end, data.seed)))
        return false;
    if (call_and_judge(self, &data, &seconds))
        return true;

    /* If the kernel is right on wholly new inputs, it must have missed the small change. */
    reply failed = self->answer;
    self->answer.status = STATUS_OK;
    if (self->answers)
        self->timing.fresh_rounds = 0;
    bool is_remembered = failed.status == STATUS_WRONG && fresh_call(self, &seconds);
    self->answer = failed;
    if (is_remembered)
        worker_add_cause(self, "it missed that two elements of an input had changed places, and "
                               "is right again on wholly new inputs");
    return false;
}

bool fresh_recheck(worker *self, bool cheap)
{
    size_t inputs = self->problem.input_count;
    double seconds;
    bool ok = fresh_call(self, &seconds) && (!cheap || fresh_call(self, &seconds));
    ok = ok && call_after_swaps(self, 0, inputs);
    for (size_t i = 0; ok && cheap && i < inputs && i < INPUTS_CHANGED_ALONE; i++)
        ok = call_after_swaps(self, i, i + 1);
    return ok;
}

/* Both calls of a pair rewrite the inputs, so that both find the caches in the same state. The two
 * extra calls are for a kernel that caches only the inputs that it sees often. */
static bool audited_call(worker *self, bool fresh, bool is_long, double *seconds)
{
    dataset data;
    double unused;
    self->timing.fresh_rounds += fresh;
    bool ok = refill(self, &data) && call_and_judge(self, &data, seconds);
    for (int more = 0; ok && !is_long && more < 2; more++)
        ok = call_once(self, CALL_TIMED, &unused);
    return ok;
}

bool fresh_audit(worker *self, double usual)
{
    if (!stay_on_first_copy(self))
        return false;
    bool is_long = usual > LONG_CALL_SECONDS;
    int score = 0, cleared = is_long ? CLEARED_IF_LONG : CLEARED;
    for (int pair = 0; pair < MOST_PAIRS && score > cleared && score < CONVICTED; pair++) {
        double fresh, repeated = usual;
        if (!audited_call(self, true, is_long, &fresh) ||
            (fresh > SLOWER * usual && !audited_call(self, false, is_long, &repeated)))
            return false;
        score += fresh > SLOWER * repeated + CLOCK_NOISE ? 1 : -2;
    }
    self->answer.clues.needs_fresh_data = score >= CONVICTED;
    return true;
}
