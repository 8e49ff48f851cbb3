/* One HTML page, with no script and nothing to fetch. */
#include "plot/report.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

/* Beyond this many log densities, cross-validation would take longer than all the rest. */
enum { MOST_LOO_DENSITIES = 50000000, FEW_PLOTS = 2 };

typedef struct Report {
    Study *study;
    Buffer contents, body;
    Loo loo;
} Report;

typedef struct Section {
    const char *id, *heading, *guide;
    Describe *describe[2];
    bool explains_absence;
    bool needs_chains;
} Section;

/* A forest of unrelated quantities would only repeat the summary. */
static bool describe_groups(Plots *plots, Study *study, Error *error) {
    for (size_t first = 0; first < study->summary.variables.count; first++)
        if (family_length(&study->summary, first) > 1)
            return describe_forests(plots, study, error);
    return true;
}

static const Section SECTIONS[] = {
    {"distributions", "Distributions",
     "What each quantity may be. Where a posterior is much narrower than its prior, the data has spoken; "
     "where it follows the prior, the data says little.",
     .describe = {describe_posteriors}},
    {"groups", "Side by side",
     "The elements of each family on one scale. Where intervals overlap a good deal, their order is "
     "uncertain.",
     .describe = {describe_groups}},
    {"fit", "Fit", "What the model expects along a predictor, and how widely it expects new data to scatter.",
     .describe = {describe_fans}},
    {"checks", "Predictive checks",
     "Data simulated from the posterior should look like the real data. Data from the prior should cover it, "
     "without being absurd.",
     .describe = {describe_posterior_checks, describe_prior_checks}, .explains_absence = true},
    {"pairs", "Pairs",
     "A narrow ridge means that the data cannot tell two parameters apart. Divergences that cluster show "
     "where the sampler struggles.",
     .describe = {describe_pairs}},
    {"traces", "Traces", "Chains that have settled overlap, and neither drift nor stick.",
     .describe = {describe_traces}, .needs_chains = true},
    {"ranks", "Ranks", "Chains that agree each hold a fair share of the low, middle and high draws.",
     .describe = {describe_ranks}, .needs_chains = true},
};

static void open_section(Report *report, const char *id, const char *heading, const char *guide) {
    buffer_format(&report->contents, "<a href=\"#%s\">%s</a>", id, heading);
    buffer_format(&report->body, "<section id=\"%s\"><h2>%s</h2>\n", id, heading);
    if (guide)
        buffer_format(&report->body, "<p>%s</p>\n", guide);
}

static void add_paragraph(Buffer *page, const char *message) {
    buffer_append_string(page, "<p>");
    report_sentence(page, message);
    buffer_append_string(page, "</p>\n");
}

void report_figure(Buffer *page, const Plot *plot) {
    buffer_append_string(page, "<figure>");
    plot_svg(page, plot);
    buffer_append_string(page, "</figure>\n");
}

/* A plot that this run cannot have is left out. A store that cannot be read has already failed the summary.
 */
static bool add_plots(Report *report, const Section *section, Error *error) {
    Study *study = report->study;
    if (section->needs_chains &&
        (study->facts->kind != RUN_FIT || method_draws(study->facts->settings.method) != DRAWS_CHAINED))
        return true;
    Plots plots = {};
    Buffer absences = {};
    for (size_t index = 0; index < COUNT_OF(section->describe) && section->describe[index]; index++)
        if (!section->describe[index](&plots, study, error) && section->explains_absence &&
            study->facts->kind == RUN_FIT && study->survey.outcomes.count)
            add_paragraph(&absences, error->message);
    if (plots.plots.count || absences.length) {
        open_section(report, section->id, section->heading, section->guide);
        buffer_format(&report->body, "<div class=\"plots%s\">\n",
                      plots.plots.count <= FEW_PLOTS ? " few" : "");
        for (size_t index = 0; index < plots.plots.count; index++)
            report_figure(&report->body, &plots.plots.items[index]);
        buffer_format(&report->body, "</div>\n%s", buffer_string(&absences));
        if (plots.note.length)
            add_paragraph(&report->body, plots.note.bytes);
        buffer_append_string(&report->body, "</section>\n");
    }
    plots_free(&plots);
    buffer_free(&absences);
    return model_goes_on(&study->project->problem.model, error);
}

/* Lines that are all comment are greyed. */
static void add_source(Buffer *page, const Source *source) {
    buffer_append_string(page, "<pre><code>");
    for (const char *line = source->text; *line;) {
        size_t length = strcspn(line, "\n");
        bool comment = line[strspn(line, " \t")] == '#';
        length += line[length] != '\0';
        buffer_append_string(page, comment ? "<i>" : "");
        markup_escape(page, line, length);
        buffer_append_string(page, comment ? "</i>" : "");
        line += length;
    }
    buffer_append_string(page, "</code></pre>\n");
}

static void add_interventions(Buffer *page, const char *lead, Strings assignments) {
    for (size_t index = 0; index < assignments.count; index++) {
        buffer_format(page, "<p>%s <code>", lead);
        markup_text(page, assignments.items[index]);
        buffer_append_string(page, "</code>.</p>\n");
    }
}

static bool add_model(Report *report, Error *error) {
    Buffer *page = &report->body;
    Recipe recipe;
    if (!run_recipe(report->study->run, NULL, &recipe, error))
        return false;
    open_section(report, "model", "Model", NULL);
    add_source(page, recipe.sources[0]);
    for (size_t index = 1; index < recipe.source_count; index++) {
        buffer_append_string(page, "<details><summary>");
        markup_text(page, recipe.sources[index]->name);
        buffer_append_string(page, "</summary>");
        add_source(page, recipe.sources[index]);
        buffer_append_string(page, "</details>\n");
    }
    add_interventions(page, "Forced:", recipe.forced);
    add_interventions(page, "Given:", recipe.given);
    const RunFacts *facts = report->study->facts;
    if (facts->reason && *facts->reason) {
        buffer_format(page, "<p><b>Method: %s.</b> ", method_name(facts->settings.method));
        report_sentence(page, facts->reason);
        buffer_append_string(page, "</p>\n");
    }
    buffer_append_string(page, "</section>\n");
    return true;
}

static void add_summary(Report *report) {
    const Summary *summary = &report->study->summary;
    if (!summary->variables.count)
        return;
    open_section(report, "summary", "Summary",
                 "The HDI is the narrowest interval that holds a quantity with the stated probability. "
                 "Figures are rounded to what the draws can tell.");
    report_summary(&report->body, summary);
    buffer_append_string(&report->body, "</section>\n");
}

static bool add_loo(Report *report, Error *error) {
    Study *study = report->study;
    size_t observed = study->survey.observations.count;
    if (study->facts->kind != RUN_FIT || !observed || study->facts->total_draws < 2)
        return true;
    open_section(report, "loo", "Cross-validation",
                 "How well the model predicts each observation when that one is left out (PSIS-LOO). The "
                 "score means little alone; among models of the same data, higher is better.");
    LooRequest request = {.threads = study->request.summary.threads};
    if (observed * study->facts->total_draws > MOST_LOO_DENSITIES)
        add_paragraph(&report->body, "with this much data it takes a while, so it is left to `prob loo`");
    else if (loo_compute(&report->loo, study->project, study->run, &request, error))
        report_loo(&report->body, &report->loo);
    else
        add_paragraph(&report->body, error->message);
    buffer_append_string(&report->body, "</section>\n");
    return model_goes_on(&study->project->problem.model, error);
}

/* The folders of the model's path are the author's own business. */
static void add_head(Buffer *page, const RunFacts *facts) {
    const char *slash = strrchr(facts->model, '/');
    Buffer name = {};
    markup_text(&name, slash ? slash + 1 : facts->model);
    char day[32] = "";
    struct tm parts;
    if (gmtime_r(&(time_t){facts->started}, &parts))
        strftime(day, sizeof day, "%Y-%m-%d %H:%M UTC", &parts);
    buffer_format(page,
                  "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
                  "'unsafe-inline'\">\n"
                  "<title>%s</title>\n<style>\n%s</style></head>\n<body><header><h1>%s</h1>\n",
                  buffer_string(&name), REPORT_STYLE, buffer_string(&name));
    buffer_format(page, "<p>Run %" PRId64 " · %s · method %s · %zu chain%s · seed %" PRIu64 "</p></header>\n",
                  facts->number, day, method_name(facts->settings.method), facts->settings.chains,
                  facts->settings.chains == 1 ? "" : "s", facts->settings.seed);
    buffer_free(&name);
}

bool report_write(Buffer *page, Study *study, Error *error) {
    Report report = {.study = study};
    bool written = study_summarize(study, error) && add_model(&report, error);
    if (written)
        add_summary(&report);
    for (size_t index = 0; written && index < COUNT_OF(SECTIONS); index++)
        written = add_plots(&report, &SECTIONS[index], error);
    written = written && add_loo(&report, error);
    if (written) {
        add_head(page, study->facts);
        report_verdict(page, study, &report.loo);
        buffer_format(page, "<nav>%s</nav>\n%s<footer>Sampled with Prob ", report.contents.bytes,
                      report.body.bytes);
        markup_text(page, study->facts->version);
        buffer_append_string(page, ".</footer></body></html>\n");
    }
    loo_free(&report.loo);
    buffer_free(&report.contents);
    buffer_free(&report.body);
    return written;
}
