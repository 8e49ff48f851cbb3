#include "data/footer.h"

#include "data/number.h"

#include <math.h>
#include <string.h>

/* Fewer terms too often add up to the next by chance. */
enum { LEAST_TERMS = 3 };
/* A total is saved with the digits that it shows. */
static const double SUM_TOLERANCE = 1e-6;

static const char *const TOTALS[] = {"total", "totals", "total:", "grand total", "sum",
                                     "summe", "gesamt", "totale", "totaal"};
static const char *const MEANS[] = {"mean", "mean:", "average", "average:", "avg", "mittelwert", "moyenne"};
static const char *const OTHER_STATISTICS[] = {
    "median",  "sd",  "std",     "stdev", "std dev", "standard deviation", "se", "sem", "variance", "min",
    "minimum", "max", "maximum", "count", "n"};
static const char *const NOTE_STARTS[] = {"source:", "sources:", "note:", "notes:"};

static const char *first_filled(const Rows *rows) {
    size_t position = 0;
    while (position + 1 < rows->cells.count && !*rows_cell(rows, position))
        position++;
    return rows_cell(rows, position);
}

static const char *first_word(const Rows *rows) {
    size_t position = 0;
    while (position + 1 < rows->cells.count && *rows_cell(rows, position) < 'A')
        position++;
    return rows_cell(rows, position);
}

/* It is asked of every row, so the first letter is tried alone. */
static bool is_among(const char *label, const char *const *words, size_t count) {
    for (size_t index = 0; *label >= 'A' && index < count; index++)
        if ((*label | ' ') == *words[index] && !strcasecmp(label, words[index]))
            return true;
    return false;
}

static bool is_total(const char *label) {
    return is_among(label, TOTALS, COUNT_OF(TOTALS));
}

static void note_statistic(Footer *footer, const char *word, size_t row, size_t index) {
    bool is_mean = is_among(word, MEANS, COUNT_OF(MEANS));
    footer->mentions_total = is_total(word);
    footer->mean_count += is_mean;
    if (is_mean)
        footer->mean_index = index;
    if (!is_mean && !footer->mentions_total &&
        !is_among(word, OTHER_STATISTICS, COUNT_OF(OTHER_STATISTICS))) {
        footer->statistics_row = 0;
    } else if (!footer->statistics_row) {
        footer->statistics_row = row;
        footer->statistics_index = index;
    }
}

static bool starts_note(const char *cell, bool set_apart) {
    for (size_t index = 0; index < COUNT_OF(NOTE_STARTS); index++)
        if (!strncasecmp(cell, NOTE_STARTS[index], strlen(NOTE_STARTS[index])))
            return true;
    return set_apart && strchr(cell, ' ') && spelling_of(cell) == SPELLING_TEXT;
}

void footer_add_row(Footer *footer, const Rows *rows, size_t width, size_t index) {
    const char *label = first_filled(rows);
    if (width == 1 || rows->filled > 1)
        footer->note_row = 0;
    else if (footer->last_row && !footer->note_row && starts_note(label, rows->number > footer->last_row + 1))
        footer->note_row = rows->number;
    footer->is_total = footer->last_row && rows->filled > 1 && is_total(label);
    note_statistic(footer, first_word(rows), rows->number, index);
    footer->is_unlabelled = width > 1 && !*rows_cell(rows, 0);
    footer->unlabelled_count += footer->is_unlabelled;
    footer->last_row = rows->number;
}

typedef struct Sum {
    double value; /* NaN if there are too few terms to tell by */
    size_t count;
} Sum;

static Sum sum_before(Value column, size_t end) {
    Sum sum = {};
    size_t terms = 0;
    for (size_t index = 0; index < end; index++) {
        Value item = array_item(column, index);
        double term = value_is_number(item) ? value_to_double(item) : 0;
        sum.value += term;
        sum.count += value_is_number(item);
        terms += term != 0;
    }
    return terms >= LEAST_TERMS ? sum : (Sum){.value = NAN};
}

static bool ends_in_sum(Value column) {
    size_t last = array_length(column) - 1;
    double sum = sum_before(column, last).value;
    return fabs(value_to_double(array_item(column, last)) - sum) < SUM_TOLERANCE * fabs(sum);
}

/* To as many decimals as `shown` has. */
static bool rounds_to(double exact, double shown) {
    double unit = 1;
    while (unit > SUM_TOLERANCE && fabs(remainder(shown, unit)) > SUM_TOLERANCE * unit)
        unit /= 10;
    return fabs(exact - shown) <= unit / 2 + SUM_TOLERANCE * fabs(shown);
}

/* `Average` may be a label like any other, so it must stand once, and beside a mean. */
static bool holds_mean(const Footer *footer, const Value *columns, size_t count) {
    if (!footer->statistics_row || footer->mean_count != 1 || footer->mean_index < footer->statistics_index)
        return false;
    for (const Value *column = columns; column < columns + count; column++) {
        if (!column->type || !value_is_number(array_item(*column, footer->mean_index)))
            continue;
        Sum sum = sum_before(*column, footer->statistics_index);
        if (rounds_to(sum.value / (double)sum.count,
                      value_to_double(array_item(*column, footer->mean_index))))
            return true;
    }
    return false;
}

/* Whether the last row has numbers, of which each, or else some, is the sum of its column. */
static bool holds_sums(const Value *columns, size_t count, bool each) {
    bool found = false;
    for (const Value *column = columns; column < columns + count; column++) {
        if (!column->type || !value_is_number(array_item(*column, array_length(*column) - 1)))
            continue;
        bool sums = ends_in_sum(*column);
        if (each && !sums)
            return false;
        found |= sums;
    }
    return found;
}

bool footer_check(const Footer *footer, const char *label, const Value *columns, size_t count, Error *error) {
    if (footer->note_row) {
        error_set(error, NO_SPAN, "%s, row %zu: this looks like a note below the table", label,
                  footer->note_row);
        return error_hint(error, "remove it, or write NA in its empty cells if it is data");
    }
    if (holds_mean(footer, columns, count)) {
        error_set(error, NO_SPAN, "%s, row %zu: from here on, the rows look like a summary of those above",
                  label, footer->statistics_row);
        return error_hint(error, "remove them, or give them other labels if they are data");
    }
    bool is_bare = footer->is_unlabelled && footer->unlabelled_count == 1;
    if (!footer->is_total &&
        !((is_bare || footer->mentions_total) && holds_sums(columns, count, !footer->mentions_total)))
        return true;
    error_set(error, NO_SPAN, "%s, row %zu: the last row looks like a total of the rows above it", label,
              footer->last_row);
    return error_hint(error, "remove the row, or give it another label if it is data");
}
