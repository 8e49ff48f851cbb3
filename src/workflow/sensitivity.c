#include "workflow/sensitivity.h"

#include "stats/checks.h"
#include "stats/psis.h"
#include "workflow/grid.h"
#include "workflow/json.h"
#include "workflow/summary.h"
#include "workflow/terms.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { PRIOR, LIKELIHOOD, PARTS };
enum { FEWEST_DRAWS = 100, ROWS_SHOWN = 30 };

static const double POWER = 1.01, THRESHOLD = 0.05, SLIGHT_PULL = 0.05;

static const char *const DIAGNOSES[] = {[DIAGNOSIS_SOUND] = "",
                                        [DIAGNOSIS_PRIOR_DOMINATES] = "set by the prior",
                                        [DIAGNOSIS_CONFLICT] = "prior fights the data"};

typedef struct Job {
    Strings priors;
    bool *matched; /* by name in `priors` */
    size_t *picks;
    size_t draws;
    double *densities[PARTS];
    double *weights[PARTS][2]; /* under the power and its inverse */
    size_t *order;
    double *numbers, *sorted, *sorted_weights;
    Arena arena;
} Job;

static bool is_scaled(const Job *job, const Site *site, bool *matched) {
    Strings priors = job->priors;
    bool scaled =
        !priors.count && site->node->kind == NODE_SAMPLE && !value_deep_flags(site_distribution(site));
    return terms_names_select(priors, site->address, matched) || scaled;
}

static void note_site(void *context, World *world, const Site *site) {
    (void)world;
    Job *job = context;
    if (site->kind == SITE_SAMPLE)
        is_scaled(job, site, job->matched);
}

static size_t part_of(void *context, const Site *site) {
    if (site->kind == SITE_SAMPLE)
        return is_scaled(context, site, NULL) ? PRIOR : NO_TERM;
    return site->kind == SITE_CONDITION ? NO_TERM : LIKELIHOOD;
}

static bool take(void *context, const double *terms, size_t draws, Error *error) {
    Job *job = context;
    for (size_t draw = 0; draw < draws; draw++, job->draws++)
        for (size_t part = 0; part < PARTS; part++, terms++) {
            if (isinf(*terms))
                return error_set(error, NO_SPAN, "a stored draw has a log density of %g", *terms);
            job->densities[part][job->draws] = isnan(*terms) ? 0 : *terms;
        }
    return true;
}

static bool check_request(const Job *job, size_t draws, Error *error) {
    for (size_t index = 0; index < job->priors.count; index++)
        if (!job->matched[index]) {
            error_set(error, NO_SPAN, "--prior names `%s`, but the model makes no such choice",
                      job->priors.items[index]);
            return error_hint(error, "give a name that follows `sample`");
        }
    if (draws >= FEWEST_DRAWS)
        return true;
    error_set(error, NO_SPAN, "the run has %zu draws, and sensitivity needs at least %d", draws,
              FEWEST_DRAWS);
    return error_hint(error, "`prob resume --draws N` adds more");
}

static void find_weights(Job *job, size_t part) {
    for (size_t side = 0; side < 2; side++) {
        double *weights = job->weights[part][side] = ARENA_NEW(&job->arena, double, job->draws);
        for (size_t draw = 0; draw < job->draws; draw++)
            weights[draw] = ((side ? 1 / POWER : POWER) - 1) * job->densities[part][draw];
        psis_smooth(weights, job->draws);
        stats_weights_from_logs(weights, job->draws);
    }
}

/* Over the `count` draws in `order`. Sets `*pull`. */
static double respond(Job *job, size_t part, size_t count, double *pull) {
    double distances = 0;
    double means[2];
    for (size_t side = 0; side < 2; side++) {
        for (size_t rank = 0; rank < count; rank++)
            job->sorted_weights[rank] = job->weights[part][side][job->order[rank]];
        distances += stats_weighting_distance(job->sorted, job->sorted_weights, count);
        means[side] = gsl_stats_wmean(job->sorted_weights, 1, job->sorted, 1, count);
    }
    double span = 2 * log2(POWER);
    *pull = (means[0] - means[1]) / gsl_stats_sd(job->sorted, 1, count) / span;
    return distances / span;
}

static void add_quantity(Sensitivity *sensitivity, Job *job, const char *name, const Column *column) {
    for (size_t draw = 0; draw < job->draws; draw++) {
        double number = column->numbers[job->picks[draw]];
        job->numbers[draw] = isfinite(number) ? number : INFINITY;
    }
    gsl_sort_index(job->order, job->numbers, 1, job->draws);
    size_t count = 0;
    for (; count < job->draws && isfinite(job->numbers[job->order[count]]); count++)
        job->sorted[count] = job->numbers[job->order[count]];
    if (count < FEWEST_DRAWS || job->sorted[0] == job->sorted[count - 1])
        return;
    Sensitive found = {.name = name};
    found.prior = respond(job, PRIOR, count, &found.prior_pull);
    found.likelihood = respond(job, LIKELIHOOD, count, &found.likelihood_pull);
    if (found.prior >= THRESHOLD)
        found.diagnosis = found.likelihood >= THRESHOLD ? DIAGNOSIS_CONFLICT : DIAGNOSIS_PRIOR_DOMINATES;
    VECTOR_PUSH(sensitivity->quantities, found);
}

static bool add_quantities(Sensitivity *sensitivity, Job *job, Run *run, const Summary *summary, bool named,
                           Error *error) {
    /* The threshold is made for continuous quantities. A rare truth moves far more, whatever the prior. */
    bool skips_truths = false;
    for (size_t index = 0; !named && index < summary->variables.count; index++)
        skips_truths |= summary->variables.items[index].types >> VALUE_REAL & 1;
    find_weights(job, PRIOR);
    find_weights(job, LIKELIHOOD);
    job->order = ARENA_NEW(&job->arena, size_t, job->draws);
    job->numbers = ARENA_NEW(&job->arena, double, job->draws);
    job->sorted = ARENA_NEW(&job->arena, double, job->draws);
    job->sorted_weights = ARENA_NEW(&job->arena, double, job->draws);
    for (size_t index = 0, position = 0;
         position < run_quantity_count(run) && index < summary->variables.count; position++) {
        const StoredQuantity *quantity = &run_quantities(run)[position];
        if (quantity != summary->variables.items[index].quantity)
            continue;
        Column column;
        if (!run_column(run, position, &column, error))
            return false;
        if (!skips_truths || !(column.types >> VALUE_BOOLEAN & 1))
            add_quantity(sensitivity, job, quantity->name, &column);
        index++;
    }
    return true;
}

bool sensitivity_compute(Sensitivity *sensitivity, Project *project, Run *run,
                         const SensitivityRequest *request, Error *error) {
    size_t draws = run_facts(run)->total_draws;
    Job job = {terms_split_names(&project->arena, request->priors), .picks = terms_pick_draws(run, error)};
    job.matched = ARENA_NEW(&job.arena, bool, job.priors.count);
    for (size_t part = 0; part < PARTS; part++)
        job.densities[part] = ARENA_NEW(&job.arena, double, draws);
    Summary summary = {};
    TermRequest terms = {PARTS, part_of, take, &job, .threads = request->threads};
    bool done =
        job.picks && terms_survey(project, run, job.picks[0], note_site, &job, error) &&
        check_request(&job, draws, error) &&
        summary_read(&summary, run,
                     &(SummaryRequest){.only = request->only, .hdi_mass = 0.5, .threads = request->threads},
                     error) &&
        terms_evaluate(project, run, job.picks, &terms, error) &&
        add_quantities(sensitivity, &job, run, &summary, request->only.count, error);
    terms_warn_of_fit(&sensitivity->warnings, &summary.warnings);
    summary_free(&summary);
    arena_free(&job.arena);
    free(job.picks);
    return done;
}

void sensitivity_free(Sensitivity *sensitivity) {
    free(sensitivity->quantities.items);
    free(sensitivity->warnings.items);
}

/* The one of this diagnosis that the prior moves most, or NULL. */
static const Sensitive *find_worst(const Sensitivity *sensitivity, Diagnosis diagnosis, size_t *count) {
    const Sensitive *worst = NULL;
    *count = 0;
    for (size_t index = 0; index < sensitivity->quantities.count; index++) {
        const Sensitive *quantity = &sensitivity->quantities.items[index];
        *count += quantity->diagnosis == diagnosis;
        if (quantity->diagnosis == diagnosis && (!worst || quantity->prior > worst->prior))
            worst = quantity;
    }
    return worst;
}

static void append_names(Buffer *text, const Sensitive *worst, size_t count) {
    buffer_format(text, "`%s`", worst->name);
    if (count > 1)
        buffer_format(text, " and %zu more", count - 1);
}

static Buffer verdict(const Sensitivity *sensitivity) {
    Buffer text = {};
    size_t count = 0;
    const Sensitive *worst = find_worst(sensitivity, DIAGNOSIS_CONFLICT, &count);
    if (worst) {
        buffer_append_string(&text, "The prior fights the data over ");
        append_names(&text, worst, count);
        if (fabs(worst->prior_pull) > SLIGHT_PULL && worst->prior_pull * worst->likelihood_pull < 0)
            buffer_format(&text, ": the data pull `%s` %s, and the prior holds it back", worst->name,
                          worst->likelihood_pull > 0 ? "up" : "down");
        buffer_append_string(
            &text, ". Check the prior's scale and the data's units, and widen the prior unless you mean it.");
    }
    worst = find_worst(sensitivity, DIAGNOSIS_PRIOR_DOMINATES, &count);
    if (worst) {
        buffer_format(&text, "%sThe data say little about ", text.length ? " " : "");
        append_names(&text, worst, count);
        buffer_append_string(&text, ", so the answer rests on the prior.");
    }
    if (!text.length)
        buffer_append_string(&text, sensitivity->quantities.count ? "No quantity is sensitive to the prior."
                                                                  : "The run has no number that varies.");
    return text;
}

void sensitivity_print(FILE *stream, const Sensitivity *sensitivity, size_t width) {
    static const GridColumn COLUMNS[] = {
        {"", ALIGN_LEFT, 0}, {"prior", ALIGN_POINT, 0}, {"likelihood", ALIGN_POINT, 0}, {"", ALIGN_LEFT, 0}};
    Grid grid = {.columns = COLUMNS, .column_count = COUNT_OF(COLUMNS)};
    size_t total = sensitivity->quantities.count;
    size_t shown = 0;
    for (int flagged = 1; flagged >= 0; flagged--)
        for (size_t index = 0; index < total && shown < ROWS_SHOWN; index++) {
            const Sensitive *quantity = &sensitivity->quantities.items[index];
            if ((quantity->diagnosis != DIAGNOSIS_SOUND) != flagged)
                continue;
            grid_cell(&grid, quantity->name);
            grid_figure(&grid, 3, quantity->prior);
            grid_figure(&grid, 3, quantity->likelihood);
            grid_cell(&grid, DIAGNOSES[quantity->diagnosis]);
            shown++;
        }
    grid_print(stream, &grid, width);
    if (shown < total)
        fprintf(stream, "and %zu more, which --only or --json shows\n", total - shown);
    grid_print_verdict(stream, verdict(sensitivity));
}

void sensitivity_json(Buffer *json, const Sensitivity *sensitivity) {
    static const char *const NAMES[] = {"sound", "prior", "conflict"};
    Buffer text = verdict(sensitivity);
    buffer_append_string(json, "{");
    json_text(json, "verdict", text.bytes);
    buffer_free(&text);
    json_figure(json, "threshold", THRESHOLD);
    json_warnings(json, (Strings){}, &sensitivity->warnings);
    json_open(json, "variables");
    for (size_t index = 0; index < sensitivity->quantities.count; index++) {
        const Sensitive *quantity = &sensitivity->quantities.items[index];
        json_open(json, quantity->name);
        json_figure(json, "prior", quantity->prior);
        json_figure(json, "likelihood", quantity->likelihood);
        json_text(json, "diagnosis", NAMES[quantity->diagnosis]);
        buffer_append_string(json, "}");
    }
    buffer_append_string(json, "}}");
}
