/* What a program's text says about where its names go. Names are matched by spelling alone, which errs
   towards finding a use. */
#pragma once

#include "syntax/syntax.h"

/* Whether a statement defines this name. */
bool program_defines(const Program *program, const Text *name);
/* Whether the family is keyed by `levels`, or read as in `a[group[i]]`, `x[t - 1]` or `X @ b`. */
bool family_is_looked_up(const Program *program, const Text *name);
/* Whether the name can reach nothing but the model's result. */
bool name_is_only_reported(const Program *program, const Text *name);
/* Whether the name is observed only through calculations, such as `log(y)`, and is used for nothing else. */
bool name_is_observed_transformed(const Program *program, const Text *name);
