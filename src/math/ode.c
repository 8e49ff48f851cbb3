/* The value comes from solving the state alone, so it has the same bits wherever it is computed. The gradient
   comes from solving it again with its sensitivities to the parameters. */
#include "math/ode.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>
#include <math.h>
#include <string.h>

/* The left operand: this head, the lines of the rates, of the start and of the times, and then each line. */
enum { RELATIVE, ABSOLUTE, STEPS, STIFF, STATE_COUNT, TIME_COUNT, HEAD };
enum { KIND, OPERATION, NUMBER, OPERANDS, LINE_WIDTH = OPERANDS + OPERAND_LIMIT };

/* How many parameters are followed in one solve. A stiff step factors a matrix over all their equations. */
enum { DIRECTIONS = 32, STIFF_EQUATIONS = 48 };

typedef struct System {
    const double *head, *rates, *start, *times, *parameters;
    size_t state_count, time_count, line_count;
    RecipeLine *lines;
    size_t first, directions; /* the parameters that are followed */
    double *values, *slopes;  /* by line; the latter has a row of derivatives for each */
} System;

static System system_open(const MatrixCall *call) {
    size_t states = (size_t)call->left[STATE_COUNT];
    size_t times = (size_t)call->left[TIME_COUNT];
    size_t before = HEAD + 2 * states + times;
    size_t count = (call->shape.inner - before) / LINE_WIDTH;
    const double *rates = call->left + HEAD;
    System system = {call->left,
                     rates,
                     rates + states,
                     rates + 2 * states,
                     call->right,
                     states,
                     times,
                     count,
                     .lines = NEW(RecipeLine, count),
                     .values = NEW(double, count)};
    for (size_t index = 0; index < count; index++) {
        const double *written = call->left + before + index * LINE_WIDTH;
        RecipeLine *line = &system.lines[index];
        *line = (RecipeLine){(LineKind)written[KIND], .operation = (Operation)written[OPERATION]};
        for (size_t operand = 0; operand < OPERAND_LIMIT; operand++)
            line->operands[operand] = (uint32_t)written[OPERANDS + operand];
        system.values[index] =
            line->kind == LINE_PARAMETER ? call->right[line->operands[0]] : written[NUMBER];
    }
    return system;
}

static void system_close(System *system) {
    free(system->lines);
    free(system->values);
    free(system->slopes);
}

static double *slopes_of(const System *system, size_t line) {
    return system->slopes + line * system->directions;
}

static void follow_parameters(System *system, size_t first, size_t directions) {
    free(system->slopes);
    system->slopes = NEW(double, system->line_count *directions);
    system->first = first;
    system->directions = directions;
    for (size_t index = 0; index < system->line_count; index++) {
        size_t direction = system->lines[index].operands[0] - first;
        if (system->lines[index].kind == LINE_PARAMETER && direction < directions)
            slopes_of(system, index)[direction] = 1;
    }
}

/* A zero factor adds exactly zero, so that an arm that is not taken may be NaN. */
static void apply_line(const System *system, size_t index, double *slopes, size_t directions) {
    const RecipeLine *line = &system->lines[index];
    double operands[OPERAND_LIMIT];
    double partials[OPERAND_LIMIT] = {};
    for (size_t operand = 0; operand < OPERAND_LIMIT; operand++)
        operands[operand] = system->values[line->operands[operand]];
    if (!directions) {
        system->values[index] = operation_value(line->operation, operands);
        return;
    }
    system->values[index] = operation_partials(line->operation, operands, partials);
    for (size_t direction = 0; direction < directions; direction++) {
        double total = 0;
        for (size_t operand = 0; operand < OPERAND_LIMIT; operand++) {
            double slope = slopes[line->operands[operand] * directions + direction];
            total += partials[operand] != 0 && slope != 0 ? partials[operand] * slope : 0;
        }
        slopes[index * directions + direction] = total;
    }
}

/* `y` holds the state, and then its sensitivity to each parameter that is followed. */
static int find_rates(double time, const double *y, double *rates, void *context) {
    const System *system = context;
    size_t states = system->state_count;
    for (size_t index = 0; index < system->line_count; index++) {
        size_t input = system->lines[index].operands[0];
        if (system->lines[index].kind == LINE_APPLY)
            apply_line(system, index, system->slopes, system->directions);
        if (system->lines[index].kind != LINE_INPUT)
            continue;
        system->values[index] = input ? y[input - 1] : time;
        for (size_t direction = 0; input && direction < system->directions; direction++)
            slopes_of(system, index)[direction] = y[(direction + 1) * states + input - 1];
    }
    bool finite = true;
    for (size_t state = 0; state < states; state++) {
        size_t line = (size_t)system->rates[state];
        finite &= isfinite(rates[state] = system->values[line]);
        for (size_t direction = 0; direction < system->directions; direction++)
            finite &= isfinite(rates[(direction + 1) * states + state] = slopes_of(system, line)[direction]);
    }
    return finite ? GSL_SUCCESS : GSL_EDOM; /* GSL then tries a shorter step */
}

/* The state's own Jacobian, repeated down the diagonal. The rest would only speed Newton's iteration. */
static int find_jacobian(double time, const double *y, double *jacobian, double *by_time, void *context) {
    const System *system = context;
    size_t states = system->state_count;
    size_t size = states * (1 + system->directions);
    double *slopes = NEW(double, system->line_count * (1 + states));
    for (size_t index = 0; index < system->line_count; index++) {
        size_t input = system->lines[index].operands[0];
        if (system->lines[index].kind == LINE_APPLY)
            apply_line(system, index, slopes, 1 + states);
        if (system->lines[index].kind != LINE_INPUT)
            continue;
        system->values[index] = input ? y[input - 1] : time;
        slopes[index * (1 + states) + input] = 1;
    }
    memset(jacobian, 0, size * size * sizeof *jacobian);
    for (size_t row = 0; row < size; row++) {
        const double *own = slopes + (size_t)system->rates[row % states] * (1 + states);
        by_time[row] = row < states ? own[0] : 0;
        memcpy(jacobian + row * size + row - row % states, own + 1, states * sizeof *own);
    }
    free(slopes);
    return GSL_SUCCESS;
}

static double time_at(const System *system, size_t index) {
    return system->values[(size_t)system->times[index]];
}

/* Adds what moving this time does to `y`'s sensitivities, times `sign`. */
static void add_time_shift(System *system, size_t index, double sign, double *y) {
    size_t states = system->state_count;
    for (size_t direction = 0; direction < system->directions; direction++) {
        if (slopes_of(system, (size_t)system->times[index])[direction] == 0)
            continue;
        double *rates = NEW(double, states * (1 + system->directions));
        find_rates(time_at(system, index), y, rates, system);
        for (size_t state = 0; state < states; state++)
            y[(direction + 1) * states + state] += sign * rates[state];
        free(rates);
    }
}

static void place_start(System *system, double *y) {
    for (size_t state = 0; state < system->state_count; state++) {
        size_t line = (size_t)system->start[state];
        y[state] = system->values[line];
        for (size_t direction = 0; direction < system->directions; direction++)
            y[(direction + 1) * system->state_count + state] = slopes_of(system, line)[direction];
    }
    add_time_shift(system, 0, -1, y);
}

static OdeOutcome advance(gsl_odeiv2_driver *driver, double *time, double end, double *y) {
    if (!(isfinite(*time) && isfinite(end) && *time <= end))
        return ODE_FAILED;
    int status = gsl_odeiv2_driver_apply(driver, time, end, y);
    for (size_t index = 0; !status && index < driver->sys->dimension; index++)
        status = isfinite(y[index]) ? GSL_SUCCESS : GSL_EDOM;
    return !status ? ODE_SOLVED : status == GSL_EMAXITER ? ODE_TOO_MANY_STEPS : ODE_FAILED;
}

/* Fills a row of `path`, laid out as `y`, for each time after the first. */
static OdeOutcome integrate(System *system, double *path) {
    size_t size = system->state_count * (1 + system->directions);
    bool stiff = system->head[STIFF] != 0;
    double time = time_at(system, 0);
    double span = time_at(system, system->time_count - 1) - time;
    double first_step = (isfinite(span) && span > 1e-300 ? span : 1) * (stiff ? 1e-9 : 1e-3);
    gsl_odeiv2_system equations = {find_rates, find_jacobian, size, system};
    gsl_odeiv2_driver *driver = gsl_odeiv2_driver_alloc_standard_new(
        &equations, stiff ? gsl_odeiv2_step_msbdf : gsl_odeiv2_step_rkck, first_step, system->head[ABSOLUTE],
        system->head[RELATIVE], 1, 1);
    if (!driver)
        return ODE_FAILED;
    gsl_odeiv2_driver_set_nmax(driver, (unsigned long)system->head[STEPS]);
    double *y = NEW(double, size);
    place_start(system, y);
    OdeOutcome outcome = ODE_SOLVED;
    for (size_t index = 1; outcome == ODE_SOLVED && index < system->time_count; index++, path += size) {
        outcome = advance(driver, &time, time_at(system, index), y);
        memcpy(path, y, size * sizeof *y);
        add_time_shift(system, index, 1, path);
    }
    free(y);
    gsl_odeiv2_driver_free(driver);
    return outcome;
}

static OdeOutcome solve_call(const MatrixCall *call) {
    System system = system_open(call);
    OdeOutcome outcome = integrate(&system, call->result);
    system_close(&system);
    return outcome;
}

bool ode_evaluate(const MatrixCall *call) {
    return solve_call(call) == ODE_SOLVED;
}

static void pass_back(System *system, MatrixAdjoints adjoints) {
    size_t states = system->state_count;
    size_t size = states * (1 + system->directions);
    double *path = NEW(double, size *(system->time_count - 1));
    bool solved = integrate(system, path) == ODE_SOLVED;
    for (size_t direction = 0; direction < system->directions; direction++) {
        double total = solved ? 0 : NAN;
        for (size_t entry = 0; entry < states * (system->time_count - 1); entry++)
            total += adjoints.result[entry] *
                     path[entry / states * size + (direction + 1) * states + entry % states];
        adjoints.right[system->first + direction] += total;
    }
    free(path);
}

void ode_reverse(const MatrixCall *call, MatrixAdjoints adjoints) {
    System system = system_open(call);
    size_t most = system.head[STIFF] != 0 ? 1 + STIFF_EQUATIONS / system.state_count : DIRECTIONS;
    for (size_t first = 0; first < call->shape.columns; first += most) {
        size_t left = call->shape.columns - first;
        follow_parameters(&system, first, left < most ? left : most);
        pass_back(&system, adjoints);
    }
    system_close(&system);
}

typedef VECTOR(double) Written;

static Written write_problem(const OdeProblem *problem) {
    Recipe *recipe = problem->recipe;
    OdeSettings settings = problem->settings;
    const double head[HEAD] = {settings.relative,
                               settings.absolute,
                               settings.steps,
                               settings.stiff,
                               (double)problem->state_count,
                               (double)problem->time_count};
    Written written = {};
    for (size_t index = 0; index < HEAD; index++)
        VECTOR_PUSH(written, head[index]);
    for (size_t state = 0; state < problem->state_count; state++)
        VECTOR_PUSH(written, recipe_result(recipe, problem->rates[state]));
    for (size_t state = 0; state < problem->state_count; state++)
        VECTOR_PUSH(written, recipe_line(recipe, problem->start[state]));
    for (size_t time = 0; time < problem->time_count; time++)
        VECTOR_PUSH(written, recipe_line(recipe, problem->times[time]));
    for (size_t index = 0; index < recipe->lines.count; index++) {
        const RecipeLine *line = &recipe->lines.items[index];
        VECTOR_PUSH(written, line->kind);
        VECTOR_PUSH(written, line->operation);
        VECTOR_PUSH(written, line->number);
        for (size_t operand = 0; operand < OPERAND_LIMIT; operand++)
            VECTOR_PUSH(written, line->operands[operand]);
    }
    return written;
}

OdeOutcome ode_solve(const OdeProblem *problem, Real *states) {
    const Recipe *recipe = problem->recipe;
    Written written = write_problem(problem);
    MatrixShape shape = {problem->state_count * (problem->time_count - 1), written.count,
                         recipe->parameters.count};
    OdeOutcome outcome = recipe->refusal ? ODE_FAILED : ODE_SOLVED;
    if (outcome == ODE_SOLVED && shape.columns) {
        Real *left = reals_from_numbers(written.items, written.count);
        real_matrix(recipe->outer, MATRIX_ODE, shape, left, recipe->parameters.items, states);
        free(left);
    } else if (outcome == ODE_SOLVED) {
        double *numbers = NEW(double, shape.rows);
        outcome = solve_call(&(MatrixCall){MATRIX_ODE, shape, written.items, .result = numbers});
        for (size_t entry = 0; entry < shape.rows; entry++)
            states[entry] = real_number(numbers[entry]);
        free(numbers);
    }
    free(written.items);
    return outcome;
}
