/* Simulations on the ranks of a cluster: of n ranks, rank r takes r, r + n and so on. */
#include "workflow/orders.h"
#include "workflow/sbc.h"

typedef struct TrialSpread {
    Errand errand;
    Trials *trials;
    Order order;
    Buffer problem;
} TrialSpread;

static void brief(Errand *self) {
    TrialSpread *spread = CONTAINER_OF(self, TrialSpread, errand);
    for (size_t rank = 1; rank < self->ranks; rank++)
        order_give(spread->trials->request->cluster, rank, spread->order, &spread->problem);
    buffer_free(&spread->problem);
}

static void work(Errand *self) {
    Trials *trials = CONTAINER_OF(self, TrialSpread, errand)->trials;
    const SbcRequest *request = trials->request;
    trials_run(trials, 0, self->ranks, cluster_threads(request->cluster, 0, self->ranks, request->threads));
}

static void hear(Errand *self, Cursor *report) {
    Trials *trials = CONTAINER_OF(self, TrialSpread, errand)->trials;
    size_t index = 0;
    Trial sent;
    CURSOR_GET(report, index);
    CURSOR_GET(report, sent);
    Trial trial = {sent.method, sent.simulated, sent.unmixed, .divergent = sent.divergent};
    for (size_t place = 0; place < sent.ranks.count; place++) {
        Rank rank = {.name = arena_string(&trial.names, parcel_take_string(report))};
        CURSOR_GET(report, rank.rank);
        VECTOR_PUSH(trial.ranks, rank);
    }
    Error failure;
    bool failed = report->left;
    if (failed)
        parcel_take_error(report, &failure, cluster_texts(trials->request->cluster));
    trials->end(trials, index, &trial, failed ? &failure : NULL);
}

static size_t trial_limit(Errand *self) {
    const Trials *trials = CONTAINER_OF(self, TrialSpread, errand)->trials;
    return *trials->halted || !model_goes_on(&trials->problem->model, &(Error){}) ? 0 : SIZE_MAX;
}

bool trials_spread(Trials *trials, Error *error) {
    const SbcRequest *request = trials->request;
    size_t size = cluster_size(request->cluster);
    size_t ranks = size < request->simulations ? size : request->simulations;
    TrialSpread spread = {
        {ranks, brief, work, hear, trial_limit},
        trials,
        .order = {ORDER_TRIALS, ranks, request->threads, .simulations = request->simulations}};
    bool ready = order_put_problem(&spread.problem, request->recipe, &request->settings, error);
    if (ready)
        cluster_run(request->cluster, &spread.errand);
    buffer_free(&spread.problem);
    return ready;
}

static void report_trial(Trials *self, size_t index, Trial *trial, const Error *failure) {
    Buffer report = {};
    BUFFER_PUT(&report, index);
    BUFFER_PUT(&report, *trial);
    for (size_t place = 0; place < trial->ranks.count; place++) {
        parcel_put_string(&report, trial->ranks.items[place].name);
        BUFFER_PUT(&report, trial->ranks.items[place].rank);
    }
    if (failure)
        parcel_put_error(&report, failure);
    cluster_report(self->request->cluster, &report);
    buffer_free(&report);
    trial_free(trial);
}

void worker_run_trials(Worker *worker) {
    Cluster *cluster = worker->cluster;
    SbcRequest request = {worker->settings, worker->order.simulations, .prepare = chains_prepare,
                          .cluster = cluster};
    Trials trials = {&worker->project.problem, &request, cluster_stop(cluster), report_trial};
    if (worker->ready)
        trials_run(&trials, cluster_rank(cluster), worker->order.ranks, worker->order.threads);
    else
        report_trial(&trials, cluster_rank(cluster), &(Trial){}, &worker->failure);
    cluster_report_done(cluster);
}
