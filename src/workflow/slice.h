/* Cuts a program down to what its last statement needs. */
#pragma once

#include "syntax/syntax.h"

/* Drops the other top-level statements, and the earlier `pure`. With `sites_change_data`, a read of the data
   needs all that observes it. Returns whether any statement that stays, the last `own` aside, may have a
   site.
 */
bool program_slice(Program *program, size_t own, bool sites_change_data);
