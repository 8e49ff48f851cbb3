#include "math/recipe.h"

#include "math/matrix.h"

#include <math.h>

/* A symbol is its line under a tag that no other algebra's symbols have. */
enum { TAG_SHIFT = 56, TAG_BASE = 0x80, RECENT_PARAMETERS = 256 };

static Recipe *recipe_of(Algebra *algebra) {
    return CONTAINER_OF(algebra, Recipe, algebra);
}

static bool is_own(const Recipe *recipe, Real real) {
    return real.symbol >> TAG_SHIFT == TAG_BASE + recipe->depth;
}

static bool any_own(const Recipe *recipe, const Real *reals, size_t count) {
    for (size_t index = 0; reals && index < count; index++)
        if (is_own(recipe, reals[index]))
            return true;
    return false;
}

static uint32_t add_line(Recipe *recipe, RecipeLine line) {
    if (recipe->lines.count == RECIPE_LINE_LIMIT) {
        recipe->refusal = "it passes the limit of 10000000 operations";
        return 0;
    }
    VECTOR_PUSH(recipe->lines, line);
    return (uint32_t)recipe->lines.count - 1;
}

static Real add_symbol(Recipe *recipe, RecipeLine line) {
    return (Real){.symbol = (Symbol)(TAG_BASE + recipe->depth) << TAG_SHIFT | add_line(recipe, line)};
}

Real recipe_input(Recipe *recipe) {
    return add_symbol(recipe, (RecipeLine){LINE_INPUT, .operands = {recipe->input_count++}});
}

/* A parameter that is listed twice costs time but no accuracy, so the search may stop short. */
uint32_t recipe_line(Recipe *recipe, Real real) {
    if (is_own(recipe, real))
        return (uint32_t)real.symbol;
    if (!real.symbol)
        return add_line(recipe, (RecipeLine){LINE_CONSTANT, .number = real.number});
    size_t count = recipe->parameters.count;
    for (size_t back = 1; back <= count && back <= RECENT_PARAMETERS; back++)
        if (recipe->parameters.items[count - back].symbol == real.symbol)
            return recipe->parameter_lines.items[count - back];
    uint32_t line = add_line(recipe, (RecipeLine){LINE_PARAMETER, .operands = {(uint32_t)count}});
    VECTOR_PUSH(recipe->parameters, real);
    VECTOR_PUSH(recipe->parameter_lines, line);
    return line;
}

uint32_t recipe_result(Recipe *recipe, Real real) {
    return recipe_line(recipe, real_select(&recipe->algebra, recipe->valid, real, real_number(NAN)));
}

static Algebra *outer_here(const Recipe *recipe) {
    if (recipe->outer)
        recipe->outer->site = recipe->algebra.site;
    return recipe->outer;
}

static Real note_apply(Algebra *algebra, Operation operation, const Real *operands) {
    Recipe *recipe = recipe_of(algebra);
    size_t count = (size_t)operation_operand_count(operation);
    if (!any_own(recipe, operands, count))
        return real_apply(outer_here(recipe), operation, operands);
    RecipeLine line = {LINE_APPLY, operation, .site = algebra->site};
    for (size_t index = 0; index < count; index++)
        line.operands[index] = recipe_line(recipe, operands[index]);
    return add_symbol(recipe, line);
}

static Real note_strided_dot(Algebra *algebra, const Real *left, const Real *right, size_t stride,
                             size_t count) {
    Real total = real_number(0);
    for (size_t index = 0; index < count; index++) {
        Real term = right ? real_multiply(algebra, left[index], right[index * stride]) : left[index];
        total = index ? real_add(algebra, total, term) : term;
    }
    return total;
}

static Real note_dot(Algebra *algebra, const Real *left, const Real *right, size_t count) {
    const Recipe *recipe = recipe_of(algebra);
    if (any_own(recipe, left, count) || any_own(recipe, right, count))
        return note_strided_dot(algebra, left, right, 1, count);
    return real_dot(outer_here(recipe), left, right, count);
}

static void note_matrix(Algebra *algebra, MatrixOperation operation, MatrixShape shape, const Real *left,
                        const Real *right, Real *result) {
    Recipe *recipe = recipe_of(algebra);
    MatrixSizes sizes = matrix_sizes(operation, shape);
    if (!any_own(recipe, left, sizes.left) && !any_own(recipe, right, sizes.right) &&
        !algebra->guard.symbol) {
        real_matrix(outer_here(recipe), operation, shape, left, right, result);
        return;
    }
    if (operation != MATRIX_PRODUCT)
        recipe->refusal = "it solves or factors something that depends on its arguments";
    for (size_t entry = 0; entry < sizes.result; entry++)
        result[entry] = operation != MATRIX_PRODUCT
                            ? recipe_input(recipe)
                            : note_strided_dot(algebra, left + entry / shape.columns * shape.inner,
                                               right + entry % shape.columns, shape.columns, shape.inner);
}

static void note_require(Algebra *algebra, Real truth) {
    Recipe *recipe = recipe_of(algebra);
    truth = real_select(algebra, algebra->guard, truth, real_number(1));
    if (truth.symbol && !is_own(recipe, truth))
        (algebra->fatal ? real_insist : real_require)(outer_here(recipe), truth);
    else
        recipe->valid = real_select(algebra, recipe->valid, truth, real_number(0));
}

void recipe_open(Recipe *recipe, Algebra *outer) {
    *recipe = (Recipe){.algebra = {.apply = note_apply,
                                   .dot = note_dot,
                                   .matrix = note_matrix,
                                   .require = note_require,
                                   .site = outer ? outer->site : 0,
                                   .guard = real_number(1)},
                       .outer = outer,
                       .depth = outer && outer->apply == note_apply ? recipe_of(outer)->depth + 1 : 0,
                       .valid = real_number(1)};
}

void recipe_close(Recipe *recipe) {
    free(recipe->lines.items);
    free(recipe->parameters.items);
    free(recipe->parameter_lines.items);
}

/* Each operation keeps its own place in the program, by which a graph gathers it with its kin. */
Real recipe_apply(const RecipeLine *line, Algebra *algebra, const Real *values) {
    Real operands[OPERAND_LIMIT];
    for (size_t index = 0; index < OPERAND_LIMIT; index++)
        operands[index] = values[line->operands[index]];
    uint32_t site = algebra ? algebra->site : 0;
    if (algebra)
        algebra->site = line->site;
    Real value = line->operation == OP_SELECT ? real_select(algebra, operands[0], operands[1], operands[2])
                                              : real_apply(algebra, line->operation, operands);
    if (algebra)
        algebra->site = site;
    return value;
}
