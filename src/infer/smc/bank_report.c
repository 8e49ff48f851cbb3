/* The draws of a bank's particles: each is traced back, and its quantities are computed from its inputs. */
#include "infer/smc/bank.h"

enum { REPORT_ROWS = 32 };

static bool report(Bank *bank, const uint32_t *particles, size_t count, Error *error) {
    const Staging *staging = bank->staging;
    const Recorder *recorded = &staging->recording->recorded;
    if (!bank->values) {
        bank->values = memory_copy(recorded->values.items, recorded->values.count, sizeof(Value));
        bank->table = NEW(double, (staging->row_count * REPORT_ROWS));
        bank->outputs = NEW(double, (recorded->values.count * REPORT_ROWS));
    }
    bank->reported = particles;
    bank->reported_count = count < REPORT_ROWS ? count : REPORT_ROWS;
    history_take(&bank->cloud.swarm.history, particles, bank->reported_count, bank->table, REPORT_ROWS);
    Sheet sheet = {.count = bank->reported_count,
                   .inputs = bank->table,
                   .outputs = bank->outputs,
                   .stride = REPORT_ROWS};
    return bank_run(bank, &staging->report, 0, staging->stage_count + 1, &sheet, error);
}

bool bank_draw(Cloud *self, const uint32_t *particles, size_t count, Draw *draw, Error *error) {
    Bank *bank = CONTAINER_OF(self, Bank, cloud);
    const Recorder *recorded = &bank->staging->recording->recorded;
    bool is_ready =
        bank->reported && particles >= bank->reported && particles < bank->reported + bank->reported_count;
    if (!is_ready && !report(bank, particles, count, error))
        return false;
    const double *outputs = bank->outputs + (particles - bank->reported);
    const Value *symbols = recorded->values.items;
    Value *values = bank->values;
    for (size_t index = 0, width = recorded->values.count; index < width; index++) {
        if (symbols[index].type != VALUE_SYMBOL)
            continue;
        double number = outputs[index * REPORT_ROWS];
        if (symbols[index].symbol_type == VALUE_REAL) /* the common case, without a call */
            values[index] = value_real(number);
        else
            values[index] = world_symbol_value(bank->staging->network->world, symbols[index], number);
    }
    *draw = (Draw){
        .count = recorded->values.count, .quantities = recorded->quantities.items, .values = bank->values};
    return true;
}

bool bank_find_early(const Cloud *self, size_t epochs, const Address *ends[2], Span *span) {
    const Staging *staging = CONTAINER_OF(self, Bank, cloud)->staging;
    bool found = false;
    for (size_t index = 0; index < staging->network->variables.count; index++) {
        const Variable *variable = &staging->network->variables.items[index];
        if (!variable->input_count || self->swarm.history.homes[staging->recipes[index].row] >= epochs)
            continue;
        if (!found) {
            ends[0] = variable->address;
            *span = variable->node->span;
        }
        ends[1] = variable->address;
        found = true;
    }
    return found;
}
