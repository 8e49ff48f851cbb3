/* From the prior to the posterior through rising powers of the likelihood. Each rise keeps a fixed share of
   the effective particles, and moves then spread them again. */
#include "infer/smc/shaker.h"
#include "infer/staged.h"

#include <float.h>
#include <math.h>

enum {
    /* A walk needs steps in proportion to its coordinates, so beyond these a filter does better. */
    FEW_INPUTS = 40,
    MOST_INPUTS = 300,
    OBSERVATIONS_FOR_AN_INPUT = 4, /* from here on, the prior is a poor proposal */
    BISECTIONS = 16,
    FEWEST_SWEEPS = 2,
    SPARE_SWEEPS = 10,
    MOST_TEMPERATURES = 2000,
};
/* Rough nanoseconds for one particle. */
static const double CUE_COST = 0.25, CALL_COST = 30;
static const double KEPT_SHARE = 0.6;
/* A walk that has gone this far keeps a correlation of about exp(-2) with its start. */
static const double ENOUGH_TRAVEL = 4, LEAST_TRAVEL = 0.5;

bool tempering_suits(const Staging *staging) {
    const Network *network = staging->network;
    size_t inputs = 0;
    uint32_t last_choice = 0;
    bool has_parameters = false;
    for (size_t index = 0; index < network->variables.count; index++) {
        const Variable *variable = &network->variables.items[index];
        if (staging->recipes[index].stage == staging->stage_count)
            continue;
        if (!variable_can_move(variable))
            return false;
        inputs += variable->input_count;
        last_choice = variable->term;
        has_parameters |= staging->recipes[index].lasting;
    }
    size_t observations = 0;
    bool is_static = true;
    for (size_t index = 0; index < network->circuit.terms.count; index++) {
        const Term *term = &network->circuit.terms.items[index];
        bool observes = term->kind == TERM_LIKELIHOOD && term->value.symbol;
        observations += observes;
        is_static &= !observes || index > last_choice;
    }
    if (inputs > FEW_INPUTS)
        return inputs <= MOST_INPUTS && (staging->stage_count == 1 || (is_static && has_parameters));
    return inputs && (is_static || has_parameters || observations >= OBSERVATIONS_FOR_AN_INPUT * inputs);
}

void tempering_plan(Sampler *sampler) {
    Staging *staging = sampler->staging;
    Network *network = sampler->recording->network;
    for (size_t index = 0; index < network->variables.count; index++)
        if (!variable_has_coordinates(&network->variables.items[index]) ||
            staging->recipes[index].stage == staging->stage_count)
            return;
    network_assign(network, TREAT_BY_NUTS, TREAT_BY_SUMMING, false);
    Error unread;
    if (sampler_stage(sampler, SIZE_MAX, &unread) &&
        plan_facts(sampler->staged->plan).cost + CALL_COST < CUE_COST * (double)staging->score.cues.count)
        staging->plan = sampler->staged->plan;
}

static double weigh_rise(Swarm *swarm, const double *likelihoods, double rise) {
    for (size_t index = 0; index < swarm->count; index++)
        swarm->log_weights[index] = rise * likelihoods[index];
    return swarm_weigh(swarm);
}

/* Leaves the swarm weighed by the rise that it gives. The search is on a log scale, since a vague prior needs
   a tiny first rise. */
static double choose_rise(Swarm *swarm, const double *likelihoods, double most) {
    double wanted = 0;
    for (size_t index = 0; index < swarm->count; index++)
        wanted += likelihoods[index] > -INFINITY ? KEPT_SHARE : 0;
    if (weigh_rise(swarm, likelihoods, most) >= wanted)
        return most;
    double low = log(DBL_MIN);
    double high = log(most);
    for (int bisection = 0; bisection < BISECTIONS; bisection++) {
        double middle = (low + high) / 2;
        *(weigh_rise(swarm, likelihoods, exp(middle)) >= wanted ? &low : &high) = middle;
    }
    weigh_rise(swarm, likelihoods, exp(low));
    return exp(low);
}

static bool spread(Shaker *shaker, Error *error) {
    size_t most = SPARE_SWEEPS + 2 * shaker->rows.count;
    size_t fewest = shaker->discrete.count ? 2 * FEWEST_SWEEPS : FEWEST_SWEEPS;
    for (size_t sweep = 0;
         sweep < fewest || (sweep < most && shaker->rows.count && shaker->travel < ENOUGH_TRAVEL); sweep++)
        if (!shaker_sweep(shaker, error))
            return false;
    shaker->bank->cloud.is_stuck |= shaker->rows.count && shaker->travel < LEAST_TRAVEL;
    return true;
}

static bool fail_too_cold(Error *error) {
    error_set(error, NO_SPAN, "tempering has not reached the posterior after %d temperatures",
              MOST_TEMPERATURES);
    return error_hint(error, "check that the likelihood is bounded, or use `--method nuts`");
}

static bool temper(Bank *bank, Shaker *shaker, Error *error) {
    Cloud *cloud = &bank->cloud;
    Swarm *swarm = &cloud->swarm;
    size_t end = bank->staging->stage_count;
    double effective = 0;
    if (!bank_advance(bank, 0, end, shaker->likelihoods, error))
        return false;
    weigh_rise(swarm, shaker->likelihoods, 1);
    if (!bank_weigh(bank, end - 1, &effective, error))
        return false;
    for (double power = 0; power < 1;) {
        if (cloud->steps++ == MOST_TEMPERATURES)
            return fail_too_cold(error);
        double rise = choose_rise(swarm, shaker->likelihoods, 1 - power);
        power = rise == 1 - power ? 1 : power + rise;
        swarm_resample(swarm, cloud_key(cloud, 0, STREAM_RESAMPLING));
        shaker_aim(shaker, end, power, false);
        if (!spread(shaker, error))
            return false;
    }
    return shaker_settle(shaker, error) && bank_advance(bank, end, end + 1, swarm->log_weights, error) &&
           bank_weigh(bank, end, &effective, error);
}

static bool run_tempering(Cloud *self, Error *error) {
    Bank *bank = CONTAINER_OF(self, Bank, cloud);
    Shaker shaker = shaker_open(bank);
    shaker.likelihoods = NEW(double, self->swarm.width);
    bool done = temper(bank, &shaker, error);
    free(shaker.likelihoods);
    shaker_close(&shaker);
    return done;
}

Cloud *tempering_new(Cloud start, size_t particles, const Staging *staging) {
    return &bank_new(start, particles, staging, run_tempering)->cloud;
}
