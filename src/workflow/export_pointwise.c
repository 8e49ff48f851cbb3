/* A stored run with more quantities: each observation's log density, and a predictive draw of it. */
#include "workflow/export_pointwise.h"

#include "workflow/predict.h"

#include <string.h>

#define LOG_LIK "log_lik"
#define PREDICTED "predicted"

typedef struct Pointwise {
    Revisit revisit;
    PointwiseRequest request;
    const Text *log_lik, *predicted;
    bool one_name;  /* is observed, so that log_lik[3] can stand for log_lik.y[3] */
    bool simulated; /* the run went on with its simulated values */
} Pointwise;

static const Address *nest(AddressBook *book, const Text *outer, const Address *address, bool drops_name) {
    if (!address || (drops_name && !address->parent))
        return address_name(book, NULL, outer);
    const Address *parent = nest(book, outer, address->parent, drops_name);
    return address->type
               ? address_key(book, parent, (Value){.type = address->type, .integer = address->integer})
               : address_name(book, parent, address->text);
}

static bool has_one_name(const Address *address) {
    while (address->type)
        address = address->parent;
    return !address->parent;
}

static bool record_observation(Visit *visit, const Site *site, Value value, Error *error) {
    const Pointwise *pointwise = CONTAINER_OF(visit->revisit, Pointwise, revisit);
    AddressBook *book = &visit->session.world.addresses;
    if (pointwise->request.log_lik) {
        Real log_prob;
        if (!site_log_prob(NULL, site, value, &log_prob, error))
            return false;
        bool bare = pointwise->one_name && !site->given && has_one_name(site->address);
        recorder_add(&visit->recorder, site->node, QUANTITY_RESULT,
                     nest(book, pointwise->log_lik, site->address, bare), value_real(log_prob.number));
    }
    Value draw = NO_VALUE;
    if (pointwise->request.predictive && !predict_site(visit, site, &draw, error))
        return false;
    if (draw.type)
        recorder_add(&visit->recorder, site->node, QUANTITY_SIMULATED,
                     nest(book, pointwise->predicted, site->address, false), draw);
    value_release(draw);
    return true;
}

static bool answer(Visit *visit, const Site *site, Value *reply, Error *error) {
    if (site->kind != SITE_OBSERVE) {
        Replay replay = replay_handler(&visit->lookup, NULL);
        return replay.handler.handle(&replay.handler, site, reply, error);
    }
    bool simulated = CONTAINER_OF(visit->revisit, Pointwise, revisit)->simulated && !site->given;
    return (!simulated || lookup_site(&visit->lookup, site, reply, error)) &&
           record_observation(visit, site, reply->type ? *reply : site->value, error);
}

/* The stored quantities come first, as they are. A run of zero weight has only those. */
static bool make(Visit *visit, Error *error) {
    const Revisit *revisit = visit->revisit;
    Recorder *recorder = &visit->recorder;
    while (recorder->values.count < revisit->quantities.count) {
        VECTOR_PUSH(recorder->quantities, revisit->quantities.items[recorder->values.count]);
        VECTOR_PUSH(recorder->values, NO_VALUE);
    }
    if (!visit_walk(visit, &visit->handler, error) && error->kind != ERROR_REJECTED)
        return false;
    for (size_t index = 0; index < revisit->quantities.count; index++)
        recorder->values.items[index] = visit->values[index];
    return true;
}

static bool observes_one_name(const Program *program) {
    const Text *name = NULL;
    for (size_t index = 0; index < program->nodes.count; index++) {
        const Node *node = program->nodes.items[index];
        if (node->kind == NODE_OBSERVE && name && node->name != name)
            return false;
        name = node->kind == NODE_OBSERVE ? node->name : name;
    }
    return true;
}

static bool check_free(const Run *run, const char *name, const char *option, Error *error) {
    for (size_t index = 0; index < run_quantity_count(run); index++) {
        const char *family = run_quantities(run)[index].family;
        if (!strncmp(family, name, strlen(name)) && strchr("[.", family[strlen(name)])) {
            error_set(error, NO_SPAN, "the run has its own `%s`, which %s would add again", name, option);
            return error_hint(error, "export without %s, and the model's own is written", option);
        }
    }
    return true;
}

Run *pointwise_run(Project *project, Run *run, const PointwiseRequest *request, Store *store, Error *error) {
    if ((request->log_lik && !check_free(run, LOG_LIK, "--log-lik", error)) ||
        (request->predictive && !check_free(run, PREDICTED, "--predictive", error)))
        return NULL;
    Pointwise pointwise = {{project->problem, run_facts(run)->settings, make, .answer = answer},
                           *request,
                           text_intern_string(&project->interner, LOG_LIK),
                           text_intern_string(&project->interner, PREDICTED),
                           observes_one_name(&project->program),
                           run_facts(run)->kind == RUN_PRIOR};
    Run *widened = revisit_fill(&pointwise.revisit, project, run, NULL, error)
                       ? revisit_record(&pointwise.revisit, run, store, request->threads, error)
                       : NULL;
    revisit_free(&pointwise.revisit);
    if (widened && run_quantity_count(widened) == run_quantity_count(run)) {
        Error warning;
        error_set(&warning, NO_SPAN, "the run observes no value, so nothing is added to its draws");
        VECTOR_PUSH(project->warnings, warning);
    }
    return widened;
}
