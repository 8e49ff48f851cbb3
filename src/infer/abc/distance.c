#include "infer/abc/distance.h"

#include "interp/inspect.h"

#include <math.h>

/* Beyond so many, simulations come closest to the data by having too little noise. */
enum { MOST_UNLIKE = 12 };

enum { DATA, SIMULATED };

void comparison_begin(Comparison *comparison) {
    for (size_t index = 0; index < comparison->names.count; index++) {
        Observed *observed = &comparison->names.items[index];
        value_release_all(observed->data.items, observed->data.count);
        value_release_all(observed->simulated.items, observed->simulated.count);
        value_replace(&observed->distribution, NO_VALUE);
        observed->data.count = observed->simulated.count = 0;
    }
}

void comparison_free(Comparison *comparison) {
    comparison_begin(comparison);
    for (size_t index = 0; index < comparison->names.count; index++) {
        value_release(comparison->names.items[index].first_data);
        free(comparison->names.items[index].data.items);
        free(comparison->names.items[index].simulated.items);
    }
    value_release(comparison->summary);
    free(comparison->names.items);
    free(comparison->scalars[DATA].items);
    free(comparison->scalars[SIMULATED].items);
}

static Observed *find_name(const Comparison *comparison, const Text *name) {
    for (size_t index = 0; index < comparison->names.count; index++)
        if (comparison->names.items[index].node->name == name)
            return &comparison->names.items[index];
    return NULL;
}

static bool same_kind(Value left, Value right) {
    return left.type != VALUE_DISTRIBUTION ||
           distribution_kind_of(left.distribution) == distribution_kind_of(right.distribution);
}

void comparison_add(Comparison *comparison, const Site *site, Value simulated) {
    Observed *observed = find_name(comparison, site->node->name);
    if (!observed) {
        VECTOR_PUSH(comparison->names, (Observed){.node = site->node, .keyed = site->address->type});
        observed = &comparison->names.items[comparison->names.count - 1];
    }
    VECTOR_PUSH(observed->data, value_retain(site->value));
    VECTOR_PUSH(observed->simulated, simulated);
    if (!comparison->learning)
        return;
    if (!observed->distribution.type)
        observed->distribution = value_retain(site_distribution(site));
    observed->differs |= simulated.type == VALUE_ARRAY ||
                         !value_same(observed->distribution, site_distribution(site), same_kind);
}

static void gather(Comparison *comparison, size_t side, Value value) {
    if (value.type == VALUE_ARRAY) {
        for (size_t position = 0; position < array_length(value); position++)
            gather(comparison, side, array_item(value, position));
    } else if (value.type == VALUE_RECORD) {
        for (size_t field = 0; field < record_count(value); field++)
            gather(comparison, side, record_item(value, field));
    } else {
        VECTOR_PUSH(comparison->scalars[side], value);
    }
}

/* Labels that differ are 1 apart. */
static double sum_of_squares(const Comparison *comparison) {
    if (comparison->scalars[DATA].count != comparison->scalars[SIMULATED].count)
        return INFINITY;
    double total = 0;
    for (size_t index = 0; index < comparison->scalars[DATA].count; index++) {
        Value datum = comparison->scalars[DATA].items[index];
        Value simulated = comparison->scalars[SIMULATED].items[index];
        double gap = value_is_number(datum) && value_is_number(simulated)
                         ? value_to_double(datum) - value_to_double(simulated)
                         : !value_identical(datum, simulated);
        total += gap * gap;
    }
    return total;
}

/* 1 where they have none. */
static double spread(const Value *scalars, size_t count) {
    double mean = 0;
    double squares = 0;
    for (size_t index = 0; index < count; index++) {
        double number = value_is_number(scalars[index]) ? value_to_double(scalars[index]) : 0;
        double step = number - mean;
        mean += step / (double)(index + 1);
        squares += step * (number - mean);
    }
    return squares > 0 ? sqrt(squares / (double)count) : 1;
}

/* The order of draws from one distribution says nothing, so they are compared sorted. */
static double mean_square(Comparison *comparison, Observed *observed) {
    const Value *sides[] = {[DATA] = observed->data.items, [SIMULATED] = observed->simulated.items};
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        comparison->scalars[side].count = 0;
        for (size_t index = 0; index < observed->data.count; index++)
            gather(comparison, side, sides[side][index]);
        if (!observed->differs)
            qsort(comparison->scalars[side].items, comparison->scalars[side].count, sizeof(Value),
                  value_compare_at);
    }
    size_t count = comparison->scalars[DATA].count;
    observed->most = count > observed->most ? count : observed->most;
    if (!observed->scale)
        observed->scale = spread(comparison->scalars[DATA].items, count);
    return sum_of_squares(comparison) / (double)count / observed->scale / observed->scale;
}

static Value as_argument(const Observed *observed, size_t side) {
    const Value *values = side == DATA ? observed->data.items : observed->simulated.items;
    bool single = observed->data.count == 1 && !observed->keyed;
    Value argument = single ? value_retain(*values) : array_new(observed->data.count);
    for (size_t index = 0; !single && index < observed->data.count; index++)
        argument.array->items[index] = value_retain(values[index]);
    return argument;
}

static bool bind_parameters(const Comparison *comparison, const Function *function, size_t side,
                            Value *arguments, Error *error) {
    for (size_t index = 0; index < function->parameter_count; index++) {
        const Text *name = function->parameter_names[index];
        const Observed *observed = function->parameter_count == 1 && comparison->names.count == 1
                                       ? comparison->names.items
                                       : find_name(comparison, name);
        if (observed) {
            arguments[index] = as_argument(observed, side);
        } else if (!function->defaults || !function->defaults[index]) {
            error_set(error, function->parameter_spans[index],
                      "the summary takes `%s`, which is not observed", name->bytes);
            return error_hint(error, "name each of its parameters as the model names what it observes");
        }
    }
    return true;
}

static bool summarize(Comparison *comparison, World *world, size_t side, Value *result, Error *error) {
    const Function *function = closure_function(comparison->summary);
    Value *arguments = NEW(Value, function->parameter_count);
    bool called = bind_parameters(comparison, function, side, arguments, error) &&
                  closure_evaluate(world, comparison->summary, arguments, result, error);
    value_release_all(arguments, function->parameter_count);
    free(arguments);
    comparison->scalars[side].count = 0;
    if (!called)
        return false;
    gather(comparison, side, *result);
    for (size_t index = 0; index < comparison->scalars[side].count; index++) {
        Value scalar = comparison->scalars[side].items[index];
        if (scalar.type != VALUE_TEXT &&
            (!value_is_number(scalar) || (side == DATA && !isfinite(value_to_double(scalar))))) {
            error_set(error, function->span, "the summary of the %s data gives %s",
                      side == DATA ? "observed" : "simulated",
                      scalar.type ? value_brief(scalar).text : "no value");
            return error_hint(error, "end it with `pure` and a finite number, or an array or record of them");
        }
    }
    return true;
}

/* Sorting multiplies the chance of a match by the number of orders that the data have. That is harmless only
   if every run has the same data. */
static void note_changes(Comparison *comparison) {
    size_t count = 1;
    for (size_t index = 0; index < comparison->names.count; index++) {
        Observed *observed = &comparison->names.items[index];
        count += observed->data.count;
        if (!comparison->learning || !observed->data.count)
            continue;
        Value data = as_argument(observed, DATA);
        if (!observed->first_data.type)
            observed->first_data = value_retain(data);
        observed->differs |= !value_same(observed->first_data, data, same_kind);
        value_release(data);
    }
    if (!comparison->first_count)
        comparison->first_count = count;
    comparison->count_varies |= count != comparison->first_count;
}

bool comparison_distance(Comparison *comparison, World *world, double *distance, Error *error) {
    note_changes(comparison);
    double total = 0;
    if (comparison->summary.type) {
        Value results[2] = {};
        bool summarized = summarize(comparison, world, DATA, &results[DATA], error) &&
                          summarize(comparison, world, SIMULATED, &results[SIMULATED], error);
        total = summarized ? sum_of_squares(comparison) : 0;
        value_release_all(results, COUNT_OF(results));
        if (!summarized)
            return false;
    }
    for (size_t index = 0; !comparison->summary.type && index < comparison->names.count; index++)
        if (comparison->names.items[index].data.count)
            total += mean_square(comparison, &comparison->names.items[index]);
    *distance = isnan(total) ? INFINITY : sqrt(total);
    return true;
}

bool comparison_check_default(const Comparison *comparison, Error *error) {
    size_t unlike = 0;
    for (size_t index = 0; !comparison->summary.type && index < comparison->names.count; index++) {
        const Observed *observed = &comparison->names.items[index];
        unlike += observed->differs ? observed->most : 1;
        if (unlike > MOST_UNLIKE) {
            error_set(error, observed->node->span,
                      "`abc` needs a summary here: over %d observed values have distributions of their own, "
                      "and no simulation comes close to them all",
                      MOST_UNLIKE);
            return error_hint(
                error,
                "define `fn stats(%s)` to give a few numbers and add `--summary stats`, or leave "
                "the method to `auto`",
                observed->node->name->bytes);
        }
    }
    return true;
}

bool comparison_check_counts(const Comparison *comparison, double tolerance, Error *error) {
    if (!comparison->count_varies || (tolerance == 0 && !comparison->summary.type))
        return true;
    error_set(error, comparison->names.items[0].node->span,
              "`abc` needs the same data in every run, but a random choice decides how many values are "
              "observed, and runs with fewer would be favoured");
    return error_hint(error, "observe each value in every branch, or leave the method to `auto`");
}
