/* A function that a distribution or a solver will call is walked once, with symbols for its arguments. Its
   errors therefore come at their own place, and what calls it later needs no walker. */
#include "dist/custom.h"
#include "interp/machine.h"

#include <string.h>

static bool refuse_effect(Handler *self, const Site *site, Value *reply, Error *error) {
    (void)self, (void)site, (void)reply;
    error_set(error, NO_SPAN, "a function that is given to `ode` or to a distribution cannot have this site");
    return error_hint(error, "move the statement out of the function; only a `draw:` may `sample`");
}

static bool check_callable(Value function, const char *usage, size_t count, Error *error) {
    if (function.type != VALUE_CLOSURE) {
        error_set(error, NO_SPAN, "this needs a function made with `fn`, but it is given %s",
                  value_describe(function).text);
        return error_hint(error, "write it as `%s`", usage);
    }
    const Function *code = ((const Closure *)function.object)->function;
    bool fits = count <= code->parameter_count;
    for (size_t parameter = count; parameter < code->parameter_count; parameter++)
        fits = fits && code->defaults && code->defaults[parameter];
    if (fits)
        return true;
    error_set(error, NO_SPAN, "this function is called with %zu argument%s, but it takes %u", count,
              count == 1 ? "" : "s", code->parameter_count);
    return error_hint(error, "write it as `%s`; it can use any name that is defined above it", usage);
}

static Walker start_inside(const Walker *outer, Value function, const Value *arguments, size_t count) {
    const Closure *closure = (const Closure *)function.object;
    Walker walker = {.world = outer->world,
                     .frame = frame_open(closure->function, NO_VALUE),
                     .replaced_cells = value_retain(outer->replaced_cells),
                     .steps = outer->steps,
                     .is_recording = true};
    Frame *frame = walker_frame(&walker);
    frame->plate_started = walker_frame(outer)->plate_started;
    for (size_t index = 0; index < count; index++)
        frame_slots(frame)[index] = value_retain(arguments[index]);
    for (uint32_t index = 0; index < closure->function->capture_count; index++)
        frame_slots(frame)[closure->function->capture_slots[index]] = value_retain(closure->captures[index]);
    return walker;
}

/* While staging, a choice may be the cause, and the plain walker has the last word. */
static bool explain_failure(const Recipe *recipe, bool has_split, Error *error) {
    if (recipe->outer)
        return error->kind == ERROR_FAULT && has_split && error_mark(error, ERROR_UNSTAGEABLE);
    if (error->kind != ERROR_UNSTAGEABLE)
        return false;
    Span span = error->span;
    error_set(error, span, "this function cannot be turned into a formula: %s",
              recipe->refusal ? recipe->refusal
                              : "the length of a loop or the shape of a value depends on its arguments");
    return error_hint(error, "loop to a fixed bound, and leave terms out with `if`");
}

bool record_call(const Walker *outer, Recipe *recipe, RecordedCall call, Value *result, Error *error) {
    if (!check_callable(call.function, call.usage, call.count, error))
        return false;
    if (recipe->depth == RECIPE_NESTING_LIMIT) {
        error_set(error, NO_SPAN,
                  "functions given to distributions or `ode` nest deeper than the limit of %d",
                  RECIPE_NESTING_LIMIT);
        return error_hint(error, "check that the distribution is not defined by itself");
    }
    uint32_t site = recipe->algebra.site;
    Walker walker = start_inside(outer, call.function, call.arguments, call.count);
    outer->world->algebra = &recipe->algebra;
    bool done = walker_run(&walker, call.handler ? call.handler : &(Handler){refuse_effect}, error) &&
                cells_consume(&walker, &walker.result, error) &&
                (!recipe->refusal || error_unstageable(error, recipe->refusal));
    if (done)
        *result = value_flagged(value_retain(walker.result), call.function.flags);
    else
        explain_failure(recipe, walker.has_split, error);
    walker_free(&walker);
    outer->world->algebra = recipe->outer;
    recipe->algebra.site = site;
    if (recipe->outer)
        recipe->outer->site = site;
    return done;
}

typedef struct Sampler {
    Handler handler;
    Recipe *recipe;
    VECTOR(Value) templates;
} Sampler;

static bool record_draw(Handler *self, const Site *site, Value *reply, Error *error) {
    Sampler *sampler = CONTAINER_OF(self, Sampler, handler);
    if (site->node->kind != NODE_SAMPLE)
        return refuse_effect(self, site, reply, error);
    Event event = distribution_event(site->distribution);
    Outcomes outcomes =
        event.discrete && !event.rank ? distribution_outcomes(site->distribution) : (Outcomes){};
    if (event.rank || event.improper || outcomes.labelled) {
        error_set(error, NO_SPAN, "a `draw:` samples only single numbers, from proper distributions");
        return error_hint(error, "sample each element on its own, and without labels");
    }
    ValueType type = !event.discrete ? VALUE_REAL
                     : distribution_outcome(site->distribution, outcomes.first).type == VALUE_BOOLEAN
                         ? VALUE_BOOLEAN
                         : VALUE_INTEGER;
    VECTOR_PUSH(sampler->templates, custom_template(sampler->recipe, site_distribution(site)));
    *reply = value_from_real(recipe_input(sampler->recipe), type);
    return true;
}

static bool record_argument(const Walker *walker, const DistributionKind *kind, bool draws, Value *function,
                            Error *error) {
    Recipe recipe;
    recipe_open(&recipe, walker->world->algebra);
    Sampler sampler = {{record_draw}, .recipe = &recipe};
    Value x = draws ? NO_VALUE : value_from_real(recipe_input(&recipe), custom_argument_type(kind));
    RecordedCall call = {*function, draws ? "fn() => ..." : "fn(x) => ...", &x, !draws,
                         draws ? &sampler.handler : NULL};
    Value result = NO_VALUE;
    bool recorded = record_call(walker, &recipe, call, &result, error);
    if (recorded && !value_is_number(result)) {
        error_set(error, NO_SPAN, "a function of %s must give one number, but this gives %s",
                  distribution_kind_name(kind), result.type ? value_describe(result).text : "nothing");
        recorded = error_hint(error, "for an array of parameters, make an array of distributions, as in "
                                     "`[Mine(m) for m in means]`");
    }
    if (recorded)
        value_replace(function,
                      custom_function(&recipe, result, sampler.templates.items, sampler.templates.count));
    value_release(result);
    value_release_all(sampler.templates.items, sampler.templates.count);
    free(sampler.templates.items);
    recipe_close(&recipe);
    return recorded;
}

bool record_arguments(const Walker *walker, const Node *call, const DistributionKind *kind, Value *operands,
                      Error *error) {
    for (size_t index = 1; index < call->count; index++) {
        bool draws = call->labels && call->labels[index] && !strcmp(call->labels[index]->bytes, "draw");
        if (operands[index].type == VALUE_CLOSURE &&
            !record_argument(walker, kind, draws, &operands[index], error))
            return error_locate(error, call->children[index]->span);
    }
    return true;
}
