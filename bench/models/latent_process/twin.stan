data { int N; array[N] real x; array[N] int y; }
parameters { real mu; real<lower=0> amplitude, length; vector[N] z; }
transformed parameters {
  vector[N] f = cholesky_decompose(add_diag(gp_exp_quad_cov(x, amplitude, length), 1e-6)) * z;
}
model {
  mu ~ normal(0, 2); amplitude ~ std_normal(); length ~ inv_gamma(5, 10); z ~ std_normal();
  y ~ poisson_log(mu + f);
}
