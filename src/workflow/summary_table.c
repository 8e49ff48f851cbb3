#include "workflow/grid.h"
#include "workflow/summary.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { NAME, MEAN, SD, HDI, MCSE, ESS_BULK, ESS_TAIL, RHAT, PRESENT, HISTOGRAM, POSTERIOR, COLUMN_COUNT };

/* A family with more than LONG_FAMILY elements shows its first few and its last. */
enum { LONG_FAMILY = 12, FIRST_FEW = 5, LABELS_SHOWN = 8, MOST_DECIMALS = 7, MOST_DIGITS = 15 };
enum { EXACT_FINENESS = 500, USUAL_DIGITS = 6 };

static const double LARGEST_PLAIN = 1e9, SMALLEST_PLAIN = 1e-3;

/* Rounds to the place of the first digit of `error`, or to four digits if that is not known. */
static void append_rounded(Buffer *text, double number, double error) {
    if (isnan(number))
        return;
    if (!(error > 0) || isinf(error) || isinf(number)) {
        buffer_format(text, "%.4g", number);
        return;
    }
    double place = floor(log10(error));
    double size = fmax(fabs(number), error);
    if (size >= LARGEST_PLAIN || (place < -MOST_DECIMALS && size < SMALLEST_PLAIN)) {
        buffer_format(text, "%.*e", (int)fmin(floor(log10(size)) - place, MOST_DIGITS), number);
        return;
    }
    double unit = pow(10, place);
    /* Adding 0 turns -0 into 0. */
    buffer_format(text, "%.*f", (int)fmax(-place, 0), round(number / unit) * unit + 0.0);
}

static void add_rounded(Grid *grid, double number, double error) {
    append_rounded(&grid->text, number, error);
    grid_end_cell(grid);
}

static bool is_whole(const Variable *variable) {
    return !(variable->types & 1U << VALUE_REAL);
}

/* An exact figure is shown to a small part of its spread. */
static double mean_error(const Variable *variable) {
    return variable->form ? variable->figures.sd / EXACT_FINENESS : variable->figures.mcse;
}

static void add_interval(Grid *grid, const Variable *variable) {
    const ColumnSummary *figures = &variable->figures;
    size_t count = figures->interval_count;
    for (size_t index = 0; !isnan(figures->hdi_low) && index < (count ? count : 1); index++) {
        double low = count ? figures->intervals[index].low : figures->hdi_low;
        double high = count ? figures->intervals[index].high : figures->hdi_high;
        /* An end is some three times less certain than the mean, unless the tails are heavy. */
        double error = fmin(3 * mean_error(variable), (high - low) / (count ? 30 : 10));
        error = is_whole(variable) ? count ? 1 : fmax(error, 1) : error;
        buffer_append_string(&grid->text, index ? " [" : "[");
        append_rounded(&grid->text, low, error);
        buffer_append_string(&grid->text, ", ");
        append_rounded(&grid->text, high, error);
        buffer_append_string(&grid->text, "]");
    }
    grid_end_cell(grid);
}

/* Independent draws are each worth one, and have nothing to settle to. */
static bool has_diagnostics(const Summary *summary) {
    return summary->draws == DRAWS_CHAINED || summary->draws == DRAWS_WEIGHTED;
}

static void add_diagnostics(Grid *grid, const Summary *summary, const ColumnSummary *figures) {
    if (!has_diagnostics(summary))
        return;
    grid_skip_to(grid, ESS_BULK);
    add_rounded(grid, figures->ess_bulk, 1);
    add_rounded(grid, figures->ess_tail, 1);
    add_rounded(grid, figures->rhat, figures->rhat < 100 ? 0.02 : 0);
}

static void add_presence(Grid *grid, const Variable *variable) {
    grid_skip_to(grid, PRESENT);
    if (variable->present < 1)
        buffer_format(&grid->text, "%.3g%%", fmin(100 * variable->present, 99.9));
    grid_end_cell(grid);
}

static void add_constant(Grid *grid, const Summary *summary, const Variable *variable) {
    double number = variable->figures.median;
    if (variable->types == 1U << VALUE_BOOLEAN)
        buffer_append_string(&grid->text, number != 0 ? "true" : "false");
    else
        buffer_format(&grid->text, "%.*g", is_whole(variable) ? MOST_DIGITS : USUAL_DIGITS, number);
    grid_skip_to(grid, HDI);
    grid_cell(grid, summary->draws == DRAWS_POINT ? "" : "constant");
    add_presence(grid, variable);
}

static void add_numbers(Grid *grid, const Summary *summary, const Variable *variable) {
    const ColumnSummary *figures = &variable->figures;
    bool boolean = variable->types == 1U << VALUE_BOOLEAN;
    if (isnan(figures->mean))
        buffer_append_string(&grid->text, "undefined");
    add_rounded(grid, figures->mean, boolean && variable->form ? 0 : mean_error(variable));
    add_rounded(grid, boolean ? NAN : figures->sd, mean_error(variable));
    if (boolean)
        grid_cell(grid, "probability");
    else
        add_interval(grid, variable);
    add_rounded(grid, variable->form ? NAN : figures->mcse, figures->mcse);
    add_diagnostics(grid, summary, figures);
    add_presence(grid, variable);
    if (!boolean)
        grid_histogram(grid, &figures->histogram);
    grid_skip_to(grid, POSTERIOR);
    grid_cell(grid, variable_posterior(variable, USUAL_DIGITS).text);
}

static void add_shares(Grid *grid, const Summary *summary, const Variable *variable) {
    size_t shown =
        summary->selected || variable->share_count <= LABELS_SHOWN + 1 ? variable->share_count : LABELS_SHOWN;
    double rest = 1;
    for (size_t index = 0; index < shown; index++) {
        const Share *share = &variable->shares[index];
        buffer_format(&grid->text, "%s = %s", variable->quantity->name, share->label);
        grid_end_cell(grid);
        add_rounded(grid, share->share, fmin(variable->figures.mcse, share->share));
        grid_skip_to(grid, HDI);
        grid_cell(grid, variable->figures.constant ? "constant" : "probability");
        if (!index) {
            add_rounded(grid, variable->figures.constant || variable->form ? NAN : variable->figures.mcse,
                        variable->figures.mcse);
            add_diagnostics(grid, summary, &variable->figures);
            add_presence(grid, variable);
        }
        grid_skip_to(grid, NAME);
        rest -= share->share;
    }
    if (shown < variable->share_count) {
        buffer_format(&grid->text, "… %zu more labels", variable->share_count - shown);
        grid_end_cell(grid);
        add_rounded(grid, rest, fmin(variable->figures.mcse, rest));
    }
}

static void add_variable(Grid *grid, const Summary *summary, const Variable *variable) {
    if (variable->shares) {
        add_shares(grid, summary, variable);
    } else {
        grid_cell(grid, variable->quantity->name);
        if (variable->figures.constant)
            add_constant(grid, summary, variable);
        else
            add_numbers(grid, summary, variable);
    }
    grid_skip_to(grid, NAME);
}

static void add_fold(Grid *grid, const Summary *summary, const Variable *hidden, size_t count) {
    ColumnSummary worst = {.ess_bulk = NAN, .ess_tail = NAN, .rhat = NAN};
    for (size_t index = 0; index < count; index++) {
        worst.ess_bulk = fmin(worst.ess_bulk, hidden[index].figures.ess_bulk);
        worst.ess_tail = fmin(worst.ess_tail, hidden[index].figures.ess_tail);
        worst.rhat = fmax(worst.rhat, hidden[index].figures.rhat);
    }
    buffer_format(&grid->text, "… %zu more", count);
    grid_skip_to(grid, HDI);
    grid_cell(grid, isnan(worst.ess_bulk) || !has_diagnostics(summary) ? "" : "at worst");
    add_diagnostics(grid, summary, &worst);
    grid_skip_to(grid, NAME);
}

/* Returns the first family that it folded, or NULL. */
static const char *add_families(Grid *grid, const Summary *summary) {
    const Variable *variables = summary->variables.items;
    const char *folded = NULL;
    for (size_t first = 0, end = 0; first < summary->variables.count; first = end) {
        const char *family = variables[first].quantity->family;
        while (end < summary->variables.count && variables[end].quantity->family == family)
            end++;
        for (size_t index = first; index < end; index++) {
            if (!summary->selected && end - first > LONG_FAMILY && index == first + FIRST_FEW) {
                add_fold(grid, summary, variables + index, end - 1 - index);
                index = end - 1;
                folded = folded ? folded : family;
            }
            add_variable(grid, summary, &variables[index]);
        }
    }
    return folded;
}

static void print_line(FILE *stream, const char *line) {
    if (!line || !*line)
        return;
    text_print(stream, line, strlen(line));
    fputc('\n', stream);
}

static void print_findings(FILE *stream, const Summary *summary) {
    const Findings *findings = &summary->facts->findings;
    Buffer line = {};
    double error = findings->log_evidence_error;
    if (findings->has_evidence && error > 0) {
        buffer_append_string(&line, ", log evidence ");
        append_rounded(&line, findings->log_evidence, error);
        buffer_append_string(&line, " ± ");
        append_rounded(&line, error, error);
    } else if (findings->has_evidence) {
        buffer_format(&line, ", log evidence %s%.*g", isnan(error) ? "about " : "",
                      isnan(error) ? USUAL_DIGITS : 10,
                      fabs(findings->log_evidence) < 1e-12 ? 0 : findings->log_evidence);
    }
    if (findings->has_pareto_k && !isnan(findings->pareto_k))
        buffer_format(&line, ", Pareto k %.2f", findings->pareto_k);
    if (summary->weights_ess > 0)
        buffer_format(&line, ", ESS of the weights %.0f", summary->weights_ess);
    print_line(stream, findings->note);
    print_line(stream, line.length ? line.bytes + strlen(", ") : NULL);
    buffer_free(&line);
}

static void print_count(FILE *stream, size_t count, const char *noun, const char *after) {
    fprintf(stream, "%zu %s%s%s", count, noun, count == 1 ? "" : "s", after);
}

static void print_header(FILE *stream, const Summary *summary) {
    const RunFacts *facts = summary->facts;
    const Settings *settings = &facts->settings;
    text_print(stream, facts->model, strlen(facts->model));
    fprintf(stream, ": %s, ", method_name(settings->method));
    bool weighted = summary->draws == DRAWS_WEIGHTED;
    if (summary->draws != DRAWS_POINT && (!weighted || settings->chains > 1))
        print_count(stream, settings->chains, "chain", " of ");
    if (summary->draws != DRAWS_POINT)
        print_count(stream, settings->draws, weighted ? "particle" : "draw", ", ");
    fprintf(stream, "seed %" PRIu64 "\n", settings->seed);
    if (!facts->complete)
        fprintf(stream, "PARTIAL: %zu of %zu draws%s\n", facts->total_draws,
                settings->chains * settings->draws,
                facts->until_ess ? ", or as many more as --until-ess needs" : "");
    print_line(stream, facts->reason);
    print_findings(stream, summary);
    fputc('\n', stream);
}

/* A table of its own, as its columns are the user's. */
static void print_locations(FILE *stream, const Summary *summary, size_t width) {
    Arena arena = {};
    Fractions levels = summary->levels;
    GridColumn *columns = ARENA_NEW(&arena, GridColumn, 2 + levels.count);
    columns[0] = (GridColumn){"", ALIGN_LEFT, 0};
    columns[1] = (GridColumn){"mode", ALIGN_POINT, 0};
    for (size_t index = 0; index < levels.count; index++) {
        char heading[32];
        snprintf(heading, sizeof heading, "%.10g%%", 100 * levels.items[index]);
        columns[2 + index] = (GridColumn){arena_string(&arena, heading), ALIGN_POINT, 0};
    }
    Grid grid = {.columns = columns, .column_count = 2 + levels.count};
    for (size_t row = 0; row < summary->variables.count; row++) {
        const Variable *variable = &summary->variables.items[row];
        const ColumnSummary *figures = &variable->figures;
        if (isnan(figures->median))
            continue;
        double error = is_whole(variable)
                           ? 1
                           : fmin(3 * mean_error(variable), (figures->hdi_high - figures->hdi_low) / 100);
        grid_cell(&grid, variable->quantity->name);
        add_rounded(&grid, summary->shows_mode ? figures->mode : NAN, error);
        for (size_t index = 0; index < levels.count; index++)
            add_rounded(&grid, variable->quantiles ? variable->quantiles[index] : NAN, error);
    }
    fputc('\n', stream);
    grid_print(stream, &grid, width);
    arena_free(&arena);
}

void summary_tabulate(SummaryTable *table, const Summary *summary) {
    snprintf(table->interval, sizeof table->interval, "%.10g%% HDI", 100 * summary->hdi_mass);
    const GridColumn columns[COLUMN_COUNT] = {
        [NAME] = {"", ALIGN_LEFT, 0},
        [MEAN] = {summary->draws == DRAWS_POINT ? "mode" : "mean", ALIGN_POINT, 0},
        [SD] = {"sd", ALIGN_POINT, 0},
        [HDI] = {table->interval, ALIGN_RIGHT, 1},
        [MCSE] = {"MCSE", ALIGN_POINT, 5},
        [ESS_BULK] = {"ESS", ALIGN_RIGHT, 3},
        [ESS_TAIL] = {"tail ESS", ALIGN_RIGHT, 6},
        [RHAT] = {"R-hat", ALIGN_RIGHT, 2},
        [PRESENT] = {"present", ALIGN_RIGHT, 0},
        [HISTOGRAM] = {"", ALIGN_LEFT, 4},
        [POSTERIOR] = {"posterior", ALIGN_LEFT, 0},
    };
    static_assert(sizeof columns <= sizeof table->columns, "a table has room for every column");
    memcpy(table->columns, columns, sizeof columns);
    table->grid = (Grid){.columns = table->columns, .column_count = COLUMN_COUNT};
    table->folded = add_families(&table->grid, summary);
}

void summary_print(FILE *stream, const Summary *summary, size_t width) {
    SummaryTable table;
    summary_tabulate(&table, summary);
    const char *folded = table.folded;
    print_header(stream, summary);
    grid_print(stream, &table.grid, width);
    if (summary->shows_mode || summary->levels.count)
        print_locations(stream, summary, width);
    if (!summary->variables.count)
        fputs(summary->facts->total_draws ? "The model has no random choices and no `pure` value.\n"
                                          : "There are no draws.\n",
              stream);
    if (folded)
        fprintf(stream, "\nTo see a whole family: --only %.*s\n", (int)strcspn(folded, "["), folded);
}
