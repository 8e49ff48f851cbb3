#include "math/special_lanes.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_integration.h>
#include <gsl/gsl_sf_bessel.h>
#include <gsl/gsl_sf_psi.h>

/* Series and continued fractions slow down and lose digits beyond this shape, so quadrature takes over. */
static constexpr double LARGE_SHAPE = 1e4;
/* A log tail above this says too little about the other tail. */
static constexpr double NEARLY_ALL = -1e-3;

enum { TERM_LIMIT = 5000, PANEL_LIMIT = 1100, SPLIT_LIMIT = 8 };

double special_log_gamma(double x) {
    int sign = 0;
    return lgamma_r(x, &sign);
}

double special_digamma(double x) {
    return gsl_sf_psi(x);
}

double special_log1m_exp(double x) {
    if (x >= 0)
        return -INFINITY;
    return x > -M_LN2 ? log(-expm1(x)) : log1p(-exp(x));
}

static double log_add_exp(double first, double second) {
    double unread[2];
    return formula_log_add_exp((const double[]){first, second}, unread);
}

double special_log_bessel(double x) {
    return log(gsl_sf_bessel_I0_scaled(x)) + (fabs(x) - x);
}

double special_log_bessel_slope(double x) {
    if (x > 1e5)
        return -0.5 / x * (1 + 0.25 / x);
    return (x < 1e-100 ? 0 : gsl_sf_bessel_I1_scaled(x) / gsl_sf_bessel_I0_scaled(x)) - 1;
}

/* Integers that are ordered as the doubles are. The map is its own inverse. */
static int64_t order_bits(int64_t bits) {
    return bits < 0 ? INT64_MIN - bits : bits;
}

double special_search(bool (*reached)(double x, const void *context), const void *context, double low,
                      double high) {
    union {
        double real;
        int64_t bits;
    } below = {low}, above = {high}, middle;
    for (;;) {
        int64_t start = order_bits(below.bits);
        uint64_t span = (uint64_t)order_bits(above.bits) - (uint64_t)start;
        if (span < 2)
            return above.real;
        middle.bits = order_bits(start + (int64_t)(span / 2));
        *(reached(middle.real, context) ? &above : &below) = middle;
    }
}

static double integrate_panel(const gsl_function *function, double from, double to, double size, int splits) {
    double area = 0;
    double error = 0;
    double unread[2];
    gsl_integration_qk21(function, from, to, &area, &error, &unread[0], &unread[1]);
    size = fmax(size, area);
    if (!(error > 1e-11 * size) || splits == SPLIT_LIMIT)
        return area;
    double middle = 0.5 * (from + to);
    return integrate_panel(function, from, middle, size, splits + 1) +
           integrate_panel(function, middle, to, size, splits + 1);
}

/* The log integral from 0 to `end` of a function that starts at 1, changes little within `width`, and once
   it is small keeps falling. Panels double, so that it may fall at any pace. */
static double log_integral(double (*function)(double, void *), void *context, double width, double end) {
    gsl_function integrand = {function, context};
    double total = 0;
    double from = 0;
    for (int panel = 0; panel < PANEL_LIMIT && from < end; panel++) {
        double to = fmin(from + fmax(from, width), end);
        total += integrate_panel(&integrand, from, to, total, 0);
        if (!(function(to, context) * to > 1e-17 * total))
            break;
        from = to;
    }
    return log(total);
}

/* Below this erfc underflows, and the asymptotic series is exact. */
static constexpr double FAR_NORMAL = -30.0;

/* The density over the CDF, far in the lower tail. */
static double far_normal_hazard(double x) {
    double series = 1;
    for (int odd = 17; odd > 0; odd -= 2)
        series = 1 - odd * series / (x * x);
    return -x / series;
}

double special_normal_log_cdf(double x) {
    if (x < FAR_NORMAL)
        return -0.5 * x * x - LOG_ROOT_TWO_PI - log(far_normal_hazard(x));
    double smaller = 0.5 * erfc(fabs(x) * M_SQRT1_2);
    return x < 0 ? log(smaller) : log1p(-smaller);
}

double special_normal_log_cdf_slope(double x) {
    if (x < FAR_NORMAL)
        return far_normal_hazard(x);
    return 2 * exp(-0.5 * x * x - LOG_ROOT_TWO_PI) / erfc(-x * M_SQRT1_2);
}

double special_normal_quantile(double q) {
    return gsl_cdf_ugaussian_Pinv(q);
}

/* A gamma or beta, at the point `at` from which a tail runs in a `direction` of 1 or -1. */
typedef struct Tail {
    double at, a, b, direction;
} Tail;

/* Lentz's method for 1 / (1 + t1 / (1 + t2 / (1 + ...))). */
static inline double continued_fraction(double (*term)(const Tail *tail, int index), Tail tail) {
    double fraction = 1;
    double numerators = 1;
    double denominators = 0;
    for (int index = 1; index < TERM_LIMIT; index += 2) {
        double before = fraction;
        for (int step = 0; step < 2; step++) {
            double next = term(&tail, index + step);
            denominators = 1 / (1 + next * denominators);
            numerators = 1 + next / numerators;
            fraction *= numerators * denominators;
        }
        if (!(fabs(fraction - before) > 5e-16 * fabs(fraction)))
            break;
    }
    return 1 / fraction;
}

double special_gamma_log_density(double x, double shape) {
    double unread = 0;
    return gamma_kernel(shape - 1, x, log(x), &unread) + gamma_factor(shape, &unread);
}

/* The density of log x, a distance along the tail, relative to that at its start. */
static double gamma_along(double distance, void *context) {
    const Tail *tail = context;
    double step = tail->direction * distance;
    if (distance < 0.1)
        return exp((tail->a - tail->at) * step + tail->at * log1p_excess(expm1(step)));
    return exp(tail->a * step - tail->at * expm1(step));
}

static double gamma_by_quadrature(double x, double shape, bool upper) {
    Tail tail = {x, shape, 0, upper ? 1 : -1};
    return log_integral(gamma_along, &tail, 1 / (1 + fabs(shape - x) + sqrt(x)), INFINITY);
}

static double gamma_term(const Tail *tail, int index) {
    double denominator = tail->at - tail->a + 2 * index;
    return index * (tail->a - index) / (denominator - 1) / (denominator + 1);
}

static double gamma_by_terms(double x, double shape, bool upper) {
    if (upper)
        return log(continued_fraction(gamma_term, (Tail){.at = x, .a = shape}) / (x - shape + 1));
    double sum = 1;
    double term = 1;
    for (int index = 1; term > 1e-17 * sum; index++) {
        term *= x / (shape + index);
        sum += term;
    }
    return log(sum / shape);
}

double special_gamma_log_tail(double x, double shape, bool upper) {
    if (isnan(x) || !(shape > 0 && shape < INFINITY))
        return NAN;
    if (x <= 0 || isinf(x))
        return upper == (x <= 0) ? 0 : -INFINITY;
    double front = special_gamma_log_density(x, shape) + log(x);
    bool side = x > shape + 1;
    double tail = front + (shape > LARGE_SHAPE ? gamma_by_quadrature : gamma_by_terms)(x, shape, side);
    if (tail > NEARLY_ALL) {
        side = !side;
        tail = front + gamma_by_quadrature(x, shape, side);
    }
    return side == upper ? tail : special_log1m_exp(tail);
}

double special_beta_log_density(double logit, double a, double b) {
    double logs[2];
    double unread[2];
    logistic_sides(logit, logs, unread);
    if (fmin(a, b) - 1 > LARGE_POWER)
        return beta_kernel((const double[]){a - 1, b - 1}, logs, unread) + beta_factor(a, b, unread) +
               logs[0] + logs[1];
    return a * logs[0] + b * logs[1] + beta_factor(a, b, unread);
}

/* As gamma_along, for logit x. The point is not above 0, so that x keeps its digits. */
static double beta_along(double distance, void *context) {
    const Tail *tail = context;
    double step = tail->direction * distance;
    double before[2];
    double after[2];
    double sides[2];
    logistic_sides(tail->at, before, sides);
    if (distance < 0.1) {
        double total = tail->a + tail->b;
        double growth = expm1(step);
        return exp((tail->a - total * sides[0]) * step +
                   total * (sides[0] * log1p_excess(growth) - log1p_excess(sides[0] * growth)));
    }
    logistic_sides(tail->at + step, after, sides);
    return exp(tail->a * (after[0] - before[0]) + tail->b * (after[1] - before[1]));
}

static double beta_by_quadrature(double logit, double a, double b) {
    Tail tail = logit > 0 ? (Tail){-logit, b, a, 1} : (Tail){logit, a, b, -1};
    double mean = (a + b) / (1 + exp(-tail.at));
    return log_integral(beta_along, &tail, 1 / (1 + fabs(tail.a - mean) + sqrt(mean)), INFINITY);
}

static double beta_term(const Tail *tail, int index) {
    int half = index / 2;
    double top = index % 2 ? -(tail->a + half) * (tail->a + tail->b + half) : half * (tail->b - half);
    return top * tail->at / ((tail->a + (index - 1)) * (tail->a + index));
}

static double beta_by_terms(double logit, double a, double b) {
    return log(continued_fraction(beta_term, (Tail){.at = 1 / (1 + exp(-logit)), .a = a, .b = b}) / a);
}

double special_beta_log_cdf(double logit, double a, double b) {
    if (isnan(logit) || !(a > 0 && b > 0 && a + b < INFINITY))
        return NAN;
    if (isinf(logit))
        return logit > 0 ? 0 : -INFINITY;
    double front = special_beta_log_density(logit, a, b);
    double (*lower_tail)(double, double, double) = a + b > LARGE_SHAPE ? beta_by_quadrature : beta_by_terms;
    bool lower = logit < log((a + 1) / (b + 1));
    double tail = front + (lower ? lower_tail(logit, a, b) : lower_tail(-logit, b, a));
    if (tail > NEARLY_ALL) {
        lower = !lower;
        tail = front + (lower ? beta_by_quadrature(logit, a, b) : beta_by_quadrature(-logit, b, a));
    }
    return lower ? tail : special_log1m_exp(tail);
}

/* For these, the Tail's point is the log probability to reach. */
static bool gamma_reached(double x, const void *context) {
    const Tail *goal = context;
    return special_gamma_log_tail(x, goal->a, false) >= goal->at;
}

static bool beta_reached(double logit, const void *context) {
    const Tail *goal = context;
    return special_beta_log_cdf(logit, goal->a, goal->b) >= goal->at;
}

double special_gamma_quantile(double q, double shape) {
    if (q <= 0 || q >= 1)
        return q <= 0 ? 0 : INFINITY;
    return special_search(gamma_reached, &(Tail){.at = log(q), .a = shape}, -1, INFINITY);
}

double special_beta_logit_quantile(double q, double a, double b) {
    if (q <= 0 || q >= 1)
        return q <= 0 ? -INFINITY : INFINITY;
    if (a == b && q == 0.5)
        return 0;
    return special_search(beta_reached, &(Tail){.at = log(q), .a = a, .b = b}, -INFINITY, INFINITY);
}

double special_student_log_density(double x, double df) {
    double unread[2];
    return log_rising(0.5 * df, 0.5, unread) -
           0.5 * (LOG_PI + log(df) + (df + 1) * student_spread(x, df, unread));
}

double special_student_log_cdf(double x, double df) {
    double smaller = special_beta_log_cdf(log(df) - 2 * log(fabs(x)), 0.5 * df, 0.5) - M_LN2;
    return x < 0 ? smaller : special_log1m_exp(smaller);
}

/* The integrand of Owen's T function, beyond the shape `a`. */
static double owen_along(double distance, void *context) {
    const Tail *tail = context;
    double growth = distance * (2 * tail->a + distance);
    return exp(-0.5 * tail->at * tail->at * growth) / (1 + growth / (1 + tail->a * tail->a));
}

/* The CDF at -|x|, as a sum of positive parts. */
static double skew_normal_log_outer(double x, double shape) {
    double spread = 1 + shape * shape;
    double width = 1 / (x * x * fabs(shape) + fabs(x) + 1 / sqrt(spread));
    double lighter = -0.5 * x * x * spread - log(spread) - LOG_PI;
    if (lighter > -INFINITY)
        lighter += log_integral(owen_along, &(Tail){.at = x, .a = fabs(shape)}, width, INFINITY);
    double both = M_LN2 + special_normal_log_cdf(-fabs(x));
    return shape >= 0 || isinf(both) ? lighter : both + special_log1m_exp(lighter - both);
}

/* Whatever the shape, the mass within |x| of 0 is the normal's. */
double special_skew_normal_log_cdf(double x, double shape) {
    double outer = skew_normal_log_outer(x, shape);
    return x <= 0 ? outer : fmin(0, log_add_exp(outer, log(erf(x * M_SQRT1_2))));
}

/* A beta-binomial count is at most k when the (k + 1)th of n sorted uniforms exceeds its probability. Both
   are betas: this is the log of one's density times the other's CDF, which is concave in the logit. */
typedef struct Race {
    Tail narrow, wide;
    double peak, height, direction;
} Race;

static double race_log_density(const Race *race, double logit) {
    return special_beta_log_density(logit, race->narrow.a, race->narrow.b) +
           special_beta_log_cdf(logit, race->wide.a, race->wide.b);
}

static bool race_falls(double logit, const void *context) {
    const Race *race = context;
    double gain = exp(special_beta_log_density(logit, race->wide.a, race->wide.b) -
                      special_beta_log_cdf(logit, race->wide.a, race->wide.b));
    return race->narrow.a / (1 + exp(logit)) + gain <= race->narrow.b / (1 + exp(-logit));
}

static double race_along(double distance, void *context) {
    const Race *race = context;
    return exp(race_log_density(race, race->peak + race->direction * distance) - race->height);
}

static double beta_binomial_by_quadrature(double k, double n, double a, double b) {
    Race race = {.narrow = {.a = k + 1, .b = n - k}, .wide = {.a = a, .b = b}};
    if (fmin(a, b) > fmin(k + 1, n - k))
        race = (Race){.narrow = {.a = b, .b = a}, .wide = {.a = n - k, .b = k + 1}};
    race.peak = special_search(race_falls, &race, -700, 700);
    race.height = race_log_density(&race, race.peak);
    double width = 1 / sqrt(1 + (n + a + b) / (2 + 2 * cosh(race.peak)));
    race.direction = 1;
    double above = log_integral(race_along, &race, width, INFINITY);
    race.direction = -1;
    return race.height + log_add_exp(above, log_integral(race_along, &race, width, INFINITY));
}

double special_beta_binomial_log_cdf(double k, double n, double a, double b) {
    if (!(k >= 0 && k < n))
        return k < 0 ? -INFINITY : 0;
    if (n > LARGE_SHAPE)
        return fmin(0, beta_binomial_by_quadrature(k, n, a, b));
    double unread[2];
    double log_first = log_rising(b, n, unread) - log_rising(a + b, n, unread);
    double term = 1;
    double sum = 1;
    for (int count = 0; count < k; count++) {
        term *= (n - count) / (count + 1) * (a + count) / (b + (n - count - 1));
        sum += term;
        if (sum > 1e100) {
            log_first += log(sum);
            term /= sum;
            sum = 1;
        }
    }
    return fmin(0, log_first + log(sum));
}

static double von_mises_along(double distance, void *context) {
    const Tail *tail = context;
    return exp(-2 * tail->a * sin(tail->at + 0.5 * distance) * sin(0.5 * distance));
}

/* In pieces between a mode and an antipode, each integrated from its higher end. */
double special_von_mises_log_arc(double from, double to, double concentration) {
    double total = -INFINITY;
    for (int piece = -1; piece < 4; piece++) {
        double half_turn = floor(from / M_PI) + piece;
        double start = fmax(from, half_turn * M_PI);
        double end = fmin(to, (half_turn + 1) * M_PI);
        if (!(start < end))
            continue;
        double angle = fabs(remainder(fmod(half_turn, 2) == 0 ? start : end, 2 * M_PI));
        double width = 1 / (1 + concentration * sin(angle) + sqrt(fabs(concentration)));
        double area =
            log_integral(von_mises_along, &(Tail){.at = angle, .a = concentration}, width, end - start);
        total = log_add_exp(total, area - 2 * concentration * pow(sin(0.5 * angle), 2));
    }
    return fmin(0, total - 2 * LOG_ROOT_TWO_PI - special_log_bessel(concentration));
}
