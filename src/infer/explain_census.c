#include "infer/explain_census.h"

#include "infer/method.h"
#include "infer/start.h"

#include <string.h>

enum { ENOUGH_SITES = 100000 };

/* Answers with a trace's choices, in order. */
typedef struct Counter {
    Handler handler;
    Census *census;
    Trace trace;
    size_t next_choice, runs, sites;
} Counter;

static void note_site(Counter *counter, const Site *site) {
    Headcount *count = &counter->census->counts[site->node->id * SITE_KINDS + site->kind];
    const char *kind =
        site->distribution ? distribution_kind_name(distribution_kind_of(site->distribution)) : "";
    if (!count->distribution) {
        count->distribution = kind;
        count->discrete = site->distribution && distribution_event(site->distribution).discrete;
    }
    count->mixed |= strcmp(kind, count->distribution) != 0;
    count->now++;
    counter->sites++;
}

static bool count_site(Handler *self, const Site *site, Value *reply, Error *error) {
    Counter *counter = CONTAINER_OF(self, Counter, handler);
    note_site(counter, site);
    if (site->kind != SITE_SAMPLE)
        return true;
    if (counter->next_choice == counter->trace.choices.count)
        return error_set(error, NO_SPAN, "the run has more choices than its trace");
    *reply = value_retain(counter->trace.choices.items[counter->next_choice++].value);
    return true;
}

static void close_run(Counter *counter, size_t statements, bool finished) {
    Census *census = counter->census;
    size_t totals[SITE_KINDS] = {};
    for (size_t index = 0; index < statements * SITE_KINDS; index++) {
        Headcount *count = &census->counts[index];
        totals[index % SITE_KINDS] += count->now;
        if (finished) {
            count->fewest = counter->runs && count->fewest < count->now ? count->fewest : count->now;
            count->most = count->most > count->now ? count->most : count->now;
            census->varies |= count->fewest != count->most;
        }
        count->now = 0;
    }
    for (size_t kind = 0; finished && kind < SITE_KINDS; kind++)
        census->most[kind] = census->most[kind] > totals[kind] ? census->most[kind] : totals[kind];
    counter->runs += finished;
}

Census census_take(const Problem *problem, size_t most_runs) {
    size_t statements = problem->model.program->nodes.count;
    Census census = {.counts = NEW(Headcount, statements * SITE_KINDS)};
    Counter counter = {.handler = {count_site}, .census = &census};
    Session session;
    session_open(&session, problem, NULL);
    Walker origin;
    Error ignored;
    bool sound = trace_origin(&session, &origin, &ignored);
    for (size_t run = 0; sound && run < most_runs && counter.sites < ENOUGH_SITES; run++) {
        RandomKey key = {.chain = run, .draw = START_DRAW};
        sound = start_search(&counter.trace, &session, &origin, key, &ignored);
        Walker walker = walker_start(&session.world);
        counter.next_choice = 0;
        close_run(&counter, statements, session_run(&session, &walker, &counter.handler, &ignored));
        walker_free(&walker);
    }
    trace_free(&counter.trace);
    walker_free(&origin);
    session_close(&session);
    return census;
}
