/* Finding a run that has weight. */
#pragma once

#include "infer/trace.h"

/* The first try: its continuous choices are near the origin of their coordinates unless their prior is far
   from there. With a `choice_limit` it stops after that many. Check the trace's violations. */
bool start_guess(Trace *trace, Session *session, const Walker *origin, RandomKey key, size_t choice_limit,
                 Error *error);

/* Tries that, then prior draws, ever wider values, and changes to the best run so far. If no run has weight,
   the error names the site that stood in the way. */
bool start_search(Trace *trace, Session *session, const Walker *origin, RandomKey key, Error *error);
