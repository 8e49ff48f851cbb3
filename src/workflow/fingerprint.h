/* What decides a run's bits besides its recipe and seed: the binary and the processor's instruction set. */
#pragma once

#include "store/store.h"
#include "value/value.h"

Phrase fingerprint_here(void);
/* Says who made the run and how this program differs. Empty if it does not. */
Phrase fingerprint_mismatch(const RunFacts *facts);
