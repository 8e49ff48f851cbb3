#include "math/operation.h"

#include "math/density_formulas.h"

int operation_operand_count(Operation operation) {
#define OPERAND_COUNT(NAME, formula, operands) operands,
    static const int counts[] = {OPERATIONS(OPERAND_COUNT)};
    return counts[operation];
}

const char *operation_name(Operation operation) {
#define FORMULA_NAME(NAME, formula, operands) #formula,
    static const char *const names[] = {OPERATIONS(FORMULA_NAME)};
    return names[operation];
}

LANES_INLINE double evaluate(Operation operation, const double *operands, double *partials) {
#define EVALUATE(NAME, formula, count)                                                                       \
    case OP_##NAME:                                                                                          \
        return formula_##formula(operands, partials);
    switch (operation) {
        OPERATIONS(EVALUATE)
    default:
        return NAN;
    }
}

double operation_value(Operation operation, const double *operands) {
    double unread[OPERAND_LIMIT] = {};
    return evaluate(operation, operands, unread);
}

/* Inlined for one operation, this has no dispatch in its loop. */
LANES_INLINE void evaluate_each(Operation operation, int width, const Stream *streams, size_t count,
                                double *results) {
    for (size_t position = 0; position < count; position++) {
        double operands[OPERAND_LIMIT] = {}, unread[OPERAND_LIMIT] = {};
        for (int index = 0; index < width; index++)
            operands[index] = stream_number(streams[index], position);
        results[position] = evaluate(operation, operands, unread);
    }
}

void operation_values(Operation operation, const Stream *operands, size_t count, double *results) {
    if (operation == OP_MULTIPLY)
        evaluate_each(OP_MULTIPLY, 2, operands, count, results);
    else if (operation == OP_LESS_EQUAL)
        evaluate_each(OP_LESS_EQUAL, 2, operands, count, results);
    else
        evaluate_each(operation, operation_operand_count(operation), operands, count, results);
}

double operation_partials(Operation operation, const double *operands, double *partials) {
    memset(partials, 0, sizeof *partials * (size_t)operation_operand_count(operation));
    return evaluate(operation, operands, partials);
}
