#include "generator.h"

#include <string.h>

/* A template's `$x` is replaced by an expansion of rule x. Every expression is a real, and may read `i`. */
typedef struct Rule {
    char name;
    size_t leaves; /* how many of the forms, from the first, end the recursion */
    const char *forms[28];
} Rule;

// clang-format off
static const Rule RULES[] = {
    {'E', 11, {"a", "b", "s", "x[i]", "u[g[i]]", "v[i]", "w[i % 3]", "0.7", "(-1.5)", "X[i] @ beta", "x[i] * a",
               "($E + $E)", "($E - $E)", "($E + $E + $E)", "($E * $E)", "(2.5 * $E)", "($E / $P)", "tanh($E)",
               "log($P)", "(if $C then $E else $E)", "max($E, $E)", "bend($E)", "sum([$E * beta[k] for k in 0..2])",
               "log_sum_exp([$E, $E])", "abs($E + 0.1)", "softmax([$E, 0])[0]", "sort([$E, a])[1]"}},
    {'P', 3, {"s", "1.3", "w[1]", "exp(tanh($E))", "(0.2 + ($E)^2)", "sqrt(1 + $P)", "(s + inv_logit($E))",
              "(if $C then $P else $P)"}},
    {'C', 3, {"x[i] > 0", "a > b", "g[i] == 1", "$E < $E", "($C and $C)", "(not $C or $C)"}},
    {'D', 0, {"Normal($E, $P)", "Normal($E, s)", "Normal(a + b * x[i] + u[g[i]], s)", "StudentT(2 + $P, $E, $P)",
              "Cauchy($E, $P)", "Logistic($E, $P)", "Truncated(Normal($E, 1 + $P), lower: -9)",
              "Mixture(w, [Normal($E, $P), Laplace($E, s), Normal(0, 3)])",
              "(if $C then Normal($E, $P) else Normal(1, $P))"}},
    {'K', 0, {"Poisson(exp(tanh($E)))", "Poisson($P)", "NegativeBinomial($P, $P)", "Binomial(4, logit: $E)",
              "Categorical(w)", "ZeroInflated(w[0], Poisson($P))", "Categorical(logits: [$E, $E, 0])"}},
    {'S', 0, {"plate i in 0..n { observe y[i] + 0 ~ $D }",
              "for i in 0..n { observe g[i] + 0 ~ $K }",
              "plate i in 0..n { observe x[i] > 0 ~ Bernoulli(inv_logit($E)) }",
              "plate i in 0..n { if $C { observe y[i] + 0 ~ $D } else { factor -($E)^2 } }",
              "plate i in 0..n { if $C { let m = $E } else { let m = $E }; observe y[i] + 0 ~ Normal(m, s) }",
              "plate i in 0..n { for j in 0..g[i] { factor -tanh($E * j) } }",
              "for once in 0..1 { var h = a; for i in 0..n { h = 0.5 * h + tanh($E); observe y[i] + 0 ~ Normal(h, $P) } }",
              "observe y + 0 ~ Normal(a + X @ beta + u[g], s)",
              "observe y + 1e3 ~ Normal(1e3 + a + b * x + 1.000001 * s * x, 0.5)",
              "plate i in 0..n { observe X[i] + 0 ~ MvNormal([$E, b], [[1 + s, 0.3], [0.3, 1 + w[0]]]) }",
              "factor -sum(solve(cholesky([[2 + s, a / (1 + abs(a))], [a / (1 + abs(a)), 2]]), beta)^2)"}},
    /* Finite models. `e` is a number and `c` a truth, and both may read `i`; `t` is a statement. */
    {'e', 8, {"k", "z[i]", "h[i]", "0.4", "m", "[0.5, -1, 2][k]", "keyed([\"lo\", \"hi\"], [-1, 1])[l]", "T[h[i], z[i]]",
              "($e + $e)", "($e * $e)", "(if $c then $e else $e)", "tanh($e)", "max($e, $e)"}},
    {'c', 4, {"z[i]", "k == i", "l == \"hi\"", "h[i] != h[2]", "($c and $c)", "($c or not $c)", "$e > 0.45"}},
    {'t', 0, {"plate i in 0..3 { observe 0.3 * i ~ Normal($e, 1 + abs($e)) }",
              "plate i in 0..3 { observe i + 0 ~ Poisson(exp(tanh($e))) }",
              "plate i in 0..3 { if $c { factor tanh($e) } else { observe true ~ Bernoulli(0.7) } }",
              "plate i in 0..3 { observe 1 ~ [Normal($e, 1), Cauchy(0, 2)][z[i]] }",
              "plate i in 0..2 { condition $c or z[2] }",
              "plate i in 0..1 { observe 0.5 ~ Normal(0, k - 0.5 * z[i]) }",
              "observe 0.5 ~ Normal(log(m + k - 1), 1)",
              "observe 2 ~ Binomial(k + 1 + z[0], 0.6)",
              "plate i in 0..2 { observe [1, 0] ~ MvNormal([$e, 0], [[1 + k, 0.5], [0.5, 1]]) }"}},
    /* Conjugate models: a mean, a rate, a chance, a simplex, a truth and a statement. Some forms are not conjugate. */
    {'m', 3, {"m[k[i]]", "m[0]", "m[z[i]]", "(1 - $m)", "(-$m)", "(k[i] + $m / 2)", "($m * (z[i] - 0.5))",
              "(if $b then $m else $m)", "sum([$m, z[i], 0.3])", "[z[i], $m] @ [0.5, 1 + k[i]]", "tanh($m)"}},
    {'r', 3, {"r[k[i]]", "r[1]", "r[z[i]]", "($r * (1 + k[i]))", "($r / 2)", "(if $b then $r else 1.5)", "($r + 1)"}},
    {'p', 3, {"p", "q[k[i]]", "q[z[i]]", "(1 - $p)", "(if $b then $p else $p)", "[$p, 0.4][z[i]]", "($p / 2)"}},
    {'w', 0, {"T[k[i]]", "T[z[i]]", "[p, 1 - p]", "[T[z[i]][1], T[z[i]][0]]", "(if $b then T[0] else [0.3, 0.7])"}},
    {'b', 0, {"z[i]", "k[i] == 1", "(z[i] and k[0] == 0)"}},
    {'s', 0, {"observe i - 0.5 ~ Normal($m, 1 + k[i])", "observe 1.5 ~ Normal($m, s)", "observe i + 0 ~ Poisson($r)",
              "observe 0.7 ~ Exponential($r)", "observe i + 0 ~ Binomial(2 + z[i], $p)", "observe i + 0 ~ Geometric($p)",
              "observe false ~ Bernoulli(z[i] * $p)", "observe i % 2 ~ Categorical($w)",
              "observe [i, 3 - i] ~ Multinomial(3, $w)", "observe 2 ~ (if $b then Poisson($r) else Binomial(3, $p))",
              "if $b { observe 3 ~ Poisson($r) } else { observe 0.2 ~ Normal($m, 1) }"}},
};
// clang-format on

static const char PREAMBLE[] = "let x = [sin(3 * i + 1) for i in 0..n]\n"
                               "let y = [2 * cos(7 * (i % 11)) for i in 0..n]\n"
                               "let g = [i * i % 3 for i in 0..n]\n"
                               "let X = [[x[i], cos(i)] for i in 0..n]\n"
                               "fn bend(z) { if z < 0 { pure z / 2 }; pure log1p(z) }\n"
                               "sample a ~ Normal(0, 2)\n"
                               "sample s ~ Gamma(2, 2)\n"
                               "sample b ~ Uniform(a - s, a + 1)\n"
                               "sample w ~ Dirichlet([2, 3, s + 1])\n"
                               "sample beta[0..2] ~ StudentT(4, 0, 1)\n"
                               "sample u[levels(g)] ~ Normal(a, s)\n"
                               "for t in 0..n { sample v[t] ~ Normal(if t == 0 then 0 else v[t - 1], 1) }\n";

static void expand(Buffer *source, const char *form, Random *random, unsigned depth) {
    for (; *form; form++) {
        if (*form != '$') {
            buffer_append(source, form, 1);
            continue;
        }
        const Rule *rule = RULES;
        for (form++; rule->name != *form;)
            rule++;
        size_t count = 0;
        while (count < COUNT_OF(rule->forms) && rule->forms[count])
            count++;
        expand(source, rule->forms[random_below(random, depth > 3 && rule->leaves ? rule->leaves : count)],
               random, depth + 1);
    }
}

static void generate_rows(Buffer *source, Random *random, unsigned rows) {
    buffer_format(source, "let n = %u\n%s", rows, PREAMBLE);
    expand(source, "$S\n$S\n$S\npure {r: [$E for i in 0..2], above: a > b}\n", random, 0);
}

void generate_program(Buffer *source, uint64_t seed) {
    Random random = random_stream((RandomKey){.seed = seed});
    static const unsigned ROWS[] = {2, 7, 16, 41};
    generate_rows(source, &random, ROWS[random_below(&random, COUNT_OF(ROWS))]);
}

void generate_long_program(Buffer *source, uint64_t seed, unsigned rows) {
    Random random = random_stream((RandomKey){.seed = seed});
    generate_rows(source, &random, rows);
}

static const char FINITE_PREAMBLE[] =
    "let T = [[0.8, 0.2], [0.35, 0.65]]\n"
    "sample k ~ Categorical(softmax([0, m, 0.5]))\n"
    "sample l ~ Categorical([0.3, 0.7], labels: [\"lo\", \"hi\"])\n"
    "sample z[0..3] ~ Bernoulli([0.2, 0.5, 0.7][k])\n"
    "for t in 0..3 { sample h[t] ~ Categorical(if t == 0 then [0.5, 0.5] else T[h[t - 1]]) }\n"
    "if z[0] { sample extra ~ Bernoulli(0.4); factor 0.5 * extra }\n";

void generate_finite_program(Buffer *source, uint64_t seed, const char *parameter) {
    Random random = random_stream((RandomKey){.seed = seed});
    buffer_format(source, "%s\n%s", parameter, FINITE_PREAMBLE);
    expand(source, "$t\n$t\n$t\npure k + z[1] + h[2]\n", &random, 0);
}

static const char CONJUGATE_PREAMBLE[] =
    "sample s ~ LogNormal(0, 0.3)\n"
    "sample p ~ Beta(2, 3)\n"
    "sample z[0..3] ~ Bernoulli(p)\n"
    "sample q[0..2] ~ Beta(2 * s, 2)\n"
    "sample m[0..2] ~ Normal(0.5, 1.2)\n"
    "sample r[0..2] ~ Gamma(3, scale: s / 2)\n"
    "sample T[0..2] ~ Dirichlet([1 + s, 2])\n"
    "for t in 0..3 { sample k[t] ~ Categorical(if t == 0 then [0.5, 0.5] else T[k[t - 1]]) }\n";

void generate_conjugate_program(Buffer *source, uint64_t seed) {
    Random random = random_stream((RandomKey){.seed = seed});
    buffer_append_string(source, CONJUGATE_PREAMBLE);
    for (int statement = 0; statement < 4; statement++)
        expand(source, "plate i in 0..3 { $s }\n", &random, 0);
    buffer_append_string(source,
                         "pure m[k[1]] + r[z[2]] * s / 2 + 2 * (p * z[0] + q[k[2]] + T[k[0]][k[1]])\n");
}
