/* Evaluates an expression of the language, in which `a`, `b` and `c` are random choices. */
#pragma once

#include "../support/model.h"

#include <criterion/criterion.h>
#include <math.h>

enum { CHOICE_COUNT = 3 };

typedef struct Expression {
    TestModel *model;
    World world;
    Walker walker;
    bool failed;
    Error error;
    Value value; /* borrowed */
} Expression;

/* `choices` may be NULL for zeros, and holds symbols only if there is an `algebra`. */
Expression *expression_new(const char *text, Algebra *algebra, const Real *choices);
/* Fails the test if the expression does. */
Expression *expression_expect(const char *text, Algebra *algebra, const Real *choices);
void expression_free(Expression *expression);
double expression_number(const char *text);

double log_prob_of(const Distribution *distribution, Value value);
double cumulative_of(const Distribution *distribution, Cumulative which, double argument);
Value draw_of(const Distribution *distribution, Random *random);
/* Appends the scalars of a number, a vector or a matrix, and returns how many there are now. */
size_t flatten(Value value, Real *numbers, size_t count);

static inline bool is_near(double got, double wanted, double relative, double absolute) {
    return got == wanted || (isfinite(wanted) && fabs(got - wanted) <= relative * fabs(wanted) + absolute);
}
