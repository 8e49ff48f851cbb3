#include "workflow/grid.h"
#include "workflow/summary.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { NAME, MEAN, SD, HDI, MCSE, ESS_BULK, ESS_TAIL, RHAT, PRESENT, HISTOGRAM, COLUMN_COUNT };

/* A family with more than LONG_FAMILY elements shows its first few and its last. */
enum { LONG_FAMILY = 12, FIRST_FEW = 5, LABELS_SHOWN = 8, MOST_DECIMALS = 7, MOST_DIGITS = 15 };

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

static void add_interval(Grid *grid, const Variable *variable) {
    const ColumnSummary *figures = &variable->figures;
    if (!isnan(figures->hdi_low)) {
        /* An end of the interval is some three times less certain than the mean, unless the tails are heavy.
         */
        double error = fmin(3 * figures->mcse, (figures->hdi_high - figures->hdi_low) / 10);
        error = is_whole(variable) ? fmax(error, 1) : error;
        buffer_append_string(&grid->text, "[");
        append_rounded(&grid->text, figures->hdi_low, error);
        buffer_append_string(&grid->text, ", ");
        append_rounded(&grid->text, figures->hdi_high, error);
        buffer_append_string(&grid->text, "]");
    }
    grid_end_cell(grid);
}

static void add_diagnostics(Grid *grid, const ColumnSummary *figures) {
    grid_skip_to(grid, ESS_BULK);
    add_rounded(grid, figures->ess_bulk, 1);
    add_rounded(grid, figures->ess_tail, 1);
    add_rounded(grid, figures->rhat, figures->rhat < 100 ? 0.02 : 0);
}

static void add_histogram(Grid *grid, const Histogram *histogram) {
    static const char *const BARS[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    size_t tallest = 1;
    for (size_t bin = 0; bin < histogram->bin_count; bin++)
        tallest = histogram->counts[bin] > tallest ? histogram->counts[bin] : tallest;
    for (size_t bin = 0; bin < histogram->bin_count; bin++)
        buffer_append_string(&grid->text,
                             BARS[(histogram->counts[bin] * (COUNT_OF(BARS) - 1) + tallest - 1) / tallest]);
    grid_end_cell(grid);
}

static void add_presence(Grid *grid, const Variable *variable) {
    grid_skip_to(grid, PRESENT);
    if (variable->present < 1)
        buffer_format(&grid->text, "%.3g%%", fmin(100 * variable->present, 99.9));
    grid_end_cell(grid);
}

static void add_constant(Grid *grid, const Variable *variable) {
    double number = variable->figures.median;
    if (variable->types == 1U << VALUE_BOOLEAN)
        buffer_append_string(&grid->text, number != 0 ? "true" : "false");
    else
        buffer_format(&grid->text, "%.*g", is_whole(variable) ? MOST_DIGITS : 6, number);
    grid_skip_to(grid, HDI);
    grid_cell(grid, "constant");
    add_presence(grid, variable);
}

static void add_numbers(Grid *grid, const Variable *variable) {
    const ColumnSummary *figures = &variable->figures;
    bool boolean = variable->types == 1U << VALUE_BOOLEAN;
    if (isnan(figures->mean))
        buffer_append_string(&grid->text, "undefined");
    add_rounded(grid, figures->mean, figures->mcse);
    add_rounded(grid, boolean ? NAN : figures->sd, figures->mcse);
    if (boolean)
        grid_cell(grid, "probability");
    else
        add_interval(grid, variable);
    add_rounded(grid, figures->mcse, figures->mcse);
    add_diagnostics(grid, figures);
    add_presence(grid, variable);
    if (!boolean)
        add_histogram(grid, &figures->histogram);
}

static void add_shares(Grid *grid, const Variable *variable, bool unfolded) {
    size_t shown =
        unfolded || variable->share_count <= LABELS_SHOWN + 1 ? variable->share_count : LABELS_SHOWN;
    double rest = 1;
    for (size_t index = 0; index < shown; index++) {
        const Share *share = &variable->shares[index];
        buffer_format(&grid->text, "%s = %s", variable->quantity->name, share->label);
        grid_end_cell(grid);
        add_rounded(grid, share->share, fmin(variable->figures.mcse, share->share));
        grid_skip_to(grid, HDI);
        grid_cell(grid, variable->figures.constant ? "constant" : "probability");
        if (!index) {
            add_rounded(grid, variable->figures.constant ? NAN : variable->figures.mcse,
                        variable->figures.mcse);
            add_diagnostics(grid, &variable->figures);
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

static void add_variable(Grid *grid, const Variable *variable, bool unfolded) {
    if (variable->shares) {
        add_shares(grid, variable, unfolded);
    } else {
        grid_cell(grid, variable->quantity->name);
        if (variable->figures.constant)
            add_constant(grid, variable);
        else
            add_numbers(grid, variable);
    }
    grid_skip_to(grid, NAME);
}

static void add_fold(Grid *grid, const Variable *hidden, size_t count) {
    ColumnSummary worst = {.ess_bulk = NAN, .ess_tail = NAN, .rhat = NAN};
    for (size_t index = 0; index < count; index++) {
        worst.ess_bulk = fmin(worst.ess_bulk, hidden[index].figures.ess_bulk);
        worst.ess_tail = fmin(worst.ess_tail, hidden[index].figures.ess_tail);
        worst.rhat = fmax(worst.rhat, hidden[index].figures.rhat);
    }
    buffer_format(&grid->text, "… %zu more", count);
    grid_skip_to(grid, HDI);
    grid_cell(grid, isnan(worst.ess_bulk) ? "" : "at worst");
    add_diagnostics(grid, &worst);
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
                add_fold(grid, variables + index, end - 1 - index);
                index = end - 1;
                folded = folded ? folded : family;
            }
            add_variable(grid, &variables[index], summary->selected);
        }
    }
    return folded;
}

static void print_header(FILE *stream, const RunFacts *facts) {
    const Settings *settings = &facts->settings;
    text_print(stream, facts->model, strlen(facts->model));
    fprintf(stream, ": %s, %zu chain%s of %zu draw%s, seed %" PRIu64 "\n", method_name(settings->method),
            settings->chains, settings->chains == 1 ? "" : "s", settings->draws,
            settings->draws == 1 ? "" : "s", settings->seed);
    if (!facts->complete)
        fprintf(stream, "PARTIAL: %zu of %zu draws%s\n", facts->total_draws,
                settings->chains * settings->draws,
                facts->until_ess ? ", or as many more as --until-ess needs" : "");
    if (facts->reason && *facts->reason) {
        text_print(stream, facts->reason, strlen(facts->reason));
        fputc('\n', stream);
    }
    fputc('\n', stream);
}

void summary_print(FILE *stream, const Summary *summary, size_t width) {
    char interval[32];
    snprintf(interval, sizeof interval, "%.10g%% HDI", 100 * summary->hdi_mass);
    const GridColumn columns[COLUMN_COUNT] = {
        [NAME] = {"", ALIGN_LEFT, 0},
        [MEAN] = {"mean", ALIGN_POINT, 0},
        [SD] = {"sd", ALIGN_POINT, 0},
        [HDI] = {interval, ALIGN_RIGHT, 1},
        [MCSE] = {"MCSE", ALIGN_POINT, 5},
        [ESS_BULK] = {"ESS", ALIGN_RIGHT, 3},
        [ESS_TAIL] = {"tail ESS", ALIGN_RIGHT, 6},
        [RHAT] = {"R-hat", ALIGN_RIGHT, 2},
        [PRESENT] = {"present", ALIGN_RIGHT, 0},
        [HISTOGRAM] = {"", ALIGN_LEFT, 4},
    };
    Grid grid = {.columns = columns, .column_count = COLUMN_COUNT};
    const char *folded = add_families(&grid, summary);
    print_header(stream, summary->facts);
    grid_print(stream, &grid, width);
    if (!summary->variables.count)
        fputs(summary->facts->total_draws ? "The model has no random choices and no `pure` value.\n"
                                          : "There are no draws.\n",
              stream);
    if (folded)
        fprintf(stream, "\nTo see a whole family: --only %.*s\n", (int)strcspn(folded, "["), folded);
}
