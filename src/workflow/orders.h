/* What rank 0 tells the other ranks of a cluster to do, and their side of it. */
#pragma once

#include "cluster/cluster.h"
#include "cluster/parcel.h"
#include "workflow/chains.h"
#include "workflow/project.h"

typedef enum OrderKind {
    ORDER_PREPARE, /* a problem follows: prepare its chains */
    ORDER_CHAINS,  /* run them */
    ORDER_TRIALS,  /* a problem follows: calibrate on it */
} OrderKind;

/* The head of an order. */
typedef struct Order {
    OrderKind kind;
    size_t ranks, threads; /* those that take part, and this one's threads */
    size_t simulations;
    bool shards;
} Order;

/* Sends `order`, with each rank's share of the threads that it names, and then `body`. */
void order_give(Cluster *cluster, size_t rank, Order order, const Buffer *body);
bool order_put_problem(Buffer *body, const Recipe *recipe, const Settings *settings, Error *error);

/* A rank other than 0. */
typedef struct Worker {
    Cluster *cluster;
    Order order;
    Project project;
    Settings settings;
    ThreadBudget *threads;
    Chains chains;
    bool ready;
    Error failure; /* if it is not ready; rank 0 hears of it as the failure of a chain or a simulation */
} Worker;

/* Follows orders until rank 0 leaves. */
void worker_serve(Cluster *cluster);

/* spread.c */
void worker_prepare(Worker *worker);
void worker_run_chains(Worker *worker, Cursor *body);
/* sbc_spread.c */
void worker_run_trials(Worker *worker);
