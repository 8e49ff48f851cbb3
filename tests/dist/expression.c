#include "expression.h"

Expression *expression_new(const char *text, Algebra *algebra, const Real *choices) {
    Buffer source = {};
    buffer_format(&source, "sample a ~ Flat()\nsample b ~ Flat()\nsample c ~ Flat()\npure %s", text);
    Expression *expression = NEW(Expression, 1);
    expression->model = test_model_new(buffer_string(&source));
    world_open(&expression->world, &expression->model->problem.model, algebra);
    expression->walker = walker_start(&expression->world);
    Site site;
    Pause pause = PAUSE_AT_SITE;
    for (size_t index = 0;
         (pause = walker_advance(&expression->walker, &site, &expression->error)) == PAUSE_AT_SITE; index++)
        walker_resume(&expression->walker,
                      value_from_real(choices ? choices[index] : real_number(0), VALUE_REAL));
    expression->failed = pause == PAUSE_AT_ERROR;
    expression->value = expression->failed ? NO_VALUE : walker_result(&expression->walker);
    buffer_free(&source);
    return expression;
}

Expression *expression_expect(const char *text, Algebra *algebra, const Real *choices) {
    Expression *expression = expression_new(text, algebra, choices);
    cr_assert_not(expression->failed, "%s: %s", text, expression->error.message);
    return expression;
}

void expression_free(Expression *expression) {
    walker_free(&expression->walker);
    world_close(&expression->world);
    test_model_free(expression->model);
    free(expression);
}

double expression_number(const char *text) {
    Expression *expression = expression_expect(text, NULL, NULL);
    cr_assert(value_is_number(expression->value), "%s is no number", text);
    double number = value_to_double(expression->value);
    expression_free(expression);
    return number;
}

/* Criterion's assertions are slow even when they hold, and these run in long loops. */
static void insist(bool succeeded, const Error *error) {
    if (!succeeded)
        cr_assert_fail("%s", error->message);
}

double log_prob_of(const Distribution *distribution, Value value) {
    Real log_prob = {};
    Error error;
    insist(distribution_log_prob(NULL, distribution, value, &log_prob, &error), &error);
    return log_prob.number;
}

double cumulative_of(const Distribution *distribution, Cumulative which, double argument) {
    Value result = NO_VALUE;
    Error error;
    insist(distribution_cumulative(NULL, distribution, which, value_real(argument), &result, &error), &error);
    return value_to_double(result);
}

Value draw_of(const Distribution *distribution, Random *random) {
    Value draw = NO_VALUE;
    Error error;
    insist(distribution_sample(distribution, random, &draw, &error), &error);
    return draw;
}

size_t flatten(Value value, Real *numbers, size_t count) {
    if (value.type != VALUE_ARRAY) {
        numbers[count] = value_to_real(value);
        return count + 1;
    }
    for (size_t index = 0; index < array_length(value); index++)
        count = flatten(array_item(value, index), numbers, count);
    return count;
}
