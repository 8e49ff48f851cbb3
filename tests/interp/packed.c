/* Operators and scalar functions give on packed arrays what they give on each item alone. */
#include "../support/model.h"
#include "interp/builtins.h"

#include <criterion/criterion.h>
#include <math.h>

enum { LENGTH = FEWEST_PACKED + 6 };

static Value make_packed(ValueType type, const double *numbers, size_t count, uint32_t first_cell) {
    Value array = packed_place(memory_new(1, packed_size(LENGTH)), 1, type, LENGTH);
    array.array->first_cell = first_cell;
    for (size_t position = 0; position < LENGTH; position++)
        array_put(array, position, value_from_real(real_number(numbers[position % count]), type));
    return array;
}

typedef struct Subject {
    const World *world;
    const Builtin *builtin; /* or else the operator */
    Operator operation;
} Subject;

static bool apply(const Subject *subject, const Value *operands, Value *result) {
    const Builtin *builtin = subject->builtin;
    Error error;
    if (!builtin)
        return operator_apply(subject->world, subject->operation, operands, result, &error);
    return builtin->function(&(Invocation){subject->world, builtin, operands, builtin->most, NULL}, result,
                             &error);
}

static Value item_of(Value value, size_t position) {
    return value.type == VALUE_ARRAY ? array_item(value, position) : value;
}

static bool same_item(Value left, Value right) {
    bool both_nan =
        left.type == VALUE_REAL && right.type == VALUE_REAL && isnan(left.real) && isnan(right.real);
    return (both_nan || value_identical(left, right)) && left.flags == right.flags && left.cell == right.cell;
}

static bool agrees(const Subject *subject, const Value *operands) {
    Value whole = NO_VALUE;
    bool applied = apply(subject, operands, &whole);
    bool each_applied = true;
    bool same = true;
    for (size_t position = 0; each_applied && position < LENGTH; position++) {
        Value item = NO_VALUE;
        each_applied =
            apply(subject, (Value[]){item_of(operands[0], position), item_of(operands[1], position)}, &item);
        same = same && (!applied || same_item(item, item_of(whole, position)));
    }
    if (applied)
        value_release(whole);
    return same && applied == each_applied;
}

Test(packed, arrays_agree_with_their_items) {
    static const double REALS[] = {0.5, -2, 0, -0.0, 2, 1e300, INFINITY, NAN, 7.25};
    static const double INTEGERS[] = {3, 2, -1, 5};
    Value operands[] = {
        make_packed(VALUE_REAL, REALS, COUNT_OF(REALS), 1),
        make_packed(VALUE_REAL, REALS, 2, 0),
        make_packed(VALUE_INTEGER, INTEGERS, COUNT_OF(INTEGERS), 100),
        make_packed(VALUE_BOOLEAN, REALS, 3, 0),
        value_flagged(make_packed(VALUE_REAL, REALS, 5, 200), FROM_PICKING),
        array_range(0, LENGTH),
        value_real(1.5),
        value_integer(2),
        value_flagged(value_real(3), FROM_CONTINUOUS),
    };
    TestModel *model = test_model_new("pure 0");
    World world;
    world_open(&world, &model->problem.model, NULL);
    VECTOR(Subject) subjects = {};
    for (Operator operation = 0; operation <= OPERATOR_NOT; operation++)
        VECTOR_PUSH(subjects, (Subject){&world, NULL, operation});
    for (size_t index = 0; global_builtin(index); index++) {
        BuiltinFunction *function = global_builtin(index)->function;
        if (function == builtin_scalar || function == builtin_extreme)
            VECTOR_PUSH(subjects, (Subject){&world, global_builtin(index), 0});
    }
    for (size_t index = 0; index < subjects.count; index++)
        for (size_t left = 0; left < COUNT_OF(operands); left++)
            for (size_t right = 0; right < COUNT_OF(operands); right++)
                cr_expect(agrees(&subjects.items[index], (Value[]){operands[left], operands[right]}),
                          "function %zu on operands %zu and %zu", index, left, right);
    /* A real, an integer and a boolean result. */
    static const Operator PACKING[] = {OPERATOR_DIVIDE, OPERATOR_ADD, OPERATOR_LESS};
    for (size_t index = 0; index < COUNT_OF(PACKING); index++) {
        Value result = NO_VALUE;
        cr_assert(
            apply(&(Subject){&world, NULL, PACKING[index]}, (Value[]){operands[2], operands[7]}, &result));
        cr_expect(value_is_packed(result));
        value_release(result);
    }
    free(subjects.items);
    value_release_all(operands, COUNT_OF(operands));
    world_close(&world);
    test_model_free(model);
}
