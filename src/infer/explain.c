#include "infer/explain.h"

#include "infer/explain_census.h"
#include "infer/method.h"
#include "infer/staged.h"

#include <math.h>
#include <stdarg.h>

enum { CENSUS_RUNS = 40, BY_CONDITIONAL = TREAT_FORWARD + 1, TREATMENTS };

typedef struct Wording {
    const char *kind, *text;
} Wording;

static const Wording SITES[SITE_KINDS] = {
    [SITE_SAMPLE] = {"choices", "choice"},
    [SITE_OBSERVE] = {"observations", "observation"},
    [SITE_FACTOR] = {"factors", "factor"},
    [SITE_CONDITION] = {"conditions", "condition"},
};

static const Wording TREATED[TREATMENTS] = {
    [TREAT_BY_NUTS] = {"gradient", "moved along the gradient"},
    [TREAT_BY_STEPS] = {"stepped", "updated one at a time, on the Markov blanket"},
    [TREAT_BY_SUMMING] = {"summed", "summed out, then drawn back from the exact conditional"},
    [TREAT_BY_CONJUGACY] = {"conjugate", "conjugate, so drawn from a closed form"},
    [TREAT_FORWARD] = {"forward", "drawn forward, as nothing observed depends on it"},
    [BY_CONDITIONAL] = {"conjugate",
                        "conjugate given the other choices, so drawn from the exact conditional"},
};

static const Wording REWRITTEN[REWRITE_COUNT] = {
    [REWRITE_MERGED] = {"merged", "merged with equal ones"},
    [REWRITE_COLLAPSED] = {"collapsed", "of affine chains collapsed into linear maps"},
    [REWRITE_REDUCED] = {"reduced", "reduced to sufficient statistics"},
    [REWRITE_SCANNED] = {"scanned", "of a linear recurrence, run as a scan"},
    [REWRITE_VECTORISED] = {"vectorised", "run in vectors"},
    [REWRITE_TAPED] = {"unvectorised", "of a recurrence left unvectorised, on the scalar tape"},
};

__attribute__((format(printf, 5, 6))) static void
remark(Explanation *explanation, Span span, const char *kind, size_t count, const char *format, ...) {
    char text[sizeof(Error){}.message * 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    VECTOR_PUSH(explanation->remarks, (Remark){span, kind, count, arena_string(&explanation->arena, text)});
}

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

static void describe_sites(Explanation *explanation, const Node *node, SiteKind kind,
                           const Headcount *count) {
    Buffer text = {};
    if (count->fewest != count->most)
        buffer_format(&text, "%zu to ", count->fewest);
    buffer_format(&text, "%zu ", count->most);
    if (kind == SITE_SAMPLE)
        buffer_append_string(&text, count->discrete ? "discrete " : "continuous ");
    buffer_format(&text, "%s%s", SITES[kind].text, plural(count->most));
    if (*count->distribution)
        buffer_format(&text, " from %s%s", count->distribution, count->mixed ? " and others" : "");
    if (kind == SITE_SAMPLE && node->kind == NODE_OBSERVE)
        buffer_append_string(&text, ", in place of missing data");
    remark(explanation, node->span, SITES[kind].kind, count->most, "%s", buffer_string(&text));
    buffer_free(&text);
}

static void describe_contents(Explanation *explanation, const Sampler *sampler) {
    const Program *program = sampler->problem->model.program;
    bool is_fixed = sampler->recording && !sampler->recording->has_split;
    Census census = census_take(sampler->problem, is_fixed ? 1 : CENSUS_RUNS);
    explanation->choices = census.most[SITE_SAMPLE];
    explanation->observations = census.most[SITE_OBSERVE];
    explanation->varies = census.varies;
    for (size_t index = 0; index < program->nodes.count * SITE_KINDS; index++)
        if (census.counts[index].most)
            describe_sites(explanation, program->nodes.items[index / SITE_KINDS],
                           (SiteKind)(index % SITE_KINDS), &census.counts[index]);
    free(census.counts);
}

/* What became of one statement's choices. */
typedef struct Fate {
    size_t treated[TREATMENTS], pulled;
    Value posterior; /* of a conjugate one */
} Fate;

static void describe_fate(Explanation *explanation, Span span, const Fate *fate) {
    size_t total = 0;
    for (size_t treatment = 0; treatment < TREATMENTS; treatment++)
        total += fate->treated[treatment];
    for (size_t treatment = 0; treatment < TREATMENTS; treatment++) {
        size_t count = fate->treated[treatment];
        Buffer text = {};
        if (count < total)
            buffer_format(&text, "%zu of them ", count);
        buffer_append_string(&text, TREATED[treatment].text);
        if (treatment == TREAT_BY_CONJUGACY && count == 1) {
            buffer_append_string(&text, ": ");
            distribution_format(&text, fate->posterior.distribution);
        }
        if (count)
            remark(explanation, span, TREATED[treatment].kind, count, "%s", buffer_string(&text));
        buffer_free(&text);
    }
    if (fate->pulled)
        remark(explanation, span, "recentred", fate->pulled, "%zu coordinate%s recentred, to avoid a funnel",
               fate->pulled, plural(fate->pulled));
}

/* A recording without a network has only choices that gradients move. */
static void describe_fates(Explanation *explanation, const Staged *staged, const Program *program) {
    const Network *network = staged->recording->network;
    const Centring *centring = &staged->recording->centring;
    Fate *fates = NEW(Fate, program->nodes.count);
    for (size_t index = 0; network && index < network->variables.count; index++) {
        const Variable *variable = &network->variables.items[index];
        fates[variable->node->id].treated[variable->is_conjugate ? BY_CONDITIONAL : variable->treatment]++;
        if (variable->treatment == TREAT_BY_CONJUGACY)
            fates[variable->node->id].posterior = staged->posteriors[index];
    }
    for (size_t index = 0; centring->pulls && index < centring->candidates.count; index++) {
        const Candidate *candidate = &centring->candidates.items[index];
        const Pull *pull = &centring->pulls[candidate->coordinate];
        fates[candidate->site].pulled += pull->applies && isfinite(pull->precision);
    }
    for (size_t index = 0, count = explanation->remarks.count; !network && index < count; index++) {
        Remark sites = explanation->remarks.items[index];
        if (sites.kind == SITES[SITE_SAMPLE].kind)
            describe_fate(explanation, sites.span, &(Fate){.treated[TREAT_BY_NUTS] = sites.count});
    }
    for (size_t site = 0; site < program->nodes.count; site++)
        describe_fate(explanation, program->nodes.items[site]->span, &fates[site]);
    free(fates);
}

static bool share_a_line(Span first, Span second) {
    return first.source == second.source && span_position(first).line == span_position(second).line;
}

/* A line has many sites, one for each operation, so their rows are added up. */
static void describe_rewrites(Explanation *explanation, const Ledger *ledger, const Program *program,
                              Rewrite rewrite) {
    VECTOR(Remark) lines = {};
    for (size_t site = 0; site < ledger->count && site < program->nodes.count; site++) {
        Span span = program->nodes.items[site]->span;
        size_t rows = ledger->items[site].rows[rewrite], line = lines.count;
        if (!rows || !span.source)
            continue;
        if (!line || !share_a_line(lines.items[line - 1].span, span))
            VECTOR_PUSH(lines, (Remark){.span = span});
        lines.items[lines.count - 1].count += rows;
    }
    for (const Remark *line = lines.items; line < lines.items + lines.count; line++)
        remark(explanation, line->span, REWRITTEN[rewrite].kind, line->count, "%zu %s%s %s", line->count,
               rewrite == REWRITE_REDUCED ? "row" : "operation", plural(line->count),
               REWRITTEN[rewrite].text);
    free(lines.items);
}

static void describe_staging(Explanation *explanation, const Sampler *sampler) {
    const Program *program = sampler->problem->model.program;
    const Staged *staged = sampler->enumeration || sampler->staging ? NULL : sampler->staged;
    if (!sampler->recording && sampler->refusal.kind == ERROR_UNSTAGEABLE && sampler->refusal.span.source)
        remark(explanation, sampler->refusal.span, "unstaged", 1,
               "this keeps the model from being staged: %s", sampler->refusal.message);
    if (sampler->recording && sampler->recording->wall)
        remark(explanation, sampler->recording->wall->span, "wall", 1,
               "this puts a wall in the density, which gradients cannot see");
    explanation->engine =
        sampler->enumeration ? "The program is run once for each combination of its choices."
        : staged || sampler->staging
            ? "The model is staged: what depends only on data and constants is folded, and so computed once."
            : "The program is run statement by statement, with nothing folded or vectorised.";
    if (!staged)
        return;
    explanation->dimension = staged->dimension;
    describe_fates(explanation, staged, program);
    for (Rewrite rewrite = 0; staged->plan && rewrite < REWRITE_COUNT; rewrite++)
        describe_rewrites(explanation, plan_ledger(staged->plan), program, rewrite);
}

static void take_reason(Explanation *explanation, const Sampler *automatic) {
    explanation->automatic = automatic->settings.method;
    explanation->reason = arena_string(&explanation->arena, automatic->reason);
}

bool problem_explain(const Problem *problem, Settings settings, Explanation *explanation, Warnings *warnings,
                     Error *error) {
    Sampler *sampler = sampler_plan(problem, settings, warnings, error);
    if (!sampler)
        return false;
    explanation->method = sampler->settings.method;
    take_reason(explanation, sampler);
    describe_contents(explanation, sampler);
    describe_staging(explanation, sampler);
    sampler_free(sampler);
    if (settings.method == METHOD_AUTO)
        return model_goes_on(&problem->model, error);
    Warnings repeated = {};
    settings.method = METHOD_AUTO;
    sampler = sampler_plan(problem, settings, &repeated, error);
    bool planned = sampler;
    if (planned)
        take_reason(explanation, sampler);
    sampler_free(sampler);
    free(repeated.items);
    return planned;
}

void explanation_free(Explanation *explanation) {
    free(explanation->remarks.items);
    arena_free(&explanation->arena);
}
