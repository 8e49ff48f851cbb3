/* The sink that writes a run into a store. */
#pragma once

#include "infer/sink.h"
#include "store/store.h"

typedef struct Writer Writer;

/* It borrows the recipe and the facts, of which it sets the number and the seconds. Each commit stores the
   facts as they then are. `began` is the time, by runner_clock, from which the seconds count.
   Facts that have a number go on with that run, which the store must have claimed. */
Writer *writer_open(Store *store, RunFacts *facts, const Recipe *recipe, double began);
Sink *writer_sink(Writer *writer);
/* Whether any chain has delivered anything. */
bool writer_has_begun(const Writer *writer);

/* So that run_open sees all that was delivered. */
bool writer_commit(Writer *writer, Error *error);

/* Either one frees the writer. After a failure to write, what was committed before it stays. */
bool writer_finish(Writer *writer, Error *error);
void writer_discard(Writer *writer);
