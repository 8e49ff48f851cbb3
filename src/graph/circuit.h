/* A record of scalar operations, one gate each, in order. Unlike a graph it can be read back: to find what
   depends on what, to recompute a part of it, or to build a graph from it with some inputs replaced. */
#pragma once

#include "math/math.h"

typedef enum GateKind {
    GATE_INPUT,
    GATE_APPLY,
    GATE_SUM,
    GATE_DOT,     /* the left operands, then the right */
    GATE_PICK,    /* an index, then the options */
    GATE_MATRIX,  /* a guard, the shape, then both operands; its value is whether it held */
    GATE_ELEMENT, /* follows its matrix gate, which sets it */
} GateKind;

typedef struct Gate {
    uint8_t kind, operation;
    bool checked, varies; /* its constants differ from those of the last gate of its kind */
    uint32_t site, count;
    size_t first; /* of its operands */
} Gate;

typedef enum TermKind {
    TERM_CHOICE,
    TERM_LIKELIHOOD,
    TERM_CHECK, /* a truth; where it fails, the run has no weight */
    TERM_FATAL, /* a truth; where it fails, the run is an error */
} TermKind;

/* Its guard is already in its value. */
typedef struct Term {
    Real value;
    uint32_t site;
    TermKind kind;
} Term;

enum { RECENT_GATES = 1024 };

/* A symbol is the index of its gate. */
typedef struct Circuit {
    Algebra algebra;
    VECTOR(Gate) gates;
    VECTOR(Real) operands;
    VECTOR(Term) terms;
    bool shares; /* an operation that repeats the last of its kind gives that gate again */
    uint32_t recent[RECENT_GATES];
} Circuit;

void circuit_open(Circuit *circuit);
void circuit_close(Circuit *circuit);
Real circuit_input(Circuit *circuit);
void circuit_add_term(Circuit *circuit, TermKind kind, Real term);

static inline const Real *gate_operands(const Circuit *circuit, const Gate *gate) {
    return circuit->operands.items + gate->first;
}

static inline bool term_is_check(const Term *term) {
    return term->kind >= TERM_CHECK;
}

/* How many element gates follow it. */
size_t gate_element_count(const Circuit *circuit, const Gate *gate);
/* Sets the gate's value, then its elements', in `results`. `target` may be NULL if the operands are numbers.
 */
void gate_apply(const Circuit *circuit, const Gate *gate, Algebra *target, const Real *operands,
                Real *results);

/* Marks a gate's operands if it is marked. */
void circuit_mark_operands(const Circuit *circuit, size_t id, bool *marks);
/* Marks all that the marked gates need. */
void circuit_mark_needs(const Circuit *circuit, bool *marks);

typedef VECTOR(uint32_t) Indices;

/* A value for each gate: numbers, or symbols of `target`. */
typedef struct Signals {
    const Circuit *circuit;
    Algebra *target;
    Real *values;
    VECTOR(Real) operands;
} Signals;

Signals signals_open(const Circuit *circuit, Algebra *target);
void signals_close(Signals *signals);
/* Computes one gate from those before it. */
void signals_update(Signals *signals, uint32_t id);

static inline Real signals_read(const Signals *signals, Real real) {
    return real.symbol ? signals->values[real.symbol] : real;
}
