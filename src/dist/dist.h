/* Distributions. Densities and transforms are written over Reals, so the same code scores numbers for the
   walker and builds the graph for gradients. `algebra` may be NULL where there are no symbols. Errors have no
   place. */
#pragma once

#include "value/value.h"

typedef struct DistributionKind DistributionKind;
typedef struct Distribution Distribution;

size_t distribution_kind_count(void);
const DistributionKind *distribution_kind(size_t index);
/* NULL if there is none. */
const DistributionKind *distribution_kind_named(const char *name);
const char *distribution_kind_name(const DistributionKind *kind);
/* For help and hover text: `Gamma(shape, rate | scale:)`, what a draw is, and what it is for. */
Phrase distribution_kind_signature(const DistributionKind *kind);
const char *distribution_kind_support(const DistributionKind *kind);
const char *distribution_kind_meaning(const DistributionKind *kind);
/* A parameter, and the alternative that may be named in its place. `other.name` is NULL if there is none. */
typedef struct ParameterHelp {
    struct {
        const char *name, *wanted;
    } usual, other;
    bool optional; /* and then it must be named */
} ParameterHelp;

/* False past the last. */
bool distribution_kind_parameter(const DistributionKind *kind, size_t index, ParameterHelp *help);
/* If `Kind(link(x))` means a named form, its label: "logit" for Bernoulli's argument 0 and "inv_logit".
   `label` is the argument's own label, or NULL where it is given at `position`. NULL if there is no such
   form. */
const char *distribution_linked_label(const DistributionKind *kind, size_t position, const char *label,
                                      const char *link);

typedef struct Argument {
    const char *label; /* NULL if positional */
    Value value;       /* holds no `missing` */
} Argument;

/* Makes a VALUE_DISTRIBUTION and checks every parameter. An invalid one is an ERROR_REJECTED if it has flags
   and an ERROR_FAULT if not; a symbol goes to real_require. An argument may have axes in front of those that
   one draw takes, which makes the distribution a batch. */
bool distribution_new(Algebra *algebra, const DistributionKind *kind, const Argument *arguments, size_t count,
                      Value *distribution, Error *error);

/* Checks only that the arguments meet the parameters. They may have any value. */
bool distribution_check_names(const DistributionKind *kind, const Argument *arguments, size_t count,
                              Error *error);

/* Borrowed: an array that has the length and keys of a batch's first axis, or no value if this is no batch.
 */
Value distribution_batch(const Distribution *distribution);
/* The distribution at `position` of that axis, which may be a batch in turn. `*element` is no value or an
   earlier result, whose memory is used again if it is not shared. */
void distribution_element(Value batch, size_t position, Value *element);

/* `chosen` where the symbol `truth` holds and `otherwise` elsewhere. An ERROR_UNSTAGEABLE if they are too
 * unlike. */
bool distribution_select(Algebra *algebra, Real truth, Value chosen, Value otherwise, Value *selected,
                         Error *error);

/* What distribution_select was given: `chosen`, then `otherwise`, both borrowed. */
typedef struct Selection {
    Real truth;
    Value sides[2];
} Selection;

/* False if the distribution was not made that way. */
bool distribution_selection(const Distribution *distribution, Selection *selection);

const DistributionKind *distribution_kind_of(const Distribution *distribution);
/* Borrowed: the argument that was given for this name in the signature, or no value. */
Value distribution_argument(const Distribution *distribution, const char *name);
/* The same distribution with `map` applied to each argument, which leaves no symbols. No value if that is
 * invalid. */
Value distribution_rebuild(const Distribution *distribution, Value (*map)(void *context, Value argument),
                           void *context);

/* As it would be written, with its arguments: `Normal(0, 1)`. */
void distribution_format(Buffer *text, const Distribution *distribution);

/* What one draw is. This works on a batch too, though only `rank` and `discrete` then hold for each element.
 */
typedef struct Event {
    size_t rank;          /* 0, 1 or 2 */
    size_t rows, columns; /* 1 where there is no such axis */
    bool discrete;
    bool improper;  /* it cannot be drawn from */
    bool has_atoms; /* continuous but for some points with mass, as when censored: no transform covers it */
    size_t free_count; /* unconstrained coordinates; 0 if discrete */
} Event;

Event distribution_event(const Distribution *distribution);
/* Censored by `right:` or `left:`, which its density heeds and its draws do not. */
bool distribution_has_flags(const Distribution *distribution);

/* The rest take no batch. */

/* Borrowed: an array that has the keys of a vector draw, or no value if it has none. */
Value distribution_keyed(const Distribution *distribution);

/* -inf outside the support. It fails only for a value of the wrong type or shape. */
bool distribution_log_prob(Algebra *algebra, const Distribution *distribution, Value value, Real *log_prob,
                           Error *error);

/* Whether `value` can lie in the support. With `any_choices`, bounds that have flags are ignored. If not,
   `reason` says what the support is, as in "a whole number from 0 to 10". Symbols pass. */
bool distribution_admits(const Distribution *distribution, Value value, bool any_choices, Phrase *reason);

/* Whether an end of a scalar's support is a symbol. */
bool distribution_support_moves(Algebra *algebra, const Distribution *distribution);

/* No symbols. The draw has no flags, and never scores NaN or an infinity. */
bool distribution_sample(const Distribution *distribution, Random *random, Value *draw, Error *error);

/* The logarithm of a draw from a Gamma of rate 1. */
double draw_log_gamma(Random *random, double shape);

typedef enum Cumulative {
    CUMULATIVE_CDF,
    CUMULATIVE_LOG_CDF,
    CUMULATIVE_LOG_SF,
    CUMULATIVE_QUANTILE
} Cumulative;

/* For scalar distributions. The result is a number, or a label for the quantile of a labelled distribution.
 */
bool distribution_cumulative(Algebra *algebra, const Distribution *distribution, Cumulative which,
                             Value argument, Value *result, Error *error);

/* For continuous distributions: maps `free_count` coordinates onto the support. `log_density` is that of the
   coordinates: the value's log density plus `log_jacobian`, exact even where the value rounds to a bound. */
typedef struct Constrained {
    Value value; /* owned, with no flags */
    Real log_jacobian, log_density;
} Constrained;

Constrained distribution_constrain(Algebra *algebra, const Distribution *distribution, const Real *free);
/* The inverse, for numbers. False if the value is outside the support or on its edge. */
bool distribution_unconstrain(const Distribution *distribution, Value value, double *free);
/* Likewise for a simplex, in place, from its logarithms up to a common shift. The last entry is left over. */
void simplex_logs_to_coordinates(double *logs, size_t count);

/* Of a distribution whose draw, or its logarithm, is a location plus a lower triangular factor times a
 * standard draw. */
typedef struct Spread {
    Value location; /* borrowed: a number, or a positional vector */
    size_t count;
    Real scale;         /* the factor of a scalar */
    const Real *matrix; /* that of a vector */
    bool normal;        /* that draw is standard normal, and no logarithm is taken */
} Spread;

bool distribution_spread(const Distribution *distribution, Spread *spread);

static inline const Real *spread_factor(const Spread *spread) {
    return spread->matrix ? spread->matrix : &spread->scale;
}

/* For discrete scalar distributions: the outcomes are numbered from `first` to `last`, which are INT64_MIN
 * and INT64_MAX where there is no end, or the end is a symbol. A number is its own outcome, but for booleans
 * and labels. */
typedef struct Outcomes {
    int64_t first, last;
    bool ordered;               /* neighbouring numbers are alike */
    bool labelled, labels_vary; /* the latter if a label is a symbol */
} Outcomes;

/* The ends of a scalar's support. With an algebra they may be symbols; without, such an end is infinite. */
typedef struct Ends {
    Real lower, upper;
} Ends;

Ends distribution_ends(Algebra *algebra, const Distribution *distribution);
Outcomes distribution_outcomes(const Distribution *distribution);
Value distribution_outcome(const Distribution *distribution, int64_t number);
bool distribution_outcome_number(const Distribution *distribution, Value outcome, int64_t *number);
