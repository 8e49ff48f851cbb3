#include "workflow/orders.h"

void order_give(Cluster *cluster, size_t rank, Order order, const Buffer *body) {
    order.threads = cluster_threads(cluster, rank, order.ranks, order.threads);
    cluster_order(cluster, rank, &order, sizeof order);
    cluster_order(cluster, rank, body->bytes, body->length);
}

bool order_put_problem(Buffer *body, const Recipe *recipe, const Settings *settings, Error *error) {
    parcel_put_settings(body, settings);
    return parcel_put_recipe(body, recipe, error) ||
           error_hint(error, "nor can it be sent to other ranks; define it in the model with `let`");
}

static void drop_problem(Worker *worker) {
    if (worker->chains.free)
        worker->chains.free(worker->chains.source);
    project_close(&worker->project);
    thread_budget_free(worker->threads);
    *worker = (Worker){worker->cluster, .order = worker->order};
}

static void take_problem(Worker *worker, Buffer *body) {
    drop_problem(worker);
    Project *project = &worker->project;
    Cursor bytes = buffer_cursor(body);
    Recipe recipe;
    worker->settings = parcel_take_settings(&bytes, &project->arena);
    project->stored = dataset_new(&project->interner, NULL);
    worker->ready = parcel_take_recipe(&bytes, &recipe, project->stored, &project->arena, &worker->failure) &&
                    project_open_recipe(project, &recipe, NULL, &worker->failure);
    buffer_free(body);
    project->problem.model.stop = cluster_stop(worker->cluster);
    project->problem.sharing.threads = worker->threads = thread_budget_new(worker->order.threads);
}

void worker_serve(Cluster *cluster) {
    Worker worker = {.cluster = cluster};
    Buffer message = {};
    while (cluster_await_order(cluster, &message)) {
        Cursor bytes = buffer_cursor(&message);
        CURSOR_GET(&bytes, worker.order);
        cluster_await_order(cluster, &message);
        bytes = buffer_cursor(&message);
        if (worker.order.kind == ORDER_CHAINS) {
            worker_run_chains(&worker, &bytes);
            continue;
        }
        take_problem(&worker, &message);
        (worker.order.kind == ORDER_PREPARE ? worker_prepare : worker_run_trials)(&worker);
    }
    drop_problem(&worker);
    buffer_free(&message);
}
