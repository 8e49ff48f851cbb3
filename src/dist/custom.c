/* Distributions that a model defines. Each of their functions arrives as a recipe, so this layer runs none of
   the model's code. As a value it is an array: the lines, and then the recipe's parameters, which are
   therefore frozen, marked and rebuilt like any other distribution's. */
#include "dist/kind.h"

#include <string.h>

enum { DENSITY, LOWER, UPPER, DRAW, LOG_CDF };

/* Its values are the templates of a sampler's draws, one for each input. */
typedef struct Lines {
    Object object;
    size_t count, result;
    RecipeLine items[];
} Lines;

bool custom_is_kind(const DistributionKind *kind) {
    return kind == &KIND_CUSTOM || kind == &KIND_CUSTOM_DISCRETE;
}

ValueType custom_argument_type(const DistributionKind *kind) {
    return kind->discrete ? VALUE_INTEGER : VALUE_REAL;
}

bool custom_is_function(Value value) {
    return value.type == VALUE_ARRAY && array_length(value) && array_item(value, 0).type == VALUE_INTERNAL;
}

Value custom_function(Recipe *recipe, Value result, const Value *templates, size_t count) {
    size_t result_line = recipe_result(recipe, value_to_real(result));
    size_t size = recipe->lines.count * sizeof(RecipeLine);
    Lines *lines = object_new(sizeof *lines + size, count);
    lines->count = recipe->lines.count;
    lines->result = result_line;
    memcpy(lines->items, recipe->lines.items, size);
    for (size_t index = 0; index < count; index++)
        object_values(&lines->object)[index] = value_retain(templates[index]);
    Value function = array_new(1 + recipe->parameters.count);
    function.array->items[0] = value_object(VALUE_INTERNAL, lines);
    for (size_t index = 0; index < recipe->parameters.count; index++)
        function.array->items[1 + index] = value_from_real(recipe->parameters.items[index], VALUE_REAL);
    return value_flagged(function, result.flags);
}

/* No argument of a distribution is `missing`, so in a template that stands for the value of a line. */
Value custom_template(Recipe *recipe, Value value) {
    if (value.type == VALUE_SYMBOL)
        return (Value){VALUE_MISSING, .symbol_type = value.symbol_type,
                       .integer = recipe_line(recipe, value_to_real(value))};
    value_retain(value);
    if (!value_holds_symbol(value))
        return value;
    Object *copy = value_copy_shared(&value);
    for (uint32_t index = 0; index < copy->value_count; index++)
        value_replace(&object_values(copy)[index], custom_template(recipe, object_values(copy)[index]));
    return value;
}

static Value fill_template(void *values, Value value) {
    if (value.type == VALUE_MISSING)
        return value_from_real(((const Real *)values)[value.integer], value.symbol_type);
    if (value.type == VALUE_DISTRIBUTION)
        return distribution_rebuild(value.distribution, fill_template, values);
    if (value.type != VALUE_ARRAY)
        return value_retain(value);
    Value array = array_like(value);
    for (size_t position = 0; position < array_length(value); position++)
        array.array->items[position] = fill_template(values, array_item(value, position));
    return array;
}

/* NaN for an invalid distribution, which may well lie in an arm that is not taken. */
static Real draw_input(Value template, Real *values, Random *random) {
    Value distribution = fill_template(values, template);
    double x = distribution.type ? scalar_draw(distribution.distribution, random) : NAN;
    value_release(distribution);
    return NUMBER(x);
}

/* The inputs are drawn if there is a stream, and are `x` otherwise. */
static Real follow(Algebra *algebra, Value function, Real x, Random *random) {
    const Lines *lines = (const Lines *)array_item(function, 0).object;
    Real *values = NEW(Real, lines->count);
    for (size_t index = 0; index < lines->count; index++) {
        const RecipeLine *line = &lines->items[index];
        if (line->kind == LINE_APPLY)
            values[index] = recipe_apply(line, algebra, values);
        else if (line->kind == LINE_CONSTANT)
            values[index] = NUMBER(line->number);
        else if (line->kind == LINE_PARAMETER)
            values[index] = value_to_real(array_item(function, 1 + line->operands[0]));
        else
            values[index] =
                random ? draw_input(object_values(&lines->object)[line->operands[0]], values, random) : x;
    }
    Real result = values[lines->result];
    free(values);
    return result;
}

static Support custom_support(Knowledge knowledge, const Distribution *self) {
    return support_between(known_bound(knowledge, self->slots[LOWER], -INFINITY),
                           known_bound(knowledge, self->slots[UPPER], INFINITY));
}

static Real custom_density(Algebra *algebra, const Distribution *self, const Point *point) {
    return follow(algebra, self->slots[DENSITY], point->x, NULL);
}

static Real custom_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    Real lower = follow(algebra, self->slots[LOG_CDF], x, NULL);
    return side.upper ? OP(LOG_SUB_EXP, ZERO, lower) : lower;
}

enum { LISTED_LIMIT = 1000000 };

static bool can_be_listed(const Distribution *self) {
    Support support = custom_support((Knowledge){}, self);
    bool moves = self->slots[LOWER].type == VALUE_SYMBOL || self->slots[UPPER].type == VALUE_SYMBOL;
    return self->kind->discrete && self->slots[LOWER].type && self->slots[UPPER].type &&
           (moves || support.upper.number - support.lower.number < LISTED_LIMIT);
}

/* Each outcome replaces the one in hand with its share of the mass so far. */
static double draw_from_list(const Distribution *self, Support support, Random *random) {
    double drawn = NAN;
    Real total = IMPOSSIBLE;
    for (int64_t offset = 0; offset <= (int64_t)(support.upper.number - support.lower.number); offset++) {
        Real x = NUMBER(support.lower.number + (double)offset);
        Real mass = follow(NULL, self->slots[DENSITY], x, NULL);
        total = real_log_add(NULL, total, mass);
        if (random_uniform(random) < exp(mass.number - total.number))
            drawn = x.number;
    }
    return isnan(total.number) ? NAN : drawn;
}

static double custom_draw(const Distribution *self, Random *random) {
    Support support = custom_support((Knowledge){}, self);
    if (self->slots[DRAW].type) {
        Real x = follow(NULL, self->slots[DRAW], ZERO, random);
        return real_is(support_contains(NULL, support, self->kind->discrete, x), 1) ? x.number : NAN;
    }
    if (self->slots[LOG_CDF].type)
        return scalar_invert(self, -draw_exponential(random), false);
    return can_be_listed(self) ? draw_from_list(self, support, random) : NAN;
}

static void describe_custom(const Distribution *self, Event *event) {
    event->improper = !self->slots[DRAW].type && !self->slots[LOG_CDF].type && !can_be_listed(self);
}

static bool check_custom(Algebra *algebra, Distribution *self, Error *error) {
    return !self->slots[LOWER].type || !self->slots[UPPER].type ||
           rule_check_order(algebra, self, LOWER, error);
}

static bool lacks_tails(Value value) {
    if (value.type == VALUE_DISTRIBUTION && custom_is_kind(value.distribution->kind))
        return !value.distribution->slots[LOG_CDF].type;
    if (value.type != VALUE_DISTRIBUTION && !batch_is_list(value))
        return false;
    for (uint32_t index = 0; index < value.object->value_count; index++)
        if (lacks_tails(object_values(value.object)[index]))
            return true;
    return false;
}

bool custom_check_tails(const Distribution *self, Error *error) {
    if (!lacks_tails(value_object(VALUE_DISTRIBUTION, (void *)self)))
        return true;
    error_set(error, NO_SPAN, "this needs the CDF of a distribution that was defined without one");
    return error_hint(error, "give it `log_cdf: fn(x) => ...`");
}

#define CUSTOM_FUNCTIONS(density, bound)                                                                     \
    .parameters = {{.form = {density, RULE_FUNCTION}},                                                       \
                   {.form = {"lower", bound}, .optional = true},                                             \
                   {.form = {"upper", bound}, .optional = true},                                             \
                   {.form = {"draw", RULE_FUNCTION}, .optional = true},                                      \
                   {.form = {"log_cdf", RULE_FUNCTION}, .optional = true}},                                  \
    .describe = describe_custom, .check = check_custom,                                                      \
    .scalar = {.support = custom_support, custom_density, custom_tail, custom_draw}

const DistributionKind KIND_CUSTOM = {
    .name = "Custom",
    .support = "a number from `lower` to `upper`",
    .meaning = "Your own distribution, from a function that gives its log density.",
    CUSTOM_FUNCTIONS("log_density", RULE_BOUND),
};

const DistributionKind KIND_CUSTOM_DISCRETE = {
    .name = "CustomDiscrete",
    .support = "a whole number from `lower` to `upper`",
    .meaning = "Your own distribution, from a function that gives its log probability.",
    .discrete = true,
    CUSTOM_FUNCTIONS("log_mass", RULE_WHOLE),
};
