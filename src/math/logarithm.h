/* Logarithms that undo what their operand did, in any algebra that remembers how its symbols were made. */
#pragma once

#include "math/real.h"

/* Whether `real` was made by `operation`, whose operands are then read. */
typedef bool Matcher(Algebra *algebra, Real real, Operation operation, Real *operands);

/* For OP_LOG and OP_LOG1M, this finds an equal that is cheaper or more accurate. */
bool logarithm_simplify(Algebra *algebra, Matcher *match, Operation operation, Real operand, Real *result);
