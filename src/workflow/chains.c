#include "workflow/chains.h"

static Chain *start_chain(const void *sampler, size_t index, Cursor *checkpoint, Error *error) {
    return sampler_chain(sampler, index, checkpoint, error);
}

static void free_sampler(void *sampler) {
    sampler_free(sampler);
}

bool chains_prepare(Chains *chains, const Problem *problem, Settings *settings, Warnings *warnings,
                    Error *error) {
    Sampler *sampler = sampler_prepare(problem, settings, warnings, error);
    if (sampler)
        *chains = (Chains){start_chain, free_sampler, sampler, sampler_reason(sampler),
                           .findings = *sampler_findings(sampler)};
    return sampler;
}
