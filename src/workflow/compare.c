#include "stats/psis.h"
#include "workflow/grid.h"
#include "workflow/json.h"
#include "workflow/loo.h"

#include <math.h>
#include <string.h>

/* A smaller difference says little, whatever its error (Sivula et al. 2020). */
static const double SMALL_DIFFERENCE = 4;

static const Text *find_row(const Loo *loo, const char *name) {
    return text_find(&loo->names, name, strlen(name));
}

/* Puts `other`'s figures in the order of `first`'s rows: by address if they share them all, or else as they
 * come. */
static bool align(const Contender *first, const Contender *other, double *elpd, Error *error) {
    size_t rows = first->loo.rows.count;
    if (other->loo.rows.count != rows) {
        error_set(error, NO_SPAN, "%s has %zu observations but %s has %zu, so they cannot be compared",
                  first->name, rows, other->name, other->loo.rows.count);
        return error_hint(error, "fit both to the same rows, or choose what they share with --only");
    }
    bool by_address = true;
    for (size_t index = 0; index < rows; index++)
        by_address = by_address && find_row(&other->loo, first->loo.rows.items[index].name);
    for (size_t index = 0; index < rows; index++) {
        const LooRow *row = &first->loo.rows.items[index];
        const LooRow *match =
            &other->loo.rows.items[by_address ? find_row(&other->loo, row->name)->id : index];
        if (match->observed != row->observed) {
            error_set(error, NO_SPAN, "the observed values differ: `%s` in %s is not `%s` in %s", row->name,
                      first->name, match->name, other->name);
            return error_hint(error,
                              "fit both to the same values on the same scale: observe y as LogNormal, say, "
                              "instead of log(y) as Normal");
        }
        elpd[index] = match->elpd;
    }
    return true;
}

static void sort_best_first(Contender *contenders, size_t count) {
    for (size_t sorted = 1; sorted < count; sorted++) {
        Contender moving = contenders[sorted];
        size_t place = sorted;
        for (; place && contenders[place - 1].loo.elpd < moving.loo.elpd; place--)
            contenders[place] = contenders[place - 1];
        contenders[place] = moving;
    }
}

bool compare_rank(Contender *contenders, size_t count, Error *error) {
    sort_best_first(contenders, count);
    size_t rows = contenders[0].loo.rows.count;
    Arena arena = {};
    double **elpd = ARENA_NEW(&arena, double *, count);
    double *differences = ARENA_NEW(&arena, double, rows);
    double *weights = ARENA_NEW(&arena, double, count);
    bool aligned = true;
    for (size_t index = 0; aligned && index < count; index++) {
        elpd[index] = ARENA_NEW(&arena, double, rows);
        aligned = align(&contenders[0], &contenders[index], elpd[index], error);
    }
    if (aligned)
        psis_stack((const double *const *)elpd, count, rows, weights);
    for (size_t index = 0; aligned && index < count; index++) {
        for (size_t row = 0; row < rows; row++)
            differences[row] = elpd[index][row] - elpd[0][row];
        contenders[index].difference = contenders[index].loo.elpd - contenders[0].loo.elpd;
        contenders[index].difference_se = rows > 1 ? psis_sum_error(differences, rows) : NAN;
        contenders[index].weight = weights[index];
    }
    arena_free(&arena);
    return aligned;
}

static bool is_clearly_worse(const Contender *contender) {
    return -contender->difference > fmax(SMALL_DIFFERENCE, 2 * contender->difference_se);
}

void compare_print(FILE *stream, const Contender *contenders, size_t count, size_t width) {
    static const GridColumn COLUMNS[] = {{"fit", ALIGN_LEFT, 0},    {"elpd", ALIGN_POINT, 0},
                                         {"se", ALIGN_POINT, 2},    {"p_loo", ALIGN_POINT, 3},
                                         {"diff", ALIGN_POINT, 0},  {"diff se", ALIGN_POINT, 0},
                                         {"weight", ALIGN_POINT, 1}};
    Grid grid = {.columns = COLUMNS, .column_count = COUNT_OF(COLUMNS)};
    const Contender *rival = NULL;
    for (const Contender *fit = contenders; fit < contenders + count; fit++) {
        grid_cell(&grid, fit->name);
        double figures[] = {fit->loo.elpd,   fit->loo.se,        fit->loo.p_loo,
                            fit->difference, fit->difference_se, fit->weight};
        for (size_t index = 0; index < COUNT_OF(figures); index++)
            grid_figure(&grid, 2, figures[index]);
        rival = !rival && fit > contenders && !is_clearly_worse(fit) ? fit : rival;
    }
    grid_print(stream, &grid, width);
    Buffer verdict = {};
    if (rival)
        buffer_format(&verdict, "The data do not tell %s from %s.", contenders[0].name, rival->name);
    else
        buffer_format(&verdict, "%s predicts best, by more than twice the error.", contenders[0].name);
    grid_print_verdict(stream, verdict);
}

void compare_json(Buffer *json, const Contender *contenders, size_t count, const Warnings *warnings) {
    buffer_append_string(json, "{");
    json_text(json, "best", contenders[0].name);
    json_warnings(json, (Strings){}, warnings);
    json_open(json, "models");
    for (const Contender *fit = contenders; fit < contenders + count; fit++) {
        json_open(json, fit->name);
        json_count(json, "rank", (uint64_t)(fit - contenders));
        json_figure(json, "elpd", fit->loo.elpd);
        json_figure(json, "se", fit->loo.se);
        json_figure(json, "p_loo", fit->loo.p_loo);
        json_figure(json, "elpd_diff", fit->difference);
        json_figure(json, "diff_se", fit->difference_se);
        json_figure(json, "weight", fit->weight);
        json_count(json, "high_k", fit->loo.high_count);
        buffer_append_string(json, "}");
    }
    buffer_append_string(json, "}}");
}
