/* Random programs: loops whose bodies mix operations, gathers, carried state, dots, guards and matrices. */
#include "trial.h"

#include <criterion/criterion.h>

enum { REGISTERS = 6, CARRIED = 2, LONGEST_BODY = 14, GROUPS = 7 };

typedef struct Machine {
    Trial *trial;
    Random code; /* starts again at each row, so that rows run the same body */
    Real *shared, *groups, *own;
    size_t row;
    Real registers[REGISTERS];
} Machine;

static size_t choose(Machine *machine, size_t count) {
    return random_below(&machine->code, count);
}

static Real operand(Machine *machine) {
    Trial *trial = machine->trial;
    switch (choose(machine, 14)) {
    case 0:
        return trial_datum(trial);
    case 1:
        return NUMBER((double)trial_below(trial, 3) - 1);
    case 2:
        return NUMBER((double)choose(machine, 3));
    case 3:
    case 4:
        return machine->shared[choose(machine, REGISTERS)];
    case 5:
        return machine->groups[trial_below(trial, GROUPS)];
    case 6:
        return machine->own[machine->row / (1 + choose(machine, 2))];
    default:
        return machine->registers[choose(machine, REGISTERS)];
    }
}

static Real positive(Algebra *algebra, Real real) {
    return real_add(algebra, REAL(algebra, SQUARE, real), NUMBER(0.5));
}

static Real solved(Machine *machine, const Real *x) {
    Algebra *algebra = machine->trial->algebra;
    Real matrix[] = {real_add(algebra, positive(algebra, x[0]), NUMBER(1)), x[1], REAL(algebra, TANH, x[2]),
                     NUMBER(3)};
    Real factor[4], solution[2];
    trial_matrix(machine->trial, MATRIX_CHOLESKY, (MatrixShape){2, 2, 2}, matrix, NULL, factor);
    MatrixOperation operation = choose(machine, 2) ? MATRIX_SOLVE : MATRIX_SOLVE_LOWER;
    trial_matrix(machine->trial, operation, (MatrixShape){2, 2, 1}, factor, x + 2, solution);
    return solution[1];
}

/* The side that is not taken is NaN, with a NaN slope. */
static Real guarded_root(Trial *trial, Real x, Real y) {
    Algebra *algebra = trial->algebra;
    Real rest = real_subtract(algebra, x, NUMBER(0.137));
    Real truth = algebra->guard = real_less(algebra, NUMBER(0.01), rest);
    Real root = real_dot(algebra, (Real[]){REAL(algebra, SQRT, rest), y}, (Real[]){y, NUMBER(0.3)}, 2);
    trial_require(trial, real_less(algebra, NUMBER(0), rest));
    trial_term(trial, root);
    algebra->guard = NUMBER(1);
    return real_select(algebra, truth, root, y);
}

static Real compute(Machine *machine) {
    static const Operation binary[] = {OP_ADD, OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_LOG_ADD_EXP};
    static const Operation unary[] = {OP_NEGATE, OP_TANH, OP_SIN, OP_INV_LOGIT, OP_LOG_INV_LOGIT};
    Trial *trial = machine->trial;
    Algebra *algebra = trial->algebra;
    Real x[4];
    for (size_t index = 0; index < COUNT_OF(x); index++)
        x[index] = operand(machine);
    switch (choose(machine, 16)) {
    case 0:
    case 1:
        return real_apply(algebra, unary[choose(machine, COUNT_OF(unary))], x);
    case 2:
        return real_divide(algebra, x[0], positive(algebra, x[1]));
    case 3:
        return real_dot(algebra, x, x + 2, 2);
    case 4:
        return real_sum(algebra, x, 1 + trial_below(trial, 4));
    case 5:
        return trial_below(trial, 2) ? x[0] : REAL(algebra, NEGATE, x[1]);
    case 6:
        return guarded_root(trial, x[0], x[1]);
    case 7:
        return solved(machine, x);
    case 8:
        return REAL(algebra, LOG,
                    real_subtract(algebra, NUMBER(1), REAL(algebra, INV_LOGIT, REAL(algebra, SIN, x[0]))));
    case 9:
        return real_multiply(algebra, x[0], trial_datum(trial));
    default:
        return real_apply(algebra, binary[choose(machine, COUNT_OF(binary))], x);
    }
}

static void use(Machine *machine, Real value) {
    Trial *trial = machine->trial;
    Algebra *algebra = trial->algebra;
    switch (choose(machine, 12)) {
    case 0:
        trial_term(trial, value);
        break;
    case 1:
        trial_normal(trial, trial_datum(trial), value,
                     REAL(algebra, EXP, machine->groups[trial_below(trial, 2)]));
        break;
    case 2:
        trial_normal(trial, value, operand(machine), NUMBER(1 + (double)trial_below(trial, 3)));
        break;
    case 3:
        trial_output(trial, value);
        break;
    case 4:
        trial_require(trial, real_less(algebra, value, NUMBER(4.321)));
        break;
    default:
        break;
    }
}

/* Carried registers are damped, by a linear or a bounded function, so that they stay small. */
static void carry(Machine *machine, Real *state) {
    Algebra *algebra = machine->trial->algebra;
    Real push = REAL(algebra, TANH, choose(machine, 2) ? operand(machine) : machine->own[machine->row]);
    Real gain = choose(machine, 2) ? NUMBER(0.6) : REAL(algebra, INV_LOGIT, machine->shared[0]);
    *state =
        real_add(algebra, real_multiply(algebra, *state, gain), real_multiply(algebra, push, NUMBER(0.1)));
}

static void run_loop(Machine *machine, uint64_t seed) {
    Trial *trial = machine->trial;
    size_t length = 1 + trial_below(trial, LONGEST_BODY), carried = trial_below(trial, CARRIED + 1);
    size_t period = trial_below(trial, 2) ? trial->size : 1 + trial_below(trial, 30);
    Real states[CARRIED];
    for (machine->row = 0; machine->row < trial->size; machine->row++) {
        machine->code = random_stream((RandomKey){.seed = seed});
        for (size_t index = 0; index < CARRIED && machine->row % period == 0; index++)
            states[index] = operand(machine);
        machine->code = random_stream((RandomKey){.seed = seed + 1});
        for (size_t index = 0; index < REGISTERS; index++)
            machine->registers[index] = index < carried ? states[index] : machine->shared[index];
        for (uint32_t line = 0; line < length; line++) {
            trial->algebra->site = 1 + (uint32_t)choose(machine, LONGEST_BODY);
            Real value = compute(machine);
            use(machine, machine->registers[choose(machine, REGISTERS)] = value);
        }
        for (size_t index = 0; index < carried; index++)
            carry(machine, &states[index]);
    }
    machine->shared[1] = REAL(trial->algebra, SIN, machine->registers[0]);
    trial_term(trial, machine->shared[1]);
}

static void generated(Trial *trial) {
    Real *inputs = trial_inputs(trial, REGISTERS + GROUPS + trial->size);
    Machine machine = {trial, .shared = inputs, inputs + REGISTERS, inputs + REGISTERS + GROUPS};
    for (size_t loops = 1 + trial_below(trial, 2); loops > 0; loops--)
        run_loop(&machine, random_bits(&trial->random));
    free(inputs);
}

static void check_seeds(size_t size, uint64_t count) {
    size_t valid = 0;
    for (uint64_t seed = 0; seed < count; seed++)
        valid += subject_check((Subject){generated, size + seed % 5, 1000 * size + seed});
    cr_assert(2 * valid > count, "only %zu of the points were valid", valid);
}

Test(generated, on_the_tape) {
    check_seeds(1, 150);
}

Test(generated, in_one_block) {
    check_seeds(40, 60);
}

Test(generated, in_many_blocks) {
    check_seeds(700, 8);
}
