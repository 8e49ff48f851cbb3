/* What all scalar distributions share: supports, their transforms, and the edges of densities and tails. */
#include "dist/kind.h"

Real known_bound(Knowledge knowledge, Value bound, double otherwise) {
    bool unknown =
        (bound.type == VALUE_SYMBOL && !knowledge.algebra) || (bound.flags && knowledge.any_choices);
    return !bound.type || unknown ? NUMBER(otherwise) : value_to_real(bound);
}

Support support_between(Real lower, Real upper) {
    return (Support){.lower = lower, .upper = upper};
}

Support support_nonnegative(Knowledge knowledge, const Distribution *self) {
    (void)knowledge, (void)self;
    return support_between(ZERO, NUMBER(INFINITY));
}

Support support_positive(Knowledge knowledge, const Distribution *self) {
    (void)knowledge, (void)self;
    return (Support){.lower = ZERO, .upper = NUMBER(INFINITY), .open = true};
}

Support support_unit(Knowledge knowledge, const Distribution *self) {
    (void)knowledge, (void)self;
    return support_between(ZERO, ONE);
}

Support support_of_bounds(Knowledge knowledge, const Distribution *self) {
    return support_between(known_bound(knowledge, self->slots[0], -INFINITY),
                           known_bound(knowledge, self->slots[1], INFINITY));
}

Real bound_extreme(Algebra *algebra, Real first, Real second, bool greater) {
    double winner = greater ? INFINITY : -INFINITY;
    if (real_is(first, winner) || real_is(second, -winner) || (first.symbol && first.symbol == second.symbol))
        return first;
    if (real_is(second, winner) || real_is(first, -winner))
        return second;
    return greater ? OP(MAXIMUM, first, second) : OP(MINIMUM, first, second);
}

Real support_contains(Algebra *algebra, Support support, bool discrete, Real x) {
    Real inside = NUMBER(x.symbol || isfinite(x.number));
    if (support.circular)
        return inside;
    if (!real_is(support.lower, -INFINITY))
        inside = BOTH(inside, support.open ? LESS(support.lower, x) : AT_MOST(support.lower, x));
    if (!real_is(support.upper, INFINITY))
        inside = BOTH(inside, AT_MOST(x, support.upper));
    return discrete ? BOTH(inside, AT_MOST(x, OP(FLOOR, x))) : inside;
}

double support_clamp(Support support, double x) {
    double lower = support.lower.number;
    double upper = support.upper.number;
    if (x <= lower || (lower == 0 && x < DBL_MIN))
        return lower == 0 ? DBL_MIN : nextafter(lower, upper);
    return x >= upper ? nextafter(upper, lower) : x;
}

/* Nothing is added to 0 or multiplied by 1, so that a graph can still see through log(exp(u)). */
Real support_constrain(Algebra *algebra, Support support, Real free, Point *point) {
    bool from_zero = real_is(support.lower, 0);
    bool has_upper = !real_is(support.upper, INFINITY);
    *point = (Point){.x = free, .log_x = free, .has_log_x = from_zero, .inside = true};
    if (real_is(support.lower, -INFINITY)) {
        if (has_upper)
            point->x = MINUS(support.upper, OP(EXP, free));
        return has_upper ? free : ZERO;
    }
    Real log_jacobian = free;
    point->x = has_upper ? OP(INV_LOGIT, free) : OP(EXP, free);
    if (has_upper) {
        Real width = from_zero ? support.upper : MINUS(support.upper, support.lower);
        point->log_x = OP(LOG_INV_LOGIT, free);
        point->log_rest = OP(LOG_INV_LOGIT, OP(NEGATE, free));
        point->has_log_rest = real_is(support.upper, 1);
        log_jacobian = PLUS(point->log_x, point->log_rest);
        if (!real_is(width, 1)) {
            Real log_width = OP(LOG, width);
            point->x = TIMES(width, point->x);
            point->log_x = PLUS(point->log_x, log_width);
            point->log_rest = PLUS(point->log_rest, log_width);
            log_jacobian = PLUS(log_jacobian, log_width);
        }
    }
    if (!from_zero)
        point->x = PLUS(support.lower, point->x);
    return log_jacobian;
}

double support_unconstrain(Support support, double x) {
    double lower = support.lower.number;
    double upper = support.upper.number;
    if (isinf(lower))
        return isinf(upper) ? x : log(upper - x);
    return log(x - lower) - (isinf(upper) ? 0 : log(upper - x));
}

Real point_log(Algebra *algebra, const Point *point) {
    return point->has_log_x ? point->log_x : OP(LOG, point->x);
}

Real tail_from_upper(Algebra *algebra, Real log_upper, Side side) {
    return side.upper ? log_upper : OP(LOG_SUB_EXP, ZERO, log_upper);
}

Support scalar_support(Knowledge knowledge, const Distribution *self) {
    if (self->kind->scalar.support)
        return self->kind->scalar.support(knowledge, self);
    return support_between(NUMBER(-INFINITY), NUMBER(INFINITY));
}

Support inner_support(Knowledge knowledge, Value inner) {
    if (inner.flags && knowledge.any_choices)
        return support_between(NUMBER(-INFINITY), NUMBER(INFINITY));
    return scalar_support(knowledge, inner.distribution);
}

Real scalar_log_density(Algebra *algebra, const Distribution *self, const Point *point) {
    const DistributionKind *kind = self->kind;
    if (kind->compound)
        return kind->scalar.log_density(algebra, self, point);
    if (point->mass_only && !kind->discrete)
        return IMPOSSIBLE;
    Real inside = ONE;
    if (!point->inside) {
        Support support = scalar_support((Knowledge){.algebra = algebra}, self);
        support.open &= !point->has_log_x;
        inside = support_contains(algebra, support, kind->discrete, point->x);
    }
    if (real_is(inside, 0))
        return IMPOSSIBLE;
    return SELECT(inside, kind->scalar.log_density(algebra, self, point), IMPOSSIBLE);
}

Real scalar_log_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    const DistributionKind *kind = self->kind;
    if (!x.symbol && isinf(x.number))
        return (x.number < 0) == side.upper ? ZERO : IMPOSSIBLE;
    if (kind->compound)
        return kind->scalar.log_tail(algebra, self, x, side);
    if (kind->discrete)
        x = side.before ? MINUS(OP(CEIL, x), ONE) : OP(FLOOR, x);
    Support support = scalar_support((Knowledge){.algebra = algebra}, self);
    Real below = ZERO;
    if (!real_is(support.lower, -INFINITY))
        below = kind->discrete ? LESS(x, support.lower) : AT_MOST(x, support.lower);
    Real above = real_is(support.upper, INFINITY) ? ZERO : AT_MOST(support.upper, x);
    Real tail = real_is(below, 1) || real_is(above, 1) ? ZERO : kind->scalar.log_tail(algebra, self, x, side);
    return SELECT(below, side.upper ? ZERO : IMPOSSIBLE, SELECT(above, side.upper ? IMPOSSIBLE : ZERO, tail));
}

double scalar_draw(const Distribution *self, Random *random) {
    double x = self->kind->scalar.draw(self, random);
    if (self->kind->compound || self->kind->discrete)
        return x > DBL_MAX ? DBL_MAX : x;
    return support_clamp(scalar_support((Knowledge){}, self), x);
}

typedef struct Goal {
    const Distribution *distribution;
    double log_tail;
    bool upper;
} Goal;

static bool goal_reached(double x, const void *context) {
    const Goal *goal = context;
    double tail = scalar_log_tail(NULL, goal->distribution, NUMBER(x), (Side){.upper = goal->upper}).number;
    return goal->upper ? tail <= goal->log_tail : tail >= goal->log_tail;
}

double scalar_invert(const Distribution *self, double log_tail, bool upper) {
    Support support = scalar_support((Knowledge){}, self);
    Goal goal = {self, log_tail, upper};
    return special_search(goal_reached, &goal, nextafter(support.lower.number, -INFINITY),
                          support.upper.number);
}

Placement scalar_constrain(Algebra *algebra, const Distribution *self, Real free, Real *x) {
    if (self->kind->scalar.constrain)
        return self->kind->scalar.constrain(algebra, self, free, x);
    Point point;
    Real log_jacobian =
        support_constrain(algebra, scalar_support((Knowledge){.algebra = algebra}, self), free, &point);
    Real log_density = scalar_log_density(algebra, self, &point);
    *x = point.x;
    return (Placement){log_jacobian,
                       real_is(log_jacobian, 0) ? log_density : PLUS(log_density, log_jacobian)};
}

double scalar_unconstrain(const Distribution *self, double x) {
    if (self->kind->scalar.unconstrain)
        return self->kind->scalar.unconstrain(self, x);
    return support_unconstrain(scalar_support((Knowledge){}, self), x);
}

static bool all_draw_booleans(Value value) {
    if (value.type == VALUE_DISTRIBUTION)
        return scalar_draws_booleans(value.distribution);
    for (size_t index = 0; batch_is_list(value) && index < array_length(value); index++)
        if (!all_draw_booleans(array_item(value, index)))
            return false;
    return true;
}

bool scalar_draws_booleans(const Distribution *self) {
    for (size_t index = 0; self->kind->compound && index < self->arity; index++)
        if (!all_draw_booleans(self->slots[index]))
            return false;
    return self->kind->compound || self->kind->booleans;
}
