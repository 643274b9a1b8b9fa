#include "harness/tune/audition.h"

#include <math.h>
#include <stdlib.h>

#include "harness/machine/affinity.h"

#define TURN_SECONDS 5e-4
#define CONTENDING 0.85 /* of the best speed; only such a candidate gets more turns */
#define HOPELESS 4      /* a candidate this many times slower than the pacer gets no turns */
#define NEW_PACER 1.3   /* a candidate this many times faster than the pacer replaces it */
#define LEAST_TIMEOUT 0.5
#define LEAST_DEVICE_TIMEOUT 20 /* a first launch may compile */

#define TIMEOUT_IN_CALLS 30
enum { FIRST_PAIRS = 2, MOST_PAIRS = 9 };

void audition_open(audition *self, const problem_run *in, const caveats *known)
{
    *self = (audition){.method = *in->method,
                       .run = problem_run_aside(in, in->problem.text),
                       .cpu = affinity_current_cpu()};
    self->run.method = &self->method;
    caveats_merge(&self->caveats, known);
}

void audition_close(audition *self)
{
    measurement_free(&self->pacer);
    caveats_free(&self->caveats);
    problem_free(&self->run.problem);
}

static double take_turn(measurement *own)
{
    size_t calls = (size_t)fmax(1, round(TURN_SECONDS / own->call_seconds));
    const reply *answer;
    return own->worker && measurement_take_turn(own, own->call_seconds < 0.01, calls,
                                                (double)calls * own->call_seconds, &answer)
               ? answer->seconds
               : NAN;
}

/* The candidate's speed, from turns that alternate with the pacer's. If the pacer has failed or
 * been dismissed, its last known time is used. */
static double race_pacer(audition *self, measurement *own)
{
    series ratios = {0};
    double speed = 0;
    while (ratios.count < (speed > CONTENDING * self->best_speed ? MOST_PAIRS : FIRST_PAIRS)) {
        double pace = take_turn(&self->pacer), seconds = take_turn(own);
        if (isnan(seconds))
            break;
        series_add(&ratios,
                   (sample){.value = (isnan(pace) ? self->pacer.call_seconds : pace) / seconds});
        speed = self->pacer_speed * series_quantile(&ratios, 0.5);
    }
    free(ratios.items);
    return speed;
}

static bool verify_and_start(measurement *own, rigour how)
{
    own->conditions.rigour = how;
    return measurement_verify(own) && measurement_start(own, 0);
}

/* Launches and briefly verifies the candidate. If the device has no room for both, the pacer is
 * dismissed. */
static bool take_stage(audition *self, measurement *own)
{
    if (measurement_launch(own, self->cpu, true) && verify_and_start(own, RIGOUR_BRIEF))
        return true;
    if (!self->pacer.worker || !measurement_may_be_crowded_out(own))
        return false;
    measurement_dismiss(own);
    measurement_dismiss(&self->pacer);
    measurement_reprieve(own);
    if (take_stage(self, own))
        return true;
    measurement_dismiss(own);
    if (!measurement_launch(&self->pacer, self->cpu, true) ||
        !verify_and_start(&self->pacer, RIGOUR_BRIEF))
        measurement_dismiss(&self->pacer);
    return false;
}

static double time_roughly(audition *self, measurement *own)
{
    if (!take_stage(self, own))
        return 0;
    if (!self->pacer.who)
        return 1;
    return own->call_seconds > HOPELESS * self->pacer.call_seconds
               ? self->pacer_speed * self->pacer.call_seconds / own->call_seconds
               : race_pacer(self, own);
}

double audition_hear(audition *self, const candidate *who, failure *why)
{
    measurement own = measurement_for(who, &self->run);
    caveats_merge(&own.caveats, &self->caveats);
    double speed = time_roughly(self, &own);
    bool is_best = speed > self->best_speed;
    if (speed == 0 || !measurement_finish(&own, false) ||
        (is_best && !verify_and_start(&own, RIGOUR_LEAST))) {
        failure_set(why, "%s%s%s: %.800s", who->params, *who->params ? ", " : "",
                    status_name(own.status), own.reason ? own.reason : "interrupted");
        measurement_free(&own);
        return 0;
    }
    self->best_speed = fmax(self->best_speed, speed);
    if (!is_best || speed < NEW_PACER * self->pacer_speed) {
        measurement_free(&own);
        return speed;
    }
    if (!self->pacer.who && self->method.timeout == 0)
        self->method.timeout =
            fmax(who->variant->traits.is_on_device ? LEAST_DEVICE_TIMEOUT : LEAST_TIMEOUT,
                 TIMEOUT_IN_CALLS * own.call_seconds);
    measurement_free(&self->pacer);
    self->pacer = own;
    self->pacer_speed = speed;
    return speed;
}
