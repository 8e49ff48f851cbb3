#include "handlers/handlers.h"

void session_open(Session *session, const Problem *problem, Algebra *algebra) {
    world_open(&session->world, &problem->model, algebra);
    session->forced = lookup_open(problem->forced, &session->world.addresses);
    session->given = lookup_open(problem->given, &session->world.addresses);
    session->observed = lookup_open(problem->observed, &session->world.addresses);
}

void session_close(Session *session) {
    lookup_close(&session->observed);
    lookup_close(&session->forced);
    lookup_close(&session->given);
    world_close(&session->world);
}

bool session_run(Session *session, Walker *walker, Handler *handler, Error *error) {
    Given given = given_handler(&session->given, handler);
    handler = session->given.choices ? &given.handler : handler;
    Substitute substitute = substitute_handler(&session->observed, handler);
    Do intervention = do_handler(&session->forced, session->observed.choices ? &substitute.handler : handler);
    return walker_run(walker, session->forced.choices ? &intervention.handler : intervention.next, error);
}

bool session_walk(Session *session, Handler *handler, Error *error) {
    Walker walker = walker_start(&session->world);
    bool walked = session_run(session, &walker, handler, error);
    walker_free(&walker);
    return walked;
}

bool session_check_used(const Session *session, Error *error) {
    return lookup_check_used(&session->forced, "--do", error) &&
           lookup_check_used(&session->given, "--given", error);
}

bool session_all_used(const Session *session) {
    return lookup_all_used(&session->forced) && lookup_all_used(&session->given);
}
