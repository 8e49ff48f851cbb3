/* Checks each argument against its rule, and prepares what scoring needs of it. */
#include "dist/kind.h"

#include <string.h>

typedef struct RuleFacts {
    const char *wanted;
    const char *hint; /* NULL to show the signature */
    size_t rank;
    Rule each; /* what every number in a vector or matrix must be */
} RuleFacts;

#define POSITIVE_HINT                                                                                        \
    "if it is a random choice, give it a positive prior such as HalfNormal, or take its `exp`"
#define PROBABILITY_HINT "`inv_logit` turns any number into a probability"
#define SIMPLEX_FACTS                                                                                        \
    {"a vector of probabilities that sum to 1", "divide it by its `sum`, or take a `softmax`", 1,            \
     RULE_NONNEGATIVE}

static const RuleFacts FACTS[] = {
    [RULE_FINITE] = {.wanted = "a finite number"},
    [RULE_BOUND] = {.wanted = "a number"},
    [RULE_LOGARITHM] = {.wanted = "a number below infinity"},
    [RULE_POSITIVE] = {.wanted = "a positive number", POSITIVE_HINT},
    [RULE_NONNEGATIVE] = {.wanted = "a finite number that is not negative", POSITIVE_HINT},
    [RULE_PROBABILITY] = {.wanted = "a probability from 0 to 1", PROBABILITY_HINT},
    [RULE_SUCCESS] = {.wanted = "a probability above 0 and at most 1", PROBABILITY_HINT},
    [RULE_WHOLE] = {.wanted = "a whole number"},
    [RULE_COUNT] = {.wanted = "a whole number from 0 up"},
    [RULE_SIZE] = {.wanted = "a whole number from 1 to 10000"},
    [RULE_FLAG] = {.wanted = "true or false", "a comparison such as `status == 0` gives a flag"},
    [RULE_DISTRIBUTION] = {.wanted = "a distribution"},
    [RULE_COMPONENTS] = {.wanted = "an array of distributions", NULL, 1},
    [RULE_FUNCTION] = {.wanted = "a function made with `fn`", NULL, 1},
    [RULE_LABELS] = {.wanted = "an array of distinct texts or numbers", NULL, 1},
    [RULE_LOCATIONS] = {.wanted = "a vector of finite numbers", NULL, 1, RULE_FINITE},
    [RULE_CONCENTRATIONS] = {.wanted = "a vector of positive numbers", POSITIVE_HINT, 1, RULE_POSITIVE},
    [RULE_CUTS] = {.wanted = "a vector of increasing numbers",
                   "draw the cuts from `Ordered(Normal(0, 5), k)`",
                   1,
                   RULE_FINITE},
    [RULE_SIMPLEX] = SIMPLEX_FACTS,
    [RULE_WEIGHTS] = SIMPLEX_FACTS,
    [RULE_LOGITS] = {.wanted = "a vector of numbers below infinity, not all -inf", NULL, 1, RULE_LOGARITHM},
    [RULE_COVARIANCE] = {.wanted = "a symmetric, positive definite matrix",
                         "pass a Cholesky factor as `chol:`; if only rounding spoils it, add `1e-9 * eye(n)`",
                         2,
                         RULE_FINITE},
    [RULE_FACTOR] = {.wanted = "a lower triangular matrix with a positive diagonal",
                     "`cholesky(cov)` gives one",
                     2,
                     RULE_FINITE},
};

bool distribution_kind_parameter(const DistributionKind *kind, size_t index, ParameterHelp *help) {
    if (index >= kind_arity(kind))
        return false;
    const Parameter *declared = &kind->parameters[index];
    *help = (ParameterHelp){{declared->form.name, FACTS[declared->form.rule].wanted},
                            {declared->other.name, FACTS[declared->other.rule].wanted},
                            declared->optional};
    return true;
}

enum { SIZE_LIMIT = 10000 };

/* The keys that lead to an element of a batch, innermost first. */
typedef struct Path {
    const struct Path *outer;
    Value key;
} Path;

typedef struct Check {
    Algebra *algebra;
    const DistributionKind *kind;
    Form form;
    Error *error;
} Check;

static void format_path(Buffer *text, const Path *path) {
    if (path->outer)
        format_path(text, path->outer);
    buffer_format(text, "%s%s", path->outer ? "," : "[", value_brief(path->key).text);
}

/* `shown` is the value, or for a wrong type or shape what kind of value it is. */
static bool refuse(const Check *check, const Path *path, Phrase shown) {
    Buffer name = {};
    buffer_append_string(&name, check->form.name);
    if (path) {
        format_path(&name, path);
        buffer_append_string(&name, "]");
    }
    error_set(check->error, NO_SPAN, "%s's `%s` must be %s, but it is %s", check->kind->name,
              phrase_take(&name).text, FACTS[check->form.rule].wanted, shown.text);
    return kind_hint(check->kind, check->error);
}

static bool refuse_type(const Check *check, const Path *path, Value value) {
    return refuse(check, path, value_describe(value));
}

static bool refuse_value(const Check *check, const Path *path, Value value) {
    refuse(check, path, value_brief(value));
    if (FACTS[check->form.rule].hint)
        error_hint(check->error, "%s", FACTS[check->form.rule].hint);
    return error_mark(check->error, value_deep_flags(value) ? ERROR_REJECTED : ERROR_FAULT);
}

bool rule_blame(const Distribution *self, Error *error) {
    for (size_t index = 0; index < self->arity; index++)
        if (value_deep_flags(self->slots[index]))
            return error_mark(error, ERROR_REJECTED);
    return false;
}

static bool is_whole(Algebra *algebra, Value value) {
    Real x = value_to_real(value);
    return value_number_type(value) != VALUE_REAL || real_require(algebra, OP(EQUAL, OP(FLOOR, x), x));
}

/* A symbol is not checked for being finite: if it is not, neither is the density. */
static bool obeys(Algebra *algebra, Rule rule, Value value) {
    Real x = value_to_real(value);
    if (!x.symbol && !isfinite(x.number))
        return rule == RULE_BOUND ? !isnan(x.number) : rule == RULE_LOGARITHM && x.number < 0;
    switch (rule) {
    case RULE_POSITIVE:
        return real_require(algebra, LESS(ZERO, x));
    case RULE_NONNEGATIVE:
        return real_require(algebra, AT_MOST(ZERO, x));
    case RULE_PROBABILITY:
        return real_require(algebra, AT_MOST(ZERO, x)) && real_require(algebra, AT_MOST(x, ONE));
    case RULE_SUCCESS:
        return real_require(algebra, LESS(ZERO, x)) && real_require(algebra, AT_MOST(x, ONE));
    case RULE_WHOLE:
        return is_whole(algebra, value);
    case RULE_COUNT:
        return is_whole(algebra, value) && real_require(algebra, AT_MOST(ZERO, x));
    case RULE_SIZE:
        return is_whole(algebra, value) && x.number >= 1 && x.number <= SIZE_LIMIT;
    case RULE_FLAG:
        return value_number_type(value) == VALUE_BOOLEAN ||
               (is_whole(algebra, value) && obeys(algebra, RULE_PROBABILITY, value));
    default:
        return true;
    }
}

static bool refuse_symbol(const Check *check) {
    error_set(check->error, NO_SPAN, "%s's `%s` depends on a random choice", check->kind->name,
              check->form.name);
    return error_mark(check->error, ERROR_UNSTAGEABLE);
}

static bool check_labels(const Check *check, const Path *path, Value labels) {
    for (size_t index = 0; index < array_length(labels); index++) {
        Value label = array_item(labels, index);
        if (label.type == VALUE_SYMBOL)
            return refuse_symbol(check);
        if (label.type != VALUE_TEXT && !value_is_number(label))
            return refuse(check, path, value_brief(labels));
    }
    Value keyed = array_new(0);
    bool distinct = !array_set_keys(keyed, value_retain(labels)).type;
    value_release(keyed);
    return distinct || refuse_value(check, path, labels);
}

static Prepared *prepare(Value *prepared, size_t count) {
    *prepared = value_object(VALUE_INTERNAL, object_new(sizeof(Prepared) + count * sizeof(Real), 0));
    return (Prepared *)prepared->object;
}

static bool prepare_factor(Algebra *algebra, Rule rule, const Real *x, size_t size, Prepared *factor) {
    if (rule == RULE_FACTOR) {
        if (!real_require(algebra, matrix_is_lower(algebra, x, size)))
            return false;
        memcpy(factor->items, x, size * size * sizeof *x);
    } else if (!real_require(algebra, matrix_is_symmetric(algebra, x, size)) ||
               !real_matrix(algebra, MATRIX_CHOLESKY, (MatrixShape){size, size, size}, x, NULL,
                            factor->items)) {
        return false;
    }
    factor->total = matrix_log_diagonal(algebra, factor->items, size);
    return true;
}

static bool obey_together(Algebra *algebra, Rule rule, const Real *x, size_t rows, Value *prepared) {
    switch (rule) {
    case RULE_CUTS:
        for (size_t index = 1; index < rows; index++)
            if (!real_require(algebra, LESS(x[index - 1], x[index])))
                return false;
        return true;
    case RULE_SIMPLEX:
        return real_require(algebra, is_nearly_one(algebra, real_sum(algebra, x, rows)));
    case RULE_WEIGHTS: {
        Real *logs = prepare(prepared, rows)->items;
        for (size_t index = 0; index < rows; index++)
            logs[index] = OP(LOG, x[index]);
        return real_require(algebra, is_nearly_one(algebra, real_sum(algebra, x, rows)));
    }
    case RULE_LOGITS:
        return !real_is(prepare(prepared, 0)->total = real_log_sum_exp(algebra, x, rows), -INFINITY);
    case RULE_COVARIANCE:
    case RULE_FACTOR:
        return prepare_factor(algebra, rule, x, rows, prepare(prepared, rows * rows));
    default:
        return true;
    }
}

static bool check_numbers(const Check *check, const Path *path, Value value, Value *prepared) {
    const RuleFacts *facts = &FACTS[check->form.rule];
    Reals reals;
    if (!value_to_reals(value, facts->rank, &reals))
        return refuse_type(check, path, value);
    bool shaped = reals.rows && (facts->rank == 1 || reals.rows == reals.columns);
    bool valid = shaped;
    for (size_t index = 0; valid && index < reals.rows * reals.columns; index++)
        valid = obeys(check->algebra, facts->each, value_from_real(reals.items[index], VALUE_REAL));
    valid = valid && obey_together(check->algebra, check->form.rule, reals.items, reals.rows, prepared);
    free(reals.items);
    return valid || (shaped ? refuse_value : refuse_type)(check, path, value);
}

/* The axes of nested arrays, and those of a batch within them. */
static size_t full_rank(Value value) {
    size_t rank = 0;
    for (; value.type == VALUE_ARRAY; rank++)
        value = array_length(value) ? array_item(value, 0) : NO_VALUE;
    return rank + (value.type == VALUE_DISTRIBUTION ? value.distribution->batch_rank : 0);
}

size_t rule_batch_rank(Rule rule, Value value) {
    if (!value_is_object(value))
        return 0;
    size_t rank = full_rank(value);
    if (rule == RULE_COMPONENTS && batch_is_list(value))
        for (size_t index = 0; index < array_length(value); index++)
            rank =
                full_rank(array_item(value, index)) >= rank ? full_rank(array_item(value, index)) + 1 : rank;
    return rank > FACTS[rule].rank ? rank - FACTS[rule].rank : 0;
}

/* Each component is shared, or has all the batch's axes. */
static bool check_list(const Check *check, const Path *path, Value list, size_t axes) {
    for (size_t index = 0; index < array_length(list); index++) {
        Value item = array_item(list, index);
        if (item.type != VALUE_DISTRIBUTION || (full_rank(item) && full_rank(item) != axes))
            return refuse(check, path, (Phrase){"an array of other things, or of unlike shapes"});
    }
    return rule_batch_rank(RULE_COMPONENTS, list) == axes || refuse_type(check, path, list);
}

static bool check_value(const Check *check, const Path *path, Value value, size_t axes, Value *prepared);

static bool check_batch(const Check *check, const Path *path, Value batch, size_t axes, Value *prepared) {
    if (prepared)
        *prepared = array_new(array_length(batch));
    for (size_t index = 0; index < array_length(batch); index++)
        if (!check_value(check, &(Path){path, array_key(batch, index)}, array_item(batch, index), axes - 1,
                         prepared ? &prepared->array->items[index] : NULL))
            return false;
    return true;
}

static bool check_value(const Check *check, const Path *path, Value value, size_t axes, Value *prepared) {
    Rule rule = check->form.rule;
    if (!axes && rule < RULE_DISTRIBUTION) {
        if (!value_is_number(value))
            return refuse_type(check, path, value);
        if (rule == RULE_SIZE && value.type == VALUE_SYMBOL)
            return refuse_symbol(check);
        return obeys(check->algebra, rule, value) || refuse_value(check, path, value);
    }
    if (rule == RULE_FUNCTION || custom_is_function(value))
        return (rule == RULE_FUNCTION && !axes && custom_is_function(value)) ||
               refuse(check, path,
                      custom_is_function(value) ? (Phrase){"a function"} : value_describe(value));
    if (value.type == VALUE_DISTRIBUTION && (rule == RULE_DISTRIBUTION || rule == RULE_COMPONENTS))
        return full_rank(value) == axes + FACTS[rule].rank || refuse_type(check, path, value);
    if (rule == RULE_COMPONENTS && batch_is_list(value))
        return check_list(check, path, value, axes);
    if (value.type != VALUE_ARRAY || (!axes && rule <= RULE_COMPONENTS))
        return refuse_type(check, path, value);
    if (axes)
        return check_batch(check, path, value, axes, prepared);
    return rule == RULE_LABELS ? check_labels(check, path, value)
                               : check_numbers(check, path, value, prepared);
}

bool rule_check(Algebra *algebra, Distribution *self, size_t index, Error *error) {
    Check check = {algebra, self->kind, parameter_form(self, index), error};
    Value *prepared = check.form.rule >= RULE_WEIGHTS ? &self->slots[self->arity + index] : NULL;
    return check_value(&check, NULL, self->slots[index], self->axes[index], prepared);
}

bool rule_check_order(Algebra *algebra, const Distribution *self, size_t first, Error *error) {
    Real lower = parameter(self, first);
    Real upper = parameter(self, first + 1);
    if (real_require(algebra, self->event.discrete ? AT_MOST(lower, upper) : LESS(lower, upper)))
        return true;
    error_set(error, NO_SPAN, "%s's `lower` must be %s its `upper`, but they are %s and %s", self->kind->name,
              self->event.discrete ? "at most" : "below", value_brief(self->slots[first]).text,
              value_brief(self->slots[first + 1]).text);
    kind_hint(self->kind, error);
    return error_mark(error,
                      self->slots[first].flags | self->slots[first + 1].flags ? ERROR_REJECTED : ERROR_FAULT);
}

bool rule_check_inner(const Distribution *self, const Distribution *inner, bool may_be_improper,
                      Error *error) {
    const char *outer = self->kind->name;
    if (inner->event.rank) {
        error_set(error, NO_SPAN, "%s takes a distribution over single numbers, but %s draws %s", outer,
                  inner->kind->name, inner->event.rank == 1 ? "vectors" : "matrices");
        return kind_hint(self->kind, error);
    }
    if (kind_names(inner).type) {
        error_set(error, NO_SPAN, "%s takes a distribution over numbers, but this %s draws labels", outer,
                  inner->kind->name);
        return error_hint(error, "leave out the labels or keys, and index an array of them with the draw");
    }
    return may_be_improper || rule_check_proper(inner, "cannot be part of another distribution", error);
}

bool rule_check_proper(const Distribution *self, const char *lack, Error *error) {
    if (!self->event.improper)
        return true;
    if (custom_is_kind(self->kind)) {
        error_set(error, NO_SPAN, "this %s has no sampler, so it %s", self->kind->name, lack);
        return error_hint(error, "give it `draw: fn() => ...`, or `log_cdf: fn(x) => ...`");
    }
    Buffer text = {};
    distribution_format(&text, self);
    error_set(error, NO_SPAN, "%s is improper, so it %s", phrase_take(&text).text, lack);
    return error_hint(error, "use a wide proper distribution, such as Normal(0, 100) or HalfNormal(100)");
}
