/* `ode`: the states of a differential equation at given times. */
#include "interp/builtins.h"
#include "interp/machine.h"
#include "math/ode.h"

#include <math.h>
#include <string.h>

enum { RATES, START, TIMES, OPTIONS };
enum { DEFAULT_STEPS = 100000, MOST_STEPS = 100000000 };

/* A state is a number, a vector of them or a record of them. */
static size_t state_count(Value state) {
    return state.type == VALUE_ARRAY    ? array_length(state)
           : state.type == VALUE_RECORD ? record_count(state)
                                        : 1;
}

static Value state_like(Value model, const Real *reals, unsigned flags) {
    if (!value_is_object(model))
        return value_flagged(value_from_real(*reals, VALUE_REAL), flags);
    bool listed = model.type == VALUE_ARRAY;
    Value state =
        listed ? array_like(model) : record_new(VALUE_RECORD, model.record->names, record_count(model));
    for (size_t index = 0; index < state_count(model); index++)
        (listed ? state.array->items : state.record->fields)[index] =
            value_flagged(value_from_real(reals[index], VALUE_REAL), flags);
    return state;
}

/* Borrowed, or no value: the part of `state` that goes with a part of `model`, which is of its type. */
static Value state_part(Value model, size_t index, Value state) {
    Error unread;
    if (model.type == VALUE_ARRAY)
        return array_pair(model, index, state, &index, &unread) ? array_item(state, index) : NO_VALUE;
    return model.type == VALUE_RECORD ? record_find(state, model.record->names[index]) : state;
}

static bool state_read(Value model, Value state, Real *reals) {
    bool alike = state_count(model) && state_count(model) == state_count(state) &&
                 (!value_is_object(model) || model.type == state.type);
    for (size_t index = 0; alike && index < state_count(model); index++) {
        Value part = state_part(model, index, state);
        alike = value_is_number(part);
        reals[index] = alike ? value_to_real(part) : real_number(0);
    }
    return alike;
}

static bool read_option(const char *name, Value value, OdeSettings *settings, Real *start, Error *error) {
    bool known = value_is_number(value) && value.type != VALUE_SYMBOL;
    double number = known ? value_to_double(value) : NAN;
    const char *wanted = "a number above 0 and below 1";
    bool valid = number > 0 && number < 1;
    if (!strcmp(name, "relative")) {
        settings->relative = number;
    } else if (!strcmp(name, "absolute")) {
        settings->absolute = number;
    } else if (!strcmp(name, "steps")) {
        settings->steps = number;
        wanted = "a number from 1 to 100000000";
        valid = number >= 1 && number <= MOST_STEPS;
    } else if (!strcmp(name, "stiff")) {
        settings->stiff = number == 1;
        wanted = "true or false";
        valid = number == 0 || number == 1;
    } else if (!strcmp(name, "start")) {
        wanted = "a number";
        valid = value_is_number(value);
        *start = valid ? value_to_real(value) : *start;
    } else {
        error_set(error, NO_SPAN, "`ode` has no option `%s`", name);
        return error_hint(error, "the options are `start`, `stiff`, `relative`, `absolute` and `steps`");
    }
    if (!valid && value.type == VALUE_SYMBOL)
        return error_unstageable(error, "an option of `ode` depends on a random choice");
    return valid ||
           error_set(error, NO_SPAN, "`%s` must be %s, but it is %s", name, wanted, value_brief(value).text);
}

static bool read_options(Value options, OdeSettings *settings, Real *start, Error *error) {
    if (options.type != VALUE_RECORD) {
        error_set(error, NO_SPAN, "the options of `ode` are a record, but this is %s",
                  value_describe(options).text);
        return error_hint(error, "write them as in `{start: 1900, stiff: true}`");
    }
    for (size_t field = 0; field < record_count(options); field++)
        if (!read_option(options.record->names[field]->bytes, options.record->fields[field], settings, start,
                         error))
            return false;
    return true;
}

static bool check_times(Algebra *algebra, const Real *times, size_t count, unsigned flags, Error *error) {
    for (size_t index = 1; index < count; index++) {
        if (isfinite(times[index - 1].number) && isfinite(times[index].number) &&
            real_require(algebra, real_less_equal(algebra, times[index - 1], times[index])))
            continue;
        error_set(error, NO_SPAN, "the times must be finite and ascend from the start, but %g follows %g",
                  times[index].number, times[index - 1].number);
        error_hint(error, "sort the data by time; the start is at 0 unless the options give a `start`");
        return error_mark(error, flags ? ERROR_REJECTED : ERROR_FAULT);
    }
    return true;
}

/* Adds the flags of what the function depends on. */
static bool record_rates(const Invocation *call, Recipe *recipe, Real *rates, unsigned *flags, Error *error) {
    Value model = call->arguments[START];
    Value arguments[2] = {value_from_real(recipe_input(recipe), VALUE_REAL)};
    for (size_t index = 0; index < state_count(model); index++)
        rates[index] = recipe_input(recipe);
    arguments[1] = state_like(model, rates, 0);
    Value result = NO_VALUE;
    bool recorded = record_call(call->walker, recipe,
                                (RecordedCall){call->arguments[RATES], "fn(t, y) => ...", arguments, 2, NULL},
                                &result, error);
    if (recorded && !state_read(model, result, rates)) {
        error_set(error, NO_SPAN, "the state is %s, but the function gives %s", value_describe(model).text,
                  result.type ? value_describe(result).text : "nothing");
        recorded =
            error_hint(error, "give one rate of change for each part of the state, under the same names");
    }
    *flags |= value_deep_flags(result);
    value_release(result);
    value_release(arguments[1]);
    return recorded;
}

static bool fail_to_solve(const OdeProblem *problem, OdeOutcome outcome, unsigned flags, Error *error) {
    if (problem->recipe->refusal)
        return error_set(error, NO_SPAN, "the equation is too large: %s", problem->recipe->refusal);
    if (outcome == ODE_TOO_MANY_STEPS) {
        error_set(error, NO_SPAN, "the equation needs more than %.0f steps from one time to the next",
                  problem->settings.steps);
        error_hint(error, "if some parts change much faster than others, add the option `{stiff: true}`; "
                          "otherwise raise `steps`");
    } else {
        error_set(error, NO_SPAN, "the equation has no finite solution up to the last time");
        error_hint(error, "look for a state that grows without bound, or a rate that is NaN");
    }
    return error_mark(error, flags ? ERROR_REJECTED : ERROR_FAULT);
}

static bool solve(const Invocation *call, const OdeProblem *problem, unsigned flags, Value *result,
                  Error *error) {
    size_t count = problem->time_count - 1;
    Real *states = NEW(Real, count * problem->state_count);
    OdeOutcome outcome = count ? ode_solve(problem, states) : ODE_SOLVED;
    if (outcome == ODE_SOLVED)
        *result = array_like(call->arguments[TIMES]);
    for (size_t time = 0; outcome == ODE_SOLVED && time < count; time++)
        result->array->items[time] =
            state_like(call->arguments[START], states + time * problem->state_count, flags);
    free(states);
    return outcome == ODE_SOLVED || fail_to_solve(problem, outcome, flags, error);
}

static bool check_size(const OdeProblem *problem, Error *error) {
    if ((double)problem->state_count * (double)problem->time_count > ARRAY_LENGTH_LIMIT)
        return error_too_long(error);
    return !problem->settings.stiff || problem->state_count <= STIFF_STATE_LIMIT ||
           error_set(error, NO_SPAN, "a stiff equation may have at most %d states", STIFF_STATE_LIMIT);
}

bool builtin_ode(const Invocation *call, Value *result, Error *error) {
    const Value *arguments = call->arguments;
    Value options = call->count > OPTIONS ? arguments[OPTIONS] : NO_VALUE;
    Reals wanted;
    if (!value_expect_reals(call->world, arguments[TIMES], 1, &wanted, error))
        return false;
    size_t count = state_count(arguments[START]);
    Real *times = NEW(Real, 1 + wanted.rows + 2 * count);
    Real *start = times + 1 + wanted.rows;
    for (size_t index = 0; index < wanted.rows; index++)
        times[1 + index] = wanted.items[index];
    Recipe recipe;
    recipe_open(&recipe, call->world->algebra);
    OdeProblem problem = {&recipe,
                          start + count,
                          start,
                          times,
                          count,
                          1 + wanted.rows,
                          {.relative = 1e-6, .absolute = 1e-10, .steps = DEFAULT_STEPS}};
    unsigned time_flags = wanted.flags | value_deep_flags(options);
    unsigned flags = time_flags | value_deep_flags(arguments[START]);
    bool solved =
        (state_read(arguments[START], arguments[START], start) ||
         error_set(error, NO_SPAN, "the state must be a number, or a vector or record of numbers, not %s",
                   value_describe(arguments[START]).text)) &&
        (!options.type || read_options(options, &problem.settings, times, error)) &&
        check_size(&problem, error) &&
        check_times(call->world->algebra, times, problem.time_count, time_flags, error) &&
        record_rates(call, &recipe, start + count, &flags, error) &&
        solve(call, &problem, flags, result, error);
    recipe_close(&recipe);
    free(times);
    free(wanted.items);
    return solved;
}
