/* Scalar operations with their derivatives, linear algebra, and numbers that may be symbols. */
#pragma once

#include "math/instruction_set.h"
#include "math/matrix.h"
#include "math/operation.h"
#include "math/real.h"
