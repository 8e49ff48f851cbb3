/* A model with a fixed graph is compiled once, from its choices as written to the terms. The walker does the
   rest: other models, and any draw that the plan cannot take. */
#include "workflow/terms.h"

#include "graph/graph.h"
#include "stats/stats.h"
#include "workflow/weights.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

enum { BATCH_CELLS = 1 << 18, SMALLEST_BATCH = 32, CELLS_FOR_A_THREAD = 20000 };

typedef struct Input {
    size_t quantity;
    ValueType type;
} Input;

typedef struct Job {
    const TermRequest *request;
    const Problem *problem;
    StoredDraw stored;
    size_t width; /* the run's quantities */
    Plan *plan;   /* may be NULL */
    VECTOR(Input) inputs;
    size_t draws; /* in the batch */
    Value *values;
    double *terms;
    atomic_size_t next;
    pthread_mutex_t lock; /* over what follows */
    VECTOR(struct Desk *) idle;
    size_t failed_draw; /* the earliest, or SIZE_MAX */
    Error *error;
} Job;

typedef struct Known {
    const Node *node;
    size_t term;
} Known;

/* One thread's means to walk. */
typedef struct Desk {
    Handler handler;
    Job *job;
    Session session;
    Choices choices;
    Lookup lookup;
    VECTOR(Known) known; /* by address id */
    Real *sums;
    bool *met;
    Graph *graph; /* while staging */
    Evaluator *evaluator;
    double *position;
} Desk;

size_t *terms_pick_draws(Run *run, Error *error) {
    const RunFacts *facts = run_facts(run);
    if (!run_check_draws(facts, error))
        return NULL;
    if (facts->kind != RUN_FIT || facts->total_draws < 2) {
        error_set(error, NO_SPAN, "run %" PRId64 " %s, and this needs draws from a posterior", facts->number,
                  facts->kind == RUN_FIT ? "has one draw" : "is not a fit");
        error_hint(error, "`prob run` makes a fit, and --run chooses among those of a store");
        return NULL;
    }
    if (run_is_weighted(facts))
        return run_resample(run, error);
    size_t *picks = NEW(size_t, facts->total_draws);
    for (size_t draw = 0; draw < facts->total_draws; draw++)
        picks[draw] = draw;
    return picks;
}

static bool load_pick(StoredDraw *stored, size_t pick, Error *error) {
    size_t chain = 0;
    for (const size_t *draws = run_facts(stored->run)->chain_draws; pick >= draws[chain];)
        pick -= draws[chain++];
    return stored_draw_load(stored, chain, pick, error);
}

typedef struct Survey {
    Handler handler;
    Replay replay;
    World *world;
    SiteListener *listen;
    void *context;
} Survey;

static bool survey_handle(Handler *self, const Site *site, Value *reply, Error *error) {
    Survey *survey = CONTAINER_OF(self, Survey, handler);
    survey->listen(survey->context, survey->world, site);
    return survey->replay.handler.handle(&survey->replay.handler, site, reply, error);
}

bool terms_survey(Project *project, Run *run, size_t pick, SiteListener *listen, void *context,
                  Error *error) {
    StoredDraw stored = stored_draw_open(project, run);
    Session session;
    session_open(&session, &project->problem, NULL);
    Lookup lookup = lookup_open(&stored.choices, &session.world.addresses);
    Survey survey = {{survey_handle}, replay_handler(&lookup, NULL), &session.world, listen, context};
    bool walked = load_pick(&stored, pick, error) && session_walk(&session, &survey.handler, error);
    lookup_close(&lookup);
    session_close(&session);
    stored_draw_close(&stored);
    return walked;
}

static void append_names(Buffer *path, const Address *address) {
    if (address->parent)
        append_names(path, address->parent);
    if (!address->type)
        buffer_format(path, "%s.", address->text->bytes);
}

Strings terms_split_names(Arena *arena, Strings lists) {
    Words names = {};
    for (size_t index = 0; index < lists.count; index++) {
        char *rest = arena_string(arena, lists.items[index]);
        const char *separators = strchr(rest, '[') ? "" : ", ";
        for (char *name = strsep(&rest, separators); name; name = strsep(&rest, separators))
            if (*name)
                VECTOR_PUSH(names, name);
    }
    Strings split = {arena_copy(arena, names.items, names.count, sizeof *names.items), names.count};
    free(names.items);
    return split;
}

static bool is_named(const char *name, const Address *address) {
    Buffer path = {};
    Buffer wanted = {};
    if (strchr(name, '[')) {
        address_format(&path, address);
    } else {
        buffer_format(&wanted, ".%s.", name);
        buffer_append_string(&path, ".");
        append_names(&path, address);
    }
    bool found = wanted.length ? strstr(path.bytes, wanted.bytes) != NULL : !strcmp(path.bytes, name);
    buffer_free(&path);
    buffer_free(&wanted);
    return found;
}

bool terms_names_select(Strings names, const Address *address, bool *matched) {
    bool any = false;
    for (size_t index = 0; index < names.count; index++) {
        bool named = is_named(names.items[index], address);
        any |= named;
        if (named && matched)
            matched[index] = true;
    }
    return any;
}

void terms_warn_of_fit(Warnings *warnings, const Warnings *of_fit) {
    Error warning;
    error_set(&warning, NO_SPAN, "the fit has warnings of its own, and these figures rest on its draws");
    error_hint(&warning, "`prob summary` shows them");
    if (of_fit->count)
        VECTOR_PUSH(*warnings, warning);
}

static void note_input(void *context, const Address *address, Value scalar) {
    Job *job = context;
    Buffer name = {};
    address_format(&name, address);
    const Text *found = text_find(&job->stored.choices.names, name.bytes, name.length);
    buffer_free(&name);
    if (found && scalar.type != VALUE_TEXT)
        VECTOR_PUSH(job->inputs, (Input){found->id, scalar.type});
}

/* Counts the scalars, whether or not they can be inputs. */
static Value as_inputs(Graph *graph, Value value, size_t *count) {
    if (value.type != VALUE_ARRAY) {
        ++*count;
        return value_from_real(graph_input(graph), value.type == VALUE_TEXT ? VALUE_REAL : value.type);
    }
    Value inputs = array_like(value);
    for (size_t position = 0; position < array_length(value); position++)
        inputs.array->items[position] = as_inputs(graph, array_item(value, position), count);
    return inputs;
}

static bool stage_choice(Desk *desk, const Site *site, Value *reply, Error *error) {
    size_t count = desk->job->inputs.count;
    world_visit_scalars(&desk->session.world, site->address, *reply, note_input, desk->job);
    value_replace(reply, as_inputs(desk->graph, *reply, &count));
    return count == desk->job->inputs.count || stage_refuse(site, "is not made of numbers", error);
}

static size_t find_term(Desk *desk, const Site *site) {
    const TermRequest *request = desk->job->request;
    VECTOR_EXTEND(desk->known, site->address->id + 1);
    Known *known = &desk->known.items[site->address->id];
    if (known->node != site->node)
        *known = (Known){site->node, request->term_of(request->context, site)};
    return known->term;
}

static bool desk_handle(Handler *self, const Site *site, Value *reply, Error *error) {
    Desk *desk = CONTAINER_OF(self, Desk, handler);
    Algebra *algebra = desk->session.world.algebra;
    if (algebra && algebra->guard.symbol)
        return stage_refuse(site, STAGE_GUARDED, error);
    Replay replay = replay_handler(&desk->lookup, NULL);
    if (!replay.handler.handle(&replay.handler, site, reply, error) ||
        (algebra && site->kind == SITE_SAMPLE && !stage_choice(desk, site, reply, error)))
        return false;
    size_t term = find_term(desk, site);
    Real log_prob = {};
    if (term == NO_TERM)
        return true;
    if (!site_log_prob(algebra, site, reply->type ? *reply : site->value, &log_prob, error))
        return false;
    desk->sums[term] = desk->met[term] ? real_add(algebra, desk->sums[term], log_prob) : log_prob;
    desk->met[term] = true;
    return true;
}

static Desk *desk_new(Job *job, Graph *graph) {
    Desk *desk = NEW(Desk, 1);
    *desk = (Desk){{desk_handle},
                   job,
                   .sums = NEW(Real, job->request->count),
                   .met = NEW(bool, job->request->count),
                   .graph = graph,
                   .evaluator = job->plan ? evaluator_new(job->plan) : NULL,
                   .position = NEW(double, job->inputs.count)};
    session_open(&desk->session, job->problem, graph ? graph_algebra(graph) : NULL);
    for (size_t quantity = 0; quantity < job->width; quantity++)
        choices_entry(&desk->choices, run_quantities(job->stored.run)[quantity].name);
    desk->lookup = lookup_open(&desk->choices, &desk->session.world.addresses);
    return desk;
}

static void desk_free(Desk *desk) {
    if (desk->evaluator)
        evaluator_free(desk->evaluator);
    lookup_close(&desk->lookup);
    choices_free(&desk->choices);
    session_close(&desk->session);
    free(desk->known.items);
    free(desk->sums);
    free(desk->met);
    free(desk->position);
    free(desk);
}

static bool desk_walk(Desk *desk, const Value *values, Error *error) {
    for (size_t quantity = 0; quantity < desk->job->width; quantity++)
        choices_set(&desk->choices, quantity, values[quantity]);
    for (size_t term = 0; term < desk->job->request->count; term++) {
        desk->sums[term] = real_number(NAN);
        desk->met[term] = false;
    }
    return session_walk(&desk->session, &desk->handler, error);
}

/* Any fault that stops this is one that the walker finds again. */
static void compile(Job *job) {
    Graph *graph = graph_new();
    Desk *desk = desk_new(job, graph);
    bool staged = desk_walk(desk, job->values, &(Error){});
    for (size_t term = 0; staged && term < job->request->count; term++)
        graph_add_output(graph, desk->sums[term]);
    desk_free(desk);
    if (staged)
        job->plan = plan_compile(graph, 0, instruction_set_best());
    else
        graph_free(graph);
}

static bool evaluate_by_plan(Desk *desk, const Value *values, double *terms) {
    const Job *job = desk->job;
    for (size_t index = 0; index < job->inputs.count; index++) {
        Input input = job->inputs.items[index];
        if (values[input.quantity].type != input.type)
            return false;
        desk->position[index] = value_to_double(values[input.quantity]);
    }
    evaluator_outputs(desk->evaluator, desk->position, terms);
    for (size_t term = 0; term < job->request->count; term++)
        if (!isfinite(terms[term]))
            return false;
    return true;
}

static bool evaluate_draw(Desk *desk, size_t draw, Error *error) {
    const Job *job = desk->job;
    const Value *values = job->values + draw * job->width;
    double *terms = job->terms + draw * job->request->count;
    if (job->plan && evaluate_by_plan(desk, values, terms))
        return true;
    if (!desk_walk(desk, values, error))
        return false;
    for (size_t term = 0; term < job->request->count; term++)
        terms[term] = desk->sums[term].number;
    return true;
}

static void *work(void *context) {
    Job *job = context;
    pthread_mutex_lock(&job->lock);
    Desk *desk = job->idle.count ? job->idle.items[--job->idle.count] : desk_new(job, NULL);
    pthread_mutex_unlock(&job->lock);
    Error error;
    size_t draw = job->next++;
    while (draw < job->draws && evaluate_draw(desk, draw, &error))
        draw = job->next++;
    pthread_mutex_lock(&job->lock);
    if (draw < job->draws && draw < job->failed_draw) {
        job->failed_draw = draw;
        *job->error = error;
    }
    VECTOR_PUSH(job->idle, desk);
    pthread_mutex_unlock(&job->lock);
    return NULL;
}

static bool read_batch(Job *job, const size_t *picks) {
    for (size_t draw = 0; draw < job->draws; draw++) {
        if (!load_pick(&job->stored, picks[draw], job->error))
            return false;
        for (size_t quantity = 0; quantity < job->width; quantity++)
            job->values[draw * job->width + quantity] = stored_draw_value(&job->stored, quantity);
    }
    return model_goes_on(&job->problem->model, job->error);
}

bool terms_evaluate(Project *project, Run *run, const size_t *picks, const TermRequest *request,
                    Error *error) {
    Job job = {request,
               &project->problem,
               stored_draw_open(project, run),
               run_quantity_count(run),
               .lock = PTHREAD_MUTEX_INITIALIZER,
               .failed_draw = SIZE_MAX,
               .error = error};
    size_t total = run_facts(run)->total_draws;
    size_t batch = SMALLEST_BATCH + BATCH_CELLS / (request->count + 2 * job.width);
    job.values = NEW(Value, batch * job.width);
    job.terms = NEW(double, batch * request->count);
    bool done = true;
    for (size_t first = 0; done && first < total; first += batch) {
        job.draws = total - first < batch ? total - first : batch;
        job.next = 0;
        done = read_batch(&job, picks + first);
        if (done && !first && !request->walks)
            compile(&job);
        double cells = job.plan ? (double)request->count + plan_facts(job.plan).cost : CELLS_FOR_A_THREAD;
        if (done)
            threads_run(request->threads, 1 + (size_t)cells * job.draws / CELLS_FOR_A_THREAD, work, &job);
        done = done && job.failed_draw == SIZE_MAX &&
               request->take(request->context, job.terms, job.draws, error);
    }
    while (job.idle.count)
        desk_free(job.idle.items[--job.idle.count]);
    if (job.plan)
        plan_free(job.plan);
    stored_draw_close(&job.stored);
    free(job.idle.items);
    free(job.inputs.items);
    free(job.values);
    free(job.terms);
    return done;
}
