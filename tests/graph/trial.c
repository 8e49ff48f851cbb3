#include "trial.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

Real trial_input(Trial *trial) {
    double value = trial->position ? trial->position[trial->input_count] : 0;
    trial->input_count++;
    if (!trial->graph)
        return NUMBER(value);
    return trial->pinned ? graph_pinned_input(trial->graph, value) : graph_input(trial->graph);
}

Real *trial_inputs(Trial *trial, size_t count) {
    Real *inputs = NEW(Real, count);
    for (size_t index = 0; index < count; index++)
        inputs[index] = trial_input(trial);
    return inputs;
}

Real trial_datum(Trial *trial) {
    return NUMBER(random_normal(&trial->random));
}

size_t trial_below(Trial *trial, size_t count) {
    return random_below(&trial->random, count);
}

void trial_term(Trial *trial, Real term) {
    if (trial->graph) {
        graph_add_term(trial->graph, term);
    } else if (trial->algebra->guard.number != 0) {
        trial->log_density += term.number;
        trial->magnitude += fabs(term.number);
    }
}

void trial_require(Trial *trial, Real truth) {
    if (trial->graph) {
        trial->algebra->require(trial->algebra, truth);
    } else if (trial->algebra->guard.number != 0 && truth.number == 0 && !trial->failed) {
        trial->failed = true;
        trial->blamed = trial->algebra->site;
    }
}

void trial_output(Trial *trial, Real output) {
    if (trial->graph)
        graph_add_output(trial->graph, output);
    else
        VECTOR_PUSH(trial->outputs, output.number);
}

void trial_matrix(Trial *trial, MatrixOperation operation, MatrixShape shape, const Real *left,
                  const Real *right, Real *result) {
    trial_require(trial, NUMBER(real_matrix(trial->algebra, operation, shape, left, right, result)));
}

void trial_normal(Trial *trial, Real x, Real mean, Real sd) {
    Algebra *algebra = trial->algebra;
    trial_require(trial, real_less(algebra, NUMBER(0), sd));
    Real kernel = REAL(algebra, NORMAL_KERNEL, x, mean, sd);
    trial_term(trial, real_subtract(algebra, kernel, real_add(algebra, REAL(algebra, LOG, sd), NUMBER(0.9))));
}

static Trial run(Subject subject, Graph *graph, const double *position) {
    Algebra plain = {.guard = NUMBER(1)};
    Trial trial = {graph,        graph ? graph_algebra(graph) : &plain,
                   position,     graph && position,
                   subject.size, .random = random_stream((RandomKey){.seed = subject.seed})};
    subject.model(&trial);
    trial.algebra = NULL;
    if (trial.failed)
        trial.log_density = NAN;
    return trial;
}

Plan *subject_plan(Subject subject, unsigned passes, InstructionSet instructions) {
    return plan_compile(run(subject, graph_new(), NULL).graph, passes, instructions);
}

PlanFacts subject_facts(Subject subject, unsigned passes) {
    Plan *plan = subject_plan(subject, passes, INSTRUCTIONS_PORTABLE);
    PlanFacts facts = plan_facts(plan);
    plan_free(plan);
    return facts;
}

double subject_log_density(Subject subject, const double *position) {
    Trial trial = run(subject, NULL, position);
    free(trial.outputs.items);
    return trial.log_density;
}

enum { LARGE = 50000 }; /* rows, from which fewer slopes are held against differences */

typedef struct Point {
    Subject subject;
    size_t count;
    double *position, *elsewhere;
    Trial expected;
    double *reference; /* the gradient without passes, which is held against finite differences */
} Point;

static double difference(const Point *point, size_t index, double step) {
    double *moved = memory_copy(point->position, point->count, sizeof *moved);
    moved[index] = point->position[index] + step;
    double above = subject_log_density(point->subject, moved);
    moved[index] = point->position[index] - step;
    double below = subject_log_density(point->subject, moved);
    free(moved);
    return (above - below) / (2 * step);
}

/* A step may cross a branch, and then a shorter one is tried. */
static void check_differences(const Point *point, const double *gradient) {
    for (size_t index = 0; index < point->count; index += 1 + index / (point->subject.size < LARGE ? 6 : 1)) {
        bool agrees = false;
        double estimate = 0;
        for (int digits = 5; digits <= 9 && !agrees; digits += 2) {
            double step = pow(10, -digits);
            estimate = difference(point, index, step);
            agrees = fabs(estimate - gradient[index]) <=
                     1e-6 * (1 + fabs(estimate)) + 1e-15 * point->expected.magnitude / step;
        }
        cr_assert(agrees, "seed %lu, size %zu: slope %zu is %.10g, not %.10g", point->subject.seed,
                  point->subject.size, index, gradient[index], estimate);
    }
}

static void check_close(const Point *point, unsigned passes, const char *what, double got, double wanted,
                        double scale) {
    cr_assert(got == wanted || (isnan(got) && isnan(wanted)) || fabs(got - wanted) <= 1e-10 * (1 + scale),
              "seed %lu, size %zu, passes %u: %s is %.17g, not %.17g", point->subject.seed,
              point->subject.size, passes, what, got, wanted);
}

static void check_outputs(const Point *point, unsigned passes, Evaluator *evaluator) {
    const double *wanted = point->expected.outputs.items;
    double *outputs = NEW(double, point->expected.outputs.count);
    evaluator_outputs(evaluator, point->position, outputs);
    for (size_t index = 0; index < point->expected.outputs.count; index++)
        check_close(point, passes, "an output", outputs[index], wanted[index], fabs(wanted[index]));
    free(outputs);
}

/* Frees the plan. Gives the gradient, and after it the log density. */
static double *check_plan(Point *point, Plan *plan, unsigned passes) {
    const Trial *expected = &point->expected;
    double *gradient = NEW(double, point->count + 1);
    Evaluator *evaluator = evaluator_new(plan);
    evaluator_gradient(evaluator, point->elsewhere, gradient);
    double log_density = gradient[point->count] = evaluator_gradient(evaluator, point->position, gradient);
    check_close(point, passes, "the log density", log_density, expected->log_density, expected->magnitude);
    uint32_t site = 0;
    cr_assert_eq(evaluator_blame(evaluator, &site), expected->failed);
    cr_assert_eq(site, expected->blamed, "seed %lu, passes %u", point->subject.seed, passes);
    if (!point->reference && isfinite(log_density)) {
        check_differences(point, gradient);
        point->reference = memory_copy(gradient, point->count, sizeof *gradient);
    }
    for (size_t index = 0; point->reference && index < point->count; index++)
        check_close(point, passes, "a slope", gradient[index], point->reference[index],
                    expected->magnitude + fabs(gradient[index]));
    if (!expected->failed)
        check_outputs(point, passes, evaluator);
    evaluator_free(evaluator);
    plan_free(plan);
    return gradient;
}

static void check_instruction_sets(Point *point, unsigned passes) {
    double *narrower = NULL;
    for (InstructionSet set = INSTRUCTIONS_PORTABLE; set <= instruction_set_best(); set++) {
        double *result = check_plan(point, subject_plan(point->subject, passes, set), passes);
        if (narrower && set == INSTRUCTIONS_AVX512 && point->reference)
            cr_assert_arr_eq(result, narrower, (point->count + 1) * sizeof *result, "seed %lu, passes %u",
                             point->subject.seed, passes);
        free(narrower);
        narrower = result;
    }
    free(narrower);
}

static bool check(Subject subject, unsigned pass_step) {
    Trial shape = run(subject, NULL, NULL);
    free(shape.outputs.items);
    Point point = {subject, shape.input_count, NEW(double, shape.input_count),
                   .elsewhere = NEW(double, shape.input_count)};
    Random random = random_stream((RandomKey){.seed = subject.seed, .chain = 1});
    for (size_t index = 0; index < point.count; index++) {
        point.position[index] = 0.7 * random_normal(&random);
        /* What an earlier evaluation leaves behind must not matter. */
        point.elsewhere[index] = NAN;
    }
    point.expected = run(subject, NULL, point.position);
    for (unsigned passes = 0; passes <= PASS_ALL; passes += pass_step)
        check_instruction_sets(&point, passes);
    Graph *pinned = run(subject, graph_new(), point.position).graph;
    free(check_plan(&point, plan_compile(pinned, PASS_ALL, instruction_set_best()), PASS_ALL));
    bool valid = point.reference;
    free(point.position);
    free(point.elsewhere);
    free(point.reference);
    free(point.expected.outputs.items);
    return valid;
}

bool subject_check(Subject subject) {
    return check(subject, 1);
}

bool subject_check_large(Subject subject) {
    return check(subject, PASS_ALL);
}
