/* Distributions over a few outcomes, which may have labels. */
#include "dist/kind.h"

#define LABELS {.form = {"labels", RULE_LABELS}, .optional = true}

/* The probabilities or the cuts. */
static Value outcome_vector(const Distribution *self) {
    return self->slots[self->arity - 2];
}

static size_t outcome_count(const Distribution *self) {
    return array_length(outcome_vector(self)) + (self->kind != &KIND_CATEGORICAL);
}

/* A vector that a choice has picked may be longer in another run. */
static Support outcome_support(Knowledge knowledge, const Distribution *self) {
    bool unknown = knowledge.any_choices && outcome_vector(self).flags & (FROM_DISCRETE | FROM_PICKING);
    return support_between(ZERO, NUMBER(unknown ? INFINITY : (double)outcome_count(self) - 1));
}

/* Keyed probabilities bring their own. */
static Value outcome_labels(const Distribution *self) {
    Value labels = self->slots[self->arity - 1];
    return labels.type || self->kind != &KIND_CATEGORICAL ? labels : self->slots[0].array->keys;
}

static bool check_labels(Algebra *algebra, Distribution *self, Error *error) {
    (void)algebra;
    Value labels = self->slots[self->arity - 1];
    if (!labels.type)
        return true;
    if (array_length(labels) != outcome_count(self)) {
        error_set(error, NO_SPAN, "this %s has %zu outcomes, but %zu `labels`", self->kind->name,
                  outcome_count(self), array_length(labels));
        return error_hint(error, "give one label for each probability, or one more than there are cuts");
    }
    Value chances = self->slots[0];
    for (size_t index = 0;
         chances.type == VALUE_ARRAY && array_is_keyed(chances) && index < array_length(chances); index++)
        if (value_compare(array_key(chances, index), array_item(labels, index))) {
            error_set(error, NO_SPAN, "the `labels` differ from the keys of `%s`",
                      parameter_form(self, 0).name);
            return error_hint(error,
                              "leave out `labels` to range over the keys, or drop those with `values(p)`");
        }
    return true;
}

typedef Real OutcomeFunction(Algebra *algebra, const Distribution *self, size_t outcome);

/* The function at an outcome below `count`, which may be a symbol. */
static Real at_outcome(Algebra *algebra, const Distribution *self, OutcomeFunction *function, Real x,
                       size_t count) {
    if (!x.symbol)
        return function(algebra, self, (size_t)x.number);
    Real result = count ? function(algebra, self, 0) : ZERO;
    for (size_t outcome = 1; outcome < count; outcome++)
        result = SELECT(OP(EQUAL, x, NUMBER((double)outcome)), function(algebra, self, outcome), result);
    return result;
}

static Real categorical_log_chance(Algebra *algebra, const Distribution *self, size_t outcome) {
    Real given = parameter_item(self, 0, outcome);
    if (!self->others)
        return OP(LOG, given);
    Real log_chance = MINUS(given, parameter_prepared(self, 0)->total);
    if (log_chance.symbol || log_chance.number < -1e-3)
        return log_chance;
    /* That difference has lost the digits of a near certainty, which the other outcomes still hold. */
    double odds_against = 0;
    for (size_t other = 0; other < outcome_count(self); other++)
        odds_against += other == outcome ? 0 : exp(parameter_item(self, 0, other).number - given.number);
    return NUMBER(0 - log1p(odds_against));
}

static Real categorical_density(Algebra *algebra, const Distribution *self, const Point *point) {
    return at_outcome(algebra, self, categorical_log_chance, point->x, outcome_count(self));
}

static Real categorical_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    Real total = IMPOSSIBLE;
    for (size_t outcome = 0; outcome < outcome_count(self); outcome++) {
        Real position = NUMBER((double)outcome);
        Real counts = side.upper ? LESS(x, position) : AT_MOST(position, x);
        if (!real_is(counts, 0))
            total = real_log_add(algebra, total,
                                 SELECT(counts, categorical_log_chance(algebra, self, outcome), IMPOSSIBLE));
    }
    return total;
}

static double categorical_draw(const Distribution *self, Random *random) {
    return (double)draw_position(random, self->slots[0],
                                 self->others ? &parameter_prepared(self, 0)->total : NULL);
}

const DistributionKind KIND_CATEGORICAL = {
    .name = "Categorical",
    .support = "a position from 0, or a label",
    .meaning = "One of several outcomes, each with its own probability.",
    .parameters = {{.form = {"p", RULE_SIMPLEX}, .other = {"logits", RULE_LOGITS}, .link = "softmax"},
                   LABELS},
    .discrete = true,
    .check = check_labels,
    .names = outcome_labels,
    .scalar = {.support = outcome_support, categorical_density, categorical_tail, categorical_draw},
};

static Real cut_above(Algebra *algebra, const Distribution *self, size_t outcome) {
    (void)algebra;
    return parameter_item(self, 1, outcome);
}

static Real cut_tail(Algebra *algebra, const Distribution *self, Real cut, bool upper) {
    return OP(LOG_INV_LOGIT, upper ? MINUS(parameter(self, 0), cut) : MINUS(cut, parameter(self, 0)));
}

/* A difference of two logistic CDFs is a product, in which nothing cancels. */
static Real ordered_logistic_log_chance(Algebra *algebra, const Distribution *self, size_t outcome) {
    if (!outcome)
        return cut_tail(algebra, self, cut_above(algebra, self, 0), false);
    Real below = cut_above(algebra, self, outcome - 1);
    Real passes = cut_tail(algebra, self, below, true);
    if (outcome + 1 == outcome_count(self))
        return passes;
    Real above = cut_above(algebra, self, outcome);
    return PLUS(PLUS(passes, cut_tail(algebra, self, above, false)),
                OP(LOG_SUB_EXP, ZERO, MINUS(below, above)));
}

static Real ordered_logistic_density(Algebra *algebra, const Distribution *self, const Point *point) {
    return at_outcome(algebra, self, ordered_logistic_log_chance, point->x, outcome_count(self));
}

static Real ordered_logistic_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    return cut_tail(algebra, self, at_outcome(algebra, self, cut_above, x, outcome_count(self) - 1),
                    side.upper);
}

static double ordered_logistic_draw(const Distribution *self, Random *random) {
    double latent = parameter(self, 0).number + REAL(NULL, LOGIT, NUMBER(random_uniform(random))).number;
    size_t outcome = 0;
    while (outcome + 1 < outcome_count(self) && latent > cut_above(NULL, self, outcome).number)
        outcome++;
    return (double)outcome;
}

const DistributionKind KIND_ORDERED_LOGISTIC = {
    .name = "OrderedLogistic",
    .support = "a position from 0, or a label",
    .meaning = "How many of the `cuts` lie below `Logistic(loc, 1)`.",
    .parameters = {{.form = {"loc", RULE_FINITE}}, {.form = {"cuts", RULE_CUTS}}, LABELS},
    .discrete = true,
    .check = check_labels,
    .names = outcome_labels,
    .scalar = {.support = outcome_support,
               ordered_logistic_density,
               ordered_logistic_tail,
               ordered_logistic_draw},
};
