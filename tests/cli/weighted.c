/* Exact figures, weighted draws, and the methods `importance` and `abc`. */
#include "expect.h"

static const char COIN[] = "data y = [1, 0, 1, 1, 0, 1, 1, 0, 1, 1]\nsample p ~ Beta(2, 2)\n"
                           "observe y ~ Bernoulli(p)\npure {first: y[1] + 0}\n";
static const double COIN_MEAN = 9.0 / 14, COIN_EVIDENCE = -6.9777476508;

/* The sum of y is 8, so mu is Normal(8 / 8.25, 1 / sqrt(8.25)). */
static const char MEAN[] = "data y = [0.2, 1.9, 1.1, -0.6, 2.4, 0.8, 1.5, 0.7]\nsample mu ~ Normal(0, 2)\n"
                           "observe y ~ Normal(mu, 1)\nfn centre(y) { pure mean(y) }\n"
                           "fn peeks(y) { pure mean(y) - mu }\nfn words(y) { pure log(0 * y[0]) }\n";

static void expect_near(double got, double wanted, double tolerance) {
    cr_expect_leq(fabs(got - wanted), tolerance, "%.12g is not %.12g", got, wanted);
}

static double hdi_end(const json_t *variable, size_t end) {
    return json_number_value(json_array_get(json_object_get(variable, "hdi"), end));
}

static void expect_evidence(const json_t *summary, double wanted) {
    double error = number_at(summary, "log_evidence_error");
    cr_expect_lt(error, 0.03);
    expect_near(number_at(summary, "log_evidence"), wanted, 4.5 * error);
}

Test(weighted, closed_forms_have_nine_digits) {
    /* From SciPy: the median, and the ends of the 80% HDI. */
    static const struct {
        const char *name;
        double figures[3];
    } FORMS[] = {
        {"p", {0.649836606239, 0.49327189585, 0.813853191576}},
        {"q", {0.0587108013398, 0, 0.196068211569}},
        {"r", {1.41754029718, 0.655722111312, 2.12611575924}},
        {"m", {0.5, -0.406193802437, 1.40619380244}},
    };
    Shell shell = shell_open();
    shell_write(&shell, "m.prob",
                "sample p ~ Beta(2, 2)\nobserve 7 ~ Binomial(10, p)\nsample q ~ Beta(0.5, 1)\nobserve 0 ~ "
                "Binomial(3, q)\n"
                "sample r ~ Gamma(2, 3)\nobserve 4 ~ Poisson(r)\nsample m ~ Normal(0, 1)\nobserve 1 ~ "
                "Normal(m, 1)\n");
    EXPECT_HAS(shell_succeed(&shell, "prob m.prob --draws 5").out, "Beta(9, 5)");
    json_t *summary = prob_json(&shell, "summary m.trace --hdi 0.8");
    for (size_t index = 0; index < COUNT_OF(FORMS); index++) {
        const json_t *variable = variable_of(summary, FORMS[index].name);
        const double got[] = {number_at(variable, "median"), hdi_end(variable, 0), hdi_end(variable, 1)};
        for (size_t figure = 0; figure < COUNT_OF(got); figure++)
            expect_near(got[figure], FORMS[index].figures[figure], 1e-10);
        cr_expect_eq(number_at(variable, "mcse"), 0);
    }
    expect_near(number_at(variable_of(summary, "r"), "sd"), sqrt(6) / 4, 1e-12);
    shell_close(&shell);
}

Test(weighted, tables_show_what_no_draw_reached) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob",
                "sample c ~ Categorical([1e-9, 1 - 1e-9], labels: [\"rare\", \"usual\"])\n"
                "if c == \"rare\" { sample k ~ Binomial(2, 0.5) }\n");
    json_t *summary = prob_json(&shell, "run m.prob --seed 1");
    expect_near(number_at(json_object_get(variable_of(summary, "c"), "shares"), "rare"), 1e-9, 1e-18);
    expect_near(number_at(variable_of(summary, "k"), "present"), 1e-9, 1e-18);
    expect_near(number_at(variable_of(summary, "k"), "sd"), sqrt(0.5), 1e-12);
    shell_close(&shell);
}

Test(weighted, every_reader_heeds_the_weights) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", COIN);
    json_t *summary = prob_json(&shell, "run m.prob --method importance --seed 1");
    expect_mean(summary, "p", COIN_MEAN);
    expect_evidence(summary, COIN_EVIDENCE);
    expect_near(number_at(variable_of(summary, "p"), "sd"), 0.123718, 0.004);
    cr_expect_eq(warning_count(summary), 0);
    expect_mean(prob_json(&shell, "query m.trace '2 * p'"), "result", 2 * COIN_MEAN);
    expect_mean(prob_json(&shell, "predict m.trace --seed 2 --no-store"), "y[0]", COIN_MEAN);
    EXPECT_HAS(shell_succeed(&shell, "prob export m.trace --out d.csv && head -1 d.csv").out, "log_weight__");
    ShellResult stan =
        shell_succeed(&shell, "prob export m.trace --format stan-csv --out d && "
                              "awk -F, '/^[-0-9]/ {s += $8; n++} END {print s / n}' d/chain_1.csv");
    EXPECT_HAS(stan.err, "ignore weights");
    expect_near(strtod(stan.out, NULL), COIN_MEAN, 0.006);
    cr_expect_lt(number_at(prob_json(&shell, "loo m.trace"), "elpd"), -6);
    shell_close(&shell);
}

/* a has mass 0.5 * 3 * 0.5 and b has 0.5, of 1.25 in all. */
Test(weighted, factors_and_conditions_reach_shares_presence_and_evidence) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob",
                "sample c ~ Categorical([0.5, 0.5], labels: [\"a\", \"b\"])\n"
                "if c == \"a\" {\n sample u ~ Uniform(0, 1)\n condition u > 0.5\n factor log(3)\n}\n");
    static const char *const RUNS[] = {"run m.prob --seed 1 --particles 20000 --method abc",
                                       "run m.prob --seed 1 --chains 3 --method importance"};
    json_t *summary = NULL;
    for (size_t index = 0; index < COUNT_OF(RUNS); index++) {
        summary = prob_json(&shell, RUNS[index]);
        expect_near(number_at(json_object_get(variable_of(summary, "c"), "shares"), "a"), 0.6, 0.02);
        expect_near(number_at(variable_of(summary, "u"), "present"), 0.6, 0.02);
        expect_mean(summary, "u", 0.75);
        cr_expect_eq(warning_count(summary), 0);
    }
    expect_evidence(summary, log(1.25));
    shell_close(&shell);
}

Test(weighted, degenerate_weights_are_warned_of) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", "sample x ~ Normal(0, 1)\nobserve 7 ~ Normal(x, 0.3)\n");
    EXPECT_HAS(shell_succeed(&shell, "prob m.prob --method importance --seed 1").err, "Pareto k");
    shell_close(&shell);
}

Test(weighted, abc_matches_discrete_data_exactly) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", COIN);
    json_t *summary = prob_json(&shell, "run m.prob --method abc --seed 1");
    expect_mean(summary, "p", COIN_MEAN);
    expect_mean(summary, "first", 0);
    EXPECT_HAS(json_string_value(json_object_get(summary, "note")), "matched the data, by rejection");
    shell_write(&shell, "m.prob", "sample r ~ Gamma(2, 0.1)\nobserve [3, 5, 4] ~ Poisson(r)\n");
    expect_mean(prob_json(&shell, "run m.prob --method abc --seed 1 --particles 500"), "r", 14 / 3.1);
    shell_close(&shell);
}

/* With z, both values are compared, and have two orders; without it, one is. The odds are 1/4 to 1/2. */
Test(weighted, abc_does_not_favour_runs_by_which_values_they_observe) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob",
                "data y = [0, 1]\nsample z ~ Bernoulli(0.5)\n"
                "for i in 0..2 { if z or i == 0 { observe y[i] ~ Bernoulli(0.5) } }\n");
    expect_mean(prob_json(&shell, "run m.prob --method abc --seed 1"), "z", 1.0 / 3);
    shell_write(&shell, "m.prob",
                "data y = [0, 1]\nsample z ~ Bernoulli(0.5)\n"
                "for i in 0..2 { if z or i == 0 { observe y[i] ~ Normal(0, 1) } }\n");
    EXPECT_HAS(shell_run(&shell, "prob m.prob --method abc --particles 100 --seed 1").err,
               "how many values are observed");
    shell_close(&shell);
}

Test(weighted, abc_narrows_to_a_known_posterior) {
    static const char *const OPTIONS[] = {"--summary centre", "--summary centre --tolerance 0.05", ""};
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", MEAN);
    for (size_t index = 0; index < COUNT_OF(OPTIONS); index++) {
        json_t *summary = shell_parse(
            &shell, shell_succeed(&shell, "prob m.prob --method abc --particles 600 --seed 1 --json %s",
                                  OPTIONS[index])
                        .out);
        expect_mean(summary, "mu", 8 / 8.25);
        expect_near(number_at(variable_of(summary, "mu"), "sd"), 1 / sqrt(8.25), 0.05);
        cr_expect_eq(warning_count(summary), 0);
        shell_succeed(&shell, "prob verify m.trace");
    }
    EXPECT_HAS(shell_succeed(&shell, "prob m.prob --method abc --particles 50 --tolerance 1e-9 --seed 1").err,
               "the tries ran out");
    shell_close(&shell);
}

Test(weighted, refusals_name_the_cause) {
    static const Refusal FAULTS[] = {
        {"flat.prob --method importance", "flat.prob:1:"},
        {"flat.prob --method abc", "--method nuts"},
        {"narrow.prob --method importance --seed 1", "narrow.prob:2:"},
        {"narrow.prob --method abc --particles 100 --seed 1", "narrow.prob:2:"},
        {"unlike.prob --method abc", "--summary stats"},
        {"m.prob --method abc --summary center", "did you mean `centre`?"},
        {"m.prob --method abc --summary peeks", "depends on a random choice"},
        {"m.prob --method abc --summary words", "finite number"},
    };
    static const Refusal USAGE[] = {
        {"m.prob --particles 10", "--particles does not apply"},
        {"m.prob --method importance --warmup 10", "--warmup does not apply"},
        {"m.prob --method importance --tolerance 1", "only to --method abc"},
        {"m.prob --method abc --tolerance -1", "above 0"},
        {"m.prob --method abc --particles 10 --draws 20", "contradict"},
    };
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", MEAN);
    shell_write(&shell, "flat.prob", "sample x ~ Flat()\nobserve 1 ~ Normal(x, 1)\n");
    shell_write(&shell, "narrow.prob", "sample x ~ Normal(0, 1)\ncondition x > 5.5\n");
    shell_write(&shell, "unlike.prob",
                "sample b ~ Normal(0, 1)\nfor i in 0..20 { observe i ~ Normal(b * i, 1) }\n");
    expect_refusals(&shell, 1, FAULTS, COUNT_OF(FAULTS));
    expect_refusals(&shell, 2, USAGE, COUNT_OF(USAGE));
    shell_close(&shell);
}
