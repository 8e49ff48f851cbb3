#include "plot/study.h"

#include "workflow/fit.h"
#include "workflow/weights.h"

#include <math.h>

/* The prior gets as many draws as walks over about PRIOR_SITES sites allow. */
enum { PRIOR_SITES = 1500000, FEWEST_PRIOR_DRAWS = 200, MOST_PRIOR_DRAWS = 4000, PRIOR_CHAINS = 4 };

enum { MOST_OF_A_FAMILY = 3 };

static const PlotKind KINDS[] = {
    {"posterior", describe_posteriors},
    {"trace", describe_traces},
    {"rank", describe_ranks},
    {"forest", describe_forests},
    {"pairs", describe_pairs},
    {"predictive", describe_posterior_checks},
    {"prior-predictive", describe_prior_checks},
    {"fan", describe_fans},
};

const PlotKind *plot_kind(size_t index) {
    return index < COUNT_OF(KINDS) ? &KINDS[index] : NULL;
}

bool study_open(Study *study, Project *project, Run *run, const StudyRequest *request, Error *error) {
    *study = (Study){.project = project, .run = run, .facts = run_facts(run), .request = *request};
    study->statistics = NEW(DrawStatistics, study->facts->total_draws);
    if (run_check_draws(study->facts, error) && run_statistics(run, study->statistics, error))
        study->picks = run_resample(run, error);
    return study->picks;
}

void study_close(Study *study) {
    run_close(study->prior);
    if (study->prior_store)
        store_close(study->prior_store);
    replicates_free(&study->posterior_data);
    replicates_free(&study->prior_data);
    survey_close(&study->survey);
    summary_free(&study->summary);
    free(study->statistics);
    free(study->picks);
}

bool study_summarize(Study *study, Error *error) {
    if (study->summarized)
        return true;
    summary_free(&study->summary);
    study->summarized = summary_read(&study->summary, study->run, &study->request.summary, error);
    return study->summarized;
}

bool study_survey(Study *study, Error *error) {
    if (study->surveyed)
        return true;
    survey_close(&study->survey);
    study->surveyed = survey_open(&study->survey, study->project, study->run, study->picks, error);
    return study->surveyed;
}

Run *study_prior(Study *study) {
    size_t draws = PRIOR_SITES / (study->survey.site_count + 1);
    if (study->prior_tried || study->survey.improper || draws < FEWEST_PRIOR_DRAWS)
        return study->prior;
    study->prior_tried = true;
    Problem problem = study->project->problem;
    problem.given = NULL;
    Fit fit = {.problem = &problem,
               .recipe = {.sources = problem.model.program->sources.items, .source_count = 1},
               .kind = RUN_PRIOR,
               .settings = {.method = METHOD_PRIOR,
                            .seed = study->facts->settings.seed,
                            .chains = PRIOR_CHAINS,
                            .draws = (draws < MOST_PRIOR_DRAWS ? draws : MOST_PRIOR_DRAWS) / PRIOR_CHAINS,
                            .thin = 1},
               .threads = study->request.summary.threads};
    Warnings warnings = {};
    Error undrawn;
    study->prior_store = store_open(NULL, STORE_WRITE, &undrawn);
    study->prior = study->prior_store ? fit_run(study->prior_store, &fit, &warnings, &undrawn) : NULL;
    free(warnings.items);
    return study->prior;
}

const char *study_subject(const Study *study) {
    static const char *const SUBJECTS[] = {
        [RUN_FIT] = "posterior", [RUN_PRIOR] = "prior", [RUN_PREDICT] = "prediction"};
    return SUBJECTS[study->facts->kind];
}

bool variable_varies(const Variable *variable) {
    return !variable->shares && !variable->figures.constant &&
           variable->figures.count > variable->figures.nonfinite;
}

size_t family_length(const Summary *summary, size_t first) {
    const Variable *variables = summary->variables.items;
    size_t end = first;
    while (end < summary->variables.count &&
           variables[end].quantity->family == variables[first].quantity->family)
        end++;
    return end - first;
}

typedef struct Candidate {
    const Variable *variable;
    double trouble;
    size_t turn; /* within its family */
    bool alone;
} Candidate;

static int by_position(const void *left, const void *right) {
    const Variable *variables[] = {((const Candidate *)left)->variable, ((const Candidate *)right)->variable};
    return (variables[0] > variables[1]) - (variables[0] < variables[1]);
}

static int by_trouble(const void *left, const void *right) {
    double troubles[] = {((const Candidate *)left)->trouble, ((const Candidate *)right)->trouble};
    return troubles[0] == troubles[1] ? by_position(left, right) : troubles[0] > troubles[1] ? -1 : 1;
}

static int by_turn(const void *left, const void *right) {
    const Candidate *first = left;
    const Candidate *second = right;
    if (first->turn != second->turn)
        return first->turn < second->turn ? -1 : 1;
    if (first->trouble == second->trouble && first->alone != second->alone)
        return first->alone ? -1 : 1;
    return by_trouble(left, right);
}

static size_t list_candidates(const Summary *summary, bool (*suits)(const Variable *),
                              Candidate *candidates) {
    size_t count = 0;
    for (size_t first = 0, length = 0; first < summary->variables.count; first += length) {
        length = family_length(summary, first);
        size_t start = count;
        for (size_t index = first; index < first + length; index++) {
            const Variable *variable = &summary->variables.items[index];
            bool troubled = summary->warnings.count && variable->figures.rhat > 1.01;
            if (!suits || suits(variable))
                candidates[count++] =
                    (Candidate){variable, troubled ? variable->figures.rhat : 0, 0, length == 1};
        }
        qsort(candidates + start, count - start, sizeof *candidates, by_trouble);
        for (size_t index = start; index < count; index++)
            candidates[index].turn = index - start;
    }
    return count;
}

bool study_choose(Study *study, bool (*suits)(const Variable *), size_t most, Chosen *chosen, Buffer *note,
                  Error *error) {
    if (!study_summarize(study, error))
        return false;
    Candidate *candidates = NEW(Candidate, study->summary.variables.count);
    size_t count = list_candidates(&study->summary, suits, candidates);
    most *= study->summary.selected ? STUDY_NAMED_FACTOR : 1;
    if (count > most) {
        qsort(candidates, count, sizeof *candidates, by_turn);
        while (!study->summary.selected && candidates[most - 1].turn >= MOST_OF_A_FAMILY)
            most--;
        plot_say(note, "These are %zu of %zu quantities; `prob plot --only NAME` shows others.", most, count);
        count = most;
    }
    qsort(candidates, count, sizeof *candidates, by_position);
    for (size_t index = 0; index < count; index++)
        VECTOR_PUSH(*chosen, candidates[index].variable);
    free(candidates);
    if (count)
        return true;
    if (!study->summary.variables.count)
        return error_set(error, NO_SPAN, "the model has no random choices and no `pure` value to plot");
    error_set(error, NO_SPAN, "this plot needs a quantity that varies from draw to draw");
    return error_hint(error, "the `posterior` plot shows constants and labels too");
}

bool study_column(Study *study, const Variable *variable, Column *column, Error *error) {
    return run_column(study->run, (size_t)(variable->quantity - run_quantities(study->run)), column, error);
}

bool study_sample(Study *study, const Variable *variable, Sample *sample, Error *error) {
    Column column;
    if (!study_column(study, variable, &column, error))
        return false;
    for (size_t draw = 0; draw < column.count; draw++)
        sample_add(sample, column.numbers[study->picks[draw]]);
    sample_settle(sample);
    return true;
}
