#include "infer/smc/shaker.h"

#include <gsl/gsl_linalg.h>
#include <math.h>
#include <string.h>

enum { STEPS_IN_A_SWEEP = 6, MOST_LASTING_INPUTS = 64 };
static const double TARGET_ACCEPTANCE = 0.28, BEST_SCALE = 2.38;

bool variable_can_move(const Variable *variable) {
    return variable_has_coordinates(variable) || (variable->event.discrete && !variable->event.rank);
}

Shaker shaker_open(Bank *bank) {
    const Plan *plan = bank->staging->plan;
    return (Shaker){.bank = bank, .scale = BEST_SCALE, .evaluator = plan ? evaluator_new(plan) : NULL};
}

void shaker_close(Shaker *shaker) {
    if (shaker->evaluator)
        evaluator_free(shaker->evaluator);
    free(shaker->rows.items);
    free(shaker->discrete.items);
    free(shaker->factors);
    free(shaker->table);
    free(shaker->kept);
    free(shaker->normals);
}

static double *history_of(const Shaker *shaker, uint32_t row) {
    return history_row(&shaker->bank->cloud.swarm.history, row);
}

static double covariance(const double *left, const double *right, const double means[2], size_t count) {
    double total = 0;
    for (size_t index = 0; index < count; index++)
        total += (left[index] - means[0]) * (right[index] - means[1]);
    return total / (double)count;
}

/* Correlations are shrunk a little, so that there is a factor however few the particles are. */
static void measure(const Shaker *shaker, size_t first, size_t count, double *factor) {
    size_t size = shaker->rows.count;
    double *means = NEW(double, size);
    double shrinkage = 1 - fmax(pow((double)size / (double)(size + count), 2), 1e-9);
    for (size_t row = 0; row < size; row++) {
        const double *numbers = history_of(shaker, shaker->rows.items[row]) + first;
        for (size_t index = 0; index < count; index++)
            means[row] += numbers[index] / (double)count;
        for (size_t column = 0; column <= row; column++)
            factor[row * size + column] = factor[column * size + row] =
                (column < row ? shrinkage : 1) *
                covariance(numbers, history_of(shaker, shaker->rows.items[column]) + first,
                           (double[]){means[row], means[column]}, count);
        factor[row * size + row] += 1e-24 * means[row] * means[row] + 1e-200;
    }
    gsl_matrix_view matrix = gsl_matrix_view_array(factor, size, size);
    gsl_linalg_cholesky_decomp1(&matrix.matrix); /* any matrix that it leaves gives a symmetric walk */
    free(means);
}

/* Where the second half of the sheets starts; 0 if there is only one. */
static size_t second_half(const Shaker *shaker) {
    return (shaker->bank->cloud.swarm.count + SHEET_ROWS - 1) / (2 * SHEET_ROWS) * SHEET_ROWS;
}

/* A particle that helps to shape its own steps leaves a tail sooner than it came, which narrows the
   population. So each half takes its shape from the other, where resampling leaves few of its relatives. */
static void measure_halves(Shaker *shaker) {
    size_t area = shaker->rows.count * shaker->rows.count, count = shaker->bank->cloud.swarm.count;
    size_t split = second_half(shaker);
    shaker->factors = memory_resize(shaker->factors, 2 * area, sizeof *shaker->factors);
    measure(shaker, split, count - split, shaker->factors);
    measure(shaker, 0, split ? split : count, shaker->factors + area);
}

bool shaker_aim(Shaker *shaker, size_t end, double power, bool lasting_only) {
    const Staging *staging = shaker->bank->staging;
    shaker->end = end;
    shaker->power = power;
    shaker->travel = 0;
    shaker->rows.count = shaker->discrete.count = 0;
    size_t inputs = 0;
    for (uint32_t index = 0; index < staging->network->variables.count; index++) {
        const Variable *variable = &staging->network->variables.items[index];
        const Recipe *recipe = &staging->recipes[index];
        if (recipe->stage >= end || !variable_can_move(variable) ||
            (lasting_only && (!recipe->lasting || inputs + variable->input_count > MOST_LASTING_INPUTS)))
            continue;
        inputs += variable->input_count;
        if (variable->event.discrete)
            VECTOR_PUSH(shaker->discrete, index);
        for (uint32_t input = 0; !variable->event.discrete && input < variable->input_count; input++)
            VECTOR_PUSH(shaker->rows, recipe->row + input);
    }
    if (!inputs)
        return false;
    if (!shaker->table)
        shaker->table = NEW(double, (staging->row_count * SHEET_ROWS));
    shaker->kept = memory_resize(shaker->kept, inputs * SHEET_ROWS, sizeof(double));
    shaker->normals = memory_resize(shaker->normals, inputs * SHEET_ROWS, sizeof(double));
    if (shaker->rows.count)
        measure_halves(shaker);
    return true;
}

typedef struct Scores {
    double prior[SHEET_ROWS], likelihood[SHEET_ROWS];
} Scores;

/* A sheet that is being moved. */
typedef struct Shaking {
    Shaker *shaker;
    Sheet sheet;
    Random random;
    Scores current;
    bool accepted[SHEET_ROWS]; /* the last proposal */
    double acceptance;         /* of the walk's steps */
} Shaking;

static double *input_row(const Shaker *shaker, size_t row) {
    return shaker->table + row * SHEET_ROWS;
}

static Sheet take_sheet(const Shaker *shaker, size_t first) {
    Sheet sheet = bank_sheet(shaker->bank, first);
    uint32_t particles[SHEET_ROWS];
    for (size_t index = 0; index < sheet.count; index++)
        particles[index] = (uint32_t)(first + index);
    sheet.inputs = shaker->table;
    history_take(&shaker->bank->cloud.swarm.history, particles, sheet.count, sheet.inputs, SHEET_ROWS);
    return sheet;
}

static bool run_script(Shaker *shaker, const Script *script, Sheet sheet, Scores *scores, Error *error) {
    *scores = (Scores){};
    sheet.prior = scores->prior;
    sheet.likelihood = scores->likelihood;
    return model_goes_on(&shaker->bank->cloud.problem->model, error) &&
           bank_run(shaker->bank, script, 0, shaker->end, &sheet, error);
}

/* The likelihood is what the plan's density has beyond the prior. False if the plan finds a particle invalid,
   and cannot say whether that is an error. */
static bool score_by_plan(Shaker *shaker, size_t count, Scores *scores) {
    size_t size = shaker->bank->staging->row_count;
    double *position = NEW(double, (2 * size));
    bool valid = true;
    for (size_t index = 0; valid && index < count; index++) {
        for (size_t row = 0; row < size; row++)
            position[row] = input_row(shaker, row)[index];
        double joint = evaluator_gradient(shaker->evaluator, position, position + size);
        scores->likelihood[index] = isfinite(joint) ? joint - scores->prior[index] : -INFINITY;
        valid = !isnan(joint);
    }
    free(position);
    return valid;
}

static bool score(Shaker *shaker, Sheet sheet, Scores *scores, Error *error) {
    const Staging *staging = shaker->bank->staging;
    if (shaker->evaluator && run_script(shaker, &staging->prior, sheet, scores, error) &&
        score_by_plan(shaker, sheet.count, scores))
        return true;
    return run_script(shaker, &staging->score, sheet, scores, error);
}

/* The table holds a symmetric proposal for these rows, and `kept` what they were. */
static bool decide(Shaking *shaking, const uint32_t *rows, size_t count, Error *error) {
    Shaker *shaker = shaking->shaker;
    Scores *current = &shaking->current;
    Scores proposed;
    if (!score(shaker, shaking->sheet, &proposed, error))
        return false;
    for (size_t index = 0; index < shaking->sheet.count; index++) {
        double log_ratio = proposed.prior[index] - current->prior[index] +
                           shaker->power * (proposed.likelihood[index] - current->likelihood[index]);
        shaking->accepted[index] = log(random_uniform(&shaking->random)) < log_ratio;
        if (shaking->accepted[index]) {
            current->prior[index] = proposed.prior[index];
            current->likelihood[index] = proposed.likelihood[index];
        }
    }
    for (size_t row = 0; row < count; row++) {
        double *numbers = input_row(shaker, rows[row]);
        for (size_t index = 0; index < shaking->sheet.count; index++)
            numbers[index] =
                shaking->accepted[index] ? numbers[index] : shaker->kept[row * SHEET_ROWS + index];
    }
    return true;
}

static bool walk(Shaking *shaking, double scale, Error *error) {
    Shaker *shaker = shaking->shaker;
    const Swarm *swarm = &shaker->bank->cloud.swarm;
    size_t size = shaker->rows.count;
    size_t rows = sheet_padded(shaking->sheet.count);
    const double *factor = shaker->factors + (shaking->sheet.first >= second_half(shaker)) * size * size;
    double squares[SHEET_ROWS] = {};
    for (size_t row = 0; row < size; row++) {
        double *numbers = input_row(shaker, shaker->rows.items[row]);
        Strand step = {.numbers = shaker->normals + row * SHEET_ROWS};
        memcpy(shaker->kept + row * SHEET_ROWS, numbers, rows * sizeof *numbers);
        swarm->kernels->draw_normals(&shaking->random, (Strand){},
                                     (Strand){.constant = scale / sqrt((double)size)}, rows,
                                     shaker->normals + row * SHEET_ROWS);
        swarm->kernels->add_product(step, step, rows, squares);
        for (size_t column = 0; column <= row; column++)
            swarm->kernels->add_product((Strand){.constant = factor[row * size + column]},
                                        (Strand){.numbers = shaker->normals + column * SHEET_ROWS}, rows,
                                        numbers);
    }
    if (!decide(shaking, shaker->rows.items, size, error))
        return false;
    double accepted = 0;
    double travel = 0;
    for (size_t index = 0; index < shaking->sheet.count; index++) {
        accepted += shaking->accepted[index];
        travel += shaking->accepted[index] * squares[index];
    }
    shaking->acceptance += accepted / (double)(shaking->sheet.count * STEPS_IN_A_SWEEP);
    shaker->travel += travel / (double)(size * swarm->count);
    return true;
}

/* Any outcome, or for numbers often a nearby one. */
static double propose_outcome(const Variable *variable, double outcome, Random *random) {
    Outcomes outcomes = variable->outcomes;
    if (variable->outcome_count &&
        (!outcomes.ordered || variable->outcome_count == 2 || random_bits(random) & 1))
        return (double)outcomes.first + (double)random_below(random, variable->outcome_count);
    double reach = floor(1 / random_uniform(random));
    double moved = random_bits(random) & 1 ? outcome + reach : outcome - reach;
    return moved >= (double)outcomes.first && moved <= (double)outcomes.last ? moved : outcome;
}

static bool hop(Shaking *shaking, uint32_t variable, Error *error) {
    Shaker *shaker = shaking->shaker;
    const Staging *staging = shaker->bank->staging;
    double *outcomes = input_row(shaker, staging->recipes[variable].row);
    for (size_t index = 0; index < shaking->sheet.count; index++) {
        shaker->kept[index] = outcomes[index];
        outcomes[index] =
            propose_outcome(&staging->network->variables.items[variable], outcomes[index], &shaking->random);
    }
    return decide(shaking, &staging->recipes[variable].row, 1, error);
}

static void put_back(const Shaker *shaker, const Sheet *sheet, uint32_t row) {
    memcpy(history_of(shaker, row) + sheet->first, input_row(shaker, row), sheet->count * sizeof(double));
}

/* A sheet's steps are scaled by how the sheets before it fared. */
static bool sweep_sheet(Shaker *shaker, size_t first, Error *error) {
    const Staging *staging = shaker->bank->staging;
    Shaking shaking = {
        .shaker = shaker,
        .sheet = take_sheet(shaker, first),
        .random = random_stream(cloud_key(&shaker->bank->cloud, first, STREAM_MOVES + shaker->sweeps))};
    if (!score(shaker, shaking.sheet, &shaking.current, error))
        return false;
    for (size_t step = 0; shaker->rows.count && step < STEPS_IN_A_SWEEP; step++)
        if (!walk(&shaking, shaker->scale, error))
            return false;
    if (shaker->rows.count)
        shaker->scale = fmin(shaker->scale * exp(2 * (shaking.acceptance - TARGET_ACCEPTANCE)), BEST_SCALE);
    for (size_t index = 0; index < shaker->discrete.count; index++) {
        if (!hop(&shaking, shaker->discrete.items[index], error))
            return false;
        put_back(shaker, &shaking.sheet, staging->recipes[shaker->discrete.items[index]].row);
    }
    for (size_t index = 0; index < shaker->rows.count; index++)
        put_back(shaker, &shaking.sheet, shaker->rows.items[index]);
    if (shaker->likelihoods)
        memcpy(shaker->likelihoods + first, shaking.current.likelihood, shaking.sheet.count * sizeof(double));
    return true;
}

bool shaker_sweep(Shaker *shaker, Error *error) {
    for (size_t first = 0; first < shaker->bank->cloud.swarm.count; first += SHEET_ROWS)
        if (!sweep_sheet(shaker, first, error))
            return false;
    shaker->sweeps++;
    return true;
}

bool shaker_settle(Shaker *shaker, Error *error) {
    Scores unread;
    for (size_t first = 0; first < shaker->bank->cloud.swarm.count; first += SHEET_ROWS)
        if (!run_script(shaker, &shaker->bank->staging->filter, take_sheet(shaker, first), &unread, error))
            return false;
    return true;
}
