/* What the files of this folder share. A new distribution is one DistributionKind and one line in KINDS. */
#pragma once

#include "dist/custom.h"
#include "math/special.h"

#include <float.h>
#include <math.h>

// clang-format off
#define KINDS(X) \
    X(NORMAL) X(STUDENT_T) X(CAUCHY) X(LAPLACE) X(LOGISTIC) X(GUMBEL) X(SKEW_NORMAL) X(FLAT) \
    X(HALF_NORMAL) X(HALF_CAUCHY) X(HALF_STUDENT_T) X(HALF_FLAT) X(LOG_NORMAL) X(EXPONENTIAL) X(GAMMA) \
    X(INVERSE_GAMMA) X(CHI_SQUARED) X(WEIBULL) X(PARETO) X(UNIFORM) X(BETA) X(VON_MISES) \
    X(BERNOULLI) X(BINOMIAL) X(BETA_BINOMIAL) X(POISSON) X(NEGATIVE_BINOMIAL) X(GEOMETRIC) \
    X(CATEGORICAL) X(DISCRETE_UNIFORM) X(ORDERED_LOGISTIC) \
    X(MV_NORMAL) X(MV_STUDENT_T) X(DIRICHLET) X(MULTINOMIAL) X(LKJ_CHOLESKY) X(WISHART) \
    X(TRUNCATED) X(CENSORED) X(MIXTURE) X(ZERO_INFLATED) X(ORDERED) X(CUSTOM) X(CUSTOM_DISCRETE)
// clang-format on

#define DECLARE_KIND(NAME) extern const DistributionKind KIND_##NAME;
KINDS(DECLARE_KIND)
/* What distribution_select makes. Models cannot name it. */
DECLARE_KIND(EITHER)

/* Formulas read better without the `algebra` that is in scope in all of them. */
#define OP(NAME, ...) REAL(algebra, NAME, __VA_ARGS__)
#define PLUS(left, right) real_add(algebra, left, right)
#define MINUS(left, right) real_subtract(algebra, left, right)
#define TIMES(left, right) real_multiply(algebra, left, right)
#define OVER(left, right) real_divide(algebra, left, right)
#define LESS(left, right) real_less(algebra, left, right)
#define AT_MOST(left, right) real_less_equal(algebra, left, right)
#define SELECT(truth, chosen, otherwise) real_select(algebra, truth, chosen, otherwise)
#define BOTH(left, right) real_both(algebra, left, right)
#define NUMBER(number) real_number(number)
#define ZERO real_number(0)
#define ONE real_number(1)
#define HALF real_number(0.5)
#define IMPOSSIBLE real_number(-INFINITY)

static inline bool real_is(Real real, double number) {
    return !real.symbol && real.number == number;
}

static inline Real real_both(Algebra *algebra, Real left, Real right) {
    if (left.symbol && right.symbol)
        return OP(AND, left, right);
    return left.symbol ? SELECT(right, left, ZERO) : SELECT(left, right, ZERO);
}

/* log(exp(left) + exp(right)), with no operation for a side that is known to be impossible. */
static inline Real real_log_add(Algebra *algebra, Real left, Real right) {
    if (real_is(left, -INFINITY) || real_is(right, -INFINITY))
        return real_is(left, -INFINITY) ? right : left;
    return OP(LOG_ADD_EXP, left, right);
}

/* How far a sum that should be 1, or a matrix that should be symmetric, may be off. */
static constexpr double TOLERANCE = 1e-8;

/* What an argument must be. */
typedef enum Rule {
    RULE_FINITE = 1,
    RULE_BOUND,     /* may be infinite */
    RULE_LOGARITHM, /* may be -inf */
    RULE_POSITIVE,
    RULE_NONNEGATIVE,
    RULE_PROBABILITY,
    RULE_SUCCESS, /* a probability above 0 */
    RULE_WHOLE,
    RULE_COUNT,
    RULE_SIZE,
    RULE_FLAG,
    RULE_DISTRIBUTION,
    RULE_COMPONENTS,
    RULE_FUNCTION, /* as custom_function makes it */
    RULE_LABELS,
    RULE_LOCATIONS,
    RULE_CONCENTRATIONS,
    RULE_CUTS,
    RULE_SIMPLEX,
    /* The rest are prepared once, whatever the number of elements or values. */
    RULE_WEIGHTS,    /* a simplex, with its logarithms */
    RULE_LOGITS,     /* with their log_sum_exp */
    RULE_COVARIANCE, /* with its Cholesky factor, and the log determinant of that */
    RULE_FACTOR,     /* likewise */
} Rule;

typedef struct Prepared {
    Object object;
    Real total;
    Real items[];
} Prepared;

typedef struct Form {
    const char *name;
    Rule rule;
} Form;

typedef struct Parameter {
    Form form;
    Form other;       /* an alternative, which must be named */
    const char *link; /* the function that turns the alternative into the usual form */
    bool optional;    /* and then it must be named */
} Parameter;

enum { PARAMETER_LIMIT = 5 };

struct Distribution {
    Object object;
    const DistributionKind *kind;
    Event event;
    Real log_mass;                 /* what a truncation keeps, if `has_log_mass` */
    uint8_t axes[PARAMETER_LIMIT]; /* how many batch axes each argument has: 0 or `batch_rank` */
    uint8_t batch_rank;
    uint8_t lead;   /* the first argument with such axes */
    uint8_t others; /* a bit for each argument that is in its alternative form */
    uint8_t arity;
    bool is_element, has_log_mass;
    Value slots[]; /* the arguments; then, if any is prepared, a Prepared or a batch of them for each */
};

/* Where a scalar lies. A bound that is not known counts as infinite. */
typedef struct Support {
    Real lower, upper;
    bool open;     /* the lower bound has no density */
    bool circular; /* values beyond the bounds are further turns */
} Support;

/* Which bounds are known. */
typedef struct Knowledge {
    Algebra *algebra; /* without it, symbols are not */
    bool any_choices; /* with it, those with flags are not */
} Knowledge;

/* A scalar to be scored. A transform knows its logarithms even where the value has rounded to a bound. */
typedef struct Point {
    Real x, log_x, log_rest; /* the last is log(1 - x) */
    bool has_log_x, has_log_rest;
    bool inside;    /* it is known to be in the support */
    bool mass_only; /* the log probability of exactly this value is wanted, so a density counts for nothing */
} Point;

/* P(X <= x), or P(X > x) if `upper`. With `before`, x itself counts for the upper tail. */
typedef struct Side {
    bool upper, before;
} Side;

/* The log densities of a transform's result and of its coordinates differ by the log Jacobian. */
typedef struct Placement {
    Real log_jacobian, log_density;
} Placement;

/* The functions of a scalar distribution. Labels have become positions. */
typedef struct ScalarFunctions {
    Support (*support)(Knowledge knowledge, const Distribution *self); /* NULL for the real line */
    /* Unless the kind is compound, these two are asked only within the support. */
    Real (*log_density)(Algebra *algebra, const Distribution *self, const Point *point);
    Real (*log_tail)(Algebra *algebra, const Distribution *self, Real x, Side side);
    double (*draw)(const Distribution *self, Random *random);
    Real (*quantile)(Algebra *algebra, const Distribution *self, Real q); /* NULL to search the tails */
    /* NULL for the usual transform onto the support. */
    Placement (*constrain)(Algebra *algebra, const Distribution *self, Real free, Real *x);
    double (*unconstrain)(const Distribution *self, double x);
} ScalarFunctions;

/* The functions of a distribution over vectors or matrices, whose numbers are laid out row by row. */
typedef struct JointFunctions {
    Real (*inside)(Knowledge knowledge, const Distribution *self, const Real *x); /* NULL if all are */
    Real (*log_density)(Algebra *algebra, const Distribution *self, const Real *x);
    void (*draw)(const Distribution *self, Random *random, Real *x);
    Placement (*constrain)(Algebra *algebra, const Distribution *self, const Real *free, Real *x);
    void (*unconstrain)(const Distribution *self, const Real *x, double *free);
} JointFunctions;

struct DistributionKind {
    const char *name, *support, *meaning;
    Parameter parameters[PARAMETER_LIMIT];
    bool discrete, improper, booleans;
    bool compound; /* its scalar functions take any value, and mind `mass_only` and `before` themselves */
    size_t rank;
    /* Completes the event, which starts as a scalar's. The arguments may not have been checked together. */
    void (*describe)(const Distribution *self, Event *event);
    /* Checks the arguments against each other. */
    bool (*check)(Algebra *algebra, Distribution *self, Error *error);
    /* Borrowed, or no value: the labels of a scalar's outcomes, or an array with the keys of a vector. */
    Value (*names)(const Distribution *self);
    ScalarFunctions scalar;
    JointFunctions joint;
};

static inline Real parameter(const Distribution *self, size_t index) {
    return value_to_real(self->slots[index]);
}

static inline bool parameter_is_other(const Distribution *self, size_t index) {
    return self->others >> index & 1;
}

static inline Form parameter_form(const Distribution *self, size_t index) {
    const Parameter *declared = &self->kind->parameters[index];
    return parameter_is_other(self, index) ? declared->other : declared->form;
}

static inline Real parameter_item(const Distribution *self, size_t index, size_t position) {
    return value_to_real(array_item(self->slots[index], position));
}

static inline const Prepared *parameter_prepared(const Distribution *self, size_t index) {
    return (const Prepared *)self->slots[self->arity + index].object;
}

static inline Value kind_names(const Distribution *self) {
    return self->kind->names ? self->kind->names(self) : NO_VALUE;
}

/* kinds.c */

size_t kind_arity(const DistributionKind *kind);
/* Puts each argument in its parameter's place, borrowed, and marks the alternatives among them. */
bool kind_bind(const DistributionKind *kind, const Argument *arguments, size_t count, Value *bound,
               uint8_t *others, Error *error);
/* Adds the signature as the hint. */
bool kind_hint(const DistributionKind *kind, Error *error);

/* rules.c */

/* How many axes a value has in front of those that the rule takes. */
size_t rule_batch_rank(Rule rule, Value value);
/* Checks one argument, in each element of a batch, and prepares it. */
bool rule_check(Algebra *algebra, Distribution *self, size_t index, Error *error);
/* Checks a `lower` at `first` against the `upper` that follows it. */
bool rule_check_order(Algebra *algebra, const Distribution *self, size_t first, Error *error);
/* Checks that a distribution within `self` draws single numbers. */
bool rule_check_inner(const Distribution *self, const Distribution *inner, bool may_be_improper,
                      Error *error);
/* `lack` says what follows if it is improper. */
bool rule_check_proper(const Distribution *self, const char *lack, Error *error);
/* Marks the error as a rejection if a random choice entered into the arguments. */
bool rule_blame(const Distribution *self, Error *error);

/* custom.c */

bool custom_is_function(Value value);
/* Refuses a distribution that is, or is made of, one that was defined without a CDF. */
bool custom_check_tails(const Distribution *self, Error *error);

/* distribution.c */

/* Borrowed: the array that stands for the first axis of an array or a batch, or no value. */
Value batch_axis(Value value);
/* Whether this is an array of distributions. */
bool batch_is_list(Value value);
bool distribution_holds_symbol(const Distribution *self);

/* scalar.c */

/* An argument as a bound, or `otherwise` if it is absent or not known. */
Real known_bound(Knowledge knowledge, Value bound, double otherwise);
Support support_between(Real lower, Real upper);
Support support_nonnegative(Knowledge knowledge, const Distribution *self);
Support support_positive(Knowledge knowledge, const Distribution *self);
Support support_unit(Knowledge knowledge, const Distribution *self);
/* From the first argument to the second. */
Support support_of_bounds(Knowledge knowledge, const Distribution *self);
/* The greater or lesser of two bounds. Infinite ones leave no trace in a graph. */
Real bound_extreme(Algebra *algebra, Real first, Real second, bool greater);
Real support_contains(Algebra *algebra, Support support, bool discrete, Real x);
/* The nearest finite number strictly inside the support, which has no symbols. */
double support_clamp(Support support, double x);
/* Maps a coordinate onto the support, and returns the log Jacobian. */
Real support_constrain(Algebra *algebra, Support support, Real free, Point *point);
double support_unconstrain(Support support, double x);

Real point_log(Algebra *algebra, const Point *point);
/* The tail that `side` asks for, given the log of the upper one. */
Real tail_from_upper(Algebra *algebra, Real log_upper, Side side);

Support scalar_support(Knowledge knowledge, const Distribution *self);
/* The support of a distribution that is the argument of another. */
Support inner_support(Knowledge knowledge, Value inner);
Real scalar_log_density(Algebra *algebra, const Distribution *self, const Point *point);
Real scalar_log_tail(Algebra *algebra, const Distribution *self, Real x, Side side);
double scalar_draw(const Distribution *self, Random *random);
/* The least value whose log CDF reaches `log_tail`, or if `upper` whose log upper tail falls to it. */
double scalar_invert(const Distribution *self, double log_tail, bool upper);
Placement scalar_constrain(Algebra *algebra, const Distribution *self, Real free, Real *x);
double scalar_unconstrain(const Distribution *self, double x);
bool scalar_draws_booleans(const Distribution *self);

/* joint.c */

Real joint_log_density(Algebra *algebra, const Distribution *self, const Real *x);
Real joint_inside(Knowledge knowledge, const Distribution *self, const Real *x);
/* Maps `count` - 1 coordinates onto the logarithms of a simplex, and returns the log Jacobian. */
Real simplex_constrain(Algebra *algebra, const Real *free, size_t count, Real *logs);
void simplex_unconstrain(const Real *x, size_t count, double *coordinates);
Real is_nearly_one(Algebra *algebra, Real x);
Real sum_and_free(Algebra *algebra, Real *terms, size_t count);
/* Of a matrix, to within the tolerance. */
Real matrix_is_symmetric(Algebra *algebra, const Real *x, size_t size);
/* With a positive diagonal. */
Real matrix_is_lower(Algebra *algebra, const Real *x, size_t size);
Real matrix_log_diagonal(Algebra *algebra, const Real *x, size_t size);

/* Densities that others are made of. */

Real normal_log_density(Algebra *algebra, Real x, Real mean, Real sd, double log_multiple);
Real student_log_density(Algebra *algebra, Real x, Real df, Real loc, Real scale, double log_multiple);
/* With rate 1. */
Real gamma_log_density(Algebra *algebra, Real shape, Real x, Real log_x);
Real beta_log_density(Algebra *algebra, Real a, Real b, Real log_x, Real log_rest);
Real beta_log_tail(Algebra *algebra, Real logit, Real a, Real b, bool upper);

/* draws.c: samplers that stay right at any size of parameter. */

double draw_by_quantile(const Distribution *self, Random *random);
double draw_exponential(Random *random);
/* With rate 1. Only draw_log_gamma is sure not to underflow. */
double draw_gamma(Random *random, double shape);
double draw_beta(Random *random, double a, double b);
/* What a normal is multiplied by to make a Student t. */
double draw_student_multiple(Random *random, double df);
double draw_binomial(Random *random, double trials, double p);
double draw_poisson(Random *random, double mean);
/* A position in a vector of probabilities, or of logits if their `log_total` is given. */
size_t draw_position(Random *random, Value chances, const Real *log_total);
