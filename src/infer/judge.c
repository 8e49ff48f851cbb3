#include "infer/judge.h"

#include "infer/method.h"

/* A run may be excluded before it gets to the site, or overflow. After this many, a site is left alone. */
enum { MOST_HEARINGS = 100 };

void judge_open(Judge *judge, const Problem *problem, Chain *chain) {
    *judge = (Judge){.chain = chain};
    session_open(&judge->session, problem, NULL);
}

bool judge_prepare(Judge *judge, Error *error) {
    if (judge->origin.world || trace_origin(&judge->session, &judge->origin, error))
        return true;
    walker_free(&judge->origin);
    return false;
}

void judge_close(Judge *judge) {
    trace_free(&judge->trace);
    walker_free(&judge->origin);
    session_close(&judge->session);
    free(judge->verdicts.items);
    free(judge->dockets.items);
}

static Docket *docket_of(Judge *judge, uint32_t site) {
    size_t index = site == UNKNOWN_SITE ? 0 : site + (size_t)1;
    VECTOR_EXTEND(judge->dockets, index + 1);
    return &judge->dockets.items[index];
}

bool judge_has_heard(Judge *judge, uint32_t site) {
    const Docket *docket = docket_of(judge, site);
    return docket->verdict || docket->hearings == MOST_HEARINGS;
}

bool judge_point(Judge *judge, uint32_t site, Chooser *chooser, Error *error) {
    Docket *docket = docket_of(judge, site);
    if (!judge_has_heard(judge, site)) {
        docket->hearings++;
        if (judge_prepare(judge, error) &&
            trace_run(&judge->trace, &judge->session, &judge->origin, chooser, error))
            return true;
        if (error->kind != ERROR_REJECTED)
            return false;
        VECTOR_PUSH(judge->verdicts, *error);
        docket->verdict = (uint32_t)judge->verdicts.count;
    }
    if (judge->counts && docket->verdict)
        chain_note_rejection(judge->chain, &judge->verdicts.items[docket->verdict - 1]);
    return true;
}
