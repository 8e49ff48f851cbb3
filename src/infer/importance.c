/* Runs of the prior, weighted by their likelihood. A run of zero weight counts for the evidence, but is no
 * draw. */
#include "infer/method.h"
#include "infer/recorder.h"
#include "stats/stats.h"

#include <inttypes.h>
#include <math.h>

enum { SPARE_TRIES = 200000, TRIES_FOR_A_DRAW = 5000 };

typedef struct Importance {
    Chain chain; /* its attempts key the streams */
    Chooser chooser;
    RandomKey key;
    Session session;
    Walker origin;
    Trace trace;
    Recorder recorder;
    VECTOR(double) log_weights;
} Importance;

/* The prior's density is also the proposal's, so it need not be worked out. */
static bool choose_from_prior(Chooser *self, const Site *site, TraceChoice *choice, Error *error) {
    Random random = address_stream(CONTAINER_OF(self, Importance, chooser)->key, site->address);
    choice->log_prob = 0;
    return propose_from_prior(site, &random, &choice->value, error);
}

bool propose_from_prior(const Site *site, Random *random, Value *value, Error *error) {
    if (!distribution_event(site->distribution).improper)
        return distribution_sample(site->distribution, random, value, error);
    error_set(error, site->node->span,
              "this method draws from the model, but `%s` has an improper distribution",
              address_brief(site->address).text);
    return error_hint(error, "give it a proper one, or use `--method nuts` or `--method mh`");
}

static bool give_up(const Importance *importance, Error *error) {
    error_set(error, error->span, "only %zu of %" PRIu64 " runs of the prior have weight; in the last, %s",
              importance->log_weights.count, importance->chain.attempts, error->message);
    return error_hint(error, "use `--method mh`, which keeps to the runs that have weight");
}

static bool importance_step(Chain *self, Error *error) {
    Importance *importance = CONTAINER_OF(self, Importance, chain);
    uint64_t limit = SPARE_TRIES + (uint64_t)TRIES_FOR_A_DRAW * importance->log_weights.count;
    while (model_goes_on(importance->session.world.model, error)) {
        Error violation;
        importance->key.particle = self->attempts++;
        importance->chooser.violation = self->attempts >= limit ? &violation : NULL;
        bool ran = trace_run(&importance->trace, &importance->session, &importance->origin,
                             &importance->chooser, error);
        importance->chooser.violation = NULL;
        if (ran && !importance->trace.violations) {
            VECTOR_PUSH(importance->log_weights, trace_log_joint(&importance->trace));
            return true;
        }
        if (!ran && error->kind != ERROR_REJECTED)
            return false;
        if (!ran)
            chain_note_rejection(self, error);
        if (self->attempts >= limit) {
            *error = ran ? violation : *error;
            return give_up(importance, error);
        }
    }
    return false;
}

static bool importance_draw(Chain *self, Draw *draw, Error *error) {
    Importance *importance = CONTAINER_OF(self, Importance, chain);
    if (!recorder_record_trace(&importance->recorder, &importance->trace, draw, error))
        return false;
    draw->statistics.log_weight = importance->log_weights.items[importance->log_weights.count - 1];
    return true;
}

static void importance_conclude(Chain *self, Conclusion *conclusion) {
    const Importance *importance = CONTAINER_OF(self, Importance, chain);
    const double *log_weights = importance->log_weights.items;
    size_t count = importance->log_weights.count;
    double *weights = memory_copy(log_weights, count, sizeof *weights);
    double log_scale = stats_weights_from_logs(weights, count);
    double total = 0;
    for (size_t index = 0; index < count; index++)
        total += weights[index];
    double tries = (double)self->attempts;
    conclusion->has_evidence = conclusion->has_pareto_k = true;
    conclusion->log_evidence = log_scale + log(total / tries);
    conclusion->log_evidence_error = sqrt(fmax(1 / stats_weights_ess(weights, count) - 1 / tries, 0));
    conclusion->pareto_k = stats_pareto_k(log_weights, count);
    if (self->attempts > count)
        snprintf(conclusion->note, sizeof conclusion->note, "%.3g%% of the runs of the prior have weight",
                 100 * (double)count / tries);
    free(weights);
}

static void importance_save(const Chain *self, Buffer *checkpoint) {
    const Importance *importance = CONTAINER_OF(self, Importance, chain);
    chain_save_counts(self, importance->session.world.model->program, checkpoint);
    buffer_append(checkpoint, importance->log_weights.items, importance->log_weights.count * sizeof(double));
}

static bool importance_load(Importance *importance, Cursor *checkpoint, Error *error) {
    chain_load_counts(&importance->chain, importance->session.world.model->program, checkpoint);
    size_t count = checkpoint->left / sizeof(double);
    VECTOR_EXTEND(importance->log_weights, count);
    cursor_read(checkpoint, importance->log_weights.items, count * sizeof(double));
    return (!checkpoint->left && !checkpoint->overrun) || fail_checkpoint(error);
}

static void importance_free(Chain *self) {
    Importance *importance = CONTAINER_OF(self, Importance, chain);
    trace_free(&importance->trace);
    walker_free(&importance->origin);
    recorder_close(&importance->recorder);
    session_close(&importance->session);
    free(importance->log_weights.items);
    free(importance);
}

Chain *importance_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error) {
    Importance *importance = NEW(Importance, 1);
    importance->chain = (Chain){.step = importance_step,
                                .draw = importance_draw,
                                .save = importance_save,
                                .conclude = importance_conclude,
                                .free = importance_free};
    importance->chooser.choose = choose_from_prior;
    importance->key = (RandomKey){.seed = sampler->settings.seed, .chain = index};
    session_open(&importance->session, sampler->problem, NULL);
    importance->recorder = recorder_open(&importance->session.world, NULL);
    return chain_if_ready(&importance->chain,
                          trace_origin(&importance->session, &importance->origin, error) &&
                              (!checkpoint || importance_load(importance, checkpoint, error)));
}
