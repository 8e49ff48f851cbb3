/* `@`, and the functions of matrices. */
#include "interp/slabs.h"

static const double SYMMETRY_TOLERANCE = 1e-8;

static bool fail_shapes(const char *what, Value left, Value right, Error *error) {
    error_set(error, NO_SPAN, "the shapes do not fit %s: %s and %s", what, value_describe(left).text,
              value_describe(right).text);
    return error_hint(error, "the length of the first's rows must be the length of the second");
}

/* Takes `array`, and gives it the keys of `model`. */
static Value keyed_like(Value array, Value model) {
    array.array->keys = value_retain(model.array->keys);
    array.array->order = value_retain(model.array->order);
    return array;
}

/* The numbers of `row` in the order of the rows of `right`, so that keyed arrays pair by key. */
static bool read_row(const World *world, Value row, Value right, Real *numbers, unsigned *flags,
                     Error *error) {
    if (row.type != VALUE_ARRAY || array_length(row) != array_length(right))
        return fail_shapes("`@`", row, right, error);
    for (size_t position = 0, paired = 0; position < array_length(right); position++) {
        if (!array_pair(right, position, row, &paired, error))
            return false;
        Value item = array_item(row, paired);
        if (!value_is_number(item))
            return value_expect_number(world, item, error);
        numbers[position] = value_to_real(item);
        *flags |= item.flags;
    }
    return true;
}

/* Row by row, so that a tall matrix is never copied. */
static bool multiply_vector(const World *world, Value left, Value right, const Reals *vector, Value *result,
                            Error *error) {
    bool is_matrix = value_rank(left) > 1 || (!array_length(left) && vector->rows);
    Value products = is_matrix ? array_like(left) : array_new(1);
    Real *row = NEW(Real, vector->rows);
    bool read = true;
    for (size_t position = 0; read && position < array_length(products); position++) {
        unsigned flags = vector->flags;
        read = world_has_room(world, error) &&
               read_row(world, is_matrix ? array_item(left, position) : left, right, row, &flags, error);
        Real product = read ? real_dot(world->algebra, row, vector->items, vector->rows) : real_number(0);
        products.array->items[position] = value_flagged(value_from_real(product, VALUE_REAL), flags);
    }
    if (read)
        *result = value_retain(is_matrix ? products : array_item(products, 0));
    value_release(products);
    free(row);
    return read;
}

static bool multiply_matrix(const World *world, Value left, Value right, const Reals *matrix, Value *result,
                            Error *error) {
    bool is_matrix = value_rank(left) > 1;
    MatrixShape shape = {is_matrix ? array_length(left) : 1, matrix->rows, matrix->columns};
    if ((double)shape.rows * (double)shape.columns > ARRAY_LENGTH_LIMIT)
        return error_too_long(error);
    Real *rows = NEW(Real, shape.rows * (shape.inner + shape.columns));
    Real *product = rows + shape.rows * shape.inner;
    unsigned flags = matrix->flags;
    bool read = true;
    for (size_t row = 0; read && row < shape.rows; row++)
        read = read_row(world, is_matrix ? array_item(left, row) : left, right, rows + row * shape.inner,
                        &flags, error);
    if (read) {
        real_matrix(world->algebra, MATRIX_PRODUCT, shape, rows, matrix->items, product);
        Value made = is_matrix ? array_like(left) : array_new(1);
        for (size_t row = 0; row < shape.rows; row++)
            made.array->items[row] = keyed_like(
                array_from_reals(product + row * shape.columns, shape.columns, flags), array_item(right, 0));
        *result = value_retain(is_matrix ? made : array_item(made, 0));
        value_release(made);
    }
    free(rows);
    return read;
}

bool operator_product(const World *world, Value left, Value right, Value *result, Error *error) {
    if (left.type != VALUE_ARRAY || right.type != VALUE_ARRAY) {
        fail_shapes("`@`", left, right, error);
        return error_hint(error, "`@` multiplies vectors and matrices; scale with `*`");
    }
    if (defer_product(world, left, right, result))
        return true;
    bool by_matrix = value_rank(right) > 1;
    if (by_matrix && world->algebra && value_holds_symbol(left)) /* known before its operands are copied */
        world->algebra->size += array_length(array_item(right, 0));
    Reals reals;
    if (!world_has_room(world, error) || !value_expect_reals(world, right, by_matrix ? 2 : 1, &reals, error))
        return false;
    bool done = (by_matrix ? multiply_matrix : multiply_vector)(world, left, right, &reals, result, error);
    free(reals.items);
    return done;
}

/* No value for `diagonal` is all ones. */
static bool diagonal_matrix(const Invocation *call, Value size_given, Value diagonal, Value *result,
                            Error *error) {
    size_t size = 0;
    if (!builtin_expect_size(call, size_given, 1, &size, error) ||
        !builtin_expect_size(call, size_given, size, &size, error))
        return false;
    *result = diagonal.type ? array_like(diagonal) : array_new(size);
    for (size_t row = 0; row < size; row++) {
        Value cells = result->array->items[row] = array_like(*result);
        for (size_t column = 0; column < size; column++)
            cells.array->items[column] = value_integer(row == column);
        if (diagonal.type)
            cells.array->items[row] = value_retain(array_item(diagonal, row));
    }
    return true;
}

bool builtin_eye(const Invocation *call, Value *result, Error *error) {
    return diagonal_matrix(call, call->arguments[0], NO_VALUE, result, error);
}

static bool expect_square(const Invocation *call, Value matrix, Reals *reals, Error *error) {
    if (!value_expect_reals(call->world, matrix, 2, reals, error))
        return false;
    if (reals->rows == reals->columns)
        return true;
    free(reals->items);
    error_set(error, NO_SPAN, "`%s` needs a square matrix, but this is %s", call->builtin->name,
              value_describe(matrix).text);
    return false;
}

bool builtin_diag(const Invocation *call, Value *result, Error *error) {
    Value array = call->arguments[0];
    if (!builtin_expect_array(call, array, error))
        return false;
    if (value_rank(array) == 1)
        return diagonal_matrix(call, value_integer((int64_t)array_length(array)), array, result, error);
    Reals reals;
    if (!expect_square(call, array, &reals, error))
        return false;
    free(reals.items);
    *result = array_like(array);
    for (size_t row = 0; row < reals.rows; row++)
        result->array->items[row] = array_item(array_item(array, row), row);
    return true;
}

bool builtin_transpose(const Invocation *call, Value *result, Error *error) {
    Value matrix = call->arguments[0];
    if (!builtin_expect_array(call, matrix, error))
        return false;
    if (value_rank(matrix) == 1) { /* a vector is neither a row nor a column */
        *result = value_retain(matrix);
        return true;
    }
    if (defer_transpose(call->world, matrix, result))
        return true;
    Value first = array_item(matrix, 0);
    Value swapped = array_like(first);
    for (size_t column = 0; column < array_length(first); column++)
        swapped.array->items[column] = array_like(matrix);
    bool paired_all = true;
    for (size_t row = 0; paired_all && row < array_length(matrix); row++) {
        Value cells = array_item(matrix, row);
        paired_all = builtin_expect_array(call, cells, error) && array_check_pairing(first, cells, error);
        for (size_t column = 0, paired = 0; paired_all && column < array_length(first); column++) {
            paired_all = array_pair(first, column, cells, &paired, error);
            if (paired_all)
                swapped.array->items[column].array->items[row] = value_retain(array_item(cells, paired));
        }
    }
    if (paired_all)
        *result = swapped;
    else
        value_release(swapped);
    return paired_all;
}

static bool fail_invalid(unsigned flags, const char *message, const char *hint, Error *error) {
    error_set(error, NO_SPAN, "%s", message);
    error_hint(error, "%s", hint);
    return error_mark(error, flags ? ERROR_REJECTED : ERROR_FAULT);
}

static bool is_symmetric(Algebra *algebra, const Reals *matrix) {
    const Real *cells = matrix->items;
    size_t size = matrix->rows;
    for (size_t row = 0; row < size; row++) {
        for (size_t column = 0; column < row; column++) {
            Real lower = cells[row * size + column];
            Real upper = cells[column * size + row];
            if (lower.symbol && lower.symbol == upper.symbol)
                continue;
            Real scale =
                REAL(algebra, ABS, real_add(algebra, cells[row * size + row], cells[column * size + column]));
            Real gap = REAL(algebra, ABS, real_subtract(algebra, lower, upper));
            if (!real_require(
                    algebra, real_less_equal(algebra, gap,
                                             real_multiply(algebra, scale, real_number(SYMMETRY_TOLERANCE)))))
                return false;
        }
    }
    return true;
}

bool builtin_cholesky(const Invocation *call, Value *result, Error *error) {
    Algebra *algebra = call->world->algebra;
    Reals matrix;
    if (!expect_square(call, call->arguments[0], &matrix, error))
        return false;
    Real *factor = NEW(Real, matrix.rows * matrix.rows);
    bool factored =
        is_symmetric(algebra, &matrix) &&
        real_matrix(algebra, MATRIX_CHOLESKY, (MatrixShape){matrix.rows, matrix.rows, matrix.rows},
                    matrix.items, NULL, factor);
    if (factored)
        *result = matrix_from_reals(factor, matrix.rows, matrix.rows, matrix.flags);
    free(factor);
    free(matrix.items);
    return factored ||
           fail_invalid(matrix.flags, "the matrix is not symmetric and positive definite",
                        "if it is so only up to rounding, add a little to its diagonal: `S + 1e-9 * eye(n)`",
                        error);
}

static bool is_lower_triangle(const Reals *matrix) {
    for (size_t row = 0; row < matrix->rows; row++)
        for (size_t cell = row * matrix->rows + row + 1; cell < (row + 1) * matrix->rows; cell++)
            if (matrix->items[cell].symbol || matrix->items[cell].number != 0)
                return false;
    return true;
}

static bool solve_system(const Invocation *call, const Reals *matrix, const Reals *given, Value *result,
                         Error *error) {
    Value right = call->arguments[1];
    unsigned flags = matrix->flags | given->flags;
    if (given->rows != matrix->rows)
        return fail_shapes("`solve`", call->arguments[0], right, error);
    if (array_is_keyed(call->arguments[0]) || array_is_keyed(right)) {
        error_set(error, NO_SPAN, "`solve` takes positional arrays");
        return error_hint(error, "drop the keys with `values(a)`");
    }
    Real *solution = NEW(Real, given->rows * given->columns);
    bool solved = real_matrix(
        call->world->algebra, is_lower_triangle(matrix) ? MATRIX_SOLVE_LOWER : MATRIX_SOLVE,
        (MatrixShape){matrix->rows, matrix->rows, given->columns}, matrix->items, given->items, solution);
    if (solved)
        *result = value_rank(right) == 1 ? array_from_reals(solution, given->rows, flags)
                                         : matrix_from_reals(solution, given->rows, given->columns, flags);
    free(solution);
    return solved || fail_invalid(matrix->flags, "the matrix is singular",
                                  "one of its rows is a combination of the others", error);
}

bool builtin_solve(const Invocation *call, Value *result, Error *error) {
    Reals matrix;
    Reals given;
    if (!expect_square(call, call->arguments[0], &matrix, error))
        return false;
    bool solved = value_expect_reals(call->world, call->arguments[1],
                                     value_rank(call->arguments[1]) > 1 ? 2 : 1, &given, error) &&
                  solve_system(call, &matrix, &given, result, error);
    free(given.items);
    free(matrix.items);
    return solved;
}
