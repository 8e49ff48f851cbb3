/* Finding a problem's errors with the walker, before any chain runs. */
#include "infer/method.h"
#include "infer/recorder.h"
#include "infer/start.h"

void warnings_append(Warnings *warnings, const Warnings *more) {
    for (size_t index = 0; index < more->count; index++)
        VECTOR_PUSH(*warnings, more->items[index]);
}

bool problem_check_start(const Problem *problem, uint64_t seed, Warnings *warnings, Error *error) {
    Session session;
    session_open(&session, problem, NULL);
    Recorder recorder = recorder_open(&session.world, NULL);
    Walker origin;
    Trace trace = {};
    Draw draw;
    RandomKey key = {.seed = seed, .draw = START_DRAW};
    bool sound = trace_origin(&session, &origin, error) &&
                 start_search(&trace, &session, &origin, key, error) &&
                 recorder_record_trace(&recorder, &trace, &draw, error);
    /* An address may exist in only some runs. */
    for (key.update = 1; sound && key.update < MOST_CHECKING_RUNS && !session_all_used(&session);
         key.update++)
        sound = start_guess(&trace, &session, &origin, key, 0, error) || error->kind == ERROR_REJECTED;
    sound = sound && session_check_used(&session, error);
    warnings_append(warnings, &session.world.warnings);
    trace_free(&trace);
    walker_free(&origin);
    recorder_close(&recorder);
    session_close(&session);
    return sound;
}

bool problem_check(const Problem *problem, Warnings *warnings, Error *error) {
    return problem_check_start(problem, 0, warnings, error);
}
