/* What is built from symbols has the value that numbers give, and the slopes of their finite differences. */
#include "examples.h"
#include "expression.h"
#include "graph/plan.h"

enum { MOST = 16 };

/* The inputs are the three choices, then a distribution's coordinates. For a number this is the number; for a
   distribution, the log density of the coordinates plus a mix of the value's numbers. */
static Real measure(const char *text, Algebra *algebra, const Real *inputs) {
    Expression *expression = expression_expect(text, algebra, inputs);
    Real total = value_to_real(expression->value);
    if (expression->value.type == VALUE_DISTRIBUTION) {
        Constrained placed =
            distribution_constrain(algebra, expression->value.distribution, inputs + CHOICE_COUNT);
        Real numbers[MOST];
        total = placed.log_density;
        for (size_t index = flatten(placed.value, numbers, 0); index--;)
            total = real_add(algebra, real_multiply(algebra, total, real_number(0.9)), numbers[index]);
        value_release(placed.value);
    }
    expression_free(expression);
    return total;
}

static double measured_slope(const char *text, Real *numbers, size_t index) {
    double middle = numbers[index].number;
    numbers[index].number = middle + 1e-6;
    double above = measure(text, NULL, numbers).number;
    numbers[index].number = middle - 1e-6;
    double below = measure(text, NULL, numbers).number;
    numbers[index].number = middle;
    return (above - below) / 2e-6;
}

static void check_gradient(const char *text, size_t coordinate_count) {
    size_t count = CHOICE_COUNT + coordinate_count;
    double position[MOST] = {0.02, -0.03, -0.01, 0.4, -0.7, 0.2, 1.1, -0.3, 0.6};
    Real numbers[MOST] = {};
    Real symbols[MOST] = {};
    Graph *graph = graph_new();
    for (size_t index = 0; index < count; index++) {
        numbers[index] = real_number(position[index]);
        symbols[index] = graph_input(graph);
    }
    graph_add_term(graph, measure(text, graph_algebra(graph), symbols));
    Plan *plan = plan_compile(graph, PASS_ALL, instruction_set_best());
    Evaluator *evaluator = evaluator_new(plan);
    double gradient[MOST];
    double staged = evaluator_gradient(evaluator, position, gradient);
    double plain = measure(text, NULL, numbers).number;
    cr_expect(is_near(staged, plain, 1e-10, 1e-10), "%s: %.15g against %.15g", text, staged, plain);
    for (size_t index = 0; isfinite(plain) && index < count; index++) {
        double slope = measured_slope(text, numbers, index);
        cr_expect(is_near(gradient[index], slope, 1e-5, 1e-5), "%s: slope %zu is %.9g, not %.9g", text, index,
                  gradient[index], slope);
    }
    evaluator_free(evaluator);
    plan_free(plan);
}

static void check_call(const char *function, const char *distribution, const char *argument,
                       const char *shift) {
    Buffer text = {};
    buffer_format(&text, "%s(%s, %s%s)", function, distribution, argument, shift);
    check_gradient(text.bytes, 0);
    buffer_free(&text);
}

/* At some draws, both as data and, where they can move, as symbols. */
static void check_distribution(const char *text) {
    Expression *expression = expression_expect(text, NULL, NULL);
    Event event = distribution_event(expression->value.distribution);
    bool smooth = !event.discrete && !event.has_atoms;
    Random random = random_stream((RandomKey){.seed = 4});
    for (int trial = 0; trial < 4; trial++) {
        Value draw = draw_of(expression->value.distribution, &random);
        Buffer value = {};
        value_format(&value, draw);
        const char *shift = trial % 2 ? "" : smooth && !event.rank ? " + c / 50" : " + (c > 1)";
        check_call("log_prob", text, value.bytes, shift);
        if (!event.rank) {
            check_call("log_cdf", text, value.bytes, shift);
            check_call("log_sf", text, value.bytes, shift);
        }
        buffer_free(&value);
        value_release(draw);
    }
    if (smooth)
        check_gradient(text, event.free_count);
    expression_free(expression);
}

Test(gradients, of_densities_tails_and_transforms) {
    for (size_t index = 0; index < COUNT_OF(SCALARS); index++)
        check_distribution(SCALARS[index]);
    for (size_t index = 0; index < COUNT_OF(JOINTS); index++)
        check_distribution(JOINTS[index]);
}

Test(gradients, of_quantiles) {
    static const char *const texts[] = {
        "Normal(a, 1 + b)",           "StudentT(3 + a, 0, 1 + b)", "Cauchy(a, 1 + b)",
        "Laplace(a, 1 + b)",          "Gumbel(a, 1 + b)",          "HalfNormal(1 + a)",
        "HalfStudentT(3 + a, 1 + b)", "LogNormal(a, 1 + b)",       "Gamma(2 + a, 1 + b)",
        "Weibull(2 + a, 1 + b)",      "Beta(2 + a, 3 + b)"};
    for (size_t index = 0; index < COUNT_OF(texts); index++) {
        check_call("quantile", texts[index], "0.8", " + c");
        check_call("quantile", texts[index], "0.5", "");
    }
}

Test(gradients, beyond_a_support_and_through_branches) {
    static const char *const texts[] = {
        "log_prob(Gamma(2 + a, 1), b)",
        "log_prob(Uniform(0, 1 + b), 0.99)",
        "log_prob(Dirichlet([2, 3]), [b, 1 - b])",
        "log_prob(Mixture([0.5, 0.5], [Normal(a, 1), Gamma(2 + c, 1)]), b)",
        "log_prob(Mixture([0.5, 0.5], [Normal(a, 1), LogNormal(c, 1)]), b)",
        "log_prob(Truncated(Gamma(2 + a, 1), lower: b), 1)",
        "log_sf(Weibull(2 + a, 1), b) + c",
        "log_prob(Censored(Weibull(2 + a, 3 + b), right: true), 6)",
        "log_prob(Censored(Gamma(2 + a, 3 + b), left: c < 0), 0.5)",
        "log_prob(Categorical(softmax([a, b]), labels: [3, 7]), 3 + 4 * (c < 0))",
        "log_prob(if a > 0 then Normal(b, 1) else Gamma(2 + c, 1), -1)",
        "log_prob(if a < 0 then Normal(b, 1) else Poisson(2 + c), 1)",
        "sum(log_prob(if a > 0 then Normal([b, c], 1) else Cauchy([c, b], 1), [1, 2]))",
        "sum(log_prob(Truncated(Normal([a, b], 1), lower: [c, 0]), [1, 2]))",
        "log_prob(Poisson(0 * a), 0) + log_prob(Binomial(3, 1 + 0 * a), 3) + b",
        "log_prob(Wishart(4, eye(2)), [[2 + a, b], [b, 1 + c]])",
    };
    for (size_t index = 0; index < COUNT_OF(texts); index++)
        check_gradient(texts[index], 0);
    check_gradient("if a > 0 then Gamma(2 + b, 1) else Normal(c, 1)", 1);
    check_gradient("if a < 0 then MvNormal([b, 0], eye(2)) else MvStudentT(3, [c, 1], 2 * eye(2))", 2);
}
