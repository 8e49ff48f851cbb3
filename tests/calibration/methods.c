/* Simulation-based calibration of each method. It takes minutes, so only `make test-calibration` runs it. A
   sound method fails a case at about one seed in a hundred: after a change to the random streams, try another
   seed first. */
#include "../cli/expect.h"

static void calibrate(const char *source, const char *methods) {
    Shell shell = shell_open();
    shell_write(&shell, "model.prob", source);
    const char *out = shell_succeed(&shell,
                                    "for method in %s; do prob sbc model.prob --method $method --simulations "
                                    "500 --seed 1 2>&1 || exit; done",
                                    methods)
                          .out;
    printf("%s\n%s\n", source, out);
    fflush(stdout);
    cr_expect(!strstr(out, "Not calibrated"));
    cr_expect(!strstr(out, "fits failed"));
    shell_close(&shell);
}

Test(calibration, conjugate) {
    calibrate("data y = [0, 0, 0, 0]\nsample rate ~ Gamma(3, 1)\nobserve y ~ Poisson(rate)\n",
              "exact nuts mh gibbs");
}

Test(calibration, discrete) {
    calibrate("data y = [0, 0, 0]\nsample n ~ DiscreteUniform(0, 5)\nsample fair ~ Bernoulli(0.4)\n"
              "observe y ~ Binomial(n + 2, if fair then 0.5 else 0.8)\n",
              "exact mh gibbs");
}

Test(calibration, regression) {
    calibrate("data x = [-2, -1, 0, 1, 2, 3]\ndata y = [0, 0, 0, 0, 0, 0]\nsample a ~ Normal(0, 2)\nsample b "
              "~ Normal(0, 1)\n"
              "sample s ~ LogNormal(0, 0.5)\nobserve y ~ StudentT(5, a + b * x, s)\n",
              "nuts mh gibbs");
}

Test(calibration, centred_hierarchy) {
    calibrate("data y = [0, 0, 0, 0, 0]\nsample mu ~ Normal(0, 2)\nsample tau ~ HalfNormal(2)\n"
              "sample theta[0..5] ~ Normal(mu, tau)\nobserve y ~ Normal(theta, 1)\n",
              "nuts mh gibbs");
}

Test(calibration, summed_out_mixture) {
    calibrate("data y = [0, 0, 0, 0, 0, 0]\nsample w ~ Beta(2, 2)\nsample low ~ Normal(-1, 0.7)\nsample high "
              "~ Normal(1, 0.7)\n"
              "for i in 0..6 {\n  sample z[i] ~ Bernoulli(w)\n  observe y[i] ~ Normal(if z[i] then high else "
              "low, 1)\n}\n",
              "nuts mh gibbs");
}

Test(calibration, varying_dimension) {
    calibrate("data y = 0\nsample n ~ Poisson(1.5)\nfor i in 0..n { sample jump[i] ~ Normal(0, 1) }\nobserve "
              "y ~ Normal(n, 1)\n",
              "mh");
}
