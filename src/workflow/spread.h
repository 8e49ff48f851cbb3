/* A fit's chains on the ranks of a cluster. */
#pragma once

#include "workflow/fit.h"

/* As chains_prepare for the fit's problem, while the other ranks do the same. If any of them has
   work, the chains have a dispatcher. */
bool spread_prepare(Chains *chains, const Fit *fit, Settings *settings, Warnings *warnings, Error *error);
