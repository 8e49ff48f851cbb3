/* Large graphs are cut into shards. The result must be right, and the same bits whoever runs them. */
#include "trial.h"

#include <criterion/criterion.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

static Real add_product(Algebra *algebra, Real sum, Real left, Real right) {
    return real_add(algebra, sum, real_multiply(algebra, left, right));
}

static void logistic_term(Trial *trial, Real log_odds, bool success) {
    Algebra *algebra = AT(trial);
    Real chance = REAL(algebra, INV_LOGIT, log_odds);
    trial_term(trial, success ? REAL(algebra, LOG, chance) : REAL(algebra, LOG1M, chance));
}

static void regression(Trial *trial) {
    Real intercept = trial_input(trial), slope = trial_input(trial);
    for (size_t row = 0; row < trial->size; row++)
        logistic_term(trial, add_product(AT(trial), intercept, slope, trial_datum(trial)),
                      trial_below(trial, 2));
}

static void hierarchy(Trial *trial, bool sorted) {
    size_t groups = trial->size / 10;
    Real mean = trial_input(trial), sd = REAL(AT(trial), EXP, trial_input(trial)), slope = trial_input(trial);
    Real *effects = trial_inputs(trial, groups);
    for (size_t group = 0; group < groups; group++) {
        trial_normal(trial, effects[group], NUMBER(0), NUMBER(1));
        effects[group] = add_product(AT(trial), mean, sd, effects[group]);
    }
    for (size_t row = 0; row < trial->size; row++) {
        Real effect = effects[sorted ? row * groups / trial->size : trial_below(trial, groups)];
        logistic_term(trial, add_product(AT(trial), effect, slope, trial_datum(trial)),
                      trial_below(trial, 2));
    }
    free(effects);
}

static void sorted_groups(Trial *trial) {
    hierarchy(trial, true);
}

static void shuffled_groups(Trial *trial) {
    hierarchy(trial, false);
}

/* A common and a rare branch pick rows out of a plate that is sorted by group, and one row is read from
 * outside it. */
static void branches_of_groups(Trial *trial) {
    size_t groups = trial->size / 20;
    Real slope = trial_input(trial), *effects = trial_inputs(trial, groups);
    for (size_t row = 0; row < trial->size; row++) {
        Real mean = add_product(AT(trial), effects[trial_below(trial, groups)], slope, trial_datum(trial));
        mean = REAL(AT(trial), TANH, mean);
        if (row == 1000)
            trial_term(trial, REAL(AT(trial), EXP, mean));
        if (trial_below(trial, 100))
            trial_term(trial, REAL(AT(trial), SIN, mean));
        else
            trial_term(trial, REAL(AT(trial), COS, mean));
    }
    free(effects);
}

static void mixture(Trial *trial) {
    Real low = trial_input(trial), high = trial_input(trial), sd = REAL(AT(trial), EXP, trial_input(trial));
    for (size_t row = 0; row < trial->size; row++) {
        Real y = trial_datum(trial), first = REAL(AT(trial), NORMAL_KERNEL, y, low, sd);
        Real second = REAL(AT(trial), NORMAL_KERNEL, y, high, NUMBER(1));
        trial_term(trial, REAL(AT(trial), LOG_ADD_EXP, first, second));
    }
}

/* Each row has a call of its own, with constants among its operands. */
static void matrix_calls(Trial *trial) {
    enum { SIDE = 9, LAST = SIDE * SIDE - 1 };
    Real scale = REAL(AT(trial), EXP, trial_input(trial)), matrix[LAST + 1], factor[LAST + 1];
    for (size_t row = 0; row < trial->size; row++) {
        for (size_t entry = 0; entry <= LAST; entry++)
            matrix[entry] = NUMBER(entry % (SIDE + 1) ? 0.5 : 1 + fabs(trial_datum(trial).number));
        matrix[0] = real_add(AT(trial), scale, matrix[0]);
        trial_matrix(trial, MATRIX_CHOLESKY, (MatrixShape){SIDE, SIDE, SIDE}, matrix, NULL, factor);
        trial_term(trial, REAL(AT(trial), LOG, factor[LAST]));
    }
}

static void recurrence(Trial *trial) {
    Real gain = trial_input(trial), state = trial_input(trial);
    for (size_t row = 0; row < trial->size; row++)
        state = REAL(trial->algebra, TANH, add_product(AT(trial), trial_datum(trial), gain, state));
    trial_term(trial, state);
}

static void several_plates(Trial *trial) {
    regression(trial);
    trial->size /= 3;
    mixture(trial);
    trial->size /= 100;
    recurrence(trial);
    matrix_calls(trial);
}

/* Rows fail from two thirds of the way on, each at a site of its own. */
static void late_failures(Trial *trial) {
    Real level = REAL(AT(trial), TANH, trial_input(trial));
    for (size_t row = 0; row < trial->size; row++) {
        Real bound = NUMBER((3 * row < 2 * trial->size ? -2 : 3) - (double)row / (double)trial->size);
        Real holds = real_less(AT(trial), bound, level);
        trial->algebra->site = (uint32_t)row;
        trial_require(trial, holds);
    }
    regression(trial);
}

/* The gradient, then the log density, then the blamed site. */
typedef struct Result {
    const Plan *plan;
    Sharing sharing;
    double *numbers;
} Result;

enum { REPEATS = 10, MOST_MEMBERS = 70 };

static size_t result_bytes(const Plan *plan) {
    return (plan_facts(plan).input_count + 2) * sizeof(double);
}

static void *evaluate(void *context) {
    Result *result = context;
    size_t count = plan_facts(result->plan).input_count;
    Evaluator *evaluator = evaluator_new_shared(result->plan, result->sharing);
    double *position = NEW(double, count), *numbers = result->numbers = NEW(double, 2 * (count + 2));
    double *latest = numbers + count + 2;
    Random random = random_stream((RandomKey){.seed = 1});
    for (size_t repeat = 0; repeat < REPEATS; repeat++) {
        for (size_t index = 0; index < count; index++)
            position[index] = random_normal(&random);
        latest[count] = evaluator_gradient(evaluator, position, latest);
        uint32_t site = 0;
        evaluator_blame(evaluator, &site);
        latest[count + 1] = site;
        for (size_t byte = 0; byte < result_bytes(result->plan); byte++)
            ((unsigned char *)numbers)[byte] ^= ((unsigned char *)latest)[byte];
    }
    free(position);
    evaluator_free(evaluator);
    return NULL;
}

/* Threads stand in for processes. */
typedef struct Meeting {
    pthread_barrier_t barrier;
    const double *partials[MOST_MEMBERS];
} Meeting;

typedef struct Member {
    ShardExchange exchange;
    Meeting *meeting;
    Result result;
    pthread_t thread;
} Member;

static void gather(ShardExchange *self, double *partials, const size_t *starts) {
    Meeting *meeting = CONTAINER_OF(self, Member, exchange)->meeting;
    meeting->partials[self->member] = partials;
    pthread_barrier_wait(&meeting->barrier);
    for (size_t other = 0; other < self->member_count; other++)
        if (other != self->member)
            memcpy(partials + starts[other], meeting->partials[other] + starts[other],
                   (starts[other + 1] - starts[other]) * sizeof *partials);
    pthread_barrier_wait(&meeting->barrier);
}

static void check_members(const Result *alone, size_t count, size_t threads) {
    Meeting meeting;
    Member members[MOST_MEMBERS];
    ThreadBudget *budget = thread_budget_new(threads);
    pthread_barrier_init(&meeting.barrier, NULL, (unsigned)count);
    for (size_t index = 0; index < count; index++) {
        Member *member = &members[index];
        *member =
            (Member){{index, count, gather},
                     &meeting,
                     .result = {alone->plan, .sharing = {budget, count > 1 ? &member->exchange : NULL}}};
        cr_assert_eq(pthread_create(&member->thread, NULL, evaluate, &member->result), 0);
    }
    for (size_t index = 0; index < count; index++) {
        pthread_join(members[index].thread, NULL);
        cr_expect_arr_eq(members[index].result.numbers, alone->numbers, result_bytes(alone->plan),
                         "member %zu of %zu, with %zu threads", index, count, threads);
        free(members[index].result.numbers);
    }
    pthread_barrier_destroy(&meeting.barrier);
    thread_budget_free(budget);
}

/* Gives whether the point was valid. */
static bool check_shards(Model *model, size_t size, size_t fewest) {
    Subject subject = {model, size, 1};
    Plan *plan = subject_plan(subject, PASS_ALL, instruction_set_best());
    cr_expect_geq(plan_facts(plan).shard_count, fewest, "%zu shards", plan_facts(plan).shard_count);
    Result alone = {.plan = plan};
    evaluate(&alone);
    static const size_t TRIALS[][2] = {{1, 2}, {1, 3}, {1, 8}, {2, 1}, {3, 7}, {MOST_MEMBERS, 1}};
    for (size_t index = 0; index < COUNT_OF(TRIALS); index++)
        check_members(&alone, TRIALS[index][0], TRIALS[index][1]);
    free(alone.numbers);
    plan_free(plan);
    return subject_check_large(subject);
}

Test(shards, regression) {
    cr_assert(check_shards(regression, 150001, 8));
}

Test(shards, sorted_groups) {
    cr_assert(check_shards(sorted_groups, 100003, 4));
}

Test(shards, shuffled_groups) {
    cr_assert(check_shards(shuffled_groups, 150003, 8));
}

Test(shards, branches_of_groups) {
    cr_assert(check_shards(branches_of_groups, 70001, 8));
}

Test(shards, mixture) {
    cr_assert(check_shards(mixture, 70001, 4));
}

Test(shards, matrix_calls) {
    cr_assert(check_shards(matrix_calls, 1501, 4));
}

Test(shards, several_plates) {
    cr_assert(check_shards(several_plates, 100003, 4));
}

Test(shards, the_earliest_failure_is_blamed) {
    cr_assert_not(check_shards(late_failures, 70001, 4));
}

Test(shards, small_graphs_and_recurrences_have_none) {
    cr_expect_eq(subject_facts((Subject){regression, 20000, 1}, PASS_ALL).shard_count, 0);
    cr_expect_eq(subject_facts((Subject){recurrence, 50000, 1}, PASS_ALL).shard_count, 0);
}
