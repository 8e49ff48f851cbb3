#include "infer/abc/simulator.h"

#include "infer/method.h"
#include "infer/trace.h"
#include "interp/inspect.h"

#include <math.h>
#include <string.h>

static const double REDRAWS = 0.1, WIDEST_STRIDE = 2.5, STRIDE_OCTAVES = 3;

static void candidate_clear(Candidate *candidate) {
    for (size_t index = 0; index < candidate->choices.count; index++)
        value_release(candidate->choices.items[index].value);
    candidate->choices.count = 0;
    candidate->log_weight = 0;
    candidate->distance = INFINITY;
}

void candidate_free(Candidate *candidate) {
    candidate_clear(candidate);
    free(candidate->choices.items);
}

void candidate_copy(Candidate *copy, const Candidate *original) {
    candidate_clear(copy);
    for (size_t index = 0; index < original->choices.count; index++) {
        VECTOR_PUSH(copy->choices, original->choices.items[index]);
        value_retain(original->choices.items[index].value);
    }
    copy->distance = original->distance;
    copy->log_weight = original->log_weight;
}

double scatter_sd(const Scatters *scatters, size_t id) {
    return id < scatters->count && scatters->items[id].count > 1
               ? sqrt(scatters->items[id].squares / scatters->items[id].count)
               : 0;
}

static bool stop(Simulator *simulator, Error *error) {
    simulator->stopped = true;
    return error_mark(error, ERROR_INTERRUPTED);
}

static const Kept *find_former(const Simulator *simulator, const Kept *choice) {
    size_t id = choice->address->id;
    if (!simulator->from || id >= simulator->positions.count ||
        simulator->positions.items[id] >= simulator->from->choices.count)
        return NULL;
    const Kept *former = &simulator->from->choices.items[simulator->positions.items[id]];
    bool alike = former->address == choice->address && former->kind == choice->kind &&
                 former->rows == choice->rows && former->columns == choice->columns;
    return alike ? former : NULL;
}

/* Whether a choice is kept, stepped or redrawn does not depend on its value, so the reverse move is as
 * likely. */
static bool choose(Simulator *simulator, const Site *site, Value *reply, Error *error) {
    Event event = distribution_event(site->distribution);
    Kept choice = {site->address, distribution_kind_of(site->distribution), .rows = event.rows,
                   .columns = event.columns};
    Random random = address_stream(simulator->key, site->address);
    const Kept *former = find_former(simulator, &choice);
    double sd = event.discrete || event.rank || event.has_atoms
                    ? 0
                    : scatter_sd(&simulator->scatters, site->address->id);
    if (former && random_uniform(&random) >= simulator->share)
        *reply = value_retain(former->value);
    else if (former && sd > 0 && random_uniform(&random) >= REDRAWS)
        *reply = value_real(value_to_double(former->value) + simulator->stride * sd * random_normal(&random));
    else
        former = NULL;
    if (!former && !propose_from_prior(site, &random, reply, error))
        return false;
    if (!simulator->simulates)
        return true;
    Real log_prob;
    if (!site_log_prob(NULL, site, *reply, &log_prob, error))
        return false;
    if (!isfinite(log_prob.number))
        return stop(simulator, error);
    simulator->log_ratio += former ? log_prob.number - former->log_prob : 0;
    choice.value = value_retain(*reply);
    choice.log_prob = log_prob.number;
    VECTOR_PUSH(simulator->candidate->choices, choice);
    return true;
}

static bool simulator_handle(Handler *self, const Site *site, Value *reply, Error *error) {
    Simulator *simulator = CONTAINER_OF(self, Simulator, handler);
    simulator->sites++;
    if (site->kind == SITE_SAMPLE)
        return choose(simulator, site, reply, error);
    if (!simulator->simulates)
        return true;
    if (site->kind == SITE_OBSERVE && !site->given) {
        Random random = address_stream(simulator->key, site->address);
        if (!propose_from_prior(site, &random, reply, error))
            return false;
        comparison_add(&simulator->comparison, site, value_retain(*reply));
        return true;
    }
    Real log_weight;
    if (!site_log_prob(NULL, site, site->value, &log_weight, error))
        return false;
    simulator->candidate->log_weight += log_weight.number;
    return isfinite(log_weight.number) || stop(simulator, error);
}

static void begin(Simulator *simulator, const Candidate *from) {
    simulator->from = from;
    for (size_t index = 0; from && index < from->choices.count; index++) {
        size_t id = from->choices.items[index].address->id;
        VECTOR_EXTEND(simulator->positions, id + 1);
        simulator->positions.items[id] = (uint32_t)index;
    }
    walker_free(&simulator->walker);
    simulator->walker = walker_fork(&simulator->origin);
}

/* A run that has no weight is no failure. */
static bool simulate(Simulator *simulator, const Candidate *from, Candidate *candidate, Error *error) {
    begin(simulator, from);
    candidate_clear(candidate);
    comparison_begin(&simulator->comparison);
    simulator->candidate = candidate;
    simulator->key.particle = simulator->chain->attempts++;
    simulator->log_ratio = 0;
    simulator->stopped = false;
    if (!model_goes_on(simulator->session.world.model, error))
        return false;
    if (session_run(&simulator->session, &simulator->walker, &simulator->handler, error))
        return comparison_distance(&simulator->comparison, &simulator->session.world, &candidate->distance,
                                   error);
    if (!simulator->stopped && error->kind == ERROR_REJECTED)
        chain_note_rejection(simulator->chain, error);
    return simulator->stopped || error->kind == ERROR_REJECTED;
}

bool simulator_draw(Simulator *simulator, Candidate *candidate, Error *error) {
    return simulate(simulator, NULL, candidate, error);
}

bool simulator_move(Simulator *simulator, Candidate *candidate, Candidate *spare, double tolerance,
                    bool *accepted, Error *error) {
    RandomKey key = simulator->key;
    key.particle = simulator->chain->attempts;
    Random random = random_stream(key);
    /* From all the choices down to about one, by the population's count of them and not this run's. */
    double count = fmax(simulator->usual_count, 1);
    simulator->share = pow(count, -fmax(2 * random_uniform(&random) - 1, 0));
    simulator->stride =
        WIDEST_STRIDE * exp2(-STRIDE_OCTAVES * random_uniform(&random)) / sqrt(simulator->share * count);
    if (!simulate(simulator, candidate, spare, error))
        return false;
    *accepted =
        spare->distance <= tolerance &&
        log(random_uniform(&random)) < simulator->log_ratio + spare->log_weight - candidate->log_weight;
    if (*accepted) {
        Candidate former = *candidate;
        *candidate = *spare;
        *spare = former;
    }
    return true;
}

void simulator_rewind(Simulator *simulator, const Candidate *candidate, uint64_t draw) {
    begin(simulator, candidate);
    simulator->simulates = false;
    simulator->share = 0;
    simulator->key.draw = draw + 1;
    simulator->key.particle = 0;
}

static const Node *find_declaration(const Program *program, const char *name, Error *error) {
    Suggestion nearest = {.word = name};
    for (size_t index = 0; index < program->nodes.count; index++) {
        const Node *node = program->nodes.items[index];
        if (node->kind != NODE_FUNCTION || !node->declaration.captures)
            continue;
        if (!strcmp(node->name->bytes, name))
            return node;
        suggestion_offer(&nearest, node->name->bytes);
    }
    error_set(error, NO_SPAN, "--summary names `%s`, but the model has no such function", name);
    if (nearest.best)
        error_hint(error, "did you mean `%s`?", nearest.best);
    else
        error_hint(error, "define it in the model, as in `fn %s(y) { pure [mean(y), sd(y)] }`", name);
    return NULL;
}

static bool is_random(Value value) {
    bool random = value_deep_flags(value) & (FROM_DISCRETE | FROM_CONTINUOUS);
    for (size_t index = 0; value.type == VALUE_CLOSURE && index < value.object->value_count; index++)
        random |= is_random(object_values(value.object)[index]);
    return random;
}

/* The function sees the model's names as they are at the end of a run. */
static bool find_summary(Simulator *simulator, const char *name, Error *error) {
    const Node *declaration = find_declaration(simulator->session.world.model->program, name, error);
    Candidate candidate = {.distance = INFINITY};
    bool sound = declaration;
    simulator->session.world.keeps_scope = true;
    for (size_t run = 0; sound && isinf(candidate.distance) && run < MOST_CHECKING_RUNS; run++)
        sound = simulator_draw(simulator, &candidate, error);
    simulator->session.world.keeps_scope = false;
    candidate_free(&candidate);
    if (!sound)
        return false;
    const Walker *walker = &simulator->walker;
    Value summary = simulator->comparison.summary = walker_find(walker, declaration->name);
    if (summary.type == VALUE_CLOSURE && !is_random(summary))
        return true;
    error_set(error, declaration->span, "the summary `%s` depends on a random choice", name);
    return error_hint(error, "let it use only its parameters, data and constants");
}

bool simulator_open(Simulator *simulator, const Problem *problem, const char *summary, RandomKey key,
                    Chain *chain, Error *error) {
    *simulator = (Simulator){.handler = {simulator_handle}, .chain = chain, .key = key, .simulates = true};
    session_open(&simulator->session, problem, NULL);
    if (!trace_origin(&simulator->session, &simulator->origin, error))
        return false;
    return !summary || !*summary || !simulator->origin.frame.type || find_summary(simulator, summary, error);
}

void simulator_close(Simulator *simulator) {
    comparison_free(&simulator->comparison);
    walker_free(&simulator->walker);
    walker_free(&simulator->origin);
    session_close(&simulator->session);
    free(simulator->scatters.items);
    free(simulator->positions.items);
}
