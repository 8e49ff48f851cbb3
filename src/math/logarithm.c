#include "math/logarithm.h"

bool logarithm_simplify(Algebra *algebra, Matcher *match, Operation operation, Real operand, Real *result) {
    Real inner[OPERAND_LIMIT] = {};
    if (match(algebra, operand, OP_INV_LOGIT, inner)) {
        *result =
            REAL(algebra, LOG_INV_LOGIT, operation == OP_LOG ? inner[0] : REAL(algebra, NEGATE, inner[0]));
        return true;
    }
    if (operation == OP_LOG && match(algebra, operand, OP_EXP, inner)) {
        *result = inner[0];
        return true;
    }
    return operation == OP_LOG && match(algebra, operand, OP_SUBTRACT, inner) && !inner[0].symbol &&
           inner[0].number == 1 && logarithm_simplify(algebra, match, OP_LOG1M, inner[1], result);
}
