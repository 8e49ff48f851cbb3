/* Help on the built-in functions and the distributions. */
#pragma once

#include "base/base.h"

/* Explains the one that is named `nearest->word`, or lists the "functions" or the "distributions". If there
   is no such name it returns false, having offered every name to `nearest`. */
bool reference_print(FILE *stream, Suggestion *nearest);
