/* What the methods share, and how each plugs into a Sampler. */
#pragma once

#include "infer/infer.h"

typedef struct Enumeration Enumeration;
typedef struct Approximation Approximation;

struct Sampler {
    const Problem *problem;
    Settings settings;
    struct Recording *recording; /* these two are for methods that run on a graph or a network */
    struct Staged *staged;
    struct Staging *staging; /* the network, ordered for particles */
    Error refusal;           /* why there is no recording */
    struct Pull *pulls;      /* which the recording borrows */
    struct Tie *ties;        /* of the pulls */
    Enumeration *enumeration;
    Approximation *approximation;
    bool only_plans; /* no chain will run, so nothing need be fitted */
    Findings findings;
    char reason[640];
};

/* As sampler_prepare, for a sampler that is only looked at. */
Sampler *sampler_plan(const Problem *problem, Settings settings, Warnings *warnings, Error *error);

/* Streams that no transition uses, told apart by the draw in their key. */
#define START_DRAW UINT64_MAX
#define PILOT_CHAIN UINT32_MAX

enum { MH_DEFAULT_WARMUP = 1000, MOST_CHECKING_RUNS = 200 };

Chain *forward_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error);
Chain *enumeration_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error);
Chain *importance_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error);
Chain *abc_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error);
Chain *walking_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error);
Chain *staged_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error);

/* A chain's counts, at the head of its checkpoint. The first rejection's place is a node of the program. */
void chain_save_counts(const Chain *chain, const Program *program, Buffer *checkpoint);
void chain_load_counts(Chain *chain, const Program *program, Cursor *checkpoint);
void chain_note_rejection(Chain *chain, const Error *rejection);
/* Frees the chain and returns NULL, unless `ready`. */
Chain *chain_if_ready(Chain *chain, bool ready);
bool fail_checkpoint(Error *error);

/* distribution_sample, with an error that names the methods that can fit an improper distribution. */
bool propose_from_prior(const Site *site, Random *random, Value *value, Error *error);

void warnings_append(Warnings *warnings, const Warnings *more);
/* Runs the prior a few times, until it has seen each forced and given address. */
bool problem_check_prior(const Problem *problem, uint64_t seed, Warnings *warnings, Error *error);
bool problem_check_start(const Problem *problem, uint64_t seed, Warnings *warnings, Error *error);

/* choose.c */
typedef bool Prepare(Sampler *sampler, Warnings *warnings, Error *error);
Prepare prepare_automatic, prepare_exact, prepare_nuts, prepare_gibbs, prepare_metropolis;
unsigned sampler_passes(const Sampler *sampler);
/* What the methods that follow gradients share. */
Prepare prepare_gradients;
/* Stages the recording by the treatments that its choices have now. */
bool sampler_stage(Sampler *sampler, size_t entry_limit, Error *error);
struct Network;
/* An ERROR_UNSTAGEABLE that names a stepped choice, if there is one. */
bool network_refuse_steps(const struct Network *network, Error *error);

/* exact.c and enumeration.c. Both fill the findings, or give an ERROR_UNSTAGEABLE. */
bool exact_on_network(Sampler *sampler, size_t entry_limit, Error *error);
bool exact_by_enumeration(Sampler *sampler, size_t work_limit, Warnings *warnings, Error *error);
void enumeration_free(Enumeration *enumeration);

/* pilot.c: stages the recording again, in better coordinates if it has a hierarchy that needs them. */
bool sampler_recentre(Sampler *sampler, Error *error);
/* The plan's inputs after a step of a chain from staged_chain. */
const double *staged_chain_position(const Chain *chain);
