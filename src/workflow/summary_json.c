#include "workflow/json.h"
#include "workflow/summary.h"

#include <float.h>
#include <math.h>

static void append_interval(Buffer *json, const char *before, double low, double high) {
    buffer_format(json, "%s[", before);
    json_append_real(json, low);
    buffer_append_string(json, ", ");
    json_append_real(json, high);
    buffer_append_string(json, "]");
}

static void append_hdi(Buffer *json, const ColumnSummary *figures) {
    if (isnan(figures->hdi_low)) {
        json_figure(json, "hdi", NAN);
        json_figure(json, "hdi_intervals", NAN);
        return;
    }
    json_key(json, "hdi");
    Buffer whole = {};
    append_interval(&whole, "", figures->hdi_low, figures->hdi_high);
    buffer_append_string(json, whole.bytes);
    json_key(json, "hdi_intervals");
    if (!figures->interval_count)
        buffer_format(json, "[%s", whole.bytes);
    buffer_free(&whole);
    for (size_t index = 0; index < figures->interval_count; index++)
        append_interval(json, index ? ", " : "[", figures->intervals[index].low,
                        figures->intervals[index].high);
    buffer_append_string(json, "]");
}

static void append_quantiles(Buffer *json, const Variable *variable, Fractions levels) {
    json_open(json, "quantiles");
    for (size_t index = 0; index < levels.count; index++) {
        Buffer level = {};
        buffer_append_real(&level, levels.items[index]);
        json_figure(json, level.bytes, variable->quantiles ? variable->quantiles[index] : NAN);
        buffer_free(&level);
    }
    buffer_append_string(json, "}");
}

static void append_variable(Buffer *json, const Variable *variable, Fractions levels) {
    const ColumnSummary *figures = &variable->figures;
    json_open(json, variable->quantity->name);
    json_figure(json, "mean", figures->mean);
    json_figure(json, "sd", figures->sd);
    json_figure(json, "median", figures->median);
    json_figure(json, "mode", figures->mode);
    append_hdi(json, figures);
    if (levels.count)
        append_quantiles(json, variable, levels);
    json_figure(json, "mcse", figures->mcse);
    json_figure(json, "ess_bulk", figures->ess_bulk);
    json_figure(json, "ess_tail", figures->ess_tail);
    json_figure(json, "r_hat", figures->rhat);
    json_figure(json, "present", variable->present);
    Phrase posterior = variable_posterior(variable, DBL_DIG);
    if (*posterior.text)
        json_text(json, "posterior", posterior.text);
    if (variable->form) {
        json_key(json, "exact");
        json_append_value(json, value_boolean(true));
    }
    if (variable->shares) {
        json_open(json, "shares");
        for (size_t index = 0; index < variable->share_count; index++)
            json_figure(json, variable->shares[index].label, variable->shares[index].share);
        buffer_append_string(json, "}");
    }
    buffer_append_string(json, "}");
}

void summary_json(Buffer *json, const Summary *summary) {
    const RunFacts *facts = summary->facts;
    buffer_append_string(json, "{");
    json_text(json, "method", method_name(facts->settings.method));
    json_text(json, "reason", facts->reason);
    json_count(json, "run", (uint64_t)facts->number);
    json_count(json, "seed", facts->settings.seed);
    json_count(json, "chains", facts->settings.chains);
    json_count(json, "draws", facts->settings.draws);
    json_count(json, "warmup", facts->settings.warmup);
    json_count(json, "thin", facts->settings.thin);
    json_count(json, "total_draws", facts->total_draws);
    json_key(json, "complete");
    json_append_value(json, value_boolean(facts->complete));
    json_count(json, "divergences", facts->divergences);
    json_count(json, "gradients", facts->gradients);
    const Findings *findings = &facts->findings;
    json_count(json, "particles", facts->settings.particles);
    json_figure(json, "log_evidence", findings->has_evidence ? findings->log_evidence : NAN);
    json_figure(json, "log_evidence_error", findings->has_evidence ? findings->log_evidence_error : NAN);
    json_figure(json, "pareto_k", findings->has_pareto_k ? findings->pareto_k : NAN);
    json_figure(json, "weights_ess", summary->draws == DRAWS_WEIGHTED ? summary->weights_ess : NAN);
    json_text(json, "note", findings->note);
    json_figure(json, "seconds", facts->seconds);
    json_figure(json, "hdi_mass", summary->hdi_mass);
    json_warnings(json, facts->warnings, &summary->warnings);
    json_open(json, "variables");
    for (size_t index = 0; index < summary->variables.count; index++)
        append_variable(json, &summary->variables.items[index], summary->levels);
    buffer_append_string(json, "}}");
}
