/* Distributions that pick among others: by weight in a Mixture or a ZeroInflated, by a symbol in an Either.
 */
#include "dist/kind.h"

static size_t component_count(const Distribution *self) {
    return self->kind == &KIND_EITHER ? 2 : array_length(self->slots[1]);
}

/* In the order of the weights. */
static Value component_value(const Distribution *self, size_t index) {
    if (self->kind == &KIND_EITHER)
        return self->slots[1 + index];
    if (array_is_keyed(self->slots[0]) && array_is_keyed(self->slots[1]) &&
        index < array_length(self->slots[0])) {
        size_t paired = 0;
        index = array_find(self->slots[1], array_key(self->slots[0], index), &paired) ? paired : index;
    }
    return array_item(self->slots[1], index);
}

static const Distribution *component(const Distribution *self, size_t index) {
    return component_value(self, index).distribution;
}

static Value component_names(const Distribution *self) {
    return component_count(self) ? kind_names(component(self, 0)) : NO_VALUE;
}

/* Whether the first component's coordinates serve for `other` too. The transform of an Ordered depends on its
 * inner distribution. */
static bool share_space(const Distribution *self, const Distribution *other) {
    const Distribution *first = component(self, 0);
    if (self->kind == &KIND_EITHER)
        return first->event.free_count == other->event.free_count;
    if (first->kind != &KIND_ORDERED || other->kind != &KIND_ORDERED)
        return !first->kind->compound && first->kind->joint.constrain == other->kind->joint.constrain;
    Knowledge fixed = {.any_choices = true};
    Support wider = inner_support((Knowledge){}, first->slots[0]);
    Support narrower = inner_support(fixed, other->slots[0]);
    Support sure = inner_support(fixed, first->slots[0]);
    return wider.lower.number == sure.lower.number && wider.upper.number == sure.upper.number &&
           sure.lower.number <= narrower.lower.number && sure.upper.number >= narrower.upper.number;
}

static void describe_mixture(const Distribution *self, Event *event) {
    for (size_t index = 0; index < component_count(self); index++) {
        Event other = component(self, index)->event;
        if (!index)
            *event = other;
        event->has_atoms |=
            other.has_atoms || other.discrete != event->discrete ||
            (index && other.rank && !other.discrete && !share_space(self, component(self, index)));
        event->discrete &= other.discrete;
        event->improper |= other.improper;
        event->free_count = other.free_count > event->free_count ? other.free_count : event->free_count;
    }
}

/* The labels of scalars, or the keys of vectors. */
static bool same_names(const Distribution *first, const Distribution *other) {
    Value names[] = {kind_names(first), kind_names(other)};
    for (size_t side = 0; side < 2 && first->event.rank; side++)
        names[side] = names[side].type ? names[side].array->keys : NO_VALUE;
    if (!names[0].type || !names[1].type || array_length(names[0]) != array_length(names[1]))
        return !names[0].type && !names[1].type;
    for (size_t index = 0; index < array_length(names[0]); index++)
        if (value_compare(array_item(names[0], index), array_item(names[1], index)))
            return false;
    return true;
}

static bool check_alike(Algebra *algebra, Distribution *self, Error *error) {
    (void)algebra;
    const Distribution *first = component(self, 0);
    for (size_t index = 1; index < component_count(self); index++) {
        const Distribution *other = component(self, index);
        if (first->event.rank == other->event.rank && first->event.rows == other->event.rows &&
            (!first->event.rank || first->event.discrete == other->event.discrete) &&
            same_names(first, other))
            continue;
        error_set(error, NO_SPAN, "the components of a Mixture draw unlike values: see its %s and its %s",
                  first->kind->name, other->kind->name);
        return error_hint(error, "they need the same shape, and the same labels or keys in the same order");
    }
    return true;
}

static bool mixture_check(Algebra *algebra, Distribution *self, Error *error) {
    if (array_length(self->slots[0]) != component_count(self)) {
        error_set(error, NO_SPAN, "this Mixture has %zu `weights`, but %zu `components`",
                  array_length(self->slots[0]), component_count(self));
        return error_hint(error, "give one weight for each component");
    }
    for (size_t index = 0, paired = 0; index < component_count(self); index++)
        if (!array_pair(self->slots[0], index, self->slots[1], &paired, error) ||
            !rule_check_proper(component(self, index), "cannot be part of a Mixture", error))
            return false;
    return check_alike(algebra, self, error);
}

static Support support_hull(Algebra *algebra, Support first, Support second) {
    return (Support){bound_extreme(algebra, first.lower, second.lower, false),
                     bound_extreme(algebra, first.upper, second.upper, true), first.open && second.open,
                     first.circular && second.circular};
}

static Support mixture_support(Knowledge knowledge, const Distribution *self) {
    Support hull = inner_support(knowledge, component_value(self, 0));
    for (size_t index = 1; index < component_count(self); index++)
        hull = support_hull(knowledge.algebra, hull, inner_support(knowledge, component_value(self, index)));
    return hull;
}

/* What is asked of each component: the density at a point or at a vector, or else a tail. */
typedef struct Question {
    const Point *point;
    const Real *vector;
    Real x;
    Side side;
} Question;

static Real ask(Algebra *algebra, const Distribution *part, const Question *question) {
    if (question->point)
        return scalar_log_density(algebra, part, question->point);
    if (question->vector)
        return joint_log_density(algebra, part, question->vector);
    return scalar_log_tail(algebra, part, question->x, question->side);
}

/* By halves, so that a graph gets a shallow tree. */
static Real weigh(Algebra *algebra, const Distribution *self, const Question *question, size_t first,
                  size_t count) {
    if (count == 1) {
        Real log_weight = parameter_prepared(self, 0)->items[first];
        return real_is(log_weight, -INFINITY)
                   ? log_weight
                   : PLUS(ask(algebra, component(self, first), question), log_weight);
    }
    Real head = weigh(algebra, self, question, first, count / 2);
    return real_log_add(algebra, head, weigh(algebra, self, question, first + count / 2, count - count / 2));
}

static Real combine(Algebra *algebra, const Distribution *self, const Question *question) {
    if (self->kind != &KIND_EITHER)
        return weigh(algebra, self, question, 0, component_count(self));
    Real chosen = ask(algebra, component(self, 0), question);
    return SELECT(parameter(self, 0), chosen, ask(algebra, component(self, 1), question));
}

/* Where one component has a point mass, the densities of the others count for nothing. */
static Real mixture_density(Algebra *algebra, const Distribution *self, const Point *point) {
    Point shared = *point;
    shared.inside = false; /* a component's support may be narrower than the hull */
    Real log_mass = IMPOSSIBLE;
    if (self->event.has_atoms && !point->mass_only && self->kind != &KIND_EITHER) {
        shared.mass_only = true;
        log_mass = combine(algebra, self, &(Question){.point = &shared});
        shared.mass_only = false;
    }
    Real is_atom = LESS(IMPOSSIBLE, log_mass);
    return real_is(is_atom, 1)
               ? log_mass
               : SELECT(is_atom, log_mass, combine(algebra, self, &(Question){.point = &shared}));
}

static Real mixture_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    return combine(algebra, self, &(Question){.x = x, .side = side});
}

static double mixture_draw(const Distribution *self, Random *random) {
    return scalar_draw(component(self, draw_position(random, self->slots[0], NULL)), random);
}

static Real mixture_inside(Knowledge knowledge, const Distribution *self, const Real *x) {
    /* When scoring, each component looks after its own support. */
    for (size_t index = 0; index < component_count(self); index++)
        if (knowledge.algebra || !real_is(joint_inside(knowledge, component(self, index), x), 0))
            return ONE;
    return ZERO;
}

static Real mixture_joint_density(Algebra *algebra, const Distribution *self, const Real *x) {
    return combine(algebra, self, &(Question){.vector = x});
}

static void mixture_joint_draw(const Distribution *self, Random *random, Real *x) {
    const Distribution *picked = component(self, draw_position(random, self->slots[0], NULL));
    picked->kind->joint.draw(picked, random, x);
}

static Placement mixture_joint_constrain(Algebra *algebra, const Distribution *self, const Real *free,
                                         Real *x) {
    const Distribution *first = component(self, 0);
    Real log_jacobian = first->kind->joint.constrain(algebra, first, free, x).log_jacobian;
    return (Placement){log_jacobian, PLUS(mixture_joint_density(algebra, self, x), log_jacobian)};
}

static void mixture_joint_unconstrain(const Distribution *self, const Real *x, double *free) {
    component(self, 0)->kind->joint.unconstrain(component(self, 0), x, free);
}

const DistributionKind KIND_MIXTURE = {
    .name = "Mixture",
    .support = "a value of any component",
    .meaning = "One of the components, picked with the probabilities `weights`.",
    .parameters = {{.form = {"weights", RULE_WEIGHTS}}, {.form = {"components", RULE_COMPONENTS}}},
    .compound = true,
    .describe = describe_mixture,
    .check = mixture_check,
    .names = component_names,
    .scalar = {.support = mixture_support, mixture_density, mixture_tail, mixture_draw},
    .joint = {.inside = mixture_inside,
              mixture_joint_density,
              mixture_joint_draw,
              mixture_joint_constrain,
              mixture_joint_unconstrain},
};

static Placement select_placement(Algebra *algebra, Real truth, Placement chosen, Placement otherwise) {
    Real log_jacobian = SELECT(truth, chosen.log_jacobian, otherwise.log_jacobian);
    return (Placement){log_jacobian, SELECT(truth, chosen.log_density, otherwise.log_density)};
}

/* Each side keeps its own transform, since the other's support may be of another kind. */
static Placement either_constrain(Algebra *algebra, const Distribution *self, Real free, Real *x) {
    Real other = ZERO;
    Placement chosen = scalar_constrain(algebra, component(self, 0), free, x);
    Placement otherwise = scalar_constrain(algebra, component(self, 1), free, &other);
    *x = SELECT(parameter(self, 0), *x, other);
    return select_placement(algebra, parameter(self, 0), chosen, otherwise);
}

static Placement either_joint_constrain(Algebra *algebra, const Distribution *self, const Real *coordinates,
                                        Real *x) {
    size_t count = self->event.rows * self->event.columns;
    Real *other = NEW(Real, count);
    Placement chosen = component(self, 0)->kind->joint.constrain(algebra, component(self, 0), coordinates, x);
    Placement otherwise =
        component(self, 1)->kind->joint.constrain(algebra, component(self, 1), coordinates, other);
    for (size_t index = 0; index < count; index++)
        x[index] = SELECT(parameter(self, 0), x[index], other[index]);
    free(other);
    return select_placement(algebra, parameter(self, 0), chosen, otherwise);
}

/* It always holds a symbol, so it is never drawn from or unconstrained. */
const DistributionKind KIND_EITHER = {
    .name = "Either",
    .support = "a value of either side",
    .meaning = "The distribution that a random condition picks.",
    .parameters = {{.form = {"if", RULE_FLAG}},
                   {.form = {"then", RULE_DISTRIBUTION}},
                   {.form = {"else", RULE_DISTRIBUTION}}},
    .compound = true,
    .describe = describe_mixture,
    .check = check_alike,
    .names = component_names,
    .scalar = {.support = mixture_support, mixture_density, mixture_tail, .constrain = either_constrain},
    .joint = {.inside = mixture_inside, mixture_joint_density, .constrain = either_joint_constrain},
};

static const Distribution *inflated(const Distribution *self) {
    return self->slots[1].distribution;
}

static void describe_inflated(const Distribution *self, Event *event) {
    event->discrete = inflated(self)->event.discrete;
    event->has_atoms = !event->discrete;
}

static bool inflated_check(Algebra *algebra, Distribution *self, Error *error) {
    (void)algebra;
    return rule_check_inner(self, inflated(self), false, error);
}

static Support inflated_support(Knowledge knowledge, const Distribution *self) {
    return support_hull(knowledge.algebra, support_between(ZERO, ZERO),
                        inner_support(knowledge, self->slots[1]));
}

/* The inner distribution's part of a log probability, with the extra zeros' part where they count. */
static Real inflate(Algebra *algebra, const Distribution *self, Real inner, Real zeros_count) {
    Real kept = real_is(inner, -INFINITY) ? inner : PLUS(inner, OP(LOG1M, parameter(self, 0)));
    if (real_is(zeros_count, 0))
        return kept;
    return real_log_add(algebra, kept, SELECT(zeros_count, OP(LOG, parameter(self, 0)), IMPOSSIBLE));
}

static Real inflated_density(Algebra *algebra, const Distribution *self, const Point *point) {
    Real is_zero = OP(EQUAL, point->x, ZERO);
    Point inner = {.x = point->x, .mass_only = point->mass_only || real_is(is_zero, 1)};
    Real log_density = scalar_log_density(algebra, inflated(self), &inner);
    if (is_zero.symbol && self->event.has_atoms) {
        inner.mass_only = true;
        log_density = SELECT(is_zero, scalar_log_density(algebra, inflated(self), &inner), log_density);
    }
    return inflate(algebra, self, log_density, is_zero);
}

static Real inflated_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    Real zero_below = side.before ? LESS(ZERO, x) : AT_MOST(ZERO, x);
    return inflate(algebra, self, scalar_log_tail(algebra, inflated(self), x, side),
                   side.upper ? OP(NOT, zero_below) : zero_below);
}

static double inflated_draw(const Distribution *self, Random *random) {
    return random_uniform(random) < parameter(self, 0).number ? 0 : scalar_draw(inflated(self), random);
}

const DistributionKind KIND_ZERO_INFLATED = {
    .name = "ZeroInflated",
    .support = "0, or a value of `D`",
    .meaning = "0 with probability `p_zero`, and otherwise a draw of `D`.",
    .parameters = {{.form = {"p_zero", RULE_PROBABILITY}}, {.form = {"D", RULE_DISTRIBUTION}}},
    .compound = true,
    .describe = describe_inflated,
    .check = inflated_check,
    .scalar = {.support = inflated_support, inflated_density, inflated_tail, inflated_draw},
};
