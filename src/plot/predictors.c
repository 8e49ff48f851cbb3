#include "plot/predictors.h"

#include "plot/sample.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

enum { FEWEST_VALUES = 5, FEW_ROWS = 12 };

static void offer(Predictors *predictors, const Text *table, const Text *name, Value values) {
    for (size_t row = 0; values.type == VALUE_ARRAY && row < array_length(values); row++) {
        Value item = array_item(values, row);
        if (item.type == VALUE_MISSING)
            continue;
        if (value_is_number(item))
            VECTOR_PUSH(*predictors, (Predictor){table, name, values});
        return;
    }
}

Predictors predictors_list(const Survey *survey) {
    const Dataset *dataset = survey->session.world.dataset;
    Predictors predictors = {};
    for (size_t index = 0; index < dataset_count(dataset); index++) {
        const Text *name = dataset_name(dataset, index);
        Value value = dataset_find(dataset, name);
        offer(&predictors, NULL, name, value);
        bool has_fields = value.type == VALUE_TABLE || value.type == VALUE_RECORD;
        for (size_t field = 0; has_fields && field < record_count(value); field++)
            offer(&predictors, name, value.record->names[field], record_item(value, field));
    }
    return predictors;
}

const Predictor *predictors_find(const Predictors *predictors, const char *name, Error *error) {
    Suggestion nearest = {.word = name};
    for (size_t index = 0; index < predictors->count; index++) {
        const Predictor *predictor = &predictors->items[index];
        const Text *table = predictor->table;
        bool qualified = table && !strncmp(name, table->bytes, table->length) && name[table->length] == '.';
        if (!strcmp(qualified ? name + table->length + 1 : name, predictor->name->bytes))
            return predictor;
        suggestion_offer(&nearest, predictor->name->bytes);
    }
    error_set(error, NO_SPAN, "--over names `%s`, but the run's data has no such column of numbers", name);
    if (predictors->count)
        error_hint(error, nearest.best ? "did you mean `%s`?" : "it has `%s`, for one",
                   nearest.best ? nearest.best : predictors->items[0].name->bytes);
    return NULL;
}

/* Cells rise along a column. SIZE_MAX if it is not there. */
static size_t row_of_cell(Value column, uint32_t cell) {
    size_t low = 0;
    for (size_t high = array_length(column); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (array_item(column, middle).cell < cell)
            low = middle + 1;
        else
            high = middle;
    }
    return cell && low < array_length(column) && array_item(column, low).cell == cell ? low : SIZE_MAX;
}

static const Observation *member_at(const Survey *survey, const Observed *outcome, size_t member) {
    return &survey->observations.items[outcome->members.items[member]];
}

/* A datum's cell gives its row, whatever the model has filtered or sorted. A computed value has only its key,
   which is trusted if every row is observed. */
double *predictor_places(const Predictors *predictors, const Predictor *predictor, const Survey *survey,
                         const Observed *outcome) {
    size_t length = array_length(predictor->values);
    const Predictor *observed = NULL;
    for (size_t index = 0; index < predictors->count; index++)
        if (row_of_cell(predictors->items[index].values, member_at(survey, outcome, 0)->cell) != SIZE_MAX)
            observed = &predictors->items[index];
    if (observed == predictor ||
        length != (observed ? array_length(observed->values) : outcome->members.count))
        return NULL;
    double *places = NEW(double, outcome->members.count);
    for (size_t member = 0; member < outcome->members.count; member++) {
        const Observation *observation = member_at(survey, outcome, member);
        const Address *address = observation->address;
        size_t row = observed                         ? row_of_cell(observed->values, observation->cell)
                     : address->type == VALUE_INTEGER ? (size_t)address->integer
                                                      : SIZE_MAX;
        Value item = row < length ? array_item(predictor->values, row) : NO_VALUE;
        places[member] = value_is_number(item) ? value_to_double(item) : NAN;
    }
    return places;
}

static bool is_mentioned(const Program *program, const Text *name) {
    for (size_t index = 0; index < program->nodes.count; index++) {
        const Node *node = program->nodes.items[index];
        if (node->name == name &&
            (node->kind == NODE_NAME || node->kind == NODE_FIELD || node->kind == NODE_TEXT))
            return true;
    }
    return false;
}

/* NaN if the predictor has few values, or few rows and no clear trend, or if the outcome was computed from
 * it. */
static double association(const double *places, const Survey *survey, const Observed *outcome) {
    Sample x = {};
    Sample y = {};
    for (size_t member = 0; member < outcome->members.count; member++) {
        double datum = member_at(survey, outcome, member)->datum;
        if (isfinite(places[member]) && isfinite(datum)) {
            sample_add(&x, places[member]);
            sample_add(&y, datum);
        }
    }
    size_t count = x.numbers.count;
    double *work = NEW(double, 2 * count);
    double correlation =
        count ? fabs(gsl_stats_spearman(x.numbers.items, 1, y.numbers.items, 1, count, work)) : NAN;
    free(work);
    sample_settle(&x);
    size_t distinct = 1;
    for (size_t index = 1; index < count; index++)
        distinct += x.numbers.items[index] != x.numbers.items[index - 1];
    free(x.numbers.items);
    free(y.numbers.items);
    bool by_chance = count < FEW_ROWS && correlation * sqrt((double)count) < 2;
    bool its_source = !member_at(survey, outcome, 0)->cell && correlation > 1 - 1e-9;
    return distinct < FEWEST_VALUES || by_chance || its_source ? NAN : correlation;
}

const Predictor *predictors_choose(const Predictors *predictors, const Survey *survey,
                                   const Observed *outcome) {
    const Predictor *best = NULL;
    double strongest = -1;
    for (size_t index = 0; index < predictors->count; index++) {
        const Predictor *predictor = &predictors->items[index];
        double *places = is_mentioned(survey->problem->model.program, predictor->name)
                             ? predictor_places(predictors, predictor, survey, outcome)
                             : NULL;
        double strength = places ? association(places, survey, outcome) : NAN;
        if (strength > strongest) {
            strongest = strength;
            best = predictor;
        }
        free(places);
    }
    return best;
}
