/* What the methods share, and how each plugs into a Sampler. */
#pragma once

#include "infer/infer.h"

struct Sampler {
    const Problem *problem;
    Settings settings;
    struct Staged *staged; /* for methods that run on the graph */
    char reason[640];
};

/* Streams that no transition uses, told apart by the draw in their key. */
#define START_DRAW UINT64_MAX

enum { MH_DEFAULT_WARMUP = 1000, MOST_CHECKING_RUNS = 200 };

Chain *forward_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error);
Chain *metropolis_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error);
Chain *hamiltonian_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error);

/* A chain's counts, at the head of its checkpoint. The first rejection's place is a node of the program. */
void chain_save_counts(const Chain *chain, const Program *program, Buffer *checkpoint);
void chain_load_counts(Chain *chain, const Program *program, Cursor *checkpoint);
void chain_note_rejection(Chain *chain, const Error *rejection);
/* Frees the chain and returns NULL, unless `ready`. */
Chain *chain_if_ready(Chain *chain, bool ready);
bool fail_checkpoint(Error *error);

void warnings_append(Warnings *warnings, const Warnings *more);
/* Runs the prior a few times, until it has seen each forced and given address. */
bool problem_check_prior(const Problem *problem, uint64_t seed, Warnings *warnings, Error *error);
bool problem_check_start(const Problem *problem, uint64_t seed, Warnings *warnings, Error *error);
