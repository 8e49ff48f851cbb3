/* A chain of single-site moves. A step is a sweep whose length is fixed when warm-up ends, because a length
   that followed the trace would favour the traces that are short. */
#include "infer/method.h"
#include "infer/mh/move.h"
#include "infer/recorder.h"
#include "infer/scout.h"
#include "infer/start.h"

#include <math.h>

enum { MOVES_FOR_EACH_COORDINATE = 3, FEWEST_MOVES = 8 };

typedef struct Metropolis {
    Chain chain;
    Session session;
    Mover mover;
    Recorder recorder;
    RandomKey key;
    size_t warmup;
    double mean_coordinates, acceptance;
} Metropolis;

static double count_coordinates(const Trace *trace) {
    size_t count = 0;
    for (size_t index = 0; index < trace->choices.count; index++)
        count +=
            proposal_coordinates(distribution_event(trace->choices.items[index].distribution.distribution));
    return (double)count;
}

static bool metropolis_step(Chain *self, Error *error) {
    Metropolis *metropolis = CONTAINER_OF(self, Metropolis, chain);
    RandomKey *key = &metropolis->key;
    bool adapts = key->draw < metropolis->warmup;
    if (!key->update && (adapts || !key->draw)) /* later steps weigh more, so that the start is forgotten */
        metropolis->mean_coordinates +=
            (count_coordinates(&metropolis->mover.current) - metropolis->mean_coordinates) * 2 /
            ((double)key->draw + 2);
    uint64_t moves =
        (uint64_t)fmax(FEWEST_MOVES, ceil(MOVES_FOR_EACH_COORDINATE * metropolis->mean_coordinates));
    if (!key->update)
        metropolis->acceptance = 0;
    for (; key->update < moves; key->update++) { /* an interrupted sweep goes on from its last move */
        Move move;
        if ((key->update && !model_goes_on(metropolis->session.world.model, error)) ||
            !mover_move(&metropolis->mover, *key, adapts, &move, error))
            return false;
        metropolis->acceptance += move.acceptance / (double)moves;
        self->attempts += !adapts;
        if (move.rejected_as_invalid && !adapts)
            chain_note_rejection(self, error);
    }
    key->draw++;
    key->update = 0;
    return true;
}

static bool metropolis_draw(Chain *self, Draw *draw, Error *error) {
    Metropolis *metropolis = CONTAINER_OF(self, Metropolis, chain);
    if (!recorder_record_trace(&metropolis->recorder, &metropolis->mover.current, draw, error))
        return false;
    draw->statistics = (DrawStatistics){.log_density = trace_log_joint(&metropolis->mover.current),
                                        .acceptance = metropolis->acceptance};
    return true;
}

static void metropolis_save(const Chain *self, Buffer *checkpoint) {
    const Metropolis *metropolis = CONTAINER_OF(self, Metropolis, chain);
    chain_save_counts(self, metropolis->session.world.model->program, checkpoint);
    BUFFER_PUT(checkpoint, metropolis->key.draw);
    BUFFER_PUT(checkpoint, metropolis->key.update);
    BUFFER_PUT(checkpoint, metropolis->mean_coordinates);
    BUFFER_PUT(checkpoint, metropolis->acceptance);
    tunings_save(&metropolis->mover.tunings, checkpoint);
    trace_save(&metropolis->mover.current, checkpoint);
}

static bool metropolis_load(Metropolis *metropolis, Cursor *checkpoint, Error *error) {
    Mover *mover = &metropolis->mover;
    chain_load_counts(&metropolis->chain, metropolis->session.world.model->program, checkpoint);
    CURSOR_GET(checkpoint, metropolis->key.draw);
    CURSOR_GET(checkpoint, metropolis->key.update);
    CURSOR_GET(checkpoint, metropolis->mean_coordinates);
    CURSOR_GET(checkpoint, metropolis->acceptance);
    tunings_load(&mover->tunings, checkpoint);
    if (!trace_load(&mover->current, mover->session, &mover->origin, checkpoint, error))
        return false;
    bool sound = !checkpoint->overrun && !mover->current.violations && metropolis->mean_coordinates >= 0 &&
                 metropolis->mean_coordinates <= ARRAY_LENGTH_LIMIT;
    return sound || fail_checkpoint(error);
}

static void metropolis_free(Chain *self) {
    Metropolis *metropolis = CONTAINER_OF(self, Metropolis, chain);
    mover_close(&metropolis->mover);
    recorder_close(&metropolis->recorder);
    session_close(&metropolis->session);
    free(metropolis);
}

static bool has_condition(const Program *program) {
    for (size_t index = 0; index < program->nodes.count; index++)
        if (program->nodes.items[index]->kind == NODE_CONDITION)
            return true;
    return false;
}

static Chain *open_chain(const Sampler *sampler, size_t index, uint64_t scout, Cursor *checkpoint,
                         Error *error) {
    Metropolis *metropolis = NEW(Metropolis, 1);
    Mover *mover = &metropolis->mover;
    metropolis->chain = (Chain){
        .step = metropolis_step, .draw = metropolis_draw, .save = metropolis_save, .free = metropolis_free};
    metropolis->key = (RandomKey){.seed = sampler->settings.seed, .chain = index};
    metropolis->warmup = sampler->settings.warmup;
    session_open(&metropolis->session, sampler->problem, NULL);
    mover->session = &metropolis->session;
    mover->scatters = has_condition(metropolis->session.world.model->program);
    metropolis->recorder = recorder_open(&metropolis->session.world, NULL);
    RandomKey start = {.seed = sampler->settings.seed, .chain = index, .draw = START_DRAW - scout};
    bool ready = trace_origin(mover->session, &mover->origin, error) &&
                 (checkpoint ? metropolis_load(metropolis, checkpoint, error)
                             : start_search(&mover->current, mover->session, &mover->origin, start, error));
    return chain_if_ready(&metropolis->chain, ready && mover_adopt(mover, error));
}

static double height_of(const Chain *chain) {
    return trace_log_joint(&CONTAINER_OF(chain, Metropolis, chain)->mover.current);
}

Chain *walking_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error) {
    return scouted_chain((Scouting){open_chain, height_of}, sampler, index, checkpoint, error);
}
