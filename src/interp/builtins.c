#include "interp/builtins.h"

#include <math.h>

#define FUNCTION(word, arguments, text, least, greatest, ...)                                                \
    {.name = word,                                                                                           \
     .signature = word "(" arguments ")",                                                                    \
     .meaning = text,                                                                                        \
     .fewest = least,                                                                                        \
     .most = greatest,                                                                                       \
     .function = __VA_ARGS__}
#define SCALAR(word, operation, text) FUNCTION(word, "x", text, 1, 1, builtin_scalar, .code = (operation))
#define CUMULATIVE(word, argument, which, text)                                                              \
    FUNCTION(word, "D, " argument, text, 2, 2, builtin_of_distribution, .code = (which))

// clang-format off
static const Builtin BUILTINS[] = {
    {.name = "inf", .signature = "inf", .meaning = "infinity", .constant = INFINITY},
    {.name = "pi", .signature = "pi", .meaning = "3.14159...", .constant = M_PI},
    SCALAR("abs", OP_ABS, "the absolute value"),
    SCALAR("sqrt", OP_SQRT, "the square root"),
    SCALAR("exp", OP_EXP, "e to the power x"),
    SCALAR("expm1", OP_EXPM1, "exp(x) - 1, exact near 0"),
    SCALAR("log", OP_LOG, "the natural logarithm"),
    SCALAR("log1p", OP_LOG1P, "log(1 + x), exact near 0"),
    SCALAR("floor", OP_FLOOR, "the whole number at or below x"),
    SCALAR("ceil", OP_CEIL, "the whole number at or above x"),
    SCALAR("round", OP_ROUND, "the nearest whole number; halves go away from 0"),
    SCALAR("sin", OP_SIN, "the sine of x radians"),
    SCALAR("cos", OP_COS, "the cosine of x radians"),
    SCALAR("tanh", OP_TANH, "the hyperbolic tangent"),
    SCALAR("lgamma", OP_LGAMMA, "the logarithm of the gamma function"),
    SCALAR("logit", OP_LOGIT, "log(x / (1 - x))"),
    SCALAR("inv_logit", OP_INV_LOGIT, "1 / (1 + exp(-x))"),
    FUNCTION("len", "xs", "the length of an array, or the rows of a table", 1, 1, builtin_len, .structural = true),
    FUNCTION("sum", "xs", "the sum of all elements", 1, 1, builtin_sum),
    FUNCTION("mean", "xs", "the mean of all elements", 1, 1, builtin_mean),
    FUNCTION("sd", "xs", "the standard deviation, dividing by n - 1", 1, 1, builtin_sd),
    FUNCTION("min", "xs, ys?", "the least element; with two arguments, the lesser of each pair", 1, 2, builtin_extreme, .code = OP_MINIMUM),
    FUNCTION("max", "xs, ys?", "the greatest element; with two arguments, the greater of each pair", 1, 2, builtin_extreme, .code = OP_MAXIMUM),
    FUNCTION("softmax", "xs", "exp(xs) scaled to sum to 1", 1, 1, builtin_softmax),
    FUNCTION("log_sum_exp", "xs, y?", "log(sum(exp(xs))), without overflow; with two arguments, of each pair", 1, 2, builtin_log_sum_exp),
    FUNCTION("cumsum", "xs", "the running sums", 1, 1, builtin_running, .code = OPERATOR_ADD),
    FUNCTION("cumprod", "xs", "the running products", 1, 1, builtin_running, .code = OPERATOR_MULTIPLY),
    FUNCTION("all", "xs", "whether every element is true", 1, 1, builtin_all),
    FUNCTION("any", "xs", "whether some element is true", 1, 1, builtin_any),
    FUNCTION("equal", "a, b", "whether two values are the same in shape and content", 2, 2, builtin_equal),
    FUNCTION("concat", "xs, ...", "arrays end to end; any other value counts as one element", 1, SIZE_MAX, builtin_concat, .structural = true),
    FUNCTION("sort", "xs", "the elements in ascending order", 1, 1, builtin_sort),
    FUNCTION("zeros", "n, ...", "an array of 0, with an axis for each size", 1, 8, builtin_filled, .code = 0),
    FUNCTION("ones", "n, ...", "an array of 1, with an axis for each size", 1, 8, builtin_filled, .code = 1),
    FUNCTION("fill", "value, n, ...", "an array of `value`, with an axis for each size", 2, 9, builtin_filled, .code = FILL_WITH_ARGUMENT, .structural = true),
    FUNCTION("eye", "n", "the identity matrix", 1, 1, builtin_eye),
    FUNCTION("diag", "x", "a diagonal matrix from a vector, or the diagonal of a matrix", 1, 1, builtin_diag),
    FUNCTION("transpose", "X", "the matrix with rows and columns swapped", 1, 1, builtin_transpose, .structural = true),
    FUNCTION("cholesky", "S", "the lower triangular L with L @ transpose(L) equal to S", 1, 1, builtin_cholesky),
    FUNCTION("solve", "A, b", "the vector or matrix x with A @ x equal to b", 2, 2, builtin_solve),
    FUNCTION("ode", "f, y0, times, options?", "the state at each time, if it starts at `y0` and changes at the rate `f(t, y)`", 3, 4, builtin_ode),
    FUNCTION("levels", "xs", "the distinct values in ascending order", 1, 1, builtin_levels),
    FUNCTION("keys", "xs", "an array's keys, or the names in a record or table", 1, 1, builtin_keys, .structural = true),
    FUNCTION("values", "xs", "the elements without their keys", 1, 1, builtin_values, .structural = true),
    FUNCTION("keyed", "names, xs", "the array `xs`, indexed by `names`", 2, 2, builtin_keyed, .structural = true),
    FUNCTION("is_missing", "x", "whether each element is missing in the data", 1, 1, builtin_is_missing, .structural = true),
    CUMULATIVE("log_prob", "x", DENSITY_FUNCTION, "the log density or log mass"),
    CUMULATIVE("cdf", "x", CUMULATIVE_CDF, "the probability of a value at or below x"),
    CUMULATIVE("log_cdf", "x", CUMULATIVE_LOG_CDF, "the logarithm of `cdf`, exact in the tail"),
    CUMULATIVE("log_sf", "x", CUMULATIVE_LOG_SF, "the log probability of a value above x"),
    CUMULATIVE("quantile", "q", CUMULATIVE_QUANTILE, "the least x whose `cdf` reaches q"),
};
// clang-format on

size_t global_count(void) {
    return COUNT_OF(BUILTINS) + distribution_kind_count();
}

const Builtin *global_builtin(size_t index) {
    return index < COUNT_OF(BUILTINS) ? &BUILTINS[index] : NULL;
}

const DistributionKind *global_distribution(size_t index) {
    return index < COUNT_OF(BUILTINS) ? NULL : distribution_kind(index - COUNT_OF(BUILTINS));
}

const char *global_name(size_t index) {
    return index < COUNT_OF(BUILTINS) ? BUILTINS[index].name
                                      : distribution_kind_name(global_distribution(index));
}

bool global_help(size_t index, const char **signature, const char **meaning) {
    if (index >= COUNT_OF(BUILTINS))
        return false;
    *signature = BUILTINS[index].signature;
    *meaning = BUILTINS[index].meaning;
    return true;
}

Value global_value(size_t index) {
    if (index < COUNT_OF(BUILTINS) && !BUILTINS[index].function)
        return value_real(BUILTINS[index].constant);
    return (Value){.type = VALUE_BUILTIN, .integer = (int64_t)index};
}

bool builtin_hint_usage(const Invocation *call, Error *error) {
    return error_hint(error, "`%s` gives %s", call->builtin->signature, call->builtin->meaning);
}

bool builtin_expect_array(const Invocation *call, Value value, Error *error) {
    if (value.type == VALUE_ARRAY)
        return true;
    error_set(error, NO_SPAN, "`%s` needs an array, but this is %s", call->builtin->name,
              value_describe(value).text);
    return builtin_hint_usage(call, error);
}

bool builtin_expect_size(const Invocation *call, Value value, size_t times, size_t *size, Error *error) {
    int64_t count = 0;
    if (!value_to_count(call->world, value, &count, error))
        return error->kind == ERROR_FAULT && builtin_hint_usage(call, error);
    if (count < 0)
        return error_set(error, NO_SPAN, "a size cannot be negative, but this is %s",
                         value_brief(value).text);
    if ((double)count * (double)times > ARRAY_LENGTH_LIMIT)
        return error_too_long(error);
    *size = (size_t)count;
    return true;
}
