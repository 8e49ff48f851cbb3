#include "infer/smc/script.h"

const Real *cue_operands(const Staging *staging, const Cue *cue, size_t *count, Real *single) {
    const Circuit *circuit = &staging->network->circuit;
    if (cue->kind == CUE_CHOOSE) {
        *count = staging->recipes[cue->item].operand_count;
        return staging->recipes[cue->item].operands;
    }
    if (cue->kind == CUE_GATE) {
        *count = circuit->gates.items[cue->gate].count;
        return gate_operands(circuit, &circuit->gates.items[cue->gate]);
    }
    *count = 1;
    *single = (Real){.symbol = cue->gate};
    return single;
}

size_t cue_result_count(const Staging *staging, const Cue *cue) {
    const Circuit *circuit = &staging->network->circuit;
    if (cue->kind == CUE_CHOOSE)
        return staging->network->variables.items[cue->item].input_count;
    return cue->kind == CUE_GATE ? 1 + gate_element_count(circuit, &circuit->gates.items[cue->gate]) : 0;
}

/* Sets each gate's last reader, as one more than its place among all cues, and keeps the cues that count. */
static bool *find_readers(const Staging *staging, const Cues *all, unsigned kinds, size_t *readers) {
    bool *kept = NEW(bool, all->count);
    for (size_t place = all->count; place; place--) {
        const Cue *cue = &all->items[place - 1];
        bool *keeps = &kept[place - 1];
        *keeps = kinds >> cue->kind & 1;
        for (size_t result = cue_result_count(staging, cue); result; result--)
            *keeps |= readers[cue->gate + result - 1] != 0;
        if (!*keeps || (cue->kind == CUE_CHOOSE && !(kinds >> CUE_CHOOSE & 1)))
            continue;
        size_t count = 0;
        Real single;
        const Real *operands = cue_operands(staging, cue, &count, &single);
        for (size_t index = 0; index < count; index++)
            if (operands[index].symbol && !readers[operands[index].symbol])
                readers[operands[index].symbol] = place;
    }
    return kept;
}

typedef struct Seating {
    Script *script;
    Indices vacant[2]; /* local, then carried */
} Seating;

static void take_seat(Seating *seating, size_t gate, uint32_t carried_until) {
    Script *script = seating->script;
    Indices *vacant = &seating->vacant[carried_until != 0];
    size_t *count = carried_until ? &script->carried_count : &script->local_count;
    script->seats[gate] =
        (Seat){vacant->count ? vacant->items[--vacant->count] : (uint32_t)(*count)++, carried_until};
}

static void leave_seat(Seating *seating, size_t gate) {
    Seat seat = seating->script->seats[gate];
    VECTOR_PUSH(seating->vacant[seat.carried_until != 0], seat.index);
}

Script script_compile(const Staging *staging, const Cues *all, unsigned kinds, bool carries) {
    size_t gate_count = staging->network->circuit.gates.count;
    Script script = {.starts = NEW(size_t, staging->stage_count + 2), .seats = NEW(Seat, gate_count)};
    size_t *readers = NEW(size_t, gate_count);
    bool *kept = find_readers(staging, all, kinds, readers);
    Seating seating = {.script = &script};
    for (size_t place = 0; place < all->count; place++) {
        const Cue *cue = &all->items[place];
        if (!kept[place])
            continue;
        VECTOR_PUSH(script.cues, *cue);
        script.starts[cue->stage + 1]++;
        size_t end = cue->gate + cue_result_count(staging, cue);
        for (size_t gate = cue->gate; gate < end; gate++) {
            uint32_t until = readers[gate] ? all->items[readers[gate] - 1].stage : 0;
            take_seat(&seating, gate, carries && until > cue->stage ? until : 0);
        }
        for (size_t gate = cue->gate; gate < end; gate++)
            if (!readers[gate])
                leave_seat(&seating, gate);
        size_t count = 0;
        Real single;
        const Real *operands = cue_operands(staging, cue, &count, &single);
        for (size_t index = 0; index < count; index++)
            if (readers[operands[index].symbol] == place + 1) {
                readers[operands[index].symbol] = 0;
                leave_seat(&seating, operands[index].symbol);
            }
    }
    for (size_t stage = 0; stage <= staging->stage_count; stage++)
        script.starts[stage + 1] += script.starts[stage];
    free(seating.vacant[0].items);
    free(seating.vacant[1].items);
    free(kept);
    free(readers);
    return script;
}

void script_free(Script *script) {
    free(script->cues.items);
    free(script->starts);
    free(script->seats);
}
