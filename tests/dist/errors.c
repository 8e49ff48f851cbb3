/* What is refused, and what the message says. */
#include "expression.h"

#include <string.h>

typedef struct Refusal {
    const char *text, *message, *hint;
} Refusal;

static void check_refusals(const Refusal *refusals, size_t count, ErrorKind kind) {
    for (const Refusal *refusal = refusals; refusal < refusals + count; refusal++) {
        Expression *expression = expression_new(refusal->text, NULL, NULL);
        const Error *error = &expression->error;
        cr_assert(expression->failed, "%s is accepted", refusal->text);
        cr_expect(error->kind == kind && strstr(error->message, refusal->message) &&
                      strstr(error->hint, refusal->hint),
                  "%s: kind %d, %s (%s)", refusal->text, error->kind, error->message, error->hint);
        expression_free(expression);
    }
}

Test(errors, from_constants_are_faults) {
    static const Refusal refusals[] = {
        {"Normal(0)", "needs its `sd`", "Normal(mean, sd)"},
        {"Normal(0, 1, 2)", "too many", "Normal(mean, sd)"},
        {"Gamma(2, scal: 1)", "no parameter `scal`", "did you mean `scale`"},
        {"Gamma(2, rate: 1, scale: 1)", "twice", "Gamma(shape, rate | scale:)"},
        {"Normal(\"x\", 1)", "`mean` must be a finite number, but it is text", "Normal(mean, sd)"},
        {"Normal(a, -1)", "`sd` must be a positive number, but it is -1", "HalfNormal"},
        {"Normal(0, [[1, 2], [3, 0]])", "`sd[1,1]`", ""},
        {"Normal(0, [1, [2]])", "`sd[1]`", ""},
        {"Normal([1, 2], [1, 2, 3])", "shapes differ", ""},
        {"Normal([[1], [2]], [1, 2])", "shapes differ", "shared"},
        {"Normal([[1], [2]], [[1], [2, 3]])", "shapes differ", ""},
        {"Normal(keyed([5, 6], [1, 2]), [1, 2])", "keyed", "values"},
        {"Normal(keyed([5, 6], [1, 2]), keyed([5, 7], [1, 2]))", "key 6", ""},
        {"Binomial(2.5, 0.5)", "whole number", ""},
        {"Bernoulli(1.5)", "probability", "inv_logit"},
        {"Uniform([0, 3], 2)", "they are 3 and 2", ""},
        {"Categorical([0.5, 0.4])", "sum to 1", "softmax"},
        {"Categorical([])", "an array of 0", ""},
        {"Categorical([0.5, 0.5], labels: [\"x\"])", "2 outcomes, but 1", ""},
        {"Categorical([0.5, 0.5], labels: [\"x\", \"x\"])", "distinct", ""},
        {"OrderedLogistic(0, [1, 0])", "increasing", "Ordered("},
        {"MvNormal([0, 0], [[1, 0], [0.5, 1]])", "symmetric", "chol:"},
        {"MvNormal([0, 0], [[1, 2], [2, 1]])", "positive definite", ""},
        {"MvNormal([0, 0], chol: [[1, 0.5], [0, 1]])", "lower triangular", "cholesky"},
        {"MvNormal([0, 0], eye(3))", "shapes differ", ""},
        {"MvNormal(0, eye(3))", "vector", ""},
        {"Wishart(1, eye(2))", "above 1", ""},
        {"Ordered(Normal(0, 1), 1e9)", "10000", ""},
        {"Truncated(Normal(0, 1))", "needs a bound", "lower:"},
        {"Truncated(Normal(0, 1), 0)", "without a name", "lower:"},
        {"Truncated(Gamma(2, 1), upper: -1)", "nothing is left of Truncated(Gamma(2, 1), upper: -1)", ""},
        {"Truncated(Poisson([1, 2]), lower: 0.2, upper: 0.8)", "nothing is left", ""},
        {"Truncated(Dirichlet([1, 1]), lower: 0)", "single numbers", ""},
        {"Censored(Normal(0, 1), right: 2)", "true or false", ""},
        {"Censored(Normal(0, 1), right: true, left: true)", "both", "interval"},
        {"Censored(Poisson(1), upper: 2.5)", "whole number", ""},
        {"ZeroInflated(0.5, 3)", "a distribution", ""},
        {"Mixture([0.5, 0.5], [Normal(0, 1)])", "2 `weights`, but 1", ""},
        {"Mixture([1], Normal(0, 1))", "an array of distributions", ""},
        {"Mixture([0.5, 0.5], [Normal(0, 1), 3])", "an array of distributions", ""},
        {"Mixture([0.5, 0.5], [Normal(0, 1), Flat()])", "improper", ""},
        {"Mixture([0.5, 0.5], [Normal(0, 1), Dirichlet([1, 1])])", "unlike", ""},
        {"Mixture([0.5, 0.5], [Normal([0, 1], 1), Normal([0, 1, 2], 1)])", "shapes differ", ""},
        {"log_prob(Bernoulli(0.5), \"yes\")", "text", "labels"},
        {"log_prob(Dirichlet([1, 1]), [0.2, 0.3, 0.5])", "vector of 2", ""},
        {"cdf(Dirichlet([1, 1]), [0.5, 0.5])", "no CDF", ""},
        {"cdf(Flat(), 0)", "improper", ""},
        {"quantile(Normal(0, 1), 50)", "from 0 to 1", ""},
    };
    check_refusals(refusals, COUNT_OF(refusals), ERROR_FAULT);
}

Test(errors, from_choices_reject_the_run) {
    static const Refusal refusals[] = {
        {"Normal(0, a)", "`sd`", ""},
        {"Uniform(0, a)", "`lower`", ""},
        {"Categorical([a, 0.5])", "sum to 1", ""},
        {"MvNormal([0, 0], [[1, 0], [0, a]])", "positive definite", ""},
        {"Truncated(Exponential(1), upper: a)", "nothing is left", ""},
    };
    check_refusals(refusals, COUNT_OF(refusals), ERROR_REJECTED);
}

Test(errors, improper_distributions_are_not_drawn_from) {
    Expression *expression = expression_expect("Ordered(Flat(), 2)", NULL, NULL);
    Random random = random_stream((RandomKey){});
    Value draw = NO_VALUE;
    Error error;
    cr_assert_not(distribution_sample(expression->value.distribution, &random, &draw, &error));
    cr_expect_str_eq(error.message, "Ordered(Flat(), 2) is improper, so it cannot be drawn from");
    expression_free(expression);
}

Test(errors, a_support_is_told_in_words) {
    static const struct {
        const char *pair, *reason;
        bool possible_for_other_choices;
    } cases[] = {
        {"[Binomial(10, 0.5), 12]", "a whole number from 0 to 10", false},
        {"[Binomial(10 + a, 0.5), 12]", "a whole number from 0 to 10", true},
        {"[Poisson(1 + a), 2.5]", "a whole number from 0 up", false},
        {"[Bernoulli(0.5), 2]", "true or false (1 or 0)", false},
        {"[LogNormal(0, 1), 0]", "a number above 0", false},
        {"[Truncated(Normal(0, 1), upper: a), 1]", "a number up to 0", true},
        {"[Censored(Normal(a, 1), lower: 0.5), 0]", "a number from 0.5 up", false},
        {"[VonMises(0, 1), 270]", "an angle in radians, from -2 pi to 2 pi", false},
        {"[Categorical(softmax([a, b])), 2]", "a whole number from 0 to 1", false},
        {"[Categorical([1], labels: [\"x\"]), \"y\"]", "one of [\"x\"]", false},
        {"[Multinomial(3 + a, [0.5, 0.5]), [1, 1]]", "a vector of counts that sum to `n`", true},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        Expression *pair = expression_expect(cases[index].pair, NULL, NULL);
        const Distribution *distribution = array_item(pair->value, 0).distribution;
        Value value = array_item(pair->value, 1);
        Phrase reason;
        cr_assert_not(distribution_admits(distribution, value, false, &reason), "%s", cases[index].pair);
        cr_expect_str_eq(reason.text, cases[index].reason);
        cr_expect_eq(distribution_admits(distribution, value, true, &reason),
                     cases[index].possible_for_other_choices, "%s", cases[index].pair);
        expression_free(pair);
    }
}
