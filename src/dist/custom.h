/* How the walker hands a model's own functions to Custom and CustomDiscrete. */
#pragma once

#include "dist/dist.h"
#include "math/recipe.h"

bool custom_is_kind(const DistributionKind *kind);
/* What its functions take. */
ValueType custom_argument_type(const DistributionKind *kind);
/* The distribution of one of a sampler's draws. Make it before the input that stands for the draw. */
Value custom_template(Recipe *recipe, Value value);
/* The argument for a function that gives the number `result`. A sampler has a template for each input. */
Value custom_function(Recipe *recipe, Value result, const Value *templates, size_t count);
