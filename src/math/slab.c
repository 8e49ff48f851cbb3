#include "math/slab.h"

#include "math/logarithm.h"
#include "math/matrix.h"

#include <math.h>

static const double LARGEST_EXACT = 0x1p53;

static Slab *slab_of(Algebra *algebra) {
    return CONTAINER_OF(algebra, Slab, algebra);
}

void *slab_buffer(Slab *slab) {
    if (slab->buffers_used == slab->buffers.count)
        VECTOR_PUSH(slab->buffers, memory_resize(NULL, SLAB_ROWS, sizeof(Real)));
    return slab->buffers.items[slab->buffers_used++];
}

void slab_refuse(Slab *slab) {
    slab->refused = true;
}

bool *slab_divide(Slab *slab) {
    if (slab->refused)
        return NULL;
    slab->refused = slab->divides = true;
    return slab->sides;
}

static Real add_column(Slab *slab, SlabColumn column) {
    if (slab->columns.count == SLAB_COLUMN_LIMIT)
        slab_refuse(slab);
    VECTOR_PUSH(slab->columns, column);
    return (Real){.symbol = SLAB_TAG | (slab->columns.count - 1)};
}

static Range range_of(const Slab *slab, Real real) {
    return slab_owns(real) ? slab->columns.items[slab_index(real)].range
                           : slab->outer->range(slab->outer, real);
}

/* Where a number is not ordinary, code that could see it would often take another path, or report it. */
Real slab_known(Slab *slab, double *numbers) {
    size_t ordinary = 0;
    Range range = {numbers[0], numbers[0]};
    for (size_t row = 0; row < slab->rows; row++) {
        ordinary += fabs(numbers[row]) < LARGEST_EXACT;
        range.low = numbers[row] < range.low ? numbers[row] : range.low;
        range.high = numbers[row] > range.high ? numbers[row] : range.high;
    }
    bool *sides = ordinary < slab->rows ? slab_divide(slab) : NULL;
    for (size_t row = 0; sides && row < slab->rows; row++)
        sides[row] = fabs(numbers[row]) < LARGEST_EXACT;
    return add_column(slab, (SlabColumn){SLAB_KNOWN, .range = range, .numbers = numbers});
}

Real slab_given(Slab *slab, Real *reals) {
    Range range = range_of(slab, reals[0]);
    for (size_t row = 1; row < slab->rows; row++)
        range = range_union(range, range_of(slab, reals[row]));
    return add_column(slab, (SlabColumn){SLAB_GIVEN, .range = range, .reals = reals});
}

static bool is_uniform(const Slab *slab, const double *numbers) {
    size_t row = 1;
    while (row < slab->rows && numbers[row] == numbers[0])
        row++;
    return row == slab->rows;
}

bool slab_decide(Slab *slab, Real truth) {
    const double *numbers = slab_numbers(slab, truth);
    if (!numbers) {
        slab->refused |= truth.symbol != 0;
        return truth.number != 0;
    }
    bool *sides = is_uniform(slab, numbers) ? NULL : slab_divide(slab);
    for (size_t row = 0; sides && row < slab->rows; row++)
        sides[row] = numbers[row] != 0;
    return numbers[0] != 0;
}

/* A truth that all rows share becomes a number, so that the code after it sees what it would for one row. */
static Real compute(Slab *slab, Operation operation, const Real *operands) {
    Stream streams[OPERAND_LIMIT];
    for (int index = 0; index < OPERAND_LIMIT; index++) {
        const double *numbers = slab_numbers(slab, operands[index]);
        streams[index] = (Stream){numbers ? numbers : &operands[index].number, numbers ? SIZE_MAX : 0};
    }
    double *results = slab_buffer(slab);
    operation_values(operation, streams, slab->rows, results);
    for (size_t row = 0; operation == OP_POWER && row < slab->rows; row++) {
        double base = stream_number(streams[0], row), exponent = stream_number(streams[1], row);
        if (base == floor(base) && exponent == floor(exponent) && exponent >= 0)
            results[row] = round(results[row]); /* as with integers */
    }
    if (operation_gives_truth(operation) && is_uniform(slab, results))
        return real_number(results[0]);
    return slab_known(slab, results);
}

static Real record(Slab *slab, SlabColumn column) {
    Range ranges[OPERAND_LIMIT] = {};
    for (int index = 0; index < operation_operand_count(column.operation); index++)
        ranges[index] = range_of(slab, column.operands[index]);
    column.range = range_of_operation(column.operation, ranges);
    if (operation_gives_truth(column.operation) && column.range.low == column.range.high)
        return real_number(column.range.low);
    return add_column(slab, column);
}

static bool is_impossible(Real real) {
    return !real.symbol && !isfinite(real.number);
}

static bool match(Algebra *algebra, Real real, Operation operation, Real *operands) {
    const SlabColumn *column = slab_recorded(slab_of(algebra), real);
    bool matches = column && column->operation == operation;
    for (size_t index = 0; matches && index < OPERAND_LIMIT; index++)
        operands[index] = column->operands[index];
    return matches;
}

static Real apply(Algebra *algebra, Operation operation, const Real *operands) {
    Slab *slab = slab_of(algebra);
    if (slab->refused)
        return real_number(0);
    /* Rows that are ruled out are kept from the others, so that the cause can be found. */
    if (operation == OP_SELECT && slab_knows(slab, operands[0]) &&
        (!operands[0].symbol || is_impossible(operands[1]) || is_impossible(operands[2])))
        return operands[slab_decide(slab, operands[0]) ? 1 : 2];
    Real simpler;
    if ((operation == OP_LOG || operation == OP_LOG1M) &&
        logarithm_simplify(algebra, match, operation, operands[0], &simpler))
        return simpler;
    SlabColumn column = {SLAB_RECORDED, operation, .site = algebra->site};
    bool varies = false, known = true;
    for (int index = 0; index < operation_operand_count(operation); index++) {
        column.operands[index] = operands[index];
        varies |= slab_owns(operands[index]);
        known &= slab_knows(slab, operands[index]);
    }
    if (varies)
        return known ? compute(slab, operation, column.operands) : record(slab, column);
    slab->outer->site = algebra->site;
    return slab->outer->apply(slab->outer, operation, operands);
}

static Real dot(Algebra *algebra, const Real *left, const Real *right, size_t count) {
    Slab *slab = slab_of(algebra);
    bool varies = false;
    for (size_t index = 0; index < count; index++)
        varies |= slab_owns(left[index]) || (right && slab_owns(right[index]));
    slab->outer->site = algebra->site;
    if (!varies)
        return slab->outer->dot(slab->outer, left, right, count);
    Real total = real_number(0);
    for (size_t index = 0; index < count; index++) {
        Real term = right ? real_multiply(algebra, left[index], right[index]) : left[index];
        total = index ? real_add(algebra, total, term) : term;
    }
    return total;
}

static void matrix(Algebra *algebra, MatrixOperation operation, MatrixShape shape, const Real *left,
                   const Real *right, Real *result) {
    (void)left, (void)right;
    slab_refuse(slab_of(algebra));
    for (size_t index = 0; index < matrix_sizes(operation, shape).result; index++)
        result[index] = real_number(1);
}

static void require(Algebra *algebra, Real truth) {
    Slab *slab = slab_of(algebra);
    if (algebra->guard.symbol || algebra->guard.number == 0)
        truth = REAL(algebra, OR, REAL(algebra, NOT, algebra->guard), truth);
    if (!slab_knows(slab, truth))
        VECTOR_PUSH(slab->marks, (SlabMark){truth, algebra->site, .fatal = algebra->fatal});
    else if (!slab_decide(slab, truth))
        slab_refuse(slab);
}

static void add_term(Slab *slab, Real term, double sign) {
    const double *numbers = slab_numbers(slab, term);
    double weight = slab_owns(term) ? sign : sign * (double)slab->rows;
    if (numbers) {
        term = real_number(0);
        for (size_t row = 0; row < slab->rows; row++)
            term.number += numbers[row];
    }
    if (weight != 1)
        term = real_multiply(&slab->algebra, real_number(weight), term);
    VECTOR_PUSH(slab->marks, (SlabMark){term, slab->algebra.site, .is_term = true});
}

static bool is_added_once(const Slab *slab, Real real) {
    return !slab_owns(real) || slab_knows(slab, real);
}

/* The parts of a density that the data settle, or that all rows share, are added once. */
void slab_add_term(Slab *slab, Real term) {
    while (slab_recorded(slab, term)) {
        SlabColumn column = *slab_recorded(slab, term);
        bool adds = column.operation == OP_ADD;
        bool first = adds && is_added_once(slab, column.operands[0]);
        if (!first && !((adds || column.operation == OP_SUBTRACT) && is_added_once(slab, column.operands[1])))
            break;
        add_term(slab, column.operands[!first], adds ? 1 : -1);
        term = column.operands[first];
    }
    add_term(slab, term, 1);
}

void slab_open(Slab *slab, Algebra *outer) {
    *slab = (Slab){.algebra = {.apply = apply,
                               .dot = dot,
                               .matrix = matrix,
                               .require = require,
                               .guard = real_number(1)},
                   .outer = outer};
}

void slab_clear(Slab *slab, size_t rows) {
    slab->rows = rows;
    slab->columns.count = slab->marks.count = slab->buffers_used = 0;
    slab->refused = slab->divides = false;
}

void slab_close(Slab *slab) {
    for (size_t index = 0; index < slab->buffers.count; index++)
        free(slab->buffers.items[index]);
    free(slab->buffers.items);
    free(slab->columns.items);
    free(slab->marks.items);
}
