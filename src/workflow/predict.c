#include "workflow/predict.h"

#include "infer/method.h"

#include <inttypes.h>

enum { MOST_REJECTIONS = 1000 };

/* A fit may have had the same seed, and must not share streams with its prediction. */
static const uint64_t PREDICTION_STREAMS = 0x7072656469637400U;

bool predict_site(const Visit *visit, const Site *site, Value *reply, Error *error) {
    RandomKey key = visit->key;
    key.update = PREDICTION_STREAMS;
    Prior prior = prior_handler(key, true);
    return prior.handler.handle(&prior.handler, site, reply, error);
}

static bool answer(Visit *visit, const Site *site, Value *reply, Error *error) {
    if (site->kind == SITE_SAMPLE && !lookup_site(&visit->lookup, site, reply, error)) {
        Phrase name = address_brief(site->address);
        error_set(error, NO_SPAN, "`%s` is one choice, and is now larger than it was in the fit", name.text);
        return error_hint(error,
                          "put the new points into the fit as missing cells, or draw it from its prior "
                          "with --fresh");
    }
    return reply->type || predict_site(visit, site, reply, error);
}

/* Records an observed site's draw, and goes on with its datum. */
typedef struct Supplied {
    Handler handler;
    Handler *next;
} Supplied;

static bool keep_datum(Handler *self, const Site *site, Value *reply, Error *error) {
    Handler *next = CONTAINER_OF(self, Supplied, handler)->next;
    bool handled = next->handle(next, site, reply, error);
    if (site->kind == SITE_OBSERVE)
        value_replace(reply, NO_VALUE);
    return handled;
}

/* A result that only repeats the data gives way to the prediction at the same address. */
static void record_result(void *context, const Address *address, Value scalar) {
    Visit *visit = context;
    if (!recorder_holds(&visit->recorder, address))
        recorder_add(&visit->recorder, visit->walker.result_node, QUANTITY_RESULT, address, scalar);
}

static bool make(Visit *visit, Error *error) {
    Supplied supplied = {{keep_datum}, &visit->recorder.handler};
    for (visit->key.particle = 0; visit->key.particle < MOST_REJECTIONS; visit->key.particle++) {
        visit->chain.attempts++;
        if (visit_walk(visit, &supplied.handler, error))
            return walker_visit_result(&visit->walker, record_result, visit, error);
        if (error->kind != ERROR_REJECTED)
            return false;
        chain_note_rejection(&visit->chain, error);
    }
    error_hint(error,
               "chain %zu, draw %zu of the fit gives this whatever else is drawn, so the model does not "
               "hold for these inputs",
               (size_t)visit->key.chain, (size_t)visit->key.draw);
    return error_mark(error, ERROR_FAULT);
}

static bool *find_kept(const Run *fit, Strings fresh) {
    Interner stems = {};
    for (size_t index = 0; index < fresh.count; index++)
        text_intern_string(&stems, fresh.items[index]);
    size_t drawn = stems.count;
    bool *kept = NEW(bool, run_quantity_count(fit));
    for (size_t index = 0; index < run_quantity_count(fit); index++) {
        const StoredQuantity *quantity = &run_quantities(fit)[index];
        kept[index] = quantity->role <= QUANTITY_IMPUTED && quantity_stem(&stems, quantity)->id >= drawn;
    }
    interner_free(&stems);
    return kept;
}

static void warn_of_source(Project *project, const RunFacts *fit) {
    Error warning;
    if (method_draws(fit->settings.method) == DRAWS_POINT) {
        error_set(&warning, NO_SPAN,
                  "run %" PRId64 " is a single point, so its prediction is one random draw and no average",
                  fit->number);
        error_hint(&warning, "a fit by --method laplace is about as quick, and gives means and intervals");
        VECTOR_PUSH(project->warnings, warning);
    }
    if (fit->complete)
        return;
    error_set(&warning, NO_SPAN, "run %" PRId64 " is partial, so its prediction is too", fit->number);
    error_hint(&warning,
               "finish it with `prob resume` and --run %" PRId64 " before you resume the prediction",
               fit->number);
    VECTOR_PUSH(project->warnings, warning);
}

bool predict_prepare(Revisit *revisit, Project *project, Run *fit, Strings fresh, uint64_t seed,
                     Error *error) {
    *revisit = (Revisit){project->problem, run_facts(fit)->settings, make, .answer = answer};
    revisit->settings.seed = seed;
    revisit->settings.warmup = 0;
    revisit->settings.thin = 1;
    warn_of_source(project, run_facts(fit));
    bool *kept = find_kept(fit, fresh);
    bool filled = revisit_fill(revisit, project, fit, kept, error);
    free(kept);
    return filled;
}

bool predict_prepare_again(Revisit *revisit, Project *project, Store *store, Run *prediction, Error *error) {
    Recipe recipe;
    if (!run_recipe(prediction, NULL, &recipe, error))
        return false;
    const RunFacts *facts = run_facts(prediction);
    Run *fit = run_open(store, recipe.parent, error);
    if (!fit)
        return error_hint(error,
                          "run %" PRId64 " was predicted from run %" PRId64 ", and cannot be made without it",
                          facts->number, recipe.parent);
    bool prepared = predict_prepare(revisit, project, fit, recipe.fresh, facts->settings.seed, error);
    run_close(fit);
    return prepared;
}
