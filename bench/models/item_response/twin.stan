data { int N, P, I; array[N] int person, item, y; }
parameters { real<lower=0> spread; vector[P] ability; vector[I] difficulty; vector<lower=0>[I] discrimination; }
model {
  spread ~ normal(0, 2); ability ~ std_normal(); difficulty ~ normal(0, spread); discrimination ~ lognormal(0, 0.5);
  y ~ bernoulli_logit(discrimination[item] .* (ability[person] - difficulty[item]));
}
