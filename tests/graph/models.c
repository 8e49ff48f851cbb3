/* The shapes that real models have: each must be right, and must compile to about what one would write. */
#include "trial.h"

#include <criterion/criterion.h>
#include <math.h>

static Real scale_input(Trial *trial) {
    return REAL(AT(trial), EXP, trial_input(trial));
}

static Real add_product(Algebra *algebra, Real sum, Real left, Real right) {
    return real_add(algebra, sum, real_multiply(algebra, left, right));
}

/* The third predictor is the sum of the others, and the fourth is tiny. */
static void collinear_regression(Trial *trial) {
    Real *slopes = trial_inputs(trial, 5), sd = scale_input(trial);
    for (size_t row = 0; row < trial->size; row++) {
        Real x[5] = {NUMBER(1), NUMBER(1000 + trial_datum(trial).number),
                     NUMBER((double)trial_below(trial, 2))};
        x[3] = NUMBER(x[1].number + x[2].number);
        x[4] = NUMBER(1e-9 * trial_datum(trial).number);
        Real mean = real_dot(AT(trial), x, slopes, 5);
        trial_normal(trial, trial_datum(trial), mean, sd);
    }
    free(slopes);
}

enum { GROUP_COUNT = 40 };

static void varying_slopes(Trial *trial) {
    Real *effects = trial_inputs(trial, 2 * GROUP_COUNT), slope = trial_input(trial), sd = scale_input(trial);
    for (size_t row = 0; row < trial->size; row++) {
        const Real *own = effects + 2 * trial_below(trial, GROUP_COUNT);
        Real mean = add_product(AT(trial), own[0], own[1], trial_datum(trial));
        mean = add_product(AT(trial), mean, slope, trial_datum(trial));
        trial_normal(trial, trial_datum(trial), mean, sd);
    }
    free(effects);
}

static void indicator_design(Trial *trial) {
    Real *effects = trial_inputs(trial, GROUP_COUNT);
    for (size_t row = 0; row < trial->size; row++) {
        Real x[GROUP_COUNT] = {};
        x[trial_below(trial, GROUP_COUNT)] = NUMBER(1);
        Real mean = real_dot(AT(trial), x, effects, GROUP_COUNT);
        trial_normal(trial, trial_datum(trial), mean, NUMBER(1 + (double)row / 100));
    }
    free(effects);
}

static void item_response(Trial *trial) {
    Real *difficulties = trial_inputs(trial, 5), slope = scale_input(trial);
    for (size_t row = 0; row < trial->size; row++) {
        Real ability = real_multiply(AT(trial), slope, trial_input(trial));
        for (size_t item = 0; item < 5; item++) {
            Algebra *algebra = AT(trial);
            Real chance = REAL(algebra, INV_LOGIT, real_subtract(algebra, ability, difficulties[item]));
            trial_term(trial,
                       trial_below(trial, 2) ? REAL(algebra, LOG, chance) : REAL(algebra, LOG1M, chance));
        }
    }
    free(difficulties);
}

static void garch(Trial *trial) {
    Real mean = trial_input(trial), base = scale_input(trial), shock = scale_input(trial);
    Real memory = REAL(AT(trial), INV_LOGIT, trial_input(trial)), variance = NUMBER(0.25);
    for (size_t row = 0; row < trial->size; row++) {
        Real y = trial_datum(trial), sd = REAL(AT(trial), SQRT, variance);
        trial_normal(trial, y, mean, sd);
        Real square = REAL(trial->algebra, POWER, real_subtract(AT(trial), y, mean), NUMBER(2));
        Real fresh = add_product(AT(trial), base, shock, square);
        variance = add_product(AT(trial), fresh, memory, variance);
        trial_output(trial, variance);
    }
}

static void moving_average(Trial *trial) {
    Real mean = trial_input(trial), memory = REAL(AT(trial), TANH, trial_input(trial)), error = NUMBER(0);
    for (size_t row = 0; row < trial->size; row++) {
        Real y = trial_datum(trial), expected = add_product(AT(trial), mean, memory, error);
        trial_normal(trial, y, expected, NUMBER(2));
        error = real_subtract(AT(trial), y, expected);
    }
}

static void random_walk(Trial *trial) {
    Real step = scale_input(trial), level = trial_input(trial), total = NUMBER(0);
    for (size_t row = 0; row < trial->size; row++) {
        level = add_product(AT(trial), level, step, trial_input(trial));
        Real wave = REAL(AT(trial), SIN, level);
        total = real_add(AT(trial), total, wave);
    }
    trial_term(trial, total);
}

static void many_subjects(Trial *trial) {
    Real gain = trial_input(trial);
    for (size_t row = 0; row < trial->size; row++) {
        Real state = trial_input(trial);
        for (size_t time = 0; time < 6; time++) {
            state = REAL(trial->algebra, TANH, add_product(AT(trial), trial_datum(trial), gain, state));
            trial_term(trial, state);
        }
    }
}

static void repeated_rows(Trial *trial) {
    Real *slopes = trial_inputs(trial, 2);
    for (size_t row = 0; row < trial->size; row++) {
        Real score = add_product(AT(trial), slopes[0], slopes[1], NUMBER(2 + (double)trial_below(trial, 3)));
        trial_term(trial, REAL(AT(trial), LOG_INV_LOGIT, score));
    }
    free(slopes);
}

enum { SIDE = 7 };

static void shared_covariance(Trial *trial) {
    Real reach = scale_input(trial), *mean = trial_inputs(trial, SIDE), covariance[SIDE * SIDE];
    for (int entry = 0; entry < SIDE * SIDE; entry++) {
        int distance = abs(entry / SIDE - entry % SIDE);
        covariance[entry] = REAL(trial->algebra, EXP, real_divide(AT(trial), NUMBER(-distance), reach));
    }
    for (size_t row = 0; row < trial->size; row++) {
        Real factor[SIDE * SIDE], residuals[SIDE], scores[SIDE];
        for (size_t index = 0; index < SIDE; index++)
            residuals[index] = real_subtract(AT(trial), trial_datum(trial), mean[index]);
        trial_matrix(trial, MATRIX_CHOLESKY, (MatrixShape){SIDE, SIDE, SIDE}, covariance, NULL, factor);
        trial_matrix(trial, MATRIX_SOLVE_LOWER, (MatrixShape){SIDE, SIDE, 1}, factor, residuals, scores);
        trial_term(trial, real_dot(AT(trial), scores, scores, SIDE));
        for (size_t index = 0; index < SIDE; index++)
            trial_term(trial, REAL(AT(trial), LOG, factor[index * (SIDE + 1)]));
    }
    free(mean);
}

static void check_model(Model *model, size_t most_nodes, size_t most_scalars) {
    static const size_t sizes[] = {0, 1, 9, 100, 600};
    for (size_t index = 0; index < COUNT_OF(sizes); index++)
        cr_assert(subject_check((Subject){model, sizes[index], index}));
    for (size_t size = 2000; size <= 20000; size *= 10) {
        PlanFacts facts = subject_facts((Subject){model, size, 1}, PASS_ALL);
        cr_expect(facts.node_count <= most_nodes && facts.scalar_count <= most_scalars,
                  "%zu rows give %zu nodes and %zu scalars", size, facts.node_count, facts.scalar_count);
    }
}

static void check_cost_is_flat(Model *model) {
    double few = subject_facts((Subject){model, 1000, 1}, PASS_ALL).cost;
    cr_expect(subject_facts((Subject){model, 10000, 1}, PASS_ALL).cost < 1.2 * few);
    cr_expect(subject_facts((Subject){model, 10000, 1}, 0).cost > 10 * few);
}

Test(models, collinear_regression) {
    check_model(collinear_regression, 2, 1);
    check_cost_is_flat(collinear_regression);
}

Test(models, varying_slopes) {
    check_model(varying_slopes, 2, 8);
    check_cost_is_flat(varying_slopes);
}

Test(models, indicator_design) {
    check_model(indicator_design, 2, 2);
    check_cost_is_flat(indicator_design);
}

Test(models, repeated_rows) {
    check_model(repeated_rows, 0, 6);
    check_cost_is_flat(repeated_rows);
}

Test(models, item_response) {
    check_model(item_response, 11, 1);
}

Test(models, garch) {
    check_model(garch, 10, 16);
}

Test(models, moving_average) {
    check_model(moving_average, 6, 12);
}

Test(models, random_walk) {
    check_model(random_walk, 4, 6);
}

Test(models, many_subjects) {
    check_model(many_subjects, 18, 0);
}

Test(models, shared_covariance) {
    check_model(shared_covariance, 70, 60);
}

static void far_from_zero(Trial *trial) {
    Real level = trial_input(trial), slope = trial_input(trial), sd = scale_input(trial);
    for (size_t row = 0; row < trial->size; row++) {
        Real x = trial_datum(trial), y = NUMBER(5e7 + 3 * x.number + 0.5 * trial_datum(trial).number);
        trial_normal(trial, y, add_product(AT(trial), level, slope, x), sd);
    }
}

Test(models, statistics_keep_a_small_spread_far_from_zero) {
    Subject subject = {far_from_zero, 5000, 1};
    Plan *plan = subject_plan(subject, PASS_ALL, instruction_set_best());
    cr_assert_eq(plan_facts(plan).node_count, 0);
    Evaluator *evaluator = evaluator_new(plan);
    double position[] = {5e7 + 0.01, 3.01, log(0.5)}, gradient[3];
    cr_assert_float_eq(evaluator_gradient(evaluator, position, gradient),
                       subject_log_density(subject, position), 1e-4);
    evaluator_free(evaluator);
    plan_free(plan);
}

static void long_chain(Trial *trial) {
    Real state = trial_input(trial);
    for (size_t row = 0; row < trial->size; row++)
        state = REAL(AT(trial), SIN, state);
    trial_term(trial, state);
}

Test(models, a_long_chain_needs_no_stack) {
    cr_assert_eq(subject_facts((Subject){long_chain, 500000, 1}, PASS_ALL).scalar_count, 500000);
}
