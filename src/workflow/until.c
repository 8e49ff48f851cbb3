#include "workflow/until.h"

#include "workflow/summary.h"

#include <inttypes.h>
#include <math.h>

enum {
    FIRST_LOOK = 100, /* a shorter chain's ESS is not to be believed */
    USUAL_CAP = 100000,
};

static size_t cap_of(const RunFacts *facts) {
    size_t cap = facts->until_ess > USUAL_CAP ? facts->until_ess : USUAL_CAP;
    size_t limit = INT32_MAX / facts->settings.chains;
    return cap < limit ? cap : limit;
}

/* NULL if none falls short. A constant has no ESS, and so never does. */
static const Variable *furthest_short(const Summary *summary, double *least) {
    const Variable *worst = NULL;
    *least = (double)summary->facts->until_ess;
    for (size_t index = 0; index < summary->variables.count; index++) {
        const Variable *variable = &summary->variables.items[index];
        double ess = fmin(variable->figures.ess_bulk, variable->figures.ess_tail);
        if (variable->present >= SUMMARY_RARE && ess < *least) {
            worst = variable;
            *least = ess;
        }
    }
    return worst;
}

static void warn_of_cap(const RunFacts *facts, const Variable *worst, double ess, Warnings *warnings) {
    Error warning;
    error_set(&warning, NO_SPAN,
              "--until-ess %" PRIu64 " was not reached within its cap of %zu draws a chain: `%s` has %.0f",
              facts->until_ess, cap_of(facts), worst->quantity->name, floor(ess));
    error_hint(&warning,
               "`prob resume` with a higher --draws goes further; a new run with --thin needs less room");
    VECTOR_PUSH(*warnings, warning);
}

bool until_next_length(Run *run, size_t threads, size_t *draws, Warnings *warnings, Error *error) {
    const RunFacts *facts = run_facts(run);
    *draws = facts->settings.draws;
    if (*draws < FIRST_LOOK) {
        *draws = FIRST_LOOK;
        return true;
    }
    Summary summary = {};
    bool read = summary_read(&summary, run, &(SummaryRequest){.hdi_mass = 0.5, .threads = threads}, error);
    double ess = 0;
    const Variable *worst = read ? furthest_short(&summary, &ess) : NULL;
    size_t longer = *draws + *draws / 2;
    size_t cap = cap_of(facts);
    if (worst && *draws >= cap)
        warn_of_cap(facts, worst, ess, warnings);
    else if (worst)
        *draws = longer < cap ? longer : cap;
    summary_free(&summary);
    return read;
}
