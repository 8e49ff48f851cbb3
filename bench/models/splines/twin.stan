data { int N, K; matrix[N, K] B; vector[N] y; }
parameters { real<lower=0> tau, sigma; vector[K] w; }
model {
  tau ~ std_normal(); sigma ~ std_normal();
  w[1] ~ normal(0, 5); tail(w, K - 1) ~ normal(head(w, K - 1), tau);
  y ~ normal_id_glm(B, 0, w, sigma);
}
