#include "graph/circuit.h"

#include <string.h>

enum { GUARD, ROWS, INNER, COLUMNS, MATRIX_HEAD }; /* a matrix gate's first operands */

static Circuit *circuit_of(Algebra *algebra) {
    return CONTAINER_OF(algebra, Circuit, algebra);
}

static Real add_gate(Circuit *circuit, GateKind kind, unsigned operation) {
    VECTOR_PUSH(circuit->gates, (Gate){.kind = (uint8_t)kind,
                                       .operation = (uint8_t)operation,
                                       .site = circuit->algebra.site,
                                       .first = circuit->operands.count});
    circuit->algebra.size = circuit->gates.count + circuit->operands.count / 4;
    return (Real){.symbol = circuit->gates.count - 1};
}

static void add_operands(Circuit *circuit, const Real *operands, size_t count) {
    VECTOR_RESERVE(circuit->operands, circuit->operands.count + count);
    if (count)
        memcpy(circuit->operands.items + circuit->operands.count, operands, count * sizeof *operands);
    circuit->operands.count += count;
    circuit->gates.items[circuit->gates.count - 1].count += (uint32_t)count;
}

static bool is_same_kind(const Circuit *circuit, const Gate *gate, Operation operation,
                         const Real *operands) {
    bool same =
        gate->kind == GATE_APPLY && gate->operation == operation && gate->site == circuit->algebra.site;
    for (uint32_t index = 0; same && index < gate->count; index++)
        same = gate_operands(circuit, gate)[index].symbol == operands[index].symbol;
    return same;
}

/* This hoists what a loop does not change. Data that merely repeat are left, as they keep a graph's rows in
 * step. */
static Real record_apply(Algebra *algebra, Operation operation, const Real *operands) {
    Circuit *circuit = circuit_of(algebra);
    size_t count = (size_t)operation_operand_count(operation);
    uint64_t hash = hash_combine(algebra->site, operation);
    for (size_t index = 0; index < count; index++)
        hash = hash * 31 + operands[index].symbol;
    uint32_t *recent = &circuit->recent[hash % RECENT_GATES];
    const Gate *last = &circuit->gates.items[*recent];
    bool is_kin = circuit->shares && is_same_kind(circuit, last, operation, operands);
    bool varies = is_kin && (last->varies ||
                             memcmp(gate_operands(circuit, last), operands, count * sizeof *operands) != 0);
    if (is_kin && !varies)
        return (Real){.symbol = *recent};
    Real gate = add_gate(circuit, GATE_APPLY, operation);
    add_operands(circuit, operands, count);
    circuit->gates.items[gate.symbol].varies = varies;
    if (circuit->shares)
        *recent = (uint32_t)gate.symbol;
    return gate;
}

static Real record_dot(Algebra *algebra, const Real *left, const Real *right, size_t count) {
    Real gate = add_gate(circuit_of(algebra), right ? GATE_DOT : GATE_SUM, 0);
    add_operands(circuit_of(algebra), left, count);
    add_operands(circuit_of(algebra), right, right ? count : 0);
    return gate;
}

static Real record_pick(Algebra *algebra, Real index, const Real *options, size_t count) {
    Real gate = add_gate(circuit_of(algebra), GATE_PICK, 0);
    add_operands(circuit_of(algebra), &index, 1);
    add_operands(circuit_of(algebra), options, count);
    return gate;
}

static void record_matrix(Algebra *algebra, MatrixOperation operation, MatrixShape shape, const Real *left,
                          const Real *right, Real *result) {
    Circuit *circuit = circuit_of(algebra);
    MatrixSizes sizes = matrix_sizes(operation, shape);
    Real head[MATRIX_HEAD] = {algebra->guard, real_number((double)shape.rows),
                              real_number((double)shape.inner), real_number((double)shape.columns)};
    Real held = add_gate(circuit, GATE_MATRIX, operation);
    add_operands(circuit, head, MATRIX_HEAD);
    add_operands(circuit, left, sizes.left);
    add_operands(circuit, right, sizes.right);
    for (size_t index = 0; index < sizes.result; index++) {
        result[index] = add_gate(circuit, GATE_ELEMENT, 0);
        add_operands(circuit, &held, 1);
    }
    if (operation != MATRIX_PRODUCT)
        VECTOR_PUSH(circuit->terms, (Term){held, algebra->site, TERM_CHECK});
}

static void record_require(Algebra *algebra, Real truth) {
    circuit_add_term(circuit_of(algebra), algebra->fatal ? TERM_FATAL : TERM_CHECK, truth);
}

void circuit_add_term(Circuit *circuit, TermKind kind, Real term) {
    Algebra *algebra = &circuit->algebra;
    term = real_select(algebra, algebra->guard, term, real_number(kind >= TERM_CHECK));
    if (kind == TERM_CHECK && term.symbol && circuit->gates.items[term.symbol].checked)
        return;
    circuit->gates.items[term.symbol].checked |= kind == TERM_CHECK;
    VECTOR_PUSH(circuit->terms, (Term){term, algebra->site, kind});
}

void circuit_open(Circuit *circuit) {
    *circuit = (Circuit){.algebra = {.apply = record_apply,
                                     .dot = record_dot,
                                     .matrix = record_matrix,
                                     .require = record_require,
                                     .pick = record_pick,
                                     .guard = real_number(1)},
                         .shares = true};
    circuit_input(circuit); /* so that no symbol is 0 */
}

void circuit_close(Circuit *circuit) {
    free(circuit->gates.items);
    free(circuit->operands.items);
    free(circuit->terms.items);
}

Real circuit_input(Circuit *circuit) {
    return add_gate(circuit, GATE_INPUT, 0);
}

static MatrixShape shape_of(const Circuit *circuit, const Gate *gate) {
    const Real *head = gate_operands(circuit, gate);
    return (MatrixShape){(size_t)head[ROWS].number, (size_t)head[INNER].number, (size_t)head[COLUMNS].number};
}

size_t gate_element_count(const Circuit *circuit, const Gate *gate) {
    return gate->kind == GATE_MATRIX ? matrix_sizes(gate->operation, shape_of(circuit, gate)).result : 0;
}

static void apply_matrix(const Circuit *circuit, const Gate *gate, Algebra *target, const Real *operands,
                         Real *results) {
    MatrixShape shape = shape_of(circuit, gate);
    MatrixSizes sizes = matrix_sizes(gate->operation, shape);
    const Real *left = operands + MATRIX_HEAD;
    if (target)
        target->guard = operands[GUARD];
    bool held = real_matrix(target, gate->operation, shape, left, sizes.right ? left + sizes.left : NULL,
                            results + 1);
    if (target)
        target->guard = real_number(1);
    results[0] = held ? real_number(1) : REAL(target, NOT, operands[GUARD]);
}

void gate_apply(const Circuit *circuit, const Gate *gate, Algebra *target, const Real *operands,
                Real *results) {
    switch (gate->kind) {
    case GATE_APPLY:
        *results = gate->operation == OP_SELECT ? real_select(target, operands[0], operands[1], operands[2])
                                                : real_apply(target, gate->operation, operands);
        break;
    case GATE_SUM:
        *results = real_sum(target, operands, gate->count);
        break;
    case GATE_DOT:
        *results = real_dot(target, operands, operands + gate->count / 2, gate->count / 2);
        break;
    case GATE_PICK:
        *results = real_pick(target, operands[0], operands + 1, gate->count - 1);
        break;
    case GATE_MATRIX:
        apply_matrix(circuit, gate, target, operands, results);
        break;
    default:
        break;
    }
}

void circuit_mark_operands(const Circuit *circuit, size_t id, bool *marks) {
    const Gate *gate = &circuit->gates.items[id];
    for (uint32_t index = 0; marks[id] && index < gate->count; index++)
        marks[gate_operands(circuit, gate)[index].symbol] = true;
}

void circuit_mark_needs(const Circuit *circuit, bool *marks) {
    for (size_t id = circuit->gates.count - 1; id > 0; id--)
        circuit_mark_operands(circuit, id, marks);
    marks[0] = false;
}

Signals signals_open(const Circuit *circuit, Algebra *target) {
    return (Signals){.circuit = circuit, .target = target, .values = NEW(Real, circuit->gates.count)};
}

void signals_close(Signals *signals) {
    free(signals->values);
    free(signals->operands.items);
}

/* Most of a sweep is these two kinds on numbers, where a pick need read only one of its options. */
static bool update_number(Signals *signals, const Gate *gate, const Real *operands, Real *result) {
    if (gate->kind == GATE_PICK) {
        *result = signals_read(
            signals, real_pick(NULL, signals_read(signals, operands[0]), operands + 1, gate->count - 1));
    } else if (gate->kind == GATE_APPLY) {
        double numbers[OPERAND_LIMIT] = {};
        for (uint32_t index = 0; index < gate->count; index++)
            numbers[index] = signals_read(signals, operands[index]).number;
        *result = real_number(operation_value(gate->operation, numbers));
    }
    return gate->kind == GATE_PICK || gate->kind == GATE_APPLY;
}

void signals_update(Signals *signals, uint32_t id) {
    const Gate *gate = &signals->circuit->gates.items[id];
    const Real *operands = gate_operands(signals->circuit, gate);
    if (!signals->target && update_number(signals, gate, operands, signals->values + id))
        return;
    VECTOR_RESERVE(signals->operands, gate->count + (size_t)OPERAND_LIMIT);
    for (uint32_t index = 0; index < gate->count; index++)
        signals->operands.items[index] = signals_read(signals, operands[index]);
    if (signals->target)
        signals->target->site = gate->site;
    gate_apply(signals->circuit, gate, signals->target, signals->operands.items, signals->values + id);
}
