/* A function of a few numbers, recorded as straight lines of scalar operations. It holds no pointers, so it
   can be copied, shared between threads, and followed again with numbers or with any algebra's symbols. */
#pragma once

#include "math/real.h"

enum { RECIPE_LINE_LIMIT = 10000000, RECIPE_NESTING_LIMIT = 8 };

typedef enum LineKind { LINE_CONSTANT, LINE_INPUT, LINE_PARAMETER, LINE_APPLY } LineKind;

typedef struct RecipeLine {
    LineKind kind;
    Operation operation;
    uint32_t site;
    uint32_t operands[OPERAND_LIMIT]; /* earlier lines; or first, which input or parameter this is */
    double number;
} RecipeLine;

/* It records only what depends on its inputs. The rest goes to the algebra around it, whose symbols become
   its parameters. It must not move once it is open. */
typedef struct Recipe {
    Algebra algebra;
    Algebra *outer; /* may be NULL */
    unsigned depth;
    VECTOR(RecipeLine) lines;
    VECTOR(Real) parameters;
    VECTOR(uint32_t) parameter_lines;
    uint32_t input_count;
    Real valid;          /* whether the requirements on the inputs hold */
    const char *refusal; /* why it cannot be used, or NULL */
} Recipe;

void recipe_open(Recipe *recipe, Algebra *outer);
void recipe_close(Recipe *recipe);
Real recipe_input(Recipe *recipe);
/* The line that holds a number, or a symbol of either algebra. */
uint32_t recipe_line(Recipe *recipe, Real real);
/* Likewise for a result, which is NaN where a requirement fails. */
uint32_t recipe_result(Recipe *recipe, Real real);

/* The value of a LINE_APPLY, given those of the lines before it. */
Real recipe_apply(const RecipeLine *line, Algebra *algebra, const Real *values);
