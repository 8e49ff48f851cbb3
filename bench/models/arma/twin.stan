data { int T; vector[T] y; }
transformed data { vector[T - 1] now = tail(y, T - 1), last = head(y, T - 1); }
parameters { real mu; real<lower=-1, upper=1> phi, theta; real<lower=0> sigma; }
model {
  vector[T - 1] surprise = now - mu - phi * last;
  real minus_theta = -theta;
  for (t in 2:T - 1) surprise[t] = fma(minus_theta, surprise[t - 1], surprise[t]);
  mu ~ normal(0, 10); sigma ~ cauchy(0, 2.5);
  surprise ~ normal(0, sigma);
}
