/* When a run that samples until it has a given ESS may stop. */
#pragma once

#include "store/store.h"

/* Sets `draws` to the length of chain at which to look next, or to the present one if the run is to end. The
   lengths depend on no timer. If it ends at the cap, it appends a warning. */
bool until_next_length(Run *run, size_t threads, size_t *draws, Warnings *warnings, Error *error);
