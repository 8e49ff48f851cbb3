/* Known answers. */
#include "expression.h"

typedef struct Known {
    const char *text;
    double value;
} Known;

static void check_all(const Known *known, size_t count) {
    for (size_t index = 0; index < count; index++) {
        double got = expression_number(known[index].text);
        cr_expect(is_near(got, known[index].value, 1e-9, 0), "%s is %.13g, not %.13g", known[index].text, got,
                  known[index].value);
    }
}

#define COVARIANCE "[[2, 0.5, 0], [0.5, 1, -0.25], [0, -0.25, 3]]"

/* From mpmath at 50 digits or more; those with a covariance are from SciPy. */
static const Known COMPUTED[] = {
    {"log_cdf(Beta(4000.0, 1e-08), 0.0001)", -36868.07611822},
    {"log_prob(Beta(3.0, 4000.0), 0.3)", -1404.561294836},
    {"log_sf(Beta(1000000.0, 3.0), 0.9999866077561158)", -0.0001589047757183},
    {"quantile(Beta(3.0, 0.001), 0.0015069900531903932)", 0.9449196162926},
    {"log_cdf(BetaBinomial(12000, 30.0, 4.0), 11999)", -4.686706667664e-11},
    {"log_prob(BetaBinomial(12000, 1e-06, 1e-05), 6000)", -21.91719593048},
    {"log_sf(BetaBinomial(20, 1e-06, 1e-05), 10)", -2.39789627286},
    {"log_cdf(Binomial(10000000, 0.3), 0)", -3566749.439387},
    {"log_prob(Binomial(5000, 1e-20), 4999)", -230203.9404044},
    {"log_sf(Binomial(12, 1e-06), 0)", -11.33060940817},
    {"log_cdf(Cauchy(0, 1), -100000.0)", -12.65765535085},
    {"log_prob(Cauchy(0, 1), -1e+200)", -922.1787670835},
    {"log_sf(Cauchy(0, 1), -2.0)", -0.1596801598556},
    {"quantile(Cauchy(0, 1), 0.14758361765043326)", -2},
    {"log_prob(Dirichlet([1e-05, 1e-05, 2e-05]), [0.25, 0.25, 0.5])", -20.25330379571},
    {"log_cdf(Gamma(3001.5, 1), 1e-300)", -2094398.782016},
    {"log_prob(Gamma(100000.0, 1), 1.5)", -1010743.103628},
    {"log_sf(Gamma(0.001, 1), 1e-05)", -4.52110892008},
    {"quantile(Gamma(9999.0, 1), 0.5013298748354332)", 9999},
    {"log_cdf(Gumbel(0, 1), -5.0)", -148.4131591026},
    {"log_prob(Gumbel(0, 1), -38.0)", -3.185593175711e+16},
    {"log_sf(Gumbel(0, 1), 1e-09)", -0.4586751459691},
    {"quantile(Gumbel(0, 1), 0.9514319929004534)", 3},
    {"log_cdf(HalfNormal(1), 1e-05)", -11.73871681763},
    {"log_prob(HalfNormal(1), 1e-07)", -0.2257913526447},
    {"log_sf(HalfNormal(1), 7.0)", -26.69116031825},
    {"quantile(HalfNormal(1), 7.97884560802864e-08)", 1e-07},
    {"log_cdf(HalfStudentT(0.001, 1), 1e-08)", -21.87525111969},
    {"log_prob(HalfStudentT(0.5, 1), 100000.0)", -18.40663432826},
    {"log_sf(HalfStudentT(30000.0, 1), 1e-08)", -7.978779149756e-09},
    {"quantile(HalfStudentT(1000000000.0, 1), 0.9544997358336867)", 2},
    {"log_cdf(InverseGamma(0.001, 1e-300), 1.0)", -0.6961039435002},
    {"log_prob(InverseGamma(0.001, 1e-300), 1.0)", -7.597954413282},
    {"log_sf(InverseGamma(1e-10, 0.5), 1.0)", -5.597735948212e-11},
    {"quantile(InverseGamma(1e-10, 0.5), 5.597735948054988e-11)", 1},
    {"log_cdf(Laplace(0, 1), -5.0)", -5.69314718056},
    {"log_prob(Laplace(0, 1), -5.0)", -5.69314718056},
    {"log_sf(Laplace(0, 1), -29.9)", -5.17088638374e-14},
    {"quantile(Laplace(0, 1), 4.233563703039661e-14)", -30.1},
    {"log_cdf(NegativeBinomial(6.0, 100000.0), 30)", -4.928458577359e-13},
    {"log_prob(NegativeBinomial(6.0, 0.3), 5006)", -252.2156122638},
    {"log_sf(NegativeBinomial(1e-09, 1e+16), 0)", -20.72326583745},
    {"log_cdf(Normal(0, 1), -29.9)", -451.3229124585},
    {"log_prob(Normal(0, 1), -30.1)", -453.9239385332},
    {"log_sf(Normal(0, 1), 9.0)", -43.62814911333},
    {"quantile(Normal(0, 1), 9.838968332390558e-197)", -29.9},
    {"log_cdf(Pareto(2, 3), 3.0)", -0.3513978868379},
    {"log_prob(Pareto(2, 3), 3.0)", -1.216395324324},
    {"log_sf(Pareto(2, 3), 2.0000001)", -1.499999960045e-07},
    {"quantile(Pareto(2, 3), 0.7037037037037037)", 3},
    {"log_cdf(Poisson(1205.0), 899)", -45.59466798591},
    {"log_prob(Poisson(log_rate: 6.1092475827643655), 899)", -177.4595438308},
    {"log_sf(Poisson(1.5), 899)", -4863.055252001},
    {"log_cdf(SkewNormal(0, 1, -1.0), 0.001)", -0.2871505030145},
    {"log_prob(SkewNormal(0, 1, -10000.0), -0.01)", -0.2258413526447},
    {"log_sf(SkewNormal(0, 1, -1.0), -0.01)", -1.370400259114},
    {"quantile(SkewNormal(0, 1, -1.0), 0.0026979738385643904)", -3},
    {"log_cdf(StudentT(1000000000.0, 0, 1), -2.0)", -3.783184327749},
    {"log_prob(StudentT(1000000000.0, 0, 1), -40.0)", -800.9182993341},
    {"log_sf(StudentT(0.001, 0, 1), -1e+200)", -0.3771301794743},
    {"quantile(StudentT(300.0, 0, 1), 0.757765118827036)", 0.7},
    {"log_cdf(Truncated(Normal(0, 1), lower: -1, upper: 2.0), 0.5)", -0.4294293382284},
    {"log_prob(Truncated(Normal(0, 1), lower: 40, upper: 41.0), 40.1)", -0.3154965194509},
    {"log_sf(Truncated(Normal(0, 1), lower: -1, upper: 2.0), 0.5)", -1.052340783191},
    {"log_cdf(VonMises(2.5, 0.5), 0.01)", -0.8962015614323},
    {"log_prob(VonMises(2.5, 5000.0), 0.01)", -8972.255051959},
    {"log_sf(VonMises(0.0, 0.5), 3.1)", -5.579114351059},
    {"quantile(VonMises(0.0, 30.0), 3.0345045040622485e-29)", -3.14},
    {"log_cdf(Weibull(2.5, 2), 1e-05)", -30.51518161383},
    {"log_prob(Weibull(0.01, 2), 1e-07)", 10.49955423834},
    {"log_sf(Weibull(0.01, 2), 7.0)", -1.012606429151},
    {"quantile(Weibull(0.01, 2), 0.6439600801107843)", 50},
    {"log_prob(Poisson(1e12), 1000001000000)", -15.2344494245},
    {"log_prob(Gamma(1e14, 1e14), 1)", 15.19915711775},
    {"log_prob(Beta(1e12, 3e12), 0.25)", 14.42670742211},
    {"log_prob(Dirichlet([1e12, 3e12]), [0.25, 0.75])", 14.42670742211},
    {"log_prob(Multinomial(4e11, [0.25, 0.75]), [1e11, 3e11])", -13.43931550845},
    {"log_prob(MvNormal([1, 0, 2], " COVARIANCE "), [0, 1, 5])", -6.640954032858},
    {"log_prob(MvStudentT(2.5, [1, 0, 2], " COVARIANCE "), [0, 1, 5])", -6.743553500788},
    {"log_prob(Wishart(3.5, " COVARIANCE "), [[3, 1, 0.5], [1, 2, 0], [0.5, 0, 4]])", -11.38759414125},
    {"log_prob(LKJCholesky(3, 1), eye(3))", -1.596312591139},
};

Test(reference, holds_to_nine_digits) {
    check_all(COMPUTED, COUNT_OF(COMPUTED));
}

Test(reference, edges_of_supports_and_parameters) {
    const Known known[] = {
        {"log_prob(Gamma(1, 3), 0)", log(3)},
        {"log_prob(Gamma(2, 3), 0)", -INFINITY},
        {"log_prob(Weibull(0.5, 3), 0)", INFINITY},
        {"log_prob(Weibull(1, 3), 0)", -log(3)},
        {"log_prob(LogNormal(0, 1), 0)", -INFINITY},
        {"log_prob(InverseGamma(2, 1), 0)", -INFINITY},
        {"log_prob(Beta(4, 1), 1)", log(4)},
        {"log_prob(Normal(0, 1), inf)", -INFINITY},
        {"log_prob(Flat(), 3)", 0},
        {"log_prob(HalfFlat(), -3)", -INFINITY},
        {"log_prob(Poisson(2), 1.5)", -INFINITY},
        {"log_prob(Geometric(1), 0)", 0},
        {"log_prob(NegativeBinomial(0, 2), 0)", 0},
        {"log_prob(Binomial(10, 1e-20), 0)", -1e-19},
        {"log_prob(Binomial(3, logit: inf), 3)", 0},
        {"log_prob(Multinomial(2, [0, 1]), [0, 2])", 0},
        {"log_prob(Multinomial(3, [0.5, 0.5]), [0, 2])", -INFINITY},
        {"log_prob(Categorical(logits: [-inf, 0]), 1)", 0},
        {"log_prob(Categorical(logits: [-40, 0]), 1)", -exp(-40)},
        {"log_prob(Categorical(logits: [10, 50]), 1)", -exp(-40)},
        {"log_prob(OrderedLogistic(900, [0, 1]), 1)", -899 + log1p(-exp(-1))},
        {"log_prob(LKJCholesky(2, 1), [[1, 0], [0.5, 0.5]])", -INFINITY},
        {"log_prob(Wishart(3, eye(2)), [[1, 2], [2, 1]])", -INFINITY},
        {"log_prob(VonMises(1, 2), 5) / log_prob(VonMises(1, 2), 5 - 2 * pi)", 1},
        {"log_prob(Truncated(VonMises(1, 2), lower: 0), 5)", -INFINITY},
        {"log_sf(Poisson(0), 0)", -INFINITY},
        {"cdf(Binomial(4, 0), 0)", 1},
        {"log_cdf(Categorical([1 - 1e-20, 1e-20]), 0)", -1e-20},
        {"quantile(Binomial(2, 0.5), 0.25)", 0},
        {"quantile(Poisson(3), 1)", INFINITY},
        {"quantile(StudentT(3, 0, 1), 0.5)", 0},
    };
    check_all(known, COUNT_OF(known));
}

Test(reference, atoms_count_as_mass) {
    const Known known[] = {
        {"log_prob(ZeroInflated(0.25, Exponential(2)), 0)", log(0.25)},
        {"log_prob(ZeroInflated(0.25, Exponential(2)), 1)", log(1.5) - 2},
        {"log_prob(Mixture([0.25, 0.75], [Bernoulli(0.5), Uniform(0, 2)]), 1)", log(0.125)},
        {"log_prob(Censored(Geometric(0.5), upper: 2), 2)", log(0.25)},
        {"log_prob(Censored(Geometric(0.5), right: 1), 2)", log(0.125)},
        {"log_prob(Censored(Exponential(1), upper: 2), 3)", -INFINITY},
        {"log_prob(Censored(Exponential(1), left: true), 1)", log1p(-exp(-1))},
        {"log_prob(Truncated(Geometric(0.5), lower: 1, upper: 2), 2)", log(1.0 / 3)},
        {"log_prob(Ordered(Bernoulli(0.5), 3), [0, 1, 1])", log(0.375)},
    };
    check_all(known, COUNT_OF(known));
}

#define KEYED(first, second) "keyed([\"x\", \"y\"], [" #first ", " #second "])"
#define REVERSED(first, second) "keyed([\"y\", \"x\"], [" #second ", " #first "])"

Test(reference, batches_pair_by_position_and_by_key) {
    const Known known[] = {
        {"log_prob(Uniform(0, [[1, 2], [3, 4]]), 0.5)[1, 0]", -log(3)},
        {"log_prob(Uniform(" KEYED(0, 1) ", " REVERSED(2, 5) "), 1.5)[\"y\"]", -log(4)},
        {"log_prob(Categorical(logits: [[0, 0], [0, log(3)]]), [0, 1])[1]", log(0.75)},
        {"log_prob(Categorical(" REVERSED(0.25, 0.75) "), \"x\")", log(0.25)},
        {"cdf(OrderedLogistic(0, [0, 1], labels: [\"low\", \"mid\", \"high\"]), \"low\")", 0.5},
        {"log_prob(Dirichlet(" KEYED(2, 1) "), " REVERSED(0.25, 0.75) ")", log(0.5)},
        {"log_prob(MvNormal([0], [[[1]], [[4]]]), [0])[1]", -log(8 * M_PI) / 2},
        {"log_prob(Truncated(Uniform(0, [4, 8]), lower: [1, 2]), 3)[1]", -log(6)},
        {"log_prob(Truncated([Uniform(0, 4), Exponential(1)], lower: 1), 3)[1]", -2},
        {"sum(log_prob(Censored(Exponential([2, 3]), right: [false, true]), [1, 1]))", log(2) - 5},
        {"log_prob(ZeroInflated([0.5, 0.25], Geometric([0.5, 1])), 0)[0]", log(0.75)},
        {"log_prob(Mixture([0.25, 0.75], Uniform(0, [1, 2])), 1.5)", log(0.375)},
        {"log_prob(Mixture([0.25, 0.75], Uniform(0, [[1, 2], [2, 1], [1, 1]])), 1.5)[1]", log(0.125)},
        {"log_prob(Mixture([[1, 0], [0.5, 0.5]], [Uniform(0, 1), Uniform(0, [2, 4])]), 1.5)[1]", log(0.125)},
        {"log_prob(Mixture([0.5, 0.5], [[Uniform(0, k), Uniform(0, 1)] for k in [2, 3, 4]]), 1.5)[2]",
         log(0.125)},
        {"log_prob(Mixture(" KEYED(0.25, 0.75) ", Uniform(0, " REVERSED(1, 2) ")), 1.5)", log(0.375)},
        {"log_prob(Ordered(Uniform(0, [1, 2]), 2), [0.25, 0.5])[1]", log(0.5)},
        {"len(log_prob(Truncated(Normal([], 1), lower: 0), []))", 0},
    };
    check_all(known, COUNT_OF(known));
}
