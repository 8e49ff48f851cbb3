/* The operations that exist for the sake of distributions: X(NAME, formula, operands). */
#pragma once

#define DENSITY_OPERATIONS(X) X(LGAMMA, lgamma, 1)
