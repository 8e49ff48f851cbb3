#include "infer/stance.h"

#include "infer/start.h"
#include "infer/sweep.h"

#include <math.h>
#include <string.h>

enum { MOST_STARTS = 20 };

void stance_open(Stance *stance, const Problem *problem, const Staged *staged, Chain *chain) {
    PlanFacts facts = staged->plan ? plan_facts(staged->plan) : (PlanFacts){};
    for (size_t index = 0; !staged->plan && index < staged->network->variables.count; index++)
        if (staged->network->variables.items[index].treatment == TREAT_BY_STEPS)
            facts.input_count += staged->network->variables.items[index].input_count;
    *stance =
        (Stance){.staged = staged,
                 .evaluator = staged->plan ? evaluator_new_shared(staged->plan, problem->sharing) : NULL,
                 .input_count = facts.input_count,
                 .inputs = NEW(double, 2 * facts.input_count),
                 .outputs = NEW(double, facts.output_count),
                 .values = NEW(Value, staged->recording->recorded.values.count)};
    stance->gradient = stance->inputs + facts.input_count;
    if (staged->network)
        state_open(&stance->state, staged);
    if (staged->plan && !facts.input_count) /* the tables never change */
        evaluator_outputs(stance->evaluator, stance->inputs, stance->outputs);
    judge_open(&stance->judge, problem, chain);
}

void stance_close(Stance *stance) {
    evaluator_free(stance->evaluator);
    state_close(&stance->state);
    judge_close(&stance->judge);
    free(stance->inputs);
    free(stance->outputs);
    free(stance->values);
}

double stance_evaluate(Stance *stance, const double *position, double *gradient) {
    size_t bytes = stance->staged->dimension * sizeof *position;
    stance->judge.chain->gradients++;
    if (!stance->staged->stepped.count)
        return evaluator_gradient(stance->evaluator, position, gradient);
    memmove(stance->inputs, position, bytes);
    double log_density = evaluator_gradient(stance->evaluator, stance->inputs, stance->gradient);
    memmove(gradient, stance->gradient, bytes);
    return log_density;
}

bool stance_judge(Stance *stance, const double *position, Error *error) {
    uint32_t site = UNKNOWN_SITE;
    evaluator_blame(stance->evaluator, &site);
    if (!stance->staged->network) {
        Placer placer = placer_at(&stance->staged->recording->centring, position);
        bool judged = judge_point(&stance->judge, site, &placer.chooser, error);
        placer_free(&placer);
        return judged;
    }
    state_write_inputs(&stance->state, TREAT_BY_NUTS, position);
    return state_judge(&stance->state, &stance->judge, site, error);
}

void stance_update(Stance *stance) {
    state_update(&stance->state, stance->staged->live_gates.items, stance->staged->live_gates.count);
    state_read_inputs(&stance->state, TREAT_BY_STEPS, stance->inputs + stance->staged->dimension);
}

static bool take_trace(Stance *stance, const Trace *trace) {
    const Staged *staged = stance->staged;
    bool needs_whole_run = staged->stepped.count || !staged->elimination.buckets.count;
    return !(trace->violations && needs_whole_run) &&
           (staged->network ? state_take_trace(&stance->state, trace)
                            : trace_to_position(trace, &staged->recording->centring, stance->inputs));
}

static bool can_start(Stance *stance) {
    const Staged *staged = stance->staged;
    if (staged->network) {
        state_read_inputs(&stance->state, TREAT_BY_NUTS, stance->inputs);
        stance_update(stance);
    }
    if (!staged->dimension)
        return isfinite(state_log_density(&stance->state));
    bool finite = isfinite(stance_evaluate(stance, stance->inputs, stance->gradient));
    for (size_t index = 0; finite && index < staged->dimension; index++)
        finite = isfinite(stance->gradient[index]);
    return finite;
}

/* The first guess stops at the last choice, so that the walker seldom has to go over the data again. */
static bool guess(Stance *stance, RandomKey key) {
    Guesser *shared = stance->staged->guesser;
    Judge *judge = shared ? &shared->judge : &stance->judge;
    Error unread; /* the search finds it again */
    if (shared)
        pthread_mutex_lock(&shared->lock);
    bool found = judge_prepare(judge, &unread) &&
                 start_guess(&judge->trace, &judge->session, &judge->origin, key,
                             stance->staged->recording->choice_count, &unread) &&
                 take_trace(stance, &judge->trace);
    trace_clear(&judge->trace);
    if (shared)
        pthread_mutex_unlock(&shared->lock);
    return found;
}

static bool search(Stance *stance, RandomKey key, Error *error) {
    Judge *judge = &stance->judge;
    if (guess(stance, key) && can_start(stance))
        return true;
    if (!judge_prepare(judge, error))
        return false;
    for (; key.update < MOST_STARTS; key.update++) {
        if (!start_search(&judge->trace, &judge->session, &judge->origin, key, error))
            return false;
        if (take_trace(stance, &judge->trace) && can_start(stance))
            return true;
    }
    error_set(error, NO_SPAN, "the gradient is not finite at any of %d starting points", MOST_STARTS);
    return error_hint(
        error, "look for `sqrt`, `log` or a power at 0, or use `--method mh`, which needs no gradient");
}

bool stance_find_start(Stance *stance, RandomKey key, Error *error) {
    bool found = search(stance, key, error);
    trace_clear(&stance->judge.trace);
    return found;
}

bool stance_complete(Stance *stance, const double *position, RandomKey key, bool *valid, Error *error) {
    if (stance->staged->dimension && stance->staged->elimination.buckets.count)
        evaluator_outputs(stance->evaluator, position, stance->outputs);
    stance->judge.chain->attempts++;
    return state_complete(&stance->state, stance->outputs, key, &stance->judge, valid, error);
}

Draw stance_draw(Stance *stance, const double *position) {
    const Recorder *recorded = &stance->staged->recording->recorded;
    if (stance->staged->network) {
        state_fill(&stance->state, stance->values);
    } else {
        evaluator_outputs(stance->evaluator, position, stance->outputs);
        staged_fill(stance->staged, stance->outputs, stance->values);
    }
    return (Draw){
        .count = recorded->values.count, .quantities = recorded->quantities.items, .values = stance->values};
}

bool stance_fail_invalid(const Stance *stance, Error *error) {
    const Error *rejection = &stance->judge.chain->rejection;
    error_set(error, rejection->span, "all of %d draws in a row have an invalid parameter: %s",
              MOST_INVALID_DRAWS, rejection->message);
    return error_hint(error, "choose priors that keep this parameter in its range");
}
