/* Of n ranks, rank r runs the chains r, r + n and so on, and reports to rank 0's overseer. With shards, every
   rank runs every chain in lockstep, and only rank 0's draws are kept. */
#include "workflow/spread.h"

#include "workflow/orders.h"

typedef enum ReportKind { REPORT_DELIVERY, REPORT_COUNT, REPORT_ENDING } ReportKind;

/* Both sides */

/* Gradients are exchanged on one thread, so in lockstep the chains take turns. */
static void run_share(Runner runner, Overseer *overseer, size_t rank, Order order) {
    runner.threads = order.shards ? 1 : order.threads;
    runner_work(&runner, overseer, order.shards ? 0 : rank, order.shards ? 1 : order.ranks);
}

static bool takes_chain(size_t rank, Order order, size_t chain) {
    return order.shards || chain % order.ranks == rank;
}

/* Rank 0 */

typedef struct ChainSpread {
    Dispatcher dispatcher;
    Errand errand;
    Cluster *cluster;
    Order order;
    Problem problem; /* with this rank's sharing */
    Chains chains;
    const Runner *runner;
    Overseer *overseer;
    Band band;
    Buffer checkpoint;
} ChainSpread;

static void brief(Errand *self) {
    ChainSpread *spread = CONTAINER_OF(self, ChainSpread, errand);
    const Runner *runner = spread->runner;
    for (size_t rank = 1; rank < spread->order.ranks; rank++) {
        Buffer body = {};
        parcel_put_settings(&body, &runner->settings);
        for (size_t chain = 0; chain < runner->settings.chains; chain++) {
            bool goes_on = runner->bookmarks && takes_chain(rank, spread->order, chain);
            BUFFER_PUT(&body, *(runner->lengths ? &runner->lengths[chain] : &runner->settings.draws));
            parcel_put_bookmark(&body, goes_on ? &runner->bookmarks[chain] : &(Bookmark){});
        }
        order_give(spread->cluster, rank, spread->order, &body);
        buffer_free(&body);
    }
}

static void work(Errand *self) {
    const ChainSpread *spread = CONTAINER_OF(self, ChainSpread, errand);
    Order order = spread->order;
    order.threads = cluster_threads(spread->cluster, 0, order.ranks, order.threads);
    run_share(*spread->runner, spread->overseer, 0, order);
}

static void hear(Errand *self, Cursor *report) {
    ChainSpread *spread = CONTAINER_OF(self, ChainSpread, errand);
    Overseer *overseer = spread->overseer;
    ReportKind kind;
    CURSOR_GET(report, kind);
    if (kind == REPORT_DELIVERY) {
        Delivery delivery = parcel_take_delivery(report, &spread->band, &spread->checkpoint);
        overseer->deliver(overseer, &delivery);
    } else if (kind == REPORT_COUNT) {
        uint64_t steps = 0;
        CURSOR_GET(report, steps);
        overseer->count(overseer, steps);
    } else {
        Ending ending;
        parcel_take_ending(report, &ending, cluster_texts(spread->cluster));
        overseer->conclude(overseer, &ending);
    }
}

static size_t chain_limit(Errand *self) {
    const ChainSpread *spread = CONTAINER_OF(self, ChainSpread, errand);
    size_t limit = model_goes_on(&spread->problem.model, &(Error){}) ? *spread->overseer->chain_limit : 0;
    return limit < spread->runner->settings.chains ? limit : SIZE_MAX;
}

static void end_lockstep(Cluster *cluster, bool finished) {
    if (!finished)
        cluster_halt(cluster, 0);
    cluster_part(cluster);
}

static void dispatch(Dispatcher *self, const Runner *runner, Overseer *overseer) {
    ChainSpread *spread = CONTAINER_OF(self, ChainSpread, dispatcher);
    spread->order.kind = ORDER_CHAINS;
    spread->runner = runner;
    spread->overseer = overseer;
    if (!spread->order.shards) {
        cluster_run(spread->cluster, &spread->errand);
        return;
    }
    brief(&spread->errand);
    work(&spread->errand);
    end_lockstep(spread->cluster, chain_limit(&spread->errand) == SIZE_MAX);
}

static Chain *start_chain(const void *source, size_t index, Cursor *checkpoint, Error *error) {
    const Chains *chains = &((const ChainSpread *)source)->chains;
    return chains->start(chains->source, index, checkpoint, error);
}

static void free_spread(void *source) {
    ChainSpread *spread = source;
    if (spread->chains.free)
        spread->chains.free(spread->chains.source);
    thread_budget_free(spread->problem.sharing.threads);
    band_free(&spread->band);
    buffer_free(&spread->checkpoint);
    free(spread);
}

/* An approximation is fitted once for all chains, and drawing from it is no work to share. */
static size_t useful_ranks(const Fit *fit, const Settings *settings) {
    size_t size = cluster_size(fit->cluster);
    size_t chains = method_draws(settings->method) == DRAWS_APPROXIMATE ? 1 : settings_chain_count(settings);
    return fit->shards || size < chains ? size : chains;
}

bool spread_prepare(Chains *chains, const Fit *fit, Settings *settings, Warnings *warnings, Error *error) {
    Cluster *cluster = fit->cluster;
    Order order = {ORDER_PREPARE, useful_ranks(fit, settings), fit->threads, .shards = fit->shards};
    if (order.ranks == 1)
        return chains_prepare(chains, fit->problem, settings, warnings, error);
    Buffer body = {};
    bool ready =
        model_goes_on(&fit->problem->model, error) && order_put_problem(&body, &fit->recipe, settings, error);
    for (size_t rank = 1; ready && rank < order.ranks; rank++)
        order_give(cluster, rank, order, &body);
    buffer_free(&body);
    if (!ready)
        return false;
    ChainSpread *spread = NEW(ChainSpread, 1);
    *spread = (ChainSpread){
        {dispatch}, {order.ranks, brief, work, hear, chain_limit}, cluster, order, .problem = *fit->problem};
    spread->problem.sharing =
        (Sharing){thread_budget_new(cluster_threads(cluster, 0, order.ranks, order.threads)),
                  order.shards ? cluster_exchange(cluster) : NULL};
    ready = chains_prepare(&spread->chains, &spread->problem, settings, warnings, error);
    if (order.shards)
        end_lockstep(cluster, ready);
    if (!ready) {
        free_spread(spread);
        return false;
    }
    *chains =
        (Chains){start_chain,        free_spread, spread, spread->chains.reason, spread->chains.findings,
                 &spread->dispatcher};
    return true;
}

/* The other ranks */

/* An overseer that passes everything on to rank 0, unless that runs the same chains itself. */
typedef struct Reporter {
    Overseer overseer;
    const Worker *worker;
} Reporter;

static Buffer begin_report(ReportKind kind) {
    Buffer report = {};
    BUFFER_PUT(&report, kind);
    return report;
}

static void send_report(Overseer *self, Buffer *report) {
    const Worker *worker = CONTAINER_OF(self, Reporter, overseer)->worker;
    if (!worker->order.shards)
        cluster_report(worker->cluster, report);
    buffer_free(report);
}

static void report_delivery(Overseer *self, const Delivery *delivery) {
    Buffer report = begin_report(REPORT_DELIVERY);
    parcel_put_delivery(&report, delivery);
    send_report(self, &report);
}

static void report_count(Overseer *self, uint64_t steps) {
    Buffer report = begin_report(REPORT_COUNT);
    BUFFER_PUT(&report, steps);
    send_report(self, &report);
}

static void report_ending(Overseer *self, const Ending *ending) {
    Buffer report = begin_report(REPORT_ENDING);
    parcel_put_ending(&report, ending);
    send_report(self, &report);
}

void worker_prepare(Worker *worker) {
    Project *project = &worker->project;
    if (worker->order.shards)
        project->problem.sharing.exchange = cluster_exchange(worker->cluster);
    worker->ready = worker->ready && chains_prepare(&worker->chains, &project->problem, &worker->settings,
                                                    &project->warnings, &worker->failure);
    if (worker->order.shards)
        cluster_part(worker->cluster);
}

static Chain *start_if_ready(const void *source, size_t index, Cursor *checkpoint, Error *error) {
    const Worker *worker = source;
    if (worker->ready)
        return worker->chains.start(worker->chains.source, index, checkpoint, error);
    *error = worker->failure;
    return NULL;
}

void worker_run_chains(Worker *worker, Cursor *body) {
    Cluster *cluster = worker->cluster;
    Arena arena = {};
    Settings settings = parcel_take_settings(body, &arena);
    size_t *lengths = ARENA_NEW(&arena, size_t, settings.chains);
    Bookmark *bookmarks = ARENA_NEW(&arena, Bookmark, settings.chains);
    for (size_t chain = 0; chain < settings.chains; chain++) {
        CURSOR_GET(body, lengths[chain]);
        bookmarks[chain] = parcel_take_bookmark(body, &arena);
    }
    Reporter reporter = {{report_delivery, report_count, report_ending, cluster_limit(cluster)}, worker};
    run_share((Runner){start_if_ready, worker, settings, bookmarks, lengths, .stop = cluster_stop(cluster)},
              &reporter.overseer, cluster_rank(cluster), worker->order);
    (worker->order.shards ? cluster_part : cluster_report_done)(cluster);
    arena_free(&arena);
}
