#include "workflow/loo.h"

#include "stats/psis.h"
#include "workflow/grid.h"
#include "workflow/json.h"
#include "workflow/summary.h"
#include "workflow/terms.h"

#include <math.h>
#include <string.h>

enum { ROWS_A_TASK = 16, ROWS_IN_A_WARNING = 5, ROWS_IN_THE_TABLE = 20 };

typedef struct Job {
    Loo *loo;
    const LooRequest *request;
    Strings only;
    bool *matched;     /* by name in `only` */
    Interner observed; /* every observed name */
    bool has_factor;
    atomic_bool has_stray; /* a later draw observes a site that the first does not */
    HeldOut *held;
    const double *terms; /* the batch */
    size_t draws;
    atomic_size_t next;
} Job;

static bool is_wanted(const Job *job, const Site *site, bool *matched) {
    Strings only = job->only;
    return site->kind == SITE_OBSERVE && (!only.count || terms_names_select(only, site->address, matched));
}

static void hash_scalar(void *context, const Address *address, Value scalar) {
    (void)address;
    double number = scalar.type == VALUE_TEXT ? 0 : value_to_double(scalar) + 0.0;
    uint64_t *hash = context;
    *hash = hash_combine(*hash,
                         scalar.type == VALUE_TEXT ? scalar.text->hash : hash_bytes(&number, sizeof number));
}

static void note_row(void *context, World *world, const Site *site) {
    Job *job = context;
    job->has_factor |= site->kind == SITE_FACTOR;
    if (site->kind == SITE_OBSERVE && site->node->name)
        text_intern_string(&job->observed, site->node->name->bytes);
    if (!is_wanted(job, site, job->matched))
        return;
    Buffer name = {};
    address_format(&name, site->address);
    LooRow row = {.name = text_intern(&job->loo->names, name.bytes, name.length)->bytes};
    buffer_free(&name);
    world_visit_scalars(world, site->address, site->value, hash_scalar, &row.observed);
    VECTOR_PUSH(job->loo->rows, row);
}

static bool check_rows(const Job *job, Error *error) {
    if (!job->observed.count && !job->loo->rows.count) {
        error_set(error, NO_SPAN, "the model observes nothing, so there is nothing to leave out");
        return error_hint(error, "only `observe` statements count; a `factor` or a `condition` does not");
    }
    for (size_t index = 0; index < job->only.count; index++) {
        if (job->matched[index])
            continue;
        Buffer names = {};
        for (size_t slot = 0; slot < job->observed.capacity; slot++)
            if (job->observed.table[slot])
                buffer_format(&names, "%s`%s`", names.length ? ", " : "", job->observed.table[slot]->bytes);
        error_set(error, NO_SPAN, "--only names `%s`, which the model does not observe",
                  job->only.items[index]);
        error_hint(error, "it observes %s", buffer_string(&names));
        buffer_free(&names);
        return false;
    }
    return true;
}

static size_t row_of(void *context, const Site *site) {
    Job *job = context;
    if (!is_wanted(job, site, NULL))
        return NO_TERM;
    Buffer name = {};
    address_format(&name, site->address);
    const Text *found = text_find(&job->loo->names, name.bytes, name.length);
    buffer_free(&name);
    if (!found)
        job->has_stray = true;
    return found ? found->id : NO_TERM;
}

static void *absorb(void *context) {
    Job *job = context;
    Loo *loo = job->loo;
    for (size_t first = ROWS_A_TASK * job->next++; first < loo->rows.count;
         first = ROWS_A_TASK * job->next++) {
        for (size_t index = first; index < first + ROWS_A_TASK && index < loo->rows.count; index++) {
            held_out_add(&job->held[index], job->terms + index, job->draws, loo->rows.count);
            if (job->held[index].draws < loo->draws)
                continue;
            HeldOutFigures figures = held_out_finish(&job->held[index]);
            LooRow *row = &loo->rows.items[index];
            *row = (LooRow){row->name, row->observed, figures.elpd, figures.p_loo, figures.pareto_k};
        }
    }
    return NULL;
}

static bool take(void *context, const double *terms, size_t draws, Error *error) {
    Job *job = context;
    size_t rows = job->loo->rows.count;
    for (size_t cell = 0; cell < draws * rows; cell++) {
        if (isfinite(terms[cell]))
            continue;
        const char *name = job->loo->rows.items[cell % rows].name;
        if (!isnan(terms[cell]))
            return error_set(error, NO_SPAN, "the log density of `%s` is %g in a stored draw", name,
                             terms[cell]);
        job->has_stray = true;
    }
    if (job->has_stray) {
        error_set(error, NO_SPAN,
                  "the draws do not all observe the same sites, so none can be left out of all");
        return error_hint(error, "give an observation one name in every branch, or choose with --only");
    }
    job->terms = terms;
    job->draws = draws;
    job->next = 0;
    threads_run(job->request->threads, 1 + rows / ROWS_A_TASK, absorb, job);
    return true;
}

static bool find_efficiency(Loo *loo, Run *run, size_t threads, Error *error) {
    Summary summary = {};
    bool read = summary_read(&summary, run, &(SummaryRequest){.hdi_mass = 0.5, .threads = threads}, error);
    bool chained = method_draws(run_facts(run)->settings.method) == DRAWS_CHAINED;
    double total = 0;
    double count = 0;
    for (size_t index = 0; read && chained && index < summary.variables.count; index++) {
        const ColumnSummary *figures = &summary.variables.items[index].figures;
        if (figures->mcse > 0) {
            total += pow(figures->sd / figures->mcse, 2) / (double)figures->count;
            count++;
        }
    }
    loo->efficiency = count > 0 ? total / count : 1;
    terms_warn_of_fit(&loo->warnings, &summary.warnings);
    summary_free(&summary);
    return read;
}

static int worst_first(const void *left, const void *right) {
    const LooRow *rows[] = {*(const LooRow *const *)left, *(const LooRow *const *)right};
    if (rows[0]->pareto_k == rows[1]->pareto_k)
        return (rows[0] > rows[1]) - (rows[0] < rows[1]);
    return rows[0]->pareto_k > rows[1]->pareto_k ? -1 : 1;
}

const LooRow **loo_high_rows(const Loo *loo) {
    const LooRow **high = NEW(const LooRow *, loo->high_count);
    size_t count = 0;
    for (size_t index = 0; index < loo->rows.count; index++)
        if (loo->rows.items[index].pareto_k > loo->k_limit)
            high[count++] = &loo->rows.items[index];
    qsort(high, count, sizeof *high, worst_first);
    return high;
}

static void warn_of_high_rows(Loo *loo) {
    const LooRow **high = loo_high_rows(loo);
    Buffer names = {};
    for (size_t index = 0; index < loo->high_count && index < ROWS_IN_A_WARNING; index++)
        buffer_format(&names, "%s`%s`", index ? ", " : "", high[index]->name);
    Error warning;
    error_set(&warning, NO_SPAN,
              "elpd is unreliable, as Pareto k is above %.2f for %zu of %zu observations: %s%s", loo->k_limit,
              loo->high_count, loo->rows.count, buffer_string(&names),
              loo->high_count > ROWS_IN_A_WARNING ? " and others" : "");
    error_hint(&warning,
               "each sways the fit on its own: look for a slip in the data, tails that are too light, or a "
               "choice that only one row informs");
    VECTOR_PUSH(loo->warnings, warning);
    buffer_free(&names);
    free(high);
}

static void conclude(const Job *job) {
    Loo *loo = job->loo;
    double *elpd = NEW(double, loo->rows.count);
    for (size_t index = 0; index < loo->rows.count; index++) {
        const LooRow *row = &loo->rows.items[index];
        loo->elpd += elpd[index] = row->elpd;
        loo->p_loo += row->p_loo;
        loo->high_count += row->pareto_k > loo->k_limit;
    }
    loo->se = loo->rows.count > 1 ? psis_sum_error(elpd, loo->rows.count) : NAN;
    free(elpd);
    if (loo->high_count)
        warn_of_high_rows(loo);
    if (job->has_factor) {
        Error warning;
        error_set(&warning, NO_SPAN,
                  "the model's `factor` statements are never left out, and are not in elpd");
        VECTOR_PUSH(loo->warnings, warning);
    }
}

bool loo_compute(Loo *loo, Project *project, Run *run, const LooRequest *request, Error *error) {
    loo->draws = run_facts(run)->total_draws;
    loo->k_limit = psis_k_limit(loo->draws);
    Strings only = terms_split_names(&project->arena, request->only);
    Job job = {loo, request, only, .matched = NEW(bool, only.count)};
    size_t *picks = terms_pick_draws(run, error);
    bool done = picks && terms_survey(project, run, picks[0], note_row, &job, error) &&
                check_rows(&job, error) && find_efficiency(loo, run, request->threads, error);
    size_t rows = done ? loo->rows.count : 0;
    job.held = NEW(HeldOut, rows);
    for (size_t index = 0; index < rows; index++)
        job.held[index] = held_out_open(psis_tail_length(loo->draws, loo->efficiency));
    TermRequest terms = {rows, row_of, take, &job, .threads = request->threads};
    done = done && terms_evaluate(project, run, picks, &terms, error);
    if (done)
        conclude(&job);
    for (size_t index = 0; index < rows; index++)
        held_out_close(&job.held[index]);
    interner_free(&job.observed);
    free(job.held);
    free(job.matched);
    free(picks);
    return done;
}

void loo_free(Loo *loo) {
    free(loo->rows.items);
    free(loo->warnings.items);
    interner_free(&loo->names);
}

void loo_print(FILE *stream, const Loo *loo, size_t width) {
    fprintf(stream, "Leave-one-out over %zu observation%s and %zu draws\n\nelpd   %.2f", loo->rows.count,
            loo->rows.count == 1 ? "" : "s", loo->draws, loo->elpd);
    if (!isnan(loo->se))
        fprintf(stream, " (se %.2f)", loo->se);
    fprintf(stream, "\np_loo  %.2f\n\n", loo->p_loo);
    if (!loo->high_count) {
        fprintf(stream, "No Pareto k is above %.2f, so the estimate is reliable.\n", loo->k_limit);
        return;
    }
    static const GridColumn COLUMNS[] = {
        {"observation", ALIGN_LEFT, 0}, {"Pareto k", ALIGN_POINT, 0}, {"elpd", ALIGN_POINT, 1}};
    Grid grid = {.columns = COLUMNS, .column_count = COUNT_OF(COLUMNS)};
    const LooRow **high = loo_high_rows(loo);
    for (size_t index = 0; index < loo->high_count && index < ROWS_IN_THE_TABLE; index++) {
        grid_cell(&grid, high[index]->name);
        grid_figure(&grid, 2, high[index]->pareto_k);
        grid_figure(&grid, 2, high[index]->elpd);
    }
    free(high);
    grid_print(stream, &grid, width);
    if (loo->high_count > ROWS_IN_THE_TABLE)
        fprintf(stream, "and %zu more, which --json lists\n", loo->high_count - ROWS_IN_THE_TABLE);
}

void loo_json(Buffer *json, const Loo *loo) {
    buffer_append_string(json, "{");
    json_figure(json, "elpd", loo->elpd);
    json_figure(json, "se", loo->se);
    json_figure(json, "p_loo", loo->p_loo);
    json_count(json, "observations", loo->rows.count);
    json_count(json, "total_draws", loo->draws);
    json_figure(json, "r_eff", loo->efficiency);
    json_figure(json, "k_limit", loo->k_limit);
    json_warnings(json, (Strings){}, &loo->warnings);
    for (int pointwise = 0; pointwise < 2; pointwise++) {
        json_open(json, pointwise ? "pointwise" : "pareto_k");
        for (const LooRow *row = loo->rows.items; row < loo->rows.items + loo->rows.count; row++)
            json_figure(json, row->name, pointwise ? row->elpd : row->pareto_k);
        buffer_append_string(json, "}");
    }
    buffer_append_string(json, "}");
}
