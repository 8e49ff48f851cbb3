data { int N, K; matrix[N, K] X; vector[N] time, censored; }
transformed data { vector[N] log_time = log(time), event = 1 - censored; real events = sum(event); }
parameters { real alpha; vector[K] beta; real<lower=0> shape; }
model {
  vector[N] log_hazard = shape * (log_time - alpha - X * beta);
  alpha ~ normal(0, 5); beta ~ std_normal(); shape ~ gamma(2, 1);
  target += events * log(shape) + dot_product(event, log_hazard) - sum(exp(log_hazard));
}
