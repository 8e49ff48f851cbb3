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
    double unread[OPERAND_LIMIT] = {0};
    return evaluate(operation, operands, unread);
}

double operation_partials(Operation operation, const double *operands, double *partials) {
    memset(partials, 0, sizeof *partials * (size_t)operation_operand_count(operation));
    return evaluate(operation, operands, partials);
}
