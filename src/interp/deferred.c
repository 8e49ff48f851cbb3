/* Arrays whose items are not worked out yet. Such an array holds its first item, and then the work that is
 * owed.
 */
#include "interp/slabs.h"

enum { FIRST, WORK };
enum { LONGEST_CHAIN = 500 }; /* of arrays that wait for one another, so that recursion over it is safe */

typedef enum WorkKind { WORK_ELEMENTWISE, WORK_PRODUCT, WORK_TRANSPOSE } WorkKind;

/* To other code it is a closure, which nothing looks into. */
typedef struct Work {
    Object object;
    WorkKind kind;
    Elementwise function; /* only its world, for the other kinds */
    Algebra *algebra;     /* NULL for a transpose, which makes no symbols */
    uint32_t site, chain;
    Value operands[2];
    Value whole; /* the items so far; the operands go once all are there */
} Work;

static Work *work_of(const Array *array) {
    return (Work *)array->items[WORK].object;
}

static Value read_deferred(const Array *array, size_t position);

bool array_is_deferred(Value array) {
    return array.array->read == read_deferred && work_of(array.array)->operands[0].type;
}

static bool is_deferred(Value value) {
    return value.type == VALUE_ARRAY && array_is_deferred(value);
}

/* Whether the operand has an item for each item of the result. */
static bool spreads(const Work *work, size_t index) {
    return work->kind == WORK_ELEMENTWISE ? work->operands[index].type == VALUE_ARRAY : !index;
}

/* The work for one item. It is the running code that waits for it, wherever that has got to. */
static bool work_on(const Work *work, Algebra *algebra, const Value *operands, Value *result, Error *error) {
    World *world = (World *)work->function.world;
    Algebra *running = world->algebra;
    uint32_t site = algebra->site;
    world->algebra = algebra;
    algebra->site = work->site;
    bool done = work->kind == WORK_PRODUCT ? operator_product(world, operands[0], operands[1], result, error)
                                           : work->function.apply(&work->function, operands, result, error);
    algebra->site = site;
    world->algebra = running;
    return done;
}

static Value work_out(const Work *work, size_t position) {
    Value item = NO_VALUE;
    if (!work->algebra) {
        item = array_like(work->operands[0]);
        for (size_t row = 0; row < array_length(item); row++)
            item.array->items[row] = array_item(array_item(work->operands[0], row), position);
        return item;
    }
    Value operands[2];
    for (size_t index = 0; index < 2; index++)
        operands[index] =
            spreads(work, index) ? array_item(work->operands[index], position) : work->operands[index];
    Error impossible;
    work_on(work, work->algebra, operands, &item, &impossible);
    return item;
}

/* The first item is read to learn the shape, so that alone sets off no work. Symbols are then made all at
   once and in order, to keep a graph's rows in step. */
static Value read_deferred(const Array *array, size_t position) {
    Work *work = work_of(array);
    if (!position)
        return array->items[FIRST];
    if (!work->whole.type)
        work->whole = array_new(array->length);
    Value *items = work->whole.array->items;
    if (!items[position].type && work->kind == WORK_TRANSPOSE) {
        items[position] = work_out(work, position);
    } else if (!items[position].type) {
        for (size_t index = 1; index < array->length; index++)
            items[index] = work_out(work, index);
        value_replace(&work->operands[0], NO_VALUE);
        value_replace(&work->operands[1], NO_VALUE);
    }
    return items[position];
}

static bool defer(WorkKind kind, Elementwise function, Value left, Value right, size_t length,
                  Value *result) {
    uint32_t chain = is_deferred(left) ? work_of(left.array)->chain : 0;
    if (is_deferred(right) && work_of(right.array)->chain > chain)
        chain = work_of(right.array)->chain;
    if (chain == LONGEST_CHAIN)
        return false;
    Work *work = object_new(offsetof(Work, operands), 3);
    Algebra *algebra = kind == WORK_TRANSPOSE ? NULL : function.world->algebra;
    *work = (Work){work->object,
                   kind,
                   function,
                   algebra,
                   algebra ? algebra->site : 0,
                   chain + 1,
                   .operands = {value_retain(left), value_retain(right)}};
    *result = array_of((Value[]){work_out(work, 0), value_object(VALUE_CLOSURE, work)}, 2);
    result->array->length = length;
    result->array->read = read_deferred;
    return true;
}

static bool is_vector(Value value, size_t length) {
    if (value.type != VALUE_ARRAY || array_is_keyed(value) || array_length(value) != length)
        return false;
    size_t numbers = 0, checked = value.array->read && length ? 1 : length;
    while (numbers < checked && value_is_number(array_item(value, numbers)))
        numbers++;
    return numbers == checked;
}

static bool is_matrix(Value value, size_t columns) {
    if (value.type != VALUE_ARRAY || array_is_keyed(value) || !array_length(value))
        return false;
    size_t rows = 0, checked = value.array->read ? 1 : array_length(value);
    while (rows < checked && is_vector(array_item(value, rows), columns))
        rows++;
    return rows == checked;
}

static bool is_staging(const World *world) {
    return world->slabs && world->algebra == world->slabs->slab.outer;
}

/* With a symbol in every row, arithmetic has no errors to report. */
bool defer_elementwise(const Elementwise *function, const Value *operands, Value *result) {
    Value left = operands[0], right = operands[function->count - 1];
    Value shape = left.type == VALUE_ARRAY ? left : right;
    size_t length = array_length(shape);
    bool has_symbols = false, fits = length >= FEWEST_SLABBED && is_staging(function->world) && !shape.flags;
    for (size_t index = 0; fits && index < function->count; index++) {
        Value operand = operands[index];
        has_symbols |= (is_deferred(operand) ? array_item(operand, 0) : operand).type == VALUE_SYMBOL;
        fits = value_is_number(operand) || is_vector(operand, length);
    }
    return fits && has_symbols && defer(WORK_ELEMENTWISE, *function, left, right, length, result);
}

bool defer_transpose(const World *world, Value matrix, Value *result) {
    size_t length = array_length(array_item(matrix, 0));
    return length >= FEWEST_SLABBED && length > array_length(matrix) && !is_deferred(matrix) &&
           is_matrix(matrix, length) && !value_deep_flags(matrix) &&
           defer(WORK_TRANSPOSE, (Elementwise){.world = world}, matrix, NO_VALUE, length, result);
}

bool defer_product(const World *world, Value left, Value right, Value *result) {
    if (!is_staging(world))
        return false;
    if (!is_vector(left, array_length(left)))
        return array_length(left) >= FEWEST_SLABBED && is_vector(right, array_length(right)) &&
               value_holds_symbol(right) && is_matrix(left, array_length(right)) &&
               defer(WORK_PRODUCT, (Elementwise){.world = world}, left, right, array_length(left), result);
    Value columns = NO_VALUE;
    bool deferred = value_rank(right) == 2 && defer_transpose(world, right, &columns) &&
                    defer_product(world, columns, left, result);
    value_release(columns);
    return deferred;
}

bool deferred_take(Walker *walker, Value array, Value positions, Value *taken, Error *error) {
    const Work *work = work_of(array.array);
    Value parts = work->kind == WORK_TRANSPOSE ? array_like(work->operands[0]) : array_new(2);
    bool done = true;
    for (size_t index = 0; done && index < array_length(parts); index++) {
        Value operand =
            work->kind == WORK_TRANSPOSE ? array_item(work->operands[0], index) : work->operands[index];
        if (work->kind == WORK_TRANSPOSE || spreads(work, index))
            done = slabs_take(walker, operand, positions, &parts.array->items[index], error);
        else
            parts.array->items[index] = value_retain(operand);
    }
    if (done && work->kind == WORK_TRANSPOSE)
        *taken = value_retain(parts);
    else if (done)
        done = work_on(work, &walker->world->slabs->slab.algebra, parts.array->items, taken, error);
    taken->flags |= array.flags;
    value_release(parts);
    return done;
}
