#include "infer/findings.h"

#include <math.h>
#include <string.h>

void conclusion_warn(Conclusion *conclusion, const Error *warning) {
    for (size_t index = 0; index < conclusion->warning_count; index++)
        if (!strcmp(conclusion->warnings[index].message, warning->message))
            return;
    if (conclusion->warning_count < MOST_CHAIN_WARNINGS)
        conclusion->warnings[conclusion->warning_count++] = *warning;
}

/* Each chain's evidence is unbiased, so it is the evidences that are averaged, and not their logs. */
static void pool_evidence(const Conclusion *chains, size_t count, Conclusion *pooled) {
    const Conclusion *end = chains + count;
    double largest = -INFINITY;
    double known = 0;
    for (const Conclusion *chain = chains; chain < end; chain++) {
        known += chain->has_evidence;
        largest = chain->has_evidence ? fmax(largest, chain->log_evidence) : largest;
    }
    double total = 0;
    double squares = 0;
    double variance = 0;
    for (const Conclusion *chain = chains; chain < end; chain++) {
        double evidence = chain->has_evidence ? exp(chain->log_evidence - largest) : 0;
        total += evidence;
        squares += evidence * evidence;
        variance += chain->has_evidence ? pow(evidence * chain->log_evidence_error, 2) : 0;
    }
    if (known > 1)
        variance = fmax(variance, fmax(known * squares - total * total, 0) / (known - 1));
    pooled->has_evidence = known > 0;
    pooled->log_evidence = largest + log(total / known);
    pooled->log_evidence_error = sqrt(variance) / total;
}

Conclusion conclusion_pool(const Conclusion *chains, size_t count) {
    Conclusion pooled = {.pareto_k = NAN};
    pool_evidence(chains, count, &pooled);
    for (const Conclusion *chain = chains; chain < chains + count; chain++) {
        pooled.has_pareto_k |= chain->has_pareto_k;
        pooled.pareto_k = chain->has_pareto_k ? fmax(pooled.pareto_k, chain->pareto_k) : pooled.pareto_k;
        if (!*pooled.note)
            memcpy(pooled.note, chain->note, sizeof pooled.note);
        for (size_t index = 0; index < chain->warning_count; index++)
            conclusion_warn(&pooled, &chain->warnings[index]);
    }
    return pooled;
}

void findings_conclude(Findings *findings, const Conclusion *conclusion) {
    if (conclusion->has_evidence) {
        findings->has_evidence = true;
        findings->log_evidence = conclusion->log_evidence;
        findings->log_evidence_error = conclusion->log_evidence_error;
    }
    if (conclusion->has_pareto_k) {
        findings->has_pareto_k = true;
        findings->pareto_k = conclusion->pareto_k;
    }
    if (*conclusion->note)
        memcpy(findings->note, conclusion->note, sizeof findings->note);
}
