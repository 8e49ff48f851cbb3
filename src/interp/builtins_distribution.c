/* `log_prob`, `cdf` and their kin, over arrays of values and batches of distributions. */
#include "interp/builtins.h"

static bool apply_once(const Invocation *call, Value distribution, Value argument, Value *result,
                       Error *error) {
    Algebra *algebra = call->world->algebra;
    Real density = {};
    if (call->builtin->code != DENSITY_FUNCTION) {
        if (!distribution_cumulative(algebra, distribution.distribution, (Cumulative)call->builtin->code,
                                     argument, result, error))
            return false;
    } else {
        if (!distribution_log_prob(algebra, distribution.distribution, argument, &density, error))
            return false;
        *result = value_from_real(density, VALUE_REAL);
    }
    result->flags = (uint8_t)(value_deep_flags(distribution) | value_deep_flags(argument));
    result->cell = 0;
    return true;
}

static bool apply_over(const Invocation *call, Value distribution, Value argument, Value *result,
                       Error *error) {
    bool listed = distribution.type == VALUE_ARRAY;
    if (!listed && distribution.type != VALUE_DISTRIBUTION) {
        error_set(error, NO_SPAN, "`%s` needs a distribution first, but this is %s", call->builtin->name,
                  value_describe(distribution).text);
        return builtin_hint_usage(call, error);
    }
    Value batch = listed ? distribution : distribution_batch(distribution.distribution);
    bool spreads = value_rank(argument) > (listed ? 0 : distribution_event(distribution.distribution).rank);
    if (!batch.type && !spreads)
        return apply_once(call, distribution, argument, result, error);
    Value shape = spreads ? argument : batch;
    Value array = array_like(shape);
    Value element = NO_VALUE;
    bool applied = !batch.type || array_check_pairing(shape, batch, error);
    for (size_t position = 0, paired = 0; applied && position < array_length(shape); position++) {
        applied = !batch.type || array_pair(shape, position, batch, &paired, error);
        if (applied && listed)
            value_replace(&element, value_retain(array_item(batch, paired)));
        else if (applied && batch.type)
            distribution_element(distribution, paired, &element);
        applied = applied && apply_over(call, batch.type ? element : distribution,
                                        spreads ? array_item(argument, position) : argument,
                                        &array.array->items[position], error);
    }
    value_release(element);
    if (applied)
        *result = array;
    else
        value_release(array);
    return applied;
}

bool builtin_of_distribution(const Invocation *call, Value *result, Error *error) {
    return apply_over(call, call->arguments[0], call->arguments[1], result, error);
}
