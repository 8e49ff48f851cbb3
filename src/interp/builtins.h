/* The names that are always in scope: constants and functions, and after them the distributions. */
#pragma once

#include "interp/operators.h"

typedef struct Builtin Builtin;

typedef struct Invocation {
    const World *world;
    const Builtin *builtin;
    const Value *arguments;
    size_t count;
    const Walker *walker;
} Invocation;

typedef bool BuiltinFunction(const Invocation *call, Value *result, Error *error);

struct Builtin {
    const char *name, *signature, *meaning;
    size_t fewest, most;       /* arguments */
    BuiltinFunction *function; /* NULL for a constant */
    int code;                  /* which of several that share a function */
    bool structural;           /* it only moves values about, so they may be `missing` */
    double constant;
};

Value global_value(size_t index);
/* One of these two is NULL. */
const Builtin *global_builtin(size_t index);
const DistributionKind *global_distribution(size_t index);

/* builtins_numeric.c */
BuiltinFunction builtin_scalar, builtin_sum, builtin_mean, builtin_sd, builtin_extreme, builtin_softmax,
    builtin_log_sum_exp, builtin_running, builtin_all, builtin_any, builtin_equal;
/* builtins_array.c */
BuiltinFunction builtin_len, builtin_concat, builtin_sort, builtin_filled, builtin_levels, builtin_keys,
    builtin_values, builtin_keyed, builtin_is_missing;
/* builtins_matrix.c */
BuiltinFunction builtin_eye, builtin_diag, builtin_transpose, builtin_cholesky, builtin_solve;
/* builtins_ode.c */
BuiltinFunction builtin_ode;
/* builtins_distribution.c */
BuiltinFunction builtin_of_distribution;

enum { FILL_WITH_ARGUMENT = -1, DENSITY_FUNCTION = -1 };

bool builtin_hint_usage(const Invocation *call, Error *error);
bool builtin_expect_array(const Invocation *call, Value value, Error *error);
/* A count of elements, such that this many times `times` is within the limit. */
bool builtin_expect_size(const Invocation *call, Value value, size_t times, size_t *size, Error *error);
