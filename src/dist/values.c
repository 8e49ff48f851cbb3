/* Where a model's values meet a distribution's numbers: labels, keys and shapes going in, draws coming out.
 */
#include "dist/kind.h"

static Phrase describe_draw(const Distribution *self) {
    Buffer text = {};
    Event event = self->event;
    if (event.rank == 2)
        buffer_format(&text, "a matrix of %zu x %zu", event.rows, event.columns);
    else if (event.rank)
        buffer_format(&text, "a vector of %zu numbers", event.rows);
    else if (kind_names(self).type)
        buffer_format(&text, "one of %s", value_brief(kind_names(self)).text);
    else
        buffer_append_string(&text, "a number");
    return phrase_take(&text);
}

static bool refuse_value(const Distribution *self, Value value, Error *error) {
    error_set(error, NO_SPAN, "a value of this %s is %s, but this is %s", self->kind->name,
              describe_draw(self).text, value_describe(value).text);
    if (value.type == VALUE_TEXT)
        return error_hint(error,
                          "for text, compare it as in `y == \"yes\"`, or give Categorical its `labels:`");
    return kind_hint(self->kind, error);
}

/* A label's position, or -1 if there is none. */
static Real label_position(Algebra *algebra, Value labels, Value value) {
    Real position = NUMBER(-1);
    for (size_t index = 0; index < array_length(labels); index++) {
        Value label = array_item(labels, index);
        if (value.type != VALUE_SYMBOL && !value_compare(label, value))
            return NUMBER((double)index);
        if (value.type == VALUE_SYMBOL && value_is_number(label))
            position = SELECT(OP(EQUAL, value_to_real(value), value_to_real(label)), NUMBER((double)index),
                              position);
    }
    return position;
}

static bool read_scalar(Algebra *algebra, const Distribution *self, Value value, Real *x) {
    Value labels = kind_names(self);
    if (!value_is_number(value) && !(labels.type && value.type == VALUE_TEXT))
        return false;
    *x = labels.type ? label_position(algebra, labels, value) : value_to_real(value);
    return true;
}

/* The value's numbers in the distribution's order, to be freed; or NULL. */
static Real *read_joint(const Distribution *self, Value value, Error *error) {
    Reals reals;
    if (!value_to_reals(value, self->event.rank, &reals) || reals.rows != self->event.rows ||
        reals.columns != self->event.columns) {
        free(reals.items);
        refuse_value(self, value, error);
        return NULL;
    }
    Value model = kind_names(self);
    for (size_t index = 0, paired = 0; model.type && index < reals.rows; index++) {
        if (!array_pair(model, index, value, &paired, error)) {
            free(reals.items);
            return NULL;
        }
        reals.items[index] = value_to_real(array_item(value, paired));
    }
    return reals.items;
}

Value distribution_keyed(const Distribution *distribution) {
    return distribution->event.rank == 1 ? kind_names(distribution) : NO_VALUE;
}

/* Frees the numbers. */
static Value write_joint(const Distribution *self, Real *x) {
    Event event = self->event;
    Value value;
    if (event.rank == 2) {
        value = matrix_from_reals(x, event.rows, event.columns, 0);
    } else {
        value = kind_names(self).type ? array_like(kind_names(self)) : array_new(event.rows);
        for (size_t index = 0; index < event.rows; index++)
            value.array->items[index] =
                value_from_real(x[index], event.discrete ? VALUE_INTEGER : VALUE_REAL);
    }
    free(x);
    return value;
}

static Value write_scalar(const Distribution *self, Real x) {
    Value labels = kind_names(self);
    if (labels.type) {
        Value label = array_item(labels, (size_t)x.number);
        return (Value){.type = label.type, .integer = label.integer};
    }
    if (!self->event.discrete)
        return value_from_real(x, VALUE_REAL);
    bool truth = scalar_draws_booleans(self) && (real_is(x, 0) || real_is(x, 1));
    return value_from_real(x, truth ? VALUE_BOOLEAN : VALUE_INTEGER);
}

bool distribution_log_prob(Algebra *algebra, const Distribution *distribution, Value value, Real *log_prob,
                           Error *error) {
    if (!distribution->event.rank) {
        Point point = {};
        if (!read_scalar(algebra, distribution, value, &point.x))
            return refuse_value(distribution, value, error);
        *log_prob = scalar_log_density(algebra, distribution, &point);
        return true;
    }
    Real *x = read_joint(distribution, value, error);
    if (!x)
        return false;
    *log_prob = joint_log_density(algebra, distribution, x);
    free(x);
    return true;
}

static Phrase describe_support(const Distribution *self, Support support) {
    if (kind_names(self).type)
        return describe_draw(self);
    if (support.circular)
        return (Phrase){"an angle in radians, from -2 pi to 2 pi"};
    bool has_lower = isfinite(support.lower.number);
    bool has_upper = isfinite(support.upper.number);
    if (scalar_draws_booleans(self) && support.lower.number == 0 && support.upper.number == 1)
        return (Phrase){"true or false (1 or 0)"};
    Buffer text = {};
    buffer_format(&text, "a %snumber",
                  self->event.discrete     ? "whole "
                  : has_lower || has_upper ? ""
                                           : "finite ");
    if (has_lower)
        buffer_format(&text, " %s %s%s", support.open ? "above" : "from",
                      value_brief(value_from_real(support.lower, VALUE_INTEGER)).text,
                      has_upper == support.open ? " up" : "");
    if (has_upper)
        buffer_format(&text, " %s %s", has_lower ? "to" : "up to",
                      value_brief(value_from_real(support.upper, VALUE_INTEGER)).text);
    return phrase_take(&text);
}

static bool admits_joint(Knowledge knowledge, const Distribution *self, Value value, Phrase *reason) {
    Error unread;
    Real *x = read_joint(self, value, &unread);
    bool shaped = x;
    bool admitted = x && (real_any_symbol(x, self->event.rows * self->event.columns) ||
                          real_is(joint_inside(knowledge, self, x), 1));
    free(x);
    if (!admitted) {
        Buffer text = {};
        bool keyed = kind_names(self).type && array_is_keyed(kind_names(self));
        buffer_format(&text, "%s%s", shaped ? self->kind->support : describe_draw(self).text,
                      shaped || !kind_names(self).type ? ""
                      : keyed                          ? " with the same keys"
                                                       : " without keys");
        *reason = phrase_take(&text);
    }
    return admitted;
}

static bool any_flags(Value names) {
    return names.type && value_deep_flags(names);
}

bool distribution_admits(const Distribution *distribution, Value value, bool any_choices, Phrase *reason) {
    Knowledge knowledge = {.any_choices = any_choices};
    if (distribution->event.rank)
        return admits_joint(knowledge, distribution, value, reason);
    if (value.type == VALUE_SYMBOL)
        return true;
    Support support = scalar_support(knowledge, distribution);
    Real x = ZERO;
    if (read_scalar(NULL, distribution, value, &x) &&
        ((real_is(support_contains(NULL, support, distribution->event.discrete, x), 1) &&
          !(support.circular && fabs(x.number) > 2 * M_PI + 0.01)) ||
         (any_choices && any_flags(kind_names(distribution)))))
        return true;
    *reason = describe_support(distribution, support);
    return false;
}

bool distribution_support_moves(Algebra *algebra, const Distribution *distribution) {
    if (distribution->event.rank)
        return false;
    Support support = scalar_support((Knowledge){.algebra = algebra}, distribution);
    return support.lower.symbol || support.upper.symbol;
}

bool distribution_sample(const Distribution *distribution, Random *random, Value *draw, Error *error) {
    Event event = distribution->event;
    if (!rule_check_proper(distribution, "cannot be drawn from", error))
        return false;
    if (event.rank) {
        Real *x = NEW(Real, event.rows * event.columns);
        distribution->kind->joint.draw(distribution, random, x);
        *draw = write_joint(distribution, x);
        return true;
    }
    double x = scalar_draw(distribution, random);
    if (isnan(x)) {
        error_set(error, NO_SPAN, "this %s leaves nothing to draw", distribution->kind->name);
        error_hint(error, custom_is_kind(distribution->kind)
                              ? "its `draw:` must give a value in its support, and use valid parameters"
                              : "the bounds must enclose some of the distribution's mass");
        return rule_blame(distribution, error);
    }
    *draw = write_scalar(distribution, NUMBER(x));
    return true;
}

static double search_quantile(const Distribution *self, double q) {
    /* A step of the CDF that is q but for rounding counts as reaching it. */
    double slack = self->event.discrete ? 1e-13 : 0;
    if (q <= 0.5)
        return scalar_invert(self, log(q) * (1 + slack), false);
    return scalar_invert(self, log(1 - q + 1e-3 * slack) * (1 - slack), true);
}

static bool find_quantile(Algebra *algebra, const Distribution *self, Value level, Value *result,
                          Error *error) {
    Real q = value_is_number(level) ? value_to_real(level) : NUMBER(NAN);
    if (!real_require(algebra, AT_MOST(ZERO, q)) || !real_require(algebra, AT_MOST(q, ONE))) {
        error_set(error, NO_SPAN, "a quantile takes a probability from 0 to 1, not %s",
                  value_brief(level).text);
        error_hint(error, "the median is `quantile(D, 0.5)`");
        return error_mark(error, level.flags && value_is_number(level) ? ERROR_REJECTED : ERROR_FAULT);
    }
    bool extreme = real_is(q, 0) || real_is(q, 1);
    Real x;
    if (self->kind->scalar.quantile && !extreme) {
        x = self->kind->scalar.quantile(algebra, self, q);
    } else if (q.symbol || distribution_holds_symbol(self)) {
        error_set(error, NO_SPAN, "this quantile of %s has no formula to differentiate", self->kind->name);
        return error_mark(error, ERROR_UNSTAGEABLE);
    } else {
        Support support = scalar_support((Knowledge){}, self);
        x = !extreme ? NUMBER(search_quantile(self, q.number)) : q.number > 0 ? support.upper : support.lower;
    }
    bool counted = self->event.discrete && !kind_names(self).type;
    *result = counted ? value_from_real(x, VALUE_INTEGER) : write_scalar(self, x);
    return true;
}

bool distribution_cumulative(Algebra *algebra, const Distribution *distribution, Cumulative which,
                             Value argument, Value *result, Error *error) {
    if (distribution->event.rank) {
        error_set(error, NO_SPAN, "this %s draws %s, so it has no CDF or quantiles", distribution->kind->name,
                  describe_draw(distribution).text);
        return error_hint(error, "take them of a distribution over single numbers");
    }
    if (!custom_check_tails(distribution, error) ||
        !rule_check_proper(distribution, "has no CDF or quantiles", error))
        return false;
    if (which == CUMULATIVE_QUANTILE)
        return find_quantile(algebra, distribution, argument, result, error);
    Real x = ZERO;
    if (!read_scalar(algebra, distribution, argument, &x))
        return refuse_value(distribution, argument, error);
    if (isnan(x.number) || (kind_names(distribution).type && real_is(x, -1))) {
        error_set(error, NO_SPAN, "a tail of this %s starts at %s, not at %s", distribution->kind->name,
                  describe_draw(distribution).text, value_brief(argument).text);
        kind_hint(distribution->kind, error);
        return error_mark(error, argument.flags ? ERROR_REJECTED : ERROR_FAULT);
    }
    bool upper = which == CUMULATIVE_LOG_SF;
    Real tail = scalar_log_tail(algebra, distribution, x, (Side){.upper = upper});
    /* A tail that holds nearly all gets its last digits from the other. */
    if (!tail.symbol && tail.number > -1e-3)
        tail = OP(LOG_SUB_EXP, ZERO, scalar_log_tail(algebra, distribution, x, (Side){.upper = !upper}));
    *result = value_from_real(which == CUMULATIVE_CDF ? OP(EXP, tail) : tail, VALUE_REAL);
    return true;
}

Constrained distribution_constrain(Algebra *algebra, const Distribution *distribution, const Real *free) {
    Event event = distribution->event;
    if (!event.rank) {
        Real x = ZERO;
        Placement placement = scalar_constrain(algebra, distribution, free[0], &x);
        return (Constrained){value_from_real(x, VALUE_REAL), placement.log_jacobian, placement.log_density};
    }
    Real *x = NEW(Real, event.rows * event.columns);
    Placement placement = distribution->kind->joint.constrain(algebra, distribution, free, x);
    return (Constrained){write_joint(distribution, x), placement.log_jacobian, placement.log_density};
}

static bool unconstrain_joint(const Distribution *self, Value value, double *coordinates) {
    Error unread;
    Real *x = read_joint(self, value, &unread);
    bool inside = x && real_is(joint_inside((Knowledge){}, self, x), 1);
    if (inside)
        self->kind->joint.unconstrain(self, x, coordinates);
    free(x);
    for (size_t index = 0; inside && index < self->event.free_count; index++)
        inside = isfinite(coordinates[index]);
    return inside;
}

bool distribution_unconstrain(const Distribution *distribution, Value value, double *free) {
    if (distribution->event.rank)
        return unconstrain_joint(distribution, value, free);
    if (!value_is_number(value))
        return false;
    *free = scalar_unconstrain(distribution, value_to_double(value));
    return isfinite(*free);
}

static int64_t saturate(double number) {
    return number >= 0x1p63 ? INT64_MAX : number <= -0x1p63 ? INT64_MIN : (int64_t)number;
}

Ends distribution_ends(Algebra *algebra, const Distribution *distribution) {
    Support support = scalar_support((Knowledge){.algebra = algebra}, distribution);
    return (Ends){support.lower, support.upper};
}

Outcomes distribution_outcomes(const Distribution *distribution) {
    Support support = scalar_support((Knowledge){}, distribution);
    return (Outcomes){saturate(ceil(support.lower.number)), saturate(floor(support.upper.number)),
                      distribution->kind != &KIND_CATEGORICAL, kind_names(distribution).type != VALUE_NONE,
                      value_holds_symbol(kind_names(distribution))};
}

Value distribution_outcome(const Distribution *distribution, int64_t number) {
    return write_scalar(distribution, NUMBER((double)number));
}

bool distribution_outcome_number(const Distribution *distribution, Value outcome, int64_t *number) {
    Real x = ZERO;
    Outcomes outcomes = distribution_outcomes(distribution);
    return read_scalar(NULL, distribution, outcome, &x) && value_to_integer(value_real(x.number), number) &&
           *number >= outcomes.first && *number <= outcomes.last;
}

bool distribution_spread(const Distribution *distribution, Spread *spread) {
    const DistributionKind *kind = distribution->kind;
    size_t first = kind == &KIND_STUDENT_T;
    *spread = (Spread){.count = distribution->event.rows,
                       .normal = kind == &KIND_NORMAL || kind == &KIND_MV_NORMAL};
    if (!spread->normal && !first && kind != &KIND_LOG_NORMAL && kind != &KIND_CAUCHY &&
        kind != &KIND_LAPLACE && kind != &KIND_LOGISTIC)
        return false;
    spread->location = distribution->slots[first];
    if (kind == &KIND_MV_NORMAL)
        spread->matrix = parameter_prepared(distribution, 1)->items;
    else
        spread->scale = parameter(distribution, first + 1);
    return spread->count && !(spread->matrix && array_is_keyed(spread->location));
}
