/* Divides a network into stages. */
#include "infer/smc/script.h"

#include <string.h>

typedef VECTOR(Real) Operands;

static void collect_symbols(Value value, Operands *symbols) {
    if (value.type == VALUE_SYMBOL)
        VECTOR_PUSH(*symbols, (Real){.symbol = value.symbol});
    for (uint32_t index = 0; value_is_object(value) && index < value.object->value_count; index++)
        collect_symbols(object_values(value.object)[index], symbols);
}

/* The gate that picks a listed variable's density, or NULL. */
static const Gate *listed_densities(const Circuit *circuit, const Variable *variable) {
    const Gate *gate = &circuit->gates.items[circuit->terms.items[variable->term].value.symbol];
    if (variable->guard.symbol && gate->count == 3)
        gate = &circuit->gates.items[gate_operands(circuit, gate)[1].symbol];
    return gate->kind == GATE_PICK && gate->count == variable->outcome_count + 1 ? gate : NULL;
}

static RecipeKind collect_operands(const Circuit *circuit, const Variable *variable, Operands *operands) {
    const Distribution *distribution = variable->distribution.distribution;
    const char *name = distribution_kind_name(distribution_kind_of(distribution));
    if (!strcmp(name, "Normal") || !strcmp(name, "LogNormal")) {
        for (size_t index = 0; index < 2; index++)
            VECTOR_PUSH(*operands, value_to_real(object_values(variable->distribution.object)[index]));
        return RECIPE_NORMAL;
    }
    const Gate *listed = variable->outcome_count && variable->outcome_count <= LISTED_OUTCOMES
                             ? listed_densities(circuit, variable)
                             : NULL;
    for (uint32_t index = 1; listed && index < listed->count; index++)
        VECTOR_PUSH(*operands, gate_operands(circuit, listed)[index]);
    if (!listed)
        collect_symbols(variable->distribution, operands);
    return listed ? RECIPE_LISTED : RECIPE_GENERAL;
}

static void write_recipes(Staging *staging) {
    const Network *network = staging->network;
    staging->recipes = ARENA_NEW(&staging->arena, Recipe, network->variables.count);
    Operands operands = {};
    for (size_t index = 0; index < network->variables.count; index++) {
        const Variable *variable = &network->variables.items[index];
        Recipe *recipe = &staging->recipes[index];
        operands.count = 0;
        VECTOR_PUSH(operands, variable->guard);
        recipe->kind = collect_operands(&network->circuit, variable, &operands);
        recipe->operands = arena_copy(&staging->arena, operands.items, operands.count, sizeof(Real));
        recipe->operand_count = operands.count;
        recipe->row = (uint32_t)staging->row_count;
        staging->row_count += variable->input_count;
    }
    free(operands.items);
}

/* The cues that set gates, each after those that it reads. A listed choice follows its own densities. */
static Cues list_setters(const Staging *staging) {
    const Network *network = staging->network;
    Cues cues = {};
    uint32_t gate = 1;
    for (uint32_t index = 0; index <= network->variables.count; index++) {
        const Variable *variable = index < network->variables.count ? &network->variables.items[index] : NULL;
        for (; gate < (variable ? variable->first_input : network->circuit.gates.count); gate++)
            if (network->circuit.gates.items[gate].kind != GATE_ELEMENT)
                VECTOR_PUSH(cues, (Cue){.gate = gate, .kind = CUE_GATE});
        if (!variable || !variable->input_count)
            continue;
        gate += variable->input_count;
        Cues drawn = {};
        VECTOR_PUSH(drawn, (Cue){.gate = variable->first_input, .kind = CUE_CHOOSE, .item = index});
        bool *follows = NEW(bool, variable->end_gate - variable->first_input);
        memset(follows, true, variable->input_count);
        for (; gate < variable->end_gate; gate++) {
            const Gate *own = &network->circuit.gates.items[gate];
            bool *mark = &follows[gate - variable->first_input];
            for (uint32_t operand = 0; operand < own->count; operand++) {
                Symbol symbol = gate_operands(&network->circuit, own)[operand].symbol;
                *mark |= symbol >= variable->first_input && follows[symbol - variable->first_input];
            }
            Cues *list = *mark ? &drawn : &cues;
            if (own->kind != GATE_ELEMENT)
                VECTOR_PUSH(*list, (Cue){.gate = gate, .kind = CUE_GATE});
        }
        for (size_t place = 0; place < drawn.count; place++)
            VECTOR_PUSH(cues, drawn.items[place]);
        free(follows);
        free(drawn.items);
    }
    return cues;
}

typedef struct Timing {
    Staging *staging;
    Cues setters, readers;
    uint32_t *due; /* by gate: when it is first needed */
} Timing;

static void need_by(Timing *timing, Symbol gate, uint32_t time) {
    if (time < timing->due[gate])
        timing->due[gate] = time;
}

static void pass_needs_back(Timing *timing) {
    for (size_t place = timing->setters.count; place; place--) {
        Cue *cue = &timing->setters.items[place - 1];
        for (size_t result = cue_result_count(timing->staging, cue); result; result--)
            need_by(timing, cue->gate, timing->due[cue->gate + result - 1]);
        cue->stage = timing->due[cue->gate];
        size_t count = 0;
        Real single;
        const Real *operands = cue_operands(timing->staging, cue, &count, &single);
        for (size_t index = 0; index < count; index++)
            need_by(timing, operands[index].symbol, cue->stage);
    }
}

/* Times start as the numbers of likelihood terms. A term that needs no new choice joins the stage before. */
static void time_likelihoods(Timing *timing) {
    const Circuit *circuit = &timing->staging->network->circuit;
    uint32_t end = (uint32_t)circuit->terms.count;
    for (size_t gate = 0; gate < circuit->gates.count; gate++)
        timing->due[gate] = end;
    for (uint32_t term = 0; term < end; term++)
        if (circuit->terms.items[term].kind == TERM_LIKELIHOOD)
            need_by(timing, circuit->terms.items[term].value.symbol, term);
    pass_needs_back(timing);
    uint32_t *stages = NEW(uint32_t, end + (size_t)1);
    for (size_t place = 0; place < timing->setters.count; place++)
        stages[timing->setters.items[place].stage] |= timing->setters.items[place].kind == CUE_CHOOSE;
    uint32_t count = 0;
    for (uint32_t term = 0; term < end; term++) {
        count += stages[term];
        stages[term] = count ? count - 1 : 0;
        if (circuit->terms.items[term].kind == TERM_LIKELIHOOD)
            VECTOR_PUSH(
                timing->readers,
                (Cue){stages[term], (uint32_t)circuit->terms.items[term].value.symbol, CUE_LIKELIHOOD, term});
    }
    timing->staging->stage_count = stages[end] = count;
    for (size_t gate = 0; gate < circuit->gates.count; gate++)
        timing->due[gate] = stages[timing->due[gate]];
    free(stages);
}

/* For each gate, the stage by which all its choices have been made. */
static uint32_t *find_ready(const Timing *timing) {
    uint32_t *ready = NEW(uint32_t, timing->staging->network->circuit.gates.count);
    for (size_t place = 0; place < timing->setters.count; place++) {
        const Cue *cue = &timing->setters.items[place];
        uint32_t stage = cue->kind == CUE_CHOOSE ? timing->due[cue->gate] : 0;
        size_t count = 0;
        Real single;
        const Real *operands = cue_operands(timing->staging, cue, &count, &single);
        for (size_t index = 0; index < count; index++)
            stage = ready[operands[index].symbol] > stage ? ready[operands[index].symbol] : stage;
        for (size_t result = cue_result_count(timing->staging, cue); result; result--)
            ready[cue->gate + result - 1] = stage;
    }
    return ready;
}

static uint32_t later(uint32_t left, uint32_t right) {
    return left > right ? left : right;
}

/* Priors, checks and quantities bring no choice forward. A check waits for the observation that follows it,
   or else what it reads would be carried until then. */
static void time_the_rest(Timing *timing) {
    const Circuit *circuit = &timing->staging->network->circuit;
    const Recorder *recorded = &timing->staging->recording->recorded;
    uint32_t *ready = find_ready(timing);
    size_t likelihoods = timing->readers.count;
    size_t next = 0;
    for (uint32_t term = 0; term < circuit->terms.count; term++) {
        TermKind kind = circuit->terms.items[term].kind;
        uint32_t gate = (uint32_t)circuit->terms.items[term].value.symbol;
        uint32_t stage = likelihoods ? timing->readers.items[next].stage : 0;
        if (kind == TERM_LIKELIHOOD)
            next += next + 1 < likelihoods;
        else if (kind == TERM_CHOICE)
            VECTOR_PUSH(timing->readers, (Cue){ready[gate], gate, CUE_PRIOR, term});
        else
            VECTOR_PUSH(timing->readers, (Cue){later(ready[gate], stage), gate, CUE_CHECK, term});
    }
    for (uint32_t quantity = 0; quantity < recorded->values.count; quantity++) {
        Value value = recorded->values.items[quantity];
        if (value.type == VALUE_SYMBOL)
            VECTOR_PUSH(timing->readers,
                        (Cue){timing->due[value.symbol], (uint32_t)value.symbol, CUE_OUTPUT, quantity});
    }
    for (size_t place = 0; place < timing->readers.count; place++)
        need_by(timing, timing->readers.items[place].gate, timing->readers.items[place].stage);
    pass_needs_back(timing);
    free(ready);
}

static void find_lasting(const Timing *timing) {
    Staging *staging = timing->staging;
    size_t span = staging->stage_count < 4 ? 2 : staging->stage_count / 2;
    bool *lasts = NEW(bool, staging->network->circuit.gates.count);
    for (size_t place = timing->setters.count; place; place--) {
        const Cue *cue = &timing->setters.items[place - 1];
        for (size_t result = cue_result_count(staging, cue); result; result--)
            lasts[cue->gate] |= lasts[cue->gate + result - 1];
        if (cue->kind == CUE_CHOOSE) {
            staging->recipes[cue->item].stage = cue->stage;
            staging->recipes[cue->item].lasting = lasts[cue->gate];
        }
        size_t count = 0;
        Real single;
        const Real *operands = cue_operands(staging, cue, &count, &single);
        for (size_t index = 0; cue->stage < staging->stage_count && index < count; index++)
            lasts[operands[index].symbol] |= (cue->kind == CUE_GATE && lasts[cue->gate]) ||
                                             cue->stage >= timing->due[operands[index].symbol] + span;
    }
    free(lasts);
}

/* A stable counting sort. */
static void sort_cues(Cues *cues, const uint32_t *keys, size_t key_count) {
    size_t *starts = NEW(size_t, key_count + 1);
    Cue *unsorted = memory_copy(cues->items, cues->count, sizeof(Cue));
    for (size_t place = 0; place < cues->count; place++)
        starts[(keys ? keys[unsorted[place].gate] : unsorted[place].stage) + 1]++;
    for (size_t key = 0; key < key_count; key++)
        starts[key + 1] += starts[key];
    for (size_t place = 0; place < cues->count; place++)
        cues->items[starts[keys ? keys[unsorted[place].gate] : unsorted[place].stage]++] = unsorted[place];
    free(unsorted);
    free(starts);
}

/* By stage, and there each reader right after its gate's setter, so that few registers are in use. */
static void merge_cues(Timing *timing) {
    Cues *cues = &timing->setters;
    size_t setter_count = cues->count;
    uint32_t *places = NEW(uint32_t, timing->staging->network->circuit.gates.count);
    for (uint32_t place = 0; place < setter_count; place++)
        for (size_t result = cue_result_count(timing->staging, &cues->items[place]); result; result--)
            places[cues->items[place].gate + result - 1] = place + 1;
    for (size_t place = 0; place < timing->readers.count; place++)
        VECTOR_PUSH(*cues, timing->readers.items[place]);
    sort_cues(cues, places, setter_count + 1);
    sort_cues(cues, NULL, timing->staging->stage_count + 1);
    free(places);
}

Staging *staging_new(const Recording *recording) {
    Staging *staging = NEW(Staging, 1);
    *staging = (Staging){.recording = recording, .network = recording->network};
    write_recipes(staging);
    Timing timing = {.staging = staging,
                     .setters = list_setters(staging),
                     .due = NEW(uint32_t, staging->network->circuit.gates.count)};
    time_likelihoods(&timing);
    time_the_rest(&timing);
    find_lasting(&timing);
    merge_cues(&timing);
    unsigned weighs = 1U << CUE_LIKELIHOOD | 1U << CUE_CHECK;
    staging->filter = script_compile(staging, &timing.setters, weighs | 1U << CUE_CHOOSE, true);
    staging->score = script_compile(staging, &timing.setters, weighs | 1U << CUE_PRIOR, false);
    staging->prior = script_compile(staging, &timing.setters, 1U << CUE_PRIOR, false);
    staging->report = script_compile(staging, &timing.setters, 1U << CUE_OUTPUT, false);
    free(timing.setters.items);
    free(timing.readers.items);
    free(timing.due);
    return staging;
}

void staging_free(Staging *staging) {
    if (!staging)
        return;
    script_free(&staging->filter);
    script_free(&staging->score);
    script_free(&staging->prior);
    script_free(&staging->report);
    arena_free(&staging->arena);
    free(staging);
}
