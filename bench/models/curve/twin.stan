data { int N; vector[N] dose, y; }
transformed data { vector[N] log_dose = log(dose); }
parameters { real bottom, top; real<lower=0> half, hill, sigma; }
model {
  bottom ~ normal(0, 5); top ~ normal(10, 5); half ~ lognormal(1, 1); hill ~ lognormal(0, 0.5); sigma ~ normal(0, 2);
  y ~ normal(bottom + (top - bottom) * inv_logit(hill * (log_dose - log(half))), sigma);
}
