/* What each gate of a circuit may be, given what its choices may be. */
#pragma once

#include "graph/circuit.h"
#include "math/range.h"

typedef VECTOR(Range) GateRanges;

/* Both extend the table as far as they need. An input is unknown until it is set, so set it before asking
   about any later gate. */
Range gate_ranges_get(GateRanges *ranges, const Circuit *circuit, Real real);
void gate_ranges_set(GateRanges *ranges, const Circuit *circuit, Symbol symbol, Range range);
