#include "graph/gate_ranges.h"

static Range range_of(const GateRanges *ranges, Real real) {
    return real.symbol ? ranges->items[real.symbol] : (Range){real.number, real.number};
}

static Range range_of_pair(Operation operation, Range left, Range right) {
    return range_of_operation(operation, (Range[OPERAND_LIMIT]){left, right});
}

static Range range_of_total(const GateRanges *ranges, const Gate *gate, const Real *operands) {
    uint32_t count = gate->kind == GATE_DOT ? gate->count / 2 : gate->count;
    Range total = {0, 0};
    for (uint32_t index = 0; index < count; index++) {
        Range term = range_of(ranges, operands[index]);
        if (gate->kind == GATE_DOT)
            term = range_of_pair(OP_MULTIPLY, term, range_of(ranges, operands[count + index]));
        total = range_of_pair(OP_ADD, total, term);
    }
    return total;
}

static Range range_of_gate(const GateRanges *ranges, const Gate *gate, const Real *operands) {
    if (gate->kind == GATE_SUM || gate->kind == GATE_DOT)
        return range_of_total(ranges, gate, operands);
    if (gate->kind == GATE_PICK) {
        Range any = {INFINITY, -INFINITY};
        for (uint32_t index = 1; index < gate->count; index++)
            any = range_union(any, range_of(ranges, operands[index]));
        return any;
    }
    if (gate->kind != GATE_APPLY)
        return RANGE_UNKNOWN;
    Range known[OPERAND_LIMIT] = {};
    for (uint32_t index = 0; index < gate->count; index++)
        known[index] = range_of(ranges, operands[index]);
    return range_of_operation(gate->operation, known);
}

Range gate_ranges_get(GateRanges *ranges, const Circuit *circuit, Real real) {
    while (ranges->count <= real.symbol) {
        const Gate *gate = &circuit->gates.items[ranges->count];
        Range range = gate->count ? range_of_gate(ranges, gate, gate_operands(circuit, gate)) : RANGE_UNKNOWN;
        VECTOR_PUSH(*ranges, range);
    }
    return range_of(ranges, real);
}

void gate_ranges_set(GateRanges *ranges, const Circuit *circuit, Symbol symbol, Range range) {
    gate_ranges_get(ranges, circuit, (Real){.symbol = symbol});
    ranges->items[symbol] = range;
}
