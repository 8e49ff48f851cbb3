data { int N, J; array[N] int group; vector[N] x, y; }
parameters { vector[2] mu; vector<lower=0>[2] tau; cholesky_factor_corr[2] L; real<lower=0> sigma; matrix[J, 2] z; }
transformed parameters { matrix[J, 2] effect = rep_matrix(mu', J) + z * diag_pre_multiply(tau, L)'; }
model {
  mu ~ normal(0, 5); tau ~ std_normal(); L ~ lkj_corr_cholesky(2); sigma ~ std_normal();
  to_vector(z) ~ std_normal();
  y ~ normal(effect[group, 1] + effect[group, 2] .* x, sigma);
}
