#include "handlers/handlers.h"

#include <math.h>

bool site_log_prob(Algebra *algebra, const Site *site, Value value, Real *log_prob, Error *error) {
    if (site->distribution) {
        if (!distribution_log_prob(algebra, site->distribution, value, log_prob, error))
            return false;
    } else if (site->kind == SITE_CONDITION) {
        *log_prob = real_select(algebra, value_to_real(value), real_number(0), real_number(-INFINITY));
    } else {
        *log_prob = value_to_real(value);
    }
    bool endless = site->kind == SITE_FACTOR && log_prob->number == INFINITY;
    if (log_prob->symbol || !(endless || isnan(log_prob->number)))
        return true;
    error_set(error, NO_SPAN, "the log weight of `%s` is %s", address_brief(site->address).text,
              endless ? "inf" : "NaN");
    error_hint(error, endless ? "look for a division by zero or an overflow; -inf rules a run out"
                              : "look for 0 / 0, inf - inf, or the log or root of a negative number");
    bool random = site->kind == SITE_SAMPLE || value_deep_flags(value) ||
                  (site->distribution && value_deep_flags(site_distribution(site)));
    return error_mark(error, random ? ERROR_REJECTED : ERROR_FAULT);
}

static bool score_handle(Handler *self, const Site *site, Value *reply, Error *error) {
    Score *score = CONTAINER_OF(self, Score, handler);
    if (!score->next->handle(score->next, site, reply, error))
        return false;
    Value value = reply->type ? *reply : site->value;
    Real log_prob = {};
    if (!site_log_prob(NULL, site, value, &log_prob, error))
        return false;
    *(site->kind == SITE_SAMPLE    ? &score->log_prior
      : site->kind == SITE_OBSERVE ? &score->log_likelihood
                                   : &score->log_factors) += log_prob.number;
    if (score->listen)
        score->listen(score->context, site, value, log_prob.number);
    return true;
}

Score score_handler(Handler *next) {
    return (Score){.handler = {score_handle}, .next = next};
}

double score_log_joint(const Score *score) {
    return score->log_prior + score->log_likelihood + score->log_factors;
}
