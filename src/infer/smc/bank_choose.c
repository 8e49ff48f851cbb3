/* Draws a variable's inputs from its distribution, for a sheet of particles. */
#include "infer/smc/bank.h"

#include <math.h>

static bool write_inputs(const Variable *variable, const Distribution *distribution, Value value,
                         double *inputs) {
    int64_t number = 0;
    if (variable_has_coordinates(variable))
        return distribution_unconstrain(distribution, value, inputs);
    if (variable->event.rank)
        for (size_t index = 0; index < variable->input_count; index++)
            inputs[index] = value_to_double(array_item(value, index));
    else if (variable->event.discrete && distribution_outcome_number(distribution, value, &number))
        inputs[0] = (double)number;
    else
        inputs[0] = value_to_double(value);
    return true;
}

/* A distribution that is invalid leaves the inputs as they are: a check takes that particle's weight. */
static bool draw_one(Bank *bank, const Variable *variable, double *inputs, Error *error) {
    Value distribution =
        value_read_signals(&bank->signals, bank->staging->network->world, variable->distribution);
    Value value = NO_VALUE;
    bool drawn =
        !distribution.type || (distribution_sample(distribution.distribution, &bank->random, &value, error) &&
                               write_inputs(variable, distribution.distribution, value, inputs));
    value_release(value);
    value_release(distribution);
    return drawn || error_unstageable(error, "a draw fails, or has no coordinates");
}

static bool draw_each(Bank *bank, const Variable *variable, const Recipe *recipe, const Strand *operands,
                      const Sheet *sheet, Error *error) {
    double *inputs = NEW(double, variable->input_count);
    bool drawn = true;
    for (size_t row = 0; drawn && row < sheet->count; row++) {
        for (size_t index = 1; index < recipe->operand_count; index++)
            bank->signals.values[recipe->operands[index].symbol].number = operands[index].numbers[row];
        if (sheet->likelihood[row] > -INFINITY && strand_at(operands[0], row) != 0)
            drawn = draw_one(bank, variable, inputs, error);
        for (size_t input = 0; input < variable->input_count; input++)
            bank_register(bank, &bank->staging->filter, variable->first_input + input, sheet)[row] =
                inputs[input];
    }
    free(inputs);
    return drawn;
}

bool bank_choose(Bank *bank, uint32_t index, const Strand *operands, const Sheet *sheet, Error *error) {
    const SmcKernels *kernels = bank->cloud.swarm.kernels;
    const Variable *variable = &bank->staging->network->variables.items[index];
    const Recipe *recipe = &bank->staging->recipes[index];
    double *draws = bank_register(bank, &bank->staging->filter, variable->first_input, sheet);
    double first = (double)variable->outcomes.first;
    size_t rows = sheet_padded(sheet->count);
    if (recipe->kind == RECIPE_NORMAL)
        kernels->draw_normals(&bank->random, operands[1], operands[2], rows, draws);
    else if (recipe->kind == RECIPE_LISTED)
        kernels->draw_listed(&bank->random, operands + 1, variable->outcome_count, first, rows, draws);
    else if (!draw_each(bank, variable, recipe, operands, sheet, error))
        return false;
    /* Where its branch is not taken, the network has it equally likely to be any outcome. */
    for (size_t row = 0; variable->guard.symbol && row < sheet->count; row++)
        if (strand_at(operands[0], row) == 0)
            draws[row] = first + (double)random_below(&bank->random, variable->outcome_count);
    return true;
}
