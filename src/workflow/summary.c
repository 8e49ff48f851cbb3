#include "workflow/summary.h"

#include "workflow/weights.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

enum {
    DRAWS_FOR_A_THREAD = 40000, /* fewer are summarised before a thread would have paid for itself */
    LABELS_DIAGNOSED = 4,
};

/* Threads take turns to read the next column from the store, and summarise it on their own. */
typedef struct Job {
    Summary *summary;
    Run *run;
    double *weights; /* by draw; NULL if they have none */
    double total_weight;
    bool has_weightless;
    Interner forms;       /* their names, in their order */
    pthread_mutex_t lock; /* over the run and all that follows */
    size_t next;
    bool failed;
    Error *error;
} Job;

typedef struct Desk {
    const Summary *summary;
    StatsWorkspace *workspace;
    Series *chains;        /* they point into `numbers` */
    double *numbers;       /* the draws in which the quantity exists */
    Value *labels;         /* likewise, if any is text */
    const double *weights; /* likewise, if the draws have any: the job's, or else `some_weights` */
    double *some_weights;
    size_t count;
} Desk;

static bool has_text(const Variable *variable) {
    return variable->types & 1U << VALUE_TEXT;
}

static void copy_every_draw(const Job *job, Desk *desk, const Column *column) {
    const RunFacts *facts = desk->summary->facts;
    memcpy(desk->numbers, column->numbers, column->count * sizeof *desk->numbers);
    desk->weights = job->weights;
    for (size_t chain = 0; chain < facts->settings.chains; desk->count += facts->chain_draws[chain++])
        desk->chains[chain] = (Series){desk->numbers + desk->count, facts->chain_draws[chain]};
}

static void copy_column(const Job *job, Desk *desk, const Column *column, Variable *variable) {
    const RunFacts *facts = desk->summary->facts;
    variable->types = column->types & ~(1U << VALUE_NONE);
    variable->present = column->count ? (double)column->present / (double)column->count : 0;
    if (has_text(variable) && !desk->labels)
        desk->labels = NEW(Value, facts->total_draws);
    desk->count = 0;
    if (column->present == column->count && !has_text(variable) && !job->has_weightless) {
        copy_every_draw(job, desk, column);
        return;
    }
    desk->weights = desk->some_weights;
    double weight = 0;
    for (size_t chain = 0, draw = 0; chain < facts->settings.chains; chain++) {
        size_t first = desk->count;
        for (size_t end = draw + facts->chain_draws[chain]; draw < end; draw++) {
            if (column->values && column->values[draw].type == VALUE_NONE)
                continue;
            if (job->weights && !(job->weights[draw] > 0))
                continue;
            if (job->weights && desk->some_weights)
                weight += desk->some_weights[desk->count] = job->weights[draw];
            if (has_text(variable) && column->values)
                desk->labels[desk->count] = column->values[draw];
            desk->numbers[desk->count++] = column->numbers[draw];
        }
        desk->chains[chain] = (Series){desk->numbers + first, desk->count - first};
    }
    if (job->weights)
        variable->present = weight / job->total_weight;
}

static ColumnSummary summarize_numbers(const Desk *desk) {
    const Summary *summary = desk->summary;
    size_t chains = summary->facts->settings.chains;
    if (desk->weights)
        return stats_summarize_weighted(desk->workspace, desk->chains, chains, desk->weights,
                                        summary->hdi_mass);
    return stats_summarize(desk->workspace, desk->chains, chains, summary->hdi_mass);
}

typedef struct Tally {
    Value label;
    double weight;
} Tally;

static int by_label(const void *left, const void *right) {
    return value_compare(((const Tally *)left)->label, ((const Tally *)right)->label);
}

static int commonest_first(const void *left, const void *right) {
    double weights[] = {((const Tally *)left)->weight, ((const Tally *)right)->weight};
    return weights[0] == weights[1] ? by_label(left, right) : weights[0] > weights[1] ? -1 : 1;
}

static Tally *tally_labels(const Value *labels, const double *weights, size_t count, size_t *distinct) {
    Tally *tallies = NEW(Tally, count);
    for (size_t index = 0; index < count; index++)
        tallies[index] = (Tally){labels[index], weights ? weights[index] : 1};
    qsort(tallies, count, sizeof *tallies, by_label);
    *distinct = count > 0;
    for (size_t index = 1; index < count; index++) {
        if (by_label(&tallies[*distinct - 1], &tallies[index]))
            tallies[(*distinct)++] = tallies[index];
        else
            tallies[*distinct - 1].weight += tallies[index].weight;
    }
    qsort(tallies, *distinct, sizeof *tallies, commonest_first);
    return tallies;
}

static void diagnose_label(Desk *desk, Value label, ColumnSummary *worst) {
    for (size_t draw = 0; draw < desk->count; draw++)
        desk->numbers[draw] = !value_compare(desk->labels[draw], label);
    ColumnSummary figures = summarize_numbers(desk);
    worst->mcse = fmax(worst->mcse, figures.mcse);
    worst->ess_bulk = fmin(worst->ess_bulk, figures.ess_bulk);
    worst->ess_tail = fmin(worst->ess_tail, figures.ess_tail);
    worst->rhat = fmax(worst->rhat, figures.rhat);
}

static char *label_text(Value label) {
    Buffer text = {};
    if (label.type == VALUE_TEXT)
        buffer_append(&text, label.text->bytes, label.text->length);
    else
        value_format(&text, label);
    return text.bytes;
}

static void free_shares(Variable *variable) {
    for (size_t share = 0; share < variable->share_count; share++)
        free(variable->shares[share].label);
    free(variable->shares);
}

Value *variable_share_labels(Variable *variable, const Value *labels, const double *weights, size_t count) {
    free_shares(variable);
    Tally *tallies = tally_labels(labels, weights, count, &variable->share_count);
    variable->figures = stats_undefined(count);
    variable->figures.constant = variable->share_count == 1;
    variable->shares = NEW(Share, variable->share_count);
    Value *distinct = NEW(Value, variable->share_count);
    double total = 0;
    for (size_t index = 0; index < variable->share_count; index++)
        total += tallies[index].weight;
    for (size_t index = 0; index < variable->share_count; index++) {
        distinct[index] = tallies[index].label;
        variable->shares[index] = (Share){label_text(distinct[index]), tallies[index].weight / total};
    }
    free(tallies);
    return distinct;
}

static void summarize_labels(Desk *desk, Variable *variable) {
    Value *labels = variable_share_labels(variable, desk->labels, desk->weights, desk->count);
    for (size_t index = 0; index < variable->share_count && index < LABELS_DIAGNOSED; index++)
        diagnose_label(desk, labels[index], &variable->figures);
    free(labels);
}

void variable_find_quantiles(Variable *variable, const double *numbers, const double *weights, size_t count,
                             Fractions levels) {
    if (!levels.count || isnan(variable->figures.median))
        return;
    variable->quantiles = memory_resize(variable->quantiles, levels.count, sizeof(double));
    stats_quantiles(numbers, weights, count, levels, variable->quantiles);
}

static void summarize_variable(const Job *job, Desk *desk, Variable *variable) {
    const Summary *summary = job->summary;
    ColumnSummary *figures = &variable->figures;
    if (has_text(variable))
        summarize_labels(desk, variable);
    else
        *figures = summarize_numbers(desk);
    if (summary->draws != DRAWS_POINT)
        variable_find_quantiles(variable, desk->numbers, desk->weights, desk->count, summary->levels);
    if (summary->draws == DRAWS_APPROXIMATE) /* these would vouch for the approximation, and cannot */
        figures->ess_bulk = figures->ess_tail = figures->rhat = NAN;
    if (summary->draws == DRAWS_POINT)
        figures->sd = figures->hdi_low = figures->hdi_high = figures->mcse = NAN;
    const char *name = variable->quantity->name;
    const Text *form = text_find(&job->forms, name, strlen(name));
    if (form)
        variable_make_exact(variable, &summary->facts->findings.closed_forms.items[form->id], summary);
}

/* NULL when there are no more. */
static Variable *take_variable(Job *job, Desk *desk) {
    pthread_mutex_lock(&job->lock);
    Variable *variable = NULL;
    if (!job->failed && job->next < job->summary->variables.count) {
        variable = &job->summary->variables.items[job->next++];
        Column column;
        size_t position = (size_t)(variable->quantity - run_quantities(job->run));
        job->failed = !run_column(job->run, position, &column, job->error);
        if (job->failed)
            variable = NULL;
        else
            copy_column(job, desk, &column, variable);
    }
    pthread_mutex_unlock(&job->lock);
    return variable;
}

static void *work(void *context) {
    Job *job = context;
    const RunFacts *facts = job->summary->facts;
    Desk desk = {.summary = job->summary,
                 .workspace = stats_workspace_new(),
                 .chains = NEW(Series, facts->settings.chains),
                 .numbers = NEW(double, facts->total_draws)};
    desk.some_weights = job->weights ? memory_resize(NULL, facts->total_draws, sizeof(double)) : NULL;
    for (Variable *variable = take_variable(job, &desk); variable; variable = take_variable(job, &desk))
        summarize_variable(job, &desk, variable);
    free(desk.some_weights);
    stats_workspace_free(desk.workspace);
    free(desk.chains);
    free(desk.numbers);
    free(desk.labels);
    return NULL;
}

static bool read_weights(Job *job) {
    size_t count = job->summary->facts->total_draws;
    job->weights = run_weights(job->run, job->error);
    if (!job->weights)
        return false;
    for (size_t draw = 0; draw < count; draw++) {
        job->total_weight += job->weights[draw];
        job->has_weightless |= !(job->weights[draw] > 0);
    }
    job->summary->weights_ess = stats_weights_ess(job->weights, count);
    return true;
}

/* A quantity may be too rare to be in any draw, and yet have a closed form. */
static void add_undrawn(Summary *summary) {
    const Findings *findings = &summary->facts->findings;
    Interner drawn = {};
    for (size_t index = 0; index < summary->variables.count; index++)
        text_intern_string(&drawn, summary->variables.items[index].quantity->name);
    for (size_t index = 0; index < findings->closed_forms.count; index++) {
        const ClosedForm *form = &findings->closed_forms.items[index];
        if (form->kind || text_find(&drawn, form->name, strlen(form->name)))
            continue;
        StoredQuantity *quantity = ARENA_NEW(&summary->arena, StoredQuantity, 1);
        *quantity = (StoredQuantity){.name = form->name, .family = form->name};
        Variable variable = {.quantity = quantity, .figures = stats_undefined(0)};
        variable_make_exact(&variable, form, summary);
        if (variable.present > 0)
            VECTOR_PUSH(summary->variables, variable);
    }
    interner_free(&drawn);
}

static bool summarize_all(Summary *summary, Run *run, size_t threads, Error *error) {
    size_t count = summary->variables.count;
    size_t useful = 1 + count * summary->facts->total_draws / DRAWS_FOR_A_THREAD;
    Job job = {.summary = summary, .run = run, .lock = PTHREAD_MUTEX_INITIALIZER, .error = error};
    if (summary->draws == DRAWS_WEIGHTED && !read_weights(&job))
        return false;
    const Findings *findings = &summary->facts->findings;
    for (size_t index = 0; index < findings->closed_forms.count; index++)
        text_intern_string(&job.forms, findings->closed_forms.items[index].name);
    threads_run(threads, useful < count ? useful : count, work, &job);
    if (job.forms.count && !summary->selected)
        add_undrawn(summary);
    interner_free(&job.forms);
    free(job.weights);
    return !job.failed;
}

/* Whether `wanted` is the whole name, or its start up to a key or a field. */
static bool leads(const char *wanted, const char *name) {
    size_t length = strlen(wanted);
    if (!strncmp(wanted, name, length))
        return strchr("[.", name[length]) != NULL;
    return wanted[length - 1] == ']' && !strncmp(wanted, name, length - 1) && name[length - 1] == ',';
}

static bool select_name(Run *run, const char *wanted, bool *chosen, Error *error) {
    const StoredQuantity *quantities = run_quantities(run);
    bool found = false;
    for (size_t index = 0; index < run_quantity_count(run); index++)
        if (leads(wanted, quantities[index].name) || leads(wanted, quantities[index].family))
            found = chosen[index] = true;
    if (found)
        return true;
    Suggestion nearest = {.word = wanted};
    Interner stems = {};
    for (size_t index = 0; index < run_quantity_count(run); index++) {
        const char *name = quantities[index].name;
        suggestion_offer(&nearest, text_intern(&stems, name, strcspn(name, "[."))->bytes);
        suggestion_offer(&nearest, name);
    }
    error_set(error, NO_SPAN, "--only names `%s`, but the run has no such quantity", wanted);
    if (nearest.best)
        error_hint(error, "did you mean `%s`?", nearest.best);
    else
        error_hint(error, "`prob summary` without --only lists them");
    interner_free(&stems);
    return false;
}

/* Names are parted by commas and spaces outside brackets. */
static bool select_list(Run *run, const char *list, bool *chosen, Error *error) {
    Buffer name = {};
    bool found = true;
    size_t depth = 0;
    for (const char *next = list; found && (*next || name.length); next += *next != '\0') {
        depth += *next == '[';
        depth -= *next == ']' && depth;
        if (*next && (depth || !strchr(", ", *next))) {
            buffer_append(&name, next, 1);
        } else if (name.length) {
            found = select_name(run, name.bytes, chosen, error);
            buffer_truncate(&name, 0);
        }
    }
    buffer_free(&name);
    return found;
}

static bool select_variables(Summary *summary, Run *run, Strings only, Error *error) {
    size_t count = summary->facts->total_draws ? run_quantity_count(run) : 0;
    bool *chosen = NEW(bool, count);
    bool found = true;
    for (size_t index = 0; found && count && index < only.count; index++)
        found = select_list(run, only.items[index], chosen, error);
    for (size_t index = 0; index < count; index++)
        if (chosen[index] || !only.count)
            VECTOR_PUSH(summary->variables, (Variable){.quantity = &run_quantities(run)[index]});
    free(chosen);
    return found;
}

bool summary_read(Summary *summary, Run *run, const SummaryRequest *request, Error *error) {
    *summary =
        (Summary){.facts = run_facts(run), .hdi_mass = request->hdi_mass, .selected = request->only.count};
    summary->levels = request->levels;
    summary->shows_mode = request->shows_mode;
    summary->draws = method_draws(summary->facts->settings.method);
    if (!select_variables(summary, run, request->only, error) ||
        !summarize_all(summary, run, request->threads, error))
        return false;
    summary_diagnose(summary);
    return true;
}

void summary_free(Summary *summary) {
    for (size_t index = 0; index < summary->variables.count; index++) {
        free_shares(&summary->variables.items[index]);
        free(summary->variables.items[index].quantiles);
    }
    arena_free(&summary->arena);
    free(summary->variables.items);
    free(summary->warnings.items);
}
