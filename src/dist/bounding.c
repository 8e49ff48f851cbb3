/* Distributions that put bounds on another: Truncated discards what is beyond them, and Censored keeps its
   mass. */
#include "dist/kind.h"

enum { INNER, LOWER, UPPER, RIGHT, LEFT };

#define INNER_AND_BOUNDS                                                                                     \
    {.form = {"D", RULE_DISTRIBUTION}}, {.form = {"lower", RULE_BOUND}, .optional = true}, {                 \
        .form = {"upper", RULE_BOUND}, .optional = true                                                      \
    }

static const Distribution *inner_of(const Distribution *self) {
    return self->slots[INNER].distribution;
}

/* An absent bound is infinite, and an absent flag is false. */
static Real given(const Distribution *self, size_t index) {
    if (self->slots[index].type)
        return parameter(self, index);
    return NUMBER(index == LOWER ? -INFINITY : index == UPPER ? INFINITY : 0);
}

static Support bounds_of(Knowledge knowledge, const Distribution *self) {
    return support_between(known_bound(knowledge, self->slots[LOWER], -INFINITY),
                           known_bound(knowledge, self->slots[UPPER], INFINITY));
}

static Real inner_tail(Algebra *algebra, const Distribution *self, Real x, bool upper, bool before) {
    return scalar_log_tail(algebra, inner_of(self), x, (Side){upper, before});
}

static bool check_bounds(Algebra *algebra, const Distribution *self, Error *error) {
    bool any = false;
    for (size_t index = LOWER; index < self->arity; index++)
        any |= self->slots[index].type != VALUE_NONE;
    if (!any) {
        error_set(error, NO_SPAN, "%s needs a bound", self->kind->name);
        return kind_hint(self->kind, error);
    }
    return custom_check_tails(inner_of(self), error) &&
           rule_check_inner(self, inner_of(self), self->kind == &KIND_TRUNCATED, error) &&
           (!self->slots[LOWER].type || !self->slots[UPPER].type ||
            rule_check_order(algebra, self, LOWER, error));
}

static void describe_inner(const Distribution *self, Event *event) {
    Event inner = inner_of(self)->event;
    event->discrete = inner.discrete;
    event->improper = inner.improper;
    event->has_atoms = inner.has_atoms;
}

static Support truncated_support(Knowledge knowledge, const Distribution *self) {
    Algebra *algebra = knowledge.algebra;
    Support inner = inner_support(knowledge, self->slots[INNER]);
    Support bounds = bounds_of(knowledge, self);
    if (self->event.discrete)
        bounds = support_between(OP(CEIL, bounds.lower), OP(FLOOR, bounds.upper));
    Support both = support_between(bound_extreme(algebra, inner.lower, bounds.lower, true),
                                   bound_extreme(algebra, inner.upper, bounds.upper, false));
    both.open = inner.open && real_is(both.lower, 0);
    return both;
}

/* Simpson's rule, where two tails are so close that their difference has lost digits and the density is even.
 */
static Real narrow_log_mass(const Distribution *inner, double from, double to, Real otherwise) {
    double logs[3];
    for (int index = 0; index < 3; index++) {
        Point point = {.x = NUMBER(from + 0.5 * index * (to - from))};
        logs[index] = scalar_log_density(NULL, inner, &point).number;
    }
    if (!(fabs(logs[0] - logs[1]) + fabs(logs[2] - logs[1]) < 1e-3))
        return otherwise;
    return NUMBER(logs[1] + log((to - from) * (exp(logs[0] - logs[1]) + 4 + exp(logs[2] - logs[1])) / 6));
}

typedef struct Edge {
    Real x;
    bool before; /* the edge lies just below x, rather than just above */
} Edge;

/* The inner mass between two edges: a difference of whichever tails are the smaller. */
static Real log_mass_between(Algebra *algebra, const Distribution *self, Edge from, Edge to) {
    if (real_is(from.x, -INFINITY))
        return inner_tail(algebra, self, to.x, false, to.before);
    if (real_is(to.x, INFINITY))
        return inner_tail(algebra, self, from.x, true, from.before);
    Real below = inner_tail(algebra, self, from.x, false, from.before);
    Real low = LESS(below, NUMBER(-M_LN2));
    Real outer = ZERO;
    Real excluded = ZERO;
    if (!real_is(low, 1)) {
        outer = inner_tail(algebra, self, from.x, true, from.before);
        excluded = inner_tail(algebra, self, to.x, true, to.before);
    }
    if (!real_is(low, 0)) {
        outer = SELECT(low, inner_tail(algebra, self, to.x, false, to.before), outer);
        excluded = SELECT(low, below, excluded);
    }
    Real mass = OP(LOG_SUB_EXP, outer, excluded);
    if (!mass.symbol && outer.number - excluded.number < 1e-4 && from.x.number < to.x.number &&
        !inner_of(self)->kind->compound && !self->event.discrete && !distribution_holds_symbol(self))
        return narrow_log_mass(inner_of(self), from.x.number, to.x.number, mass);
    return mass;
}

static Edge lower_edge(const Distribution *self) {
    return (Edge){given(self, LOWER), true};
}

static Edge upper_edge(const Distribution *self) {
    return (Edge){given(self, UPPER), false};
}

static Real kept_log_mass(Algebra *algebra, const Distribution *self) {
    if (self->has_log_mass || self->event.improper)
        return self->log_mass;
    return log_mass_between(algebra, self, lower_edge(self), upper_edge(self));
}

/* The elements of a batch do not last, so their mass waits until they are scored. */
static bool truncated_check(Algebra *algebra, Distribution *self, Error *error) {
    if (!check_bounds(algebra, self, error))
        return false;
    Support support = truncated_support((Knowledge){.algebra = algebra}, self);
    bool points_count = self->event.discrete || self->event.has_atoms;
    bool room = real_is(support.lower, -INFINITY) || real_is(support.upper, INFINITY) ||
                real_require(algebra, points_count ? AT_MOST(support.lower, support.upper)
                                                   : LESS(support.lower, support.upper));
    if (room && !self->is_element) {
        self->log_mass = kept_log_mass(algebra, self);
        self->has_log_mass = true;
    }
    if (room && !real_is(self->log_mass, -INFINITY))
        return true;
    Buffer text = {};
    distribution_format(&text, self);
    error_set(error, NO_SPAN, "nothing is left of %s", phrase_take(&text).text);
    error_hint(error, "the bounds must enclose some of the distribution's mass");
    return rule_blame(self, error);
}

static Real truncated_density(Algebra *algebra, const Distribution *self, const Point *point) {
    Real inside = ONE;
    if (!point->inside) {
        Support support = truncated_support((Knowledge){.algebra = algebra}, self);
        inside = support_contains(algebra, support_between(support.lower, support.upper), false, point->x);
    }
    Real log_density = real_is(inside, 0) ? IMPOSSIBLE : scalar_log_density(algebra, inner_of(self), point);
    if (real_is(log_density, -INFINITY))
        return log_density;
    return SELECT(inside, MINUS(log_density, kept_log_mass(algebra, self)), IMPOSSIBLE);
}

/* A tail that is all or nothing where the edge lies beyond a bound, and `within` elsewhere. */
static Real bounded_tail(Algebra *algebra, const Distribution *self, Real x, Side side, Real within) {
    Real lower = given(self, LOWER);
    Real upper = given(self, UPPER);
    Real below = real_is(lower, -INFINITY) ? ZERO : side.before ? AT_MOST(x, lower) : LESS(x, lower);
    Real above = real_is(upper, INFINITY) ? ZERO : side.before ? LESS(upper, x) : AT_MOST(upper, x);
    return SELECT(below, side.upper ? ZERO : IMPOSSIBLE,
                  SELECT(above, side.upper ? IMPOSSIBLE : ZERO, within));
}

static Real truncated_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    Edge edge = {x, side.before};
    Real part = log_mass_between(algebra, self, side.upper ? edge : lower_edge(self),
                                 side.upper ? upper_edge(self) : edge);
    return bounded_tail(algebra, self, x, side, MINUS(part, kept_log_mass(algebra, self)));
}

/* Rejection is quickest where much is kept. Otherwise it inverts the inner tail on the nearer side, in logs.
 */
static double truncated_draw(const Distribution *self, Random *random) {
    enum { ATTEMPTS = 12 };
    Support support = truncated_support((Knowledge){}, self);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        double x = scalar_draw(inner_of(self), random);
        if (x >= support.lower.number && x <= support.upper.number)
            return x;
    }
    Real log_mass = kept_log_mass(NULL, self);
    if (real_is(log_mass, -INFINITY))
        return NAN;
    bool upper = inner_tail(NULL, self, given(self, LOWER), false, true).number > -M_LN2;
    Real beyond = inner_tail(NULL, self, given(self, upper ? UPPER : LOWER), upper, !upper);
    Real goal = REAL(NULL, LOG_ADD_EXP, beyond, NUMBER(log_mass.number - draw_exponential(random)));
    double x = scalar_invert(inner_of(self), goal.number, upper);
    if (self->event.discrete || self->event.has_atoms)
        return fmin(fmax(x, support.lower.number), support.upper.number);
    return support_clamp(support, x);
}

const DistributionKind KIND_TRUNCATED = {
    .name = "Truncated",
    .support = "a value of `D` from `lower` to `upper`",
    .meaning = "`D`, given that it lies within the bounds.",
    .parameters = {INNER_AND_BOUNDS},
    .compound = true,
    .describe = describe_inner,
    .check = truncated_check,
    .scalar = {.support = truncated_support, truncated_density, truncated_tail, truncated_draw},
};

bool distribution_has_flags(const Distribution *distribution) {
    return distribution_argument(distribution, "right").type ||
           distribution_argument(distribution, "left").type;
}

static void describe_censored(const Distribution *self, Event *event) {
    describe_inner(self, event);
    event->has_atoms |= !event->discrete &&
                        !(real_is(given(self, LOWER), -INFINITY) && real_is(given(self, UPPER), INFINITY) &&
                          real_is(given(self, RIGHT), 0) && real_is(given(self, LEFT), 0));
}

static bool censored_check(Algebra *algebra, Distribution *self, Error *error) {
    if (!check_bounds(algebra, self, error))
        return false;
    for (size_t index = LOWER; self->event.discrete && index <= UPPER; index++)
        if (!real_require(algebra, OP(EQUAL, given(self, index), OP(FLOOR, given(self, index))))) {
            error_set(error, NO_SPAN, "Censored's `%s` must be a whole number, but it is %s",
                      parameter_form(self, index).name, value_brief(self->slots[index]).text);
            error_hint(error, "the bounds of a discrete distribution are values that it can take");
            return error_mark(error, self->slots[index].flags ? ERROR_REJECTED : ERROR_FAULT);
        }
    if (real_require(algebra, OP(NOT, BOTH(given(self, RIGHT), given(self, LEFT)))))
        return true;
    error_set(error, NO_SPAN, "a value is censored on both the `right` and the `left`");
    error_hint(error, "for a value known to lie in an interval, use `factor log(cdf(D, b) - cdf(D, a))`");
    return error_mark(error,
                      self->slots[RIGHT].flags | self->slots[LEFT].flags ? ERROR_REJECTED : ERROR_FAULT);
}

/* A flagged value only marks where a tail starts, so it may lie anywhere. */
static Support censored_support(Knowledge knowledge, const Distribution *self) {
    Algebra *algebra = knowledge.algebra;
    Support inner = inner_support(knowledge, self->slots[INNER]);
    Support bounds = bounds_of(knowledge, self);
    for (size_t index = RIGHT; index <= LEFT; index++)
        if (self->slots[index].type && !real_is(known_bound(knowledge, self->slots[index], 1), 0))
            return support_between(NUMBER(-INFINITY), NUMBER(INFINITY));
    /* A bound beyond the far end of the inner support takes all the mass there. */
    Real least =
        self->slots[UPPER].type ? known_bound(knowledge, self->slots[UPPER], -INFINITY) : bounds.upper;
    Real most = self->slots[LOWER].type ? known_bound(knowledge, self->slots[LOWER], INFINITY) : bounds.lower;
    return support_between(
        bound_extreme(algebra, bound_extreme(algebra, inner.lower, least, false), bounds.lower, true),
        bound_extreme(algebra, bound_extreme(algebra, inner.upper, most, true), bounds.upper, false));
}

/* The first case that holds decides, and nothing is computed for those that are known not to. */
static Real censored_density(Algebra *algebra, const Distribution *self, const Point *point) {
    Real x = point->x;
    Real lower = given(self, LOWER);
    Real upper = given(self, UPPER);
    const struct {
        Real holds;
        Side side;
    } tails[] = {{given(self, RIGHT), {true, false}},
                 {given(self, LEFT), {false, false}},
                 {real_is(lower, -INFINITY) ? ZERO : OP(EQUAL, x, lower), {false, false}},
                 {real_is(upper, INFINITY) ? ZERO : OP(EQUAL, x, upper), {true, true}}};
    size_t open = 0;
    while (open < COUNT_OF(tails) && !real_is(tails[open].holds, 1))
        open++;
    Real log_density = IMPOSSIBLE;
    if (open == COUNT_OF(tails)) {
        Real inside = support_contains(algebra, support_between(lower, upper), false, x);
        log_density = SELECT(inside, scalar_log_density(algebra, inner_of(self), point), IMPOSSIBLE);
        open--;
    }
    for (size_t index = open + 1; index--;)
        if (!real_is(tails[index].holds, 0))
            log_density = SELECT(tails[index].holds,
                                 scalar_log_tail(algebra, inner_of(self), x, tails[index].side), log_density);
    return log_density;
}

static Real censored_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    return bounded_tail(algebra, self, x, side, scalar_log_tail(algebra, inner_of(self), x, side));
}

static double censored_draw(const Distribution *self, Random *random) {
    double x = scalar_draw(inner_of(self), random);
    return x < given(self, LOWER).number   ? given(self, LOWER).number
           : x > given(self, UPPER).number ? given(self, UPPER).number
                                           : x;
}

const DistributionKind KIND_CENSORED = {
    .name = "Censored",
    .support = "a value of `D`, or a bound",
    .meaning = "`D` clamped to the bounds; a flagged value is scored by the tail beyond it.",
    .parameters = {INNER_AND_BOUNDS,
                   {.form = {"right", RULE_FLAG}, .optional = true},
                   {.form = {"left", RULE_FLAG}, .optional = true}},
    .compound = true,
    .describe = describe_censored,
    .check = censored_check,
    .scalar = {.support = censored_support, censored_density, censored_tail, censored_draw},
};
