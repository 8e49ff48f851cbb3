#include "infer/trace.h"

#include "infer/method.h"

#include <math.h>

typedef struct Tracer {
    Handler handler;
    Trace *trace;
    Chooser *chooser;
    const Dataset *dataset;
    bool stopped; /* on purpose */
} Tracer;

void trace_truncate(Trace *trace, size_t count) {
    while (trace->choices.count > count) {
        TraceChoice *choice = &trace->choices.items[--trace->choices.count];
        value_release(choice->value);
        value_release(choice->distribution);
        walker_free(&choice->before);
    }
}

void trace_clear(Trace *trace) {
    trace_truncate(trace, 0);
    walker_free(&trace->walker);
    trace->sites = trace->violations = 0;
    trace->log_likelihood = 0;
}

void trace_free(Trace *trace) {
    trace_clear(trace);
    free(trace->choices.items);
    *trace = (Trace){};
}

double trace_log_likelihood_from(const Trace *trace, size_t first) {
    double total = 0;
    for (size_t index = first; index < trace->choices.count; index++)
        total += trace->choices.items[index].log_likelihood;
    return total;
}

double trace_log_joint(const Trace *trace) {
    double total = trace->log_likelihood + trace_log_likelihood_from(trace, 0);
    for (size_t index = 0; index < trace->choices.count; index++)
        total += trace->choices.items[index].log_prob;
    return total;
}

static void describe_violation(const Tracer *tracer, const Site *site, Value value, double log_prob,
                               Error *error) {
    Phrase name =
        value.cell ? dataset_describe_cell(tracer->dataset, value.cell) : address_brief(site->address);
    Span span = site->node->span;
    if (!site->distribution) {
        error_set(error, span, "`%s` is %s", address_brief(site->address).text, value_brief(value).text);
        return;
    }
    Buffer text = {};
    distribution_format(&text, site->distribution);
    Phrase distribution = phrase_take(&text);
    Phrase support;
    if (distribution_admits(site->distribution, value, false, &support))
        error_set(error, span, "%s is %s, where %s has %s density", name.text, value_brief(value).text,
                  distribution.text, log_prob > 0 ? "infinite" : "zero");
    else
        error_set(error, span, "%s is %s, but under %s it must be %s", name.text, value_brief(value).text,
                  distribution.text, support.text);
}

static bool stop(Tracer *tracer, Error *error) {
    tracer->stopped = true;
    return error_mark(error, ERROR_INTERRUPTED);
}

static bool tracer_handle(Handler *self, const Site *site, Value *reply, Error *error) {
    Tracer *tracer = CONTAINER_OF(self, Tracer, handler);
    Trace *trace = tracer->trace;
    Chooser *chooser = tracer->chooser;
    bool is_choice = site->kind == SITE_SAMPLE;
    TraceChoice choice = {.address = site->address, .node = site->node, .log_prob = NAN};
    if (is_choice && !chooser->choose(chooser, site, &choice, error))
        return false;
    *reply = choice.value;
    Value value = is_choice ? choice.value : site->value;
    Real log_prob = real_number(choice.log_prob);
    if (isnan(choice.log_prob) && !site_log_prob(NULL, site, value, &log_prob, error))
        return false;
    trace->sites++;
    if (!isfinite(log_prob.number)) {
        if (!trace->violations++ && chooser->violation)
            describe_violation(tracer, site, value, log_prob.number, chooser->violation);
        return (chooser->persists && !is_choice) || stop(tracer, error);
    }
    if (!is_choice) {
        *(trace->choices.count ? &trace->choices.items[trace->choices.count - 1].log_likelihood
                               : &trace->log_likelihood) += log_prob.number;
        return ++chooser->weights != chooser->weight_limit || stop(tracer, error);
    }
    choice.weights = chooser->weights;
    choice.log_prob = log_prob.number;
    choice.distribution = value_retain(site_distribution(site));
    value_retain(choice.value);
    if (chooser->keeps_forks)
        choice.before = walker_fork(&trace->walker);
    VECTOR_PUSH(trace->choices, choice);
    return trace->choices.count != chooser->choice_limit || stop(tracer, error);
}

bool trace_run(Trace *trace, Session *session, const Walker *from, Chooser *chooser, Error *error) {
    Tracer tracer = {
        .handler = {tracer_handle}, .trace = trace, .chooser = chooser, .dataset = session->world.dataset};
    trace_clear(trace);
    trace->walker = walker_fork(from);
    return session_run(session, &trace->walker, &tracer.handler, error) || tracer.stopped;
}

bool trace_origin(Session *session, Walker *origin, Error *error) {
    Site first;
    *origin = walker_start(&session->world);
    return walker_advance(origin, &first, error) != PAUSE_AT_ERROR;
}

static void save_scalars(Value value, Buffer *checkpoint) {
    if (value.type != VALUE_ARRAY) {
        BUFFER_PUT(checkpoint, value.type);
        BUFFER_PUT(checkpoint, value.integer);
        return;
    }
    for (size_t position = 0; position < array_length(value); position++)
        save_scalars(array_item(value, position), checkpoint);
}

/* A label is saved as the number of its outcome. */
void trace_save(const Trace *trace, Buffer *checkpoint) {
    for (size_t index = 0; index < trace->choices.count; index++) {
        const TraceChoice *choice = &trace->choices.items[index];
        Value value = choice->value;
        if (value.type == VALUE_TEXT)
            distribution_outcome_number(choice->distribution.distribution, choice->value, &value.integer);
        save_scalars(value, checkpoint);
    }
}

typedef struct Loader {
    Chooser chooser;
    Cursor *checkpoint;
} Loader;

static Value load_scalars(Cursor *checkpoint, const Distribution *distribution, size_t length, size_t inner,
                          size_t rank) {
    Value value = rank ? array_new(length) : NO_VALUE;
    for (size_t position = 0; rank && position < length; position++)
        value.array->items[position] = load_scalars(checkpoint, distribution, inner, 1, rank - 1);
    if (rank)
        return value;
    CURSOR_GET(checkpoint, value.type);
    CURSOR_GET(checkpoint, value.integer);
    if (value.type >= VALUE_BOOLEAN && value.type <= VALUE_REAL)
        return value;
    Event event = distribution_event(distribution);
    if (value.type == VALUE_TEXT && event.discrete && !event.rank) {
        Outcomes outcomes = distribution_outcomes(distribution);
        if (value.integer >= outcomes.first && value.integer <= outcomes.last)
            return distribution_outcome(distribution, value.integer);
    }
    checkpoint->overrun = true;
    return value_real(NAN);
}

static bool loader_choose(Chooser *self, const Site *site, TraceChoice *choice, Error *error) {
    Event event = distribution_event(site->distribution);
    Cursor *checkpoint = CONTAINER_OF(self, Loader, chooser)->checkpoint;
    choice->value = load_scalars(checkpoint, site->distribution, event.rows, event.columns, event.rank);
    if (checkpoint->overrun)
        value_replace(&choice->value, NO_VALUE);
    return !checkpoint->overrun || fail_checkpoint(error);
}

bool trace_load(Trace *trace, Session *session, const Walker *from, Cursor *checkpoint, Error *error) {
    Loader loader = {.chooser = {.choose = loader_choose}, .checkpoint = checkpoint};
    return trace_run(trace, session, from, &loader.chooser, error);
}

Constrained constrain_numbers(const Distribution *distribution, const double *coordinates) {
    Real *reals = reals_from_numbers(coordinates, distribution_event(distribution).free_count);
    Constrained constrained = distribution_constrain(NULL, distribution, reals);
    free(reals);
    return constrained;
}
