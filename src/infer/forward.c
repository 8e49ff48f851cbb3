/* Independent runs of the prior, with the observed sites simulated. */
#include "infer/method.h"
#include "infer/recorder.h"
#include "infer/trace.h"

typedef struct Forward {
    Chain chain;
    Session session;
    Walker origin, walker;
    Prior prior;
    Recorder recorder;
} Forward;

static bool forward_step(Chain *self, Error *error) {
    Forward *forward = CONTAINER_OF(self, Forward, chain);
    RandomKey *key = &forward->prior.key;
    for (key->particle = 0; key->particle < MOST_PRIOR_REJECTIONS; key->particle++) {
        walker_free(&forward->walker);
        forward->walker = walker_fork(&forward->origin);
        recorder_begin(&forward->recorder);
        self->attempts++;
        if (session_run(&forward->session, &forward->walker, &forward->recorder.handler, error)) {
            key->draw++;
            return true;
        }
        if (error->kind != ERROR_REJECTED)
            return false;
        chain_note_rejection(self, error);
    }
    error_set(error, error->span, "all of %d runs in a row have an invalid parameter; in the last, %s",
              MOST_PRIOR_REJECTIONS, error->message);
    return error_hint(error, "choose priors that keep this parameter in its range");
}

static bool forward_draw(Chain *self, Draw *draw, Error *error) {
    Forward *forward = CONTAINER_OF(self, Forward, chain);
    return recorder_end(&forward->recorder, &forward->walker, draw, error);
}

static void forward_save(const Chain *self, Buffer *checkpoint) {
    const Forward *forward = CONTAINER_OF(self, Forward, chain);
    chain_save_counts(self, forward->session.world.model->program, checkpoint);
    BUFFER_PUT(checkpoint, forward->prior.key.draw);
}

static void forward_free(Chain *self) {
    Forward *forward = CONTAINER_OF(self, Forward, chain);
    walker_free(&forward->walker);
    walker_free(&forward->origin);
    recorder_close(&forward->recorder);
    session_close(&forward->session);
    free(forward);
}

static Chain *forward_open(const Problem *problem, RandomKey key, Error *error) {
    Forward *forward = NEW(Forward, 1);
    forward->chain =
        (Chain){.step = forward_step, .draw = forward_draw, .save = forward_save, .free = forward_free};
    session_open(&forward->session, problem, NULL);
    forward->prior = prior_handler(key, true);
    forward->recorder = recorder_open(&forward->session.world, &forward->prior.handler);
    return chain_if_ready(&forward->chain, trace_origin(&forward->session, &forward->origin, error));
}

Chain *forward_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error) {
    Chain *chain =
        forward_open(sampler->problem, (RandomKey){.seed = sampler->settings.seed, .chain = index}, error);
    if (!chain || !checkpoint)
        return chain;
    chain_load_counts(chain, sampler->problem->model.program, checkpoint);
    CURSOR_GET(checkpoint, CONTAINER_OF(chain, Forward, chain)->prior.key.draw);
    return chain_if_ready(chain, !checkpoint->overrun || fail_checkpoint(error));
}

static void warn_left_out(const Program *program, Warnings *warnings) {
    for (size_t index = 0; index < program->nodes.count; index++) {
        const Node *node = program->nodes.items[index];
        if (node->kind == NODE_FACTOR || node->kind == NODE_CONDITION) {
            Error warning;
            error_set(&warning, node->span,
                      "`factor` and `condition` count as likelihood, so the prior leaves them out");
            error_hint(&warning, "`prob run` takes them into account");
            VECTOR_PUSH(*warnings, warning);
            return;
        }
    }
}

bool problem_check_prior(const Problem *problem, uint64_t seed, Warnings *warnings, Error *error) {
    Chain *chain = forward_open(problem, (RandomKey){.seed = seed}, error);
    if (!chain)
        return false;
    const Session *session = &CONTAINER_OF(chain, Forward, chain)->session;
    Draw draw;
    bool sound = chain->step(chain, error) && chain->draw(chain, &draw, error);
    for (size_t run = 1; sound && run < MOST_CHECKING_RUNS && !session_all_used(session); run++)
        sound = chain->step(chain, error);
    sound = sound && session_check_used(session, error);
    warnings_append(warnings, &session->world.warnings);
    if (sound)
        warn_left_out(problem->model.program, warnings);
    chain->free(chain);
    return sound;
}
