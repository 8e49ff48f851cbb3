data { int N, S, I; array[N] int subject, item, y; vector[N] x; }
transformed data { matrix[N, 1] X = to_matrix(x); }
parameters { real intercept, slope; real<lower=0> subject_sd, item_sd; vector[S] a; vector[I] b; }
model {
  intercept ~ normal(0, 2); slope ~ normal(0, 2); subject_sd ~ std_normal(); item_sd ~ std_normal();
  a ~ normal(0, subject_sd); b ~ normal(0, item_sd);
  y ~ bernoulli_logit_glm(X, (intercept + a)[subject] + b[item], [slope]');
}
