#include "expect.h"

static const struct {
    const char *source, *options, *method, *kind;
    double line, count;
} REMARKS[] = {
    {"sample p ~ Beta(2, 2)\nobserve [1, 0, 1] ~ Bernoulli(p)", "", "exact", "conjugate", 1, 1},
    {"sample p ~ Beta(2, 2)\nobserve [1, 0, 1] ~ Bernoulli(p)", "--method vi", "vi", "gradient", 1, 1},
    {"sample a ~ Normal(0, 1)\nsample b ~ Normal(a, 1)", "--given b=1", "exact", "observations", 2, 1},
    {"sample a ~ Normal(0, 1)\nsample b ~ Normal(a, 1)", "--do a=1", "exact", "forward", 2, 1},
    {"sample m ~ Normal(0, 1)\nplate i in 0..5 {\n sample z ~ Bernoulli(0.5)\n observe i ~ Normal(m * z, 1) "
     "as y\n}",
     "", "nuts", "summed", 3, 5},
    {"sample p ~ Beta(2, 2)\nsample n ~ Poisson(9)\nobserve 4 ~ Binomial(n, p)", "", "gibbs", "stepped", 2,
     1},
    {"sample n ~ Poisson(9)\nsample p ~ Beta(2, 2)\nobserve 4 ~ Binomial(n, p)", "", "gibbs", "conjugate", 2,
     1},
    {"sample b ~ Normal(0, 1)\nsample s ~ HalfNormal(1)\nlet x = [sin(i) for i in 0..500]\nobserve exp(x) ~ "
     "Normal(b * x, s) as y",
     "", "nuts", "reduced", 4, 500},
    {"sample r ~ Normal(0, 1)\nvar x = r\nfor t in 0..100 {\n x = sin(x)\n}\nobserve 0 ~ Normal(x, 1)", "",
     "nuts", "unvectorised", 4, 99},
    {"sample k ~ Poisson(2)\nsample x[0..k] ~ Normal(0, 1)", "", "mh", "unstaged", 2, 1},
};

static double count_of(const json_t *explanation, const char *kind, double line) {
    const json_t *remarks = json_object_get(explanation, "remarks");
    double count = 0;
    for (size_t index = 0; index < json_array_size(remarks); index++) {
        const json_t *remark = json_array_get(remarks, index);
        if (!strcmp(json_string_value(json_object_get(remark, "kind")), kind) &&
            number_at(remark, "line") == line)
            count += number_at(remark, "count");
    }
    return count;
}

Test(explain, remarks_have_their_line_and_count) {
    Shell shell = shell_open();
    for (size_t index = 0; index < COUNT_OF(REMARKS); index++) {
        shell_write(&shell, "m.prob", REMARKS[index].source);
        const char *out = shell_succeed(&shell, "prob explain m.prob --json %s", REMARKS[index].options).out;
        json_t *explanation = shell_parse(&shell, out);
        cr_expect_str_eq(json_string_value(json_object_get(explanation, "method")), REMARKS[index].method,
                         "%s", out);
        cr_expect_eq(count_of(explanation, REMARKS[index].kind, REMARKS[index].line), REMARKS[index].count,
                     "%s", out);
    }
    shell_close(&shell);
}

Test(explain, words_name_the_method_and_quote_the_lines) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", REMARKS[0].source);
    const char *out = shell_succeed(&shell, "prob explain m.prob").out;
    EXPECT_HAS(out, "1 random choice and 3 observations\n`auto` takes exact: the priors are conjugate");
    EXPECT_HAS(out, "1 | sample p ~ Beta(2, 2)\n");
    EXPECT_HAS(out, "closed form: Beta(4, 3)");
    shell_close(&shell);
}
