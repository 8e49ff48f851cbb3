/* The sampler, density, tails and quantile of each scalar distribution agree with each other. */
#include "dist/custom.h"
#include "examples.h"
#include "expression.h"

#include <gsl/gsl_integration.h>
#include <gsl/gsl_sort.h>
#include <string.h>

typedef void Check(const char *text, const Distribution *distribution);

static void check_each(const char *const *texts, size_t count, Check *check) {
    for (size_t index = 0; index < count; index++) {
        Expression *expression = expression_expect(texts[index], NULL, NULL);
        check(texts[index], expression->value.distribution);
        expression_free(expression);
    }
}

static double cdf_of(const Distribution *distribution, double x) {
    return cumulative_of(distribution, CUMULATIVE_CDF, x);
}

/* Kolmogorov and Smirnov's distance, on both sides of each jump. It exceeds 2.3 once in 20,000 tries. */
static void check_sampler(const char *text, const Distribution *distribution) {
    enum { DRAWS = 4000 };
    double draws[DRAWS];
    Random random = random_stream((RandomKey){.seed = hash_bytes(text, strlen(text))});
    for (size_t index = 0; index < DRAWS; index++)
        draws[index] = value_to_double(draw_of(distribution, &random));
    gsl_sort(draws, 1, DRAWS);
    double distance = 0;
    for (size_t first = 0, last = 0; first < DRAWS; first = last) {
        while (last < DRAWS && draws[last] == draws[first])
            last++;
        double before = cdf_of(distribution, nextafter(draws[first], -INFINITY));
        distance = fmax(distance, fabs(before - (double)first / DRAWS));
        distance = fmax(distance, fabs(cdf_of(distribution, draws[first]) - (double)last / DRAWS));
    }
    cr_expect_lt(distance * sqrt(DRAWS), 2.3, "%s: distance %g", text, distance);
}

Test(scalars, draws_follow_the_cdf) {
    static const char *const extremes[] = {"Poisson(5e9)",
                                           "Binomial(1e12, 0.3)",
                                           "Binomial(1e13, 2e-13)",
                                           "Gamma(1e15, 1)",
                                           "Gamma(0.02, 1)",
                                           "Beta(0.02, 3)",
                                           "StudentT(0.1, 0, 1)",
                                           "VonMises(1, 1e8)",
                                           "NegativeBinomial(1e9, 0.5)",
                                           "Truncated(Poisson(3), lower: 200)",
                                           "Truncated(Normal(0, 1), upper: -300)"};
    check_each(SCALARS, COUNT_OF(SCALARS), check_sampler);
    check_each(extremes, COUNT_OF(extremes), check_sampler);
}

static void check_own_draws(const char *text, const Distribution *distribution) {
    Random random = random_stream((RandomKey){.seed = 1});
    int bad = 0;
    for (int index = 0; index < 1000; index++) {
        Value draw = draw_of(distribution, &random);
        Phrase reason;
        bad += !isfinite(log_prob_of(distribution, draw)) ||
               !distribution_admits(distribution, draw, false, &reason);
        value_release(draw);
    }
    cr_expect_eq(bad, 0, "%s: %d draws are not scored", text, bad);
}

Test(scalars, own_draws_have_a_finite_score) {
    static const char *const extremes[] = {"Beta(0.001, 0.003)",
                                           "Gamma(0.001, 0.001)",
                                           "Gamma(0.001, 1000)",
                                           "InverseGamma(0.001, 0.001)",
                                           "StudentT(0.001, 0, 0.01)",
                                           "HalfStudentT(0.001, 1)",
                                           "Weibull(0.001, 1)",
                                           "Pareto(0.5, 0.001)",
                                           "LogNormal(0, 1000)",
                                           "Geometric(1)",
                                           "Geometric(1e-30)",
                                           "Poisson(1e30)",
                                           "Poisson(0)",
                                           "Binomial(5, 1)",
                                           "Binomial(0, 0.5)",
                                           "NegativeBinomial(3, 1e-5)",
                                           "BetaBinomial(1e10, 0.001, 0.001)",
                                           "Bernoulli(logit: -inf)",
                                           "VonMises(0, 0)",
                                           "Truncated(Gamma(0.001, 1), upper: 1e-200)",
                                           "Dirichlet([1e-5, 2e-5, 5e-5])",
                                           "Dirichlet([1])",
                                           "LKJCholesky(3, 0.001)",
                                           "LKJCholesky(1, 1)",
                                           "Wishart(2.001, eye(3))",
                                           "Multinomial(1e12, [0, 0.5, 0.5, 0])",
                                           "MvStudentT(0.01, [0, 0], eye(2))",
                                           "Ordered(Beta(0.001, 0.001), 4)",
                                           "Categorical([0.5, 0.5], labels: [\"x\", 2.5])"};
    check_each(SCALARS, COUNT_OF(SCALARS), check_own_draws);
    check_each(JOINTS, COUNT_OF(JOINTS), check_own_draws);
    check_each(extremes, COUNT_OF(extremes), check_own_draws);
}

static double density_at(double x, void *distribution) {
    return exp(log_prob_of(distribution, value_real(x)));
}

static double mass_between(const Distribution *distribution, double from, double to) {
    double mass = 0;
    if (distribution_event(distribution).discrete) {
        for (int64_t count = (int64_t)from + 1; count <= (int64_t)to; count++)
            mass += density_at((double)count, (void *)distribution);
        return mass;
    }
    double unread = 0;
    gsl_integration_workspace *workspace = gsl_integration_workspace_alloc(200);
    gsl_integration_qag(&(gsl_function){density_at, (void *)distribution}, from, to, 0, 1e-11, 200,
                        GSL_INTEG_GAUSS21, workspace, &mass, &unread);
    gsl_integration_workspace_free(workspace);
    return mass;
}

static void check_tails(const char *text, const Distribution *distribution) {
    static const double levels[] = {1e-4, 0.1, 0.5, 0.8, 0.999};
    Event event = distribution_event(distribution);
    double previous = 0;
    for (size_t index = 0; index < COUNT_OF(levels); index++) {
        double x = cumulative_of(distribution, CUMULATIVE_QUANTILE, levels[index]);
        double cdf = cdf_of(distribution, x);
        double before = cdf_of(distribution, nextafter(x, -INFINITY));
        cr_expect(before <= levels[index] * (1 + 1e-9) && cdf >= levels[index] * (1 - 1e-9),
                  "%s: the quantile of %g has a CDF of %.12g", text, levels[index], cdf);
        cr_expect_float_eq(cdf + exp(cumulative_of(distribution, CUMULATIVE_LOG_SF, x)), 1, 1e-11, "%s",
                           text);
        if (event.discrete)
            cr_expect_eq(cumulative_of(distribution, CUMULATIVE_QUANTILE, cdf), x, "%s at %g", text, x);
        if (cdf - before > 1e-6)
            cr_expect(is_near(density_at(x, (void *)distribution), cdf - before, 1e-7, 0), "%s: atom at %g",
                      text, x);
        if (index && !event.has_atoms)
            cr_expect(is_near(mass_between(distribution, previous, x), cdf - cdf_of(distribution, previous),
                              1e-8, 0),
                      "%s from %g to %g", text, previous, x);
        previous = x;
    }
    cr_expect_eq(cdf_of(distribution, -INFINITY), 0, "%s", text);
    cr_expect_eq(cdf_of(distribution, cumulative_of(distribution, CUMULATIVE_QUANTILE, 1)), 1, "%s", text);
}

Test(scalars, tails_sum_the_density_and_quantiles_invert_them) {
    check_each(SCALARS, COUNT_OF(SCALARS), check_tails);
}

static bool any_starts_with(const char *const *texts, size_t count, const char *name) {
    for (size_t index = 0; index < count; index++)
        if (!strncmp(texts[index], name, strlen(name)) && texts[index][strlen(name)] == '(')
            return true;
    return false;
}

Test(kinds, each_has_an_example_and_a_row_in_the_manual) {
    static const char *const improper[] = {"Flat()", "HalfFlat()"};
    Buffer page = {};
    Error error;
    cr_assert(buffer_read_file(&page, "docs/distributions.md", SIZE_MAX, &error), "%s", error.message);
    for (size_t index = 0; index < distribution_kind_count(); index++) {
        const DistributionKind *kind = distribution_kind(index);
        const char *name = distribution_kind_name(kind);
        cr_expect(any_starts_with(SCALARS, COUNT_OF(SCALARS), name) ||
                      any_starts_with(JOINTS, COUNT_OF(JOINTS), name) ||
                      any_starts_with(improper, COUNT_OF(improper), name) ||
                      custom_is_kind(kind), /* which needs the walker: see tests/language/custom */
                  "%s has no example", name);
        Buffer row = {};
        Phrase signature = distribution_kind_signature(kind);
        buffer_append_string(&row, "| `");
        for (const char *next = signature.text; *next; next++)
            buffer_format(&row, "%s%c", *next == '|' ? "\\" : "", *next);
        buffer_format(&row, "` | %s | %s |", distribution_kind_support(kind),
                      distribution_kind_meaning(kind));
        cr_expect_not_null(strstr(page.bytes, row.bytes), "the manual lacks: %s", row.bytes);
        buffer_free(&row);
    }
    buffer_free(&page);
}
