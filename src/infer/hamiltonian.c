/* A chain of NUTS transitions on a staged problem. */
#include "infer/method.h"
#include "infer/nuts/nuts.h"
#include "infer/staged.h"
#include "infer/start.h"

#include <math.h>

enum { MOST_STARTS = 20 };

typedef struct Hamiltonian {
    Chain chain;
    const Staged *staged;
    Evaluator *evaluator;
    Nuts *nuts;
    uint64_t transitions, warmup;
    double *outputs;
    Value *values;
    /* The walker finds starts, and says what is wrong where the graph finds a point invalid. */
    Session session;
    Walker origin;
    Trace trace;
    VECTOR(Error) verdicts;
    VECTOR(uint32_t) verdict_of_site; /* 0 if there is none yet, and else one more */
} Hamiltonian;

/* A run that is excluded before it gets to the site gives no verdict, and is no rejection. */
static bool judge_invalid(Hamiltonian *hamiltonian, const double *position, Error *error) {
    uint32_t site = 0;
    if (!evaluator_blame(hamiltonian->evaluator, &site))
        return true;
    VECTOR_EXTEND(hamiltonian->verdict_of_site, site + (size_t)1);
    uint32_t *verdict = &hamiltonian->verdict_of_site.items[site];
    if (!*verdict) {
        if (trace_from_position(&hamiltonian->trace, &hamiltonian->session, &hamiltonian->origin, position,
                                error))
            return true;
        if (error->kind != ERROR_REJECTED)
            return false;
        VECTOR_PUSH(hamiltonian->verdicts, *error);
        *verdict = (uint32_t)hamiltonian->verdicts.count;
    }
    if (hamiltonian->transitions >= hamiltonian->warmup)
        chain_note_rejection(&hamiltonian->chain, &hamiltonian->verdicts.items[*verdict - 1]);
    return true;
}

static bool hamiltonian_step(Chain *self, Error *error) {
    Hamiltonian *hamiltonian = CONTAINER_OF(self, Hamiltonian, chain);
    Nuts *nuts = hamiltonian->nuts;
    uint64_t before = self->gradients;
    while (nuts_advance(nuts) == NUTS_WANTS_GRADIENT) {
        double log_density =
            evaluator_gradient(hamiltonian->evaluator, nuts_query(nuts), nuts_gradient(nuts));
        if (isnan(log_density) && !judge_invalid(hamiltonian, nuts_query(nuts), error))
            return false;
        nuts_supply(nuts, log_density);
        self->gradients++;
    }
    if (hamiltonian->transitions++ >= hamiltonian->warmup)
        self->attempts += self->gradients - before;
    return true;
}

static bool hamiltonian_draw(Chain *self, Draw *draw, Error *error) {
    (void)error;
    Hamiltonian *hamiltonian = CONTAINER_OF(self, Hamiltonian, chain);
    const Recorder *recorded = &hamiltonian->staged->recorded;
    NutsTransition transition = nuts_transition(hamiltonian->nuts);
    evaluator_outputs(hamiltonian->evaluator, nuts_position(hamiltonian->nuts), hamiltonian->outputs);
    staged_fill(hamiltonian->staged, hamiltonian->outputs, hamiltonian->values);
    *draw = (Draw){.count = recorded->values.count,
                   .quantities = recorded->quantities.items,
                   .values = hamiltonian->values,
                   .statistics = {.log_density = transition.log_density,
                                  .acceptance = transition.acceptance,
                                  .step_size = transition.step_size,
                                  .energy = transition.energy,
                                  .depth = transition.depth,
                                  .gradients = transition.steps,
                                  .divergent = transition.divergent,
                                  .reached_depth_limit = transition.reached_depth_limit}};
    return true;
}

static void hamiltonian_save(const Chain *self, Buffer *checkpoint) {
    const Hamiltonian *hamiltonian = CONTAINER_OF(self, Hamiltonian, chain);
    chain_save_counts(self, hamiltonian->session.world.model->program, checkpoint);
    BUFFER_PUT(checkpoint, hamiltonian->transitions);
    nuts_save(hamiltonian->nuts, checkpoint);
}

static void hamiltonian_free(Chain *self) {
    Hamiltonian *hamiltonian = CONTAINER_OF(self, Hamiltonian, chain);
    if (hamiltonian->nuts)
        nuts_free(hamiltonian->nuts);
    evaluator_free(hamiltonian->evaluator);
    trace_free(&hamiltonian->trace);
    walker_free(&hamiltonian->origin);
    session_close(&hamiltonian->session);
    free(hamiltonian->outputs);
    free(hamiltonian->values);
    free(hamiltonian->verdicts.items);
    free(hamiltonian->verdict_of_site.items);
    free(hamiltonian);
}

static bool can_start_at_trace(Hamiltonian *hamiltonian, size_t dimension, double *position) {
    double *gradient = position + dimension;
    bool finite = !hamiltonian->trace.violations && trace_to_position(&hamiltonian->trace, position) &&
                  isfinite(evaluator_gradient(hamiltonian->evaluator, position, gradient));
    for (size_t index = 0; finite && index < dimension; index++)
        finite = isfinite(gradient[index]);
    return finite;
}

/* The first guess stops at the last choice, so that the walker seldom has to go over the data again. */
static bool find_start(Hamiltonian *hamiltonian, const NutsSettings *settings, double *position,
                       Error *error) {
    RandomKey key = {.seed = settings->seed, .chain = settings->chain, .draw = START_DRAW};
    Trace *trace = &hamiltonian->trace;
    if (start_guess(trace, &hamiltonian->session, &hamiltonian->origin, key,
                    hamiltonian->staged->choice_count, error) &&
        can_start_at_trace(hamiltonian, settings->dimension, position))
        return true;
    for (; key.update < MOST_STARTS; key.update++) {
        if (!start_search(trace, &hamiltonian->session, &hamiltonian->origin, key, error))
            return false;
        if (can_start_at_trace(hamiltonian, settings->dimension, position))
            return true;
    }
    error_set(error, NO_SPAN, "the gradient is not finite at any of %d starting points", MOST_STARTS);
    return error_hint(
        error, "look for `sqrt`, `log` or a power at 0, or use `--method mh`, which needs no gradient");
}

static bool start_machine(Hamiltonian *hamiltonian, const NutsSettings *settings, Cursor *checkpoint,
                          Error *error) {
    if (checkpoint) {
        chain_load_counts(&hamiltonian->chain, hamiltonian->session.world.model->program, checkpoint);
        CURSOR_GET(checkpoint, hamiltonian->transitions);
        hamiltonian->nuts = nuts_load(settings, checkpoint);
        return hamiltonian->nuts || fail_checkpoint(error);
    }
    double *position = NEW(double, 2 * settings->dimension);
    if (find_start(hamiltonian, settings, position, error))
        hamiltonian->nuts = nuts_new(settings, position);
    trace_clear(&hamiltonian->trace);
    free(position);
    return hamiltonian->nuts;
}

Chain *hamiltonian_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error) {
    const Staged *staged = sampler->staged;
    PlanFacts facts = plan_facts(staged->plan);
    NutsSettings settings = {.dimension = facts.input_count,
                             .seed = sampler->settings.seed,
                             .chain = index,
                             .warmup = sampler->settings.warmup,
                             .target_acceptance = sampler->settings.target_acceptance,
                             .depth_limit = sampler->settings.depth_limit,
                             .gradient_cost = facts.cost,
                             .instructions = instruction_set_best()};
    Hamiltonian *hamiltonian = NEW(Hamiltonian, 1);
    *hamiltonian = (Hamiltonian){.chain = {.step = hamiltonian_step,
                                           .draw = hamiltonian_draw,
                                           .save = hamiltonian_save,
                                           .free = hamiltonian_free},
                                 .staged = staged,
                                 .evaluator = evaluator_new(staged->plan),
                                 .warmup = settings.warmup,
                                 .outputs = NEW(double, facts.output_count),
                                 .values = NEW(Value, staged->recorded.values.count)};
    session_open(&hamiltonian->session, sampler->problem, NULL);
    return chain_if_ready(&hamiltonian->chain,
                          trace_origin(&hamiltonian->session, &hamiltonian->origin, error) &&
                              start_machine(hamiltonian, &settings, checkpoint, error));
}
