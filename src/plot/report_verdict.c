/* Whether to believe a run, in plain words. */
#include "plot/report.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

void report_sentence(Buffer *page, const char *message) {
    size_t length = strlen(message);
    bool ended = !length || strchr(".?", message[length - 1]);
    /* A file's name keeps its case. */
    if (islower((unsigned char)*message) && strchr(" ,", message[strcspn(message, " ,./_:")]))
        buffer_format(page, "%c", toupper((unsigned char)*message++));
    for (const char *open = strchr(message, '`'); open && strchr(open + 1, '`');
         open = strchr(message, '`')) {
        const char *close = strchr(open + 1, '`');
        markup_escape(page, message, (size_t)(open - message));
        buffer_append_string(page, "<code>");
        markup_escape(page, open + 1, (size_t)(close - open - 1));
        buffer_append_string(page, "</code>");
        message = close + 1;
    }
    markup_text(page, message);
    buffer_append_string(page, ended ? "" : ".");
}

void report_tile(Buffer *page, const char *name, const char *format, ...) {
    char figure[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(figure, sizeof figure, format, arguments);
    va_end(arguments);
    buffer_format(page, "<div><dt>%s</dt><dd>%s</dd></div>", name, figure);
}

static void add_concern(Buffer *list, const char *message, const char *hint) {
    buffer_append_string(list, "<li>");
    report_sentence(list, message);
    buffer_append_string(list, "<span>");
    report_sentence(list, hint);
    buffer_append_string(list, "</span></li>\n");
}

static void add_concerns(Buffer *list, const Warnings *warnings) {
    for (size_t index = 0; index < warnings->count; index++)
        add_concern(list, warnings->items[index].message, warnings->items[index].hint);
}

static void add_tiles(Buffer *page, const Study *study) {
    const RunFacts *facts = study->facts;
    DrawKind draws = method_draws(facts->settings.method);
    double rhat = NAN;
    double ess = NAN;
    for (size_t index = 0; index < study->summary.variables.count; index++) {
        const Variable *variable = &study->summary.variables.items[index];
        if (variable->present >= SUMMARY_RARE) {
            rhat = fmax(rhat, variable->figures.rhat);
            ess = fmin(ess, fmin(variable->figures.ess_bulk, variable->figures.ess_tail));
        }
    }
    buffer_append_string(page, "<dl class=\"tiles\">");
    report_tile(page, "Quantities", "%zu", study->summary.variables.count);
    report_tile(page, "Draws", "%zu", facts->total_draws);
    if (!isnan(ess) && (draws == DRAWS_CHAINED || draws == DRAWS_WEIGHTED))
        report_tile(page, "Fewest effective draws", "%.0f", floor(ess));
    if (!isnan(rhat) && draws == DRAWS_CHAINED)
        report_tile(page, "Worst R-hat", "%.3f", rhat);
    if (facts->gradients && draws == DRAWS_CHAINED)
        report_tile(page, "Divergences", "%" PRIu64, facts->divergences);
    buffer_append_string(page, "</dl>\n");
}

static const char *what_holds(const RunFacts *facts) {
    static const char *const BY_DRAWS[] = {
        [DRAWS_CHAINED] =
            "The sampler settled, and gave enough independent draws for every mean and interval below.",
        [DRAWS_INDEPENDENT] =
            "The draws come straight from the posterior, so there is no sampler that could fail to settle.",
        [DRAWS_WEIGHTED] = "The draws are weighted, and the weights give no cause for concern.",
        [DRAWS_APPROXIMATE] = ("This method only approximates the posterior, and its intervals may be too "
                               "narrow. Confirm what matters with a full run."),
        [DRAWS_POINT] =
            "This is the single most probable point. It says nothing of uncertainty; a full run does.",
    };
    if (facts->kind == RUN_PRIOR)
        return "These draws show what the model expects before it has learnt from any data.";
    if (facts->kind == RUN_PREDICT)
        return "These draws are predicted from an earlier fit, and are as sound as that fit. Its own report "
               "tells.";
    return BY_DRAWS[method_draws(facts->settings.method)];
}

void report_verdict(Buffer *page, const Study *study, const Loo *loo) {
    const RunFacts *facts = study->facts;
    DrawKind draws = method_draws(facts->settings.method);
    Buffer concerns = {};
    add_concerns(&concerns, &study->summary.warnings);
    bool bad = concerns.length;
    for (size_t index = 0; index < facts->warnings.count; index++)
        add_concern(&concerns, facts->warnings.items[index], "");

    const char *tone = bad ? "bad" : "care";
    const char *headline = "The computation is sound";
    if (bad)
        headline = "Do not rely on these results yet";
    else if (facts->kind != RUN_FIT)
        headline = facts->kind == RUN_PRIOR ? "This is the prior, not a fit" : "This is a prediction";
    else if (draws == DRAWS_APPROXIMATE || draws == DRAWS_POINT)
        headline = "These results are approximate";
    else if (concerns.length)
        headline = "Read these results with care";
    else
        tone = "good";
    buffer_format(page, "<section class=\"verdict %s\"><h2>%s</h2>\n<p>%s", tone, headline,
                  bad ? "The checks on the computation found trouble, so the figures below may be wrong."
                      : what_holds(facts));
    if (concerns.length)
        buffer_format(page, "%s</p>\n<ul>%s</ul>\n", bad ? "" : " But note:", concerns.bytes);
    else
        buffer_format(page, "%s</p>\n",
                      study->posterior_data.count ? " Whether the model suits the data is another question: "
                                                    "see the <a href=\"#checks\">checks</a>."
                                                  : "");
    if (loo->high_count && !bad)
        buffer_format(page,
                      "<p>%zu of %zu observations sway%s the fit strongly: see <a "
                      "href=\"#loo\">cross-validation</a>.</p>\n",
                      loo->high_count, loo->rows.count, loo->high_count == 1 ? "s" : "");
    add_tiles(page, study);
    buffer_append_string(page, "</section>\n");
    buffer_free(&concerns);
}
