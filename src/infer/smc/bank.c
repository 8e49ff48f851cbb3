#include "infer/smc/bank.h"

#include <math.h>
#include <string.h>

static size_t larger(size_t left, size_t right) {
    return left > right ? left : right;
}

static void bank_free(Cloud *self) {
    Bank *bank = CONTAINER_OF(self, Bank, cloud);
    for (size_t index = 0; index < bank->staging->filter.carried_count; index++)
        free(bank->carried[index]);
    free((void *)bank->carried);
    free(bank->carried_until);
    free(bank->locals);
    free(bank->spare);
    free(bank->strands.items);
    free(bank->reals.items);
    free(bank->table);
    free(bank->outputs);
    free(bank->values);
    signals_close(&bank->signals);
    swarm_close(&self->swarm);
    free(bank);
}

Bank *bank_new(Cloud start, size_t particles, const Staging *staging, bool (*run)(Cloud *, Error *)) {
    start.run = run;
    start.draw = bank_draw;
    start.find_early = bank_find_early;
    start.free = bank_free;
    start.swarm = swarm_open(particles, staging->row_count);
    size_t locals = larger(larger(staging->filter.local_count, staging->prior.local_count),
                           larger(staging->score.local_count, staging->report.local_count));
    Bank *bank = NEW(Bank, 1);
    *bank = (Bank){.cloud = start,
                   .staging = staging,
                   .locals = memory_new_aligned((locals + 1) * SHEET_ROWS, sizeof(double)),
                   .carried = NEW(double *, staging->filter.carried_count),
                   .carried_until = NEW(uint32_t, staging->filter.carried_count),
                   .spare = memory_new_aligned(start.swarm.width, sizeof(double)),
                   .signals = signals_open(&staging->network->circuit, NULL)};
    for (size_t index = 0; index < staging->filter.carried_count; index++)
        bank->carried[index] = memory_new_aligned(start.swarm.width, sizeof(double));
    return bank;
}

Sheet bank_sheet(const Bank *bank, size_t first) {
    size_t left = bank->cloud.swarm.count - first;
    return (Sheet){.first = first, .count = left < SHEET_ROWS ? left : SHEET_ROWS, .stride = SHEET_ROWS};
}

double *bank_register(const Bank *bank, const Script *script, size_t gate, const Sheet *sheet) {
    Seat seat = script->seats[gate];
    return seat.carried_until ? bank->carried[seat.index] + sheet->first
                              : bank->locals + (size_t)seat.index * SHEET_ROWS;
}

static const Strand *read_operands(Bank *bank, const Script *script, const Cue *cue, const Sheet *sheet) {
    const Circuit *circuit = &bank->staging->network->circuit;
    size_t count = 0;
    Real single;
    const Real *operands = cue_operands(bank->staging, cue, &count, &single);
    if (!cue->gate) /* a constant term */
        single = circuit->terms.items[cue->item].value;
    VECTOR_RESERVE(bank->strands, count);
    for (size_t index = 0; index < count; index++)
        bank->strands.items[index] = (Strand){
            operands[index].symbol ? bank_register(bank, script, operands[index].symbol, sheet) : NULL,
            operands[index].number};
    return bank->strands.items;
}

/* One particle at a time. */
static void apply_matrix(Bank *bank, const Script *script, const Cue *cue, const Strand *operands,
                         const Sheet *sheet) {
    const Circuit *circuit = &bank->staging->network->circuit;
    const Gate *gate = &circuit->gates.items[cue->gate];
    size_t count = cue_result_count(bank->staging, cue);
    VECTOR_RESERVE(bank->reals, gate->count + count);
    Real *results = bank->reals.items + gate->count;
    for (size_t row = 0; row < sheet->count; row++) {
        for (size_t index = 0; index < gate->count; index++)
            bank->reals.items[index] = real_number(strand_at(operands[index], row));
        gate_apply(circuit, gate, NULL, bank->reals.items, results);
        for (size_t index = 0; index < count; index++)
            bank_register(bank, script, cue->gate + index, sheet)[row] = results[index].number;
    }
}

static void apply_gate(Bank *bank, const Script *script, const Cue *cue, const Strand *operands,
                       const Sheet *sheet) {
    const SmcKernels *kernels = bank->cloud.swarm.kernels;
    const Gate *gate = &bank->staging->network->circuit.gates.items[cue->gate];
    double *results = bank_register(bank, script, cue->gate, sheet);
    size_t rows = sheet_padded(sheet->count);
    if (gate->kind == GATE_APPLY) {
        kernels->apply(gate->operation, operands, rows, results);
    } else if (gate->kind == GATE_MATRIX) {
        apply_matrix(bank, script, cue, operands, sheet);
    } else if (gate->kind == GATE_PICK) {
        for (size_t row = 0; row < rows; row++) {
            double index = strand_at(operands[0], row);
            results[row] =
                index >= 0 && index < gate->count - 1 ? strand_at(operands[(size_t)index + 1], row) : NAN;
        }
    } else {
        size_t count = gate->kind == GATE_DOT ? gate->count / 2 : gate->count;
        memset(results, 0, rows * sizeof *results);
        for (size_t index = 0; index < count; index++)
            kernels->add_product(operands[index],
                                 gate->kind == GATE_DOT ? operands[count + index] : (Strand){.constant = 1},
                                 rows, results);
    }
}

static bool has_weight(const Sheet *sheet, size_t row) {
    return sheet->likelihood[row] > -INFINITY && (!sheet->prior || sheet->prior[row] > -INFINITY);
}

/* Only draws are counted: a move may well propose what the model rules out. */
static void note_rejection(Bank *bank, const Cue *cue, const Sheet *sheet) {
    Chain *chain = bank->cloud.chain;
    if (sheet->inputs || chain->rejections++)
        return;
    uint32_t site = bank->staging->network->circuit.terms.items[cue->item].site;
    error_set(&chain->rejection, bank->cloud.problem->model.program->nodes.items[site]->span,
              "a value here is out of its range, or is not a number");
    error_mark(&chain->rejection, ERROR_REJECTED);
}

static void add_likelihood(Bank *bank, const Cue *cue, Strand term, const Sheet *sheet) {
    if (!bank->cloud.swarm.kernels->add_term(term, sheet_padded(sheet->count), sheet->likelihood))
        return;
    for (size_t row = 0; row < sheet->count; row++)
        if (isnan(strand_at(term, row)))
            note_rejection(bank, cue, sheet);
}

static bool check(Bank *bank, const Cue *cue, Strand truth, const Sheet *sheet, Error *error) {
    if (!bank->cloud.swarm.kernels->any_zero(truth, sheet_padded(sheet->count)))
        return true;
    for (size_t row = 0; row < sheet->count; row++) {
        if (strand_at(truth, row) != 0 || !has_weight(sheet, row))
            continue;
        if (bank->staging->network->circuit.terms.items[cue->item].kind == TERM_FATAL)
            return error_unstageable(error, "a requirement fails for some particle");
        sheet->likelihood[row] = -INFINITY;
        note_rejection(bank, cue, sheet);
    }
    return true;
}

static bool set_inputs(Bank *bank, const Script *script, const Cue *cue, const Sheet *sheet, Error *error) {
    if (!sheet->inputs &&
        !bank_choose(bank, cue->item, read_operands(bank, script, cue, sheet), sheet, error))
        return false;
    uint32_t row = bank->staging->recipes[cue->item].row;
    for (size_t input = 0; input < cue_result_count(bank->staging, cue); input++, row++) {
        double *numbers = bank_register(bank, script, cue->gate + input, sheet);
        if (sheet->inputs)
            memcpy(numbers, sheet->inputs + row * sheet->stride, sheet->count * sizeof *numbers);
        else
            memcpy(history_row(&bank->cloud.swarm.history, row) + sheet->first, numbers,
                   sheet->count * sizeof *numbers);
    }
    return true;
}

static void write_strand(Strand strand, size_t count, double *numbers) {
    if (strand.numbers)
        memcpy(numbers, strand.numbers, count * sizeof *numbers);
    else
        for (size_t row = 0; row < count; row++)
            numbers[row] = strand.constant;
}

static bool run_cue(Bank *bank, const Script *script, const Cue *cue, const Sheet *sheet, Error *error) {
    if (cue->kind == CUE_CHOOSE)
        return set_inputs(bank, script, cue, sheet, error);
    const Strand *operands = read_operands(bank, script, cue, sheet);
    switch (cue->kind) {
    case CUE_CHECK:
        return check(bank, cue, operands[0], sheet, error);
    case CUE_PRIOR:
        bank->cloud.swarm.kernels->add_term(operands[0], sheet_padded(sheet->count), sheet->prior);
        break;
    case CUE_LIKELIHOOD:
        add_likelihood(bank, cue, operands[0], sheet);
        break;
    case CUE_OUTPUT:
        if (sheet->outputs)
            write_strand(operands[0], sheet->count, sheet->outputs + cue->item * sheet->stride);
        break;
    default:
        apply_gate(bank, script, cue, operands, sheet);
    }
    return true;
}

bool bank_run(Bank *bank, const Script *script, size_t first, size_t end, const Sheet *sheet, Error *error) {
    for (size_t place = script->starts[first]; place < script->starts[end]; place++)
        if (!run_cue(bank, script, &script->cues.items[place], sheet, error))
            return false;
    return true;
}

static void note_carried(Bank *bank, size_t first, size_t end) {
    const Script *script = &bank->staging->filter;
    for (size_t place = script->starts[first]; place < script->starts[end]; place++) {
        const Cue *cue = &script->cues.items[place];
        for (size_t result = cue_result_count(bank->staging, cue); result; result--) {
            Seat seat = script->seats[cue->gate + result - 1];
            if (seat.carried_until)
                bank->carried_until[seat.index] = seat.carried_until;
        }
    }
}

bool bank_advance(Bank *bank, size_t first, size_t end, double *totals, Error *error) {
    Cloud *cloud = &bank->cloud;
    bank->random = random_stream(cloud_key(cloud, first, STREAM_DRAWS));
    for (size_t start = 0; start < cloud->swarm.count; start += SHEET_ROWS) {
        Sheet sheet = bank_sheet(bank, start);
        sheet.likelihood = totals + start;
        if (!model_goes_on(&cloud->problem->model, error) ||
            !bank_run(bank, &bank->staging->filter, first, end, &sheet, error))
            return false;
    }
    note_carried(bank, first, end);
    return true;
}

bool bank_weigh(Bank *bank, size_t stage, double *effective, Error *error) {
    *effective = swarm_weigh(&bank->cloud.swarm);
    if (*effective > 0)
        return true;
    const Script *script = &bank->staging->filter;
    Span span = NO_SPAN;
    for (size_t place = 0; place < script->starts[stage + 1]; place++) {
        const Cue *cue = &script->cues.items[place];
        if (cue->kind == CUE_LIKELIHOOD) {
            uint32_t site = bank->staging->network->circuit.terms.items[cue->item].site;
            span = bank->cloud.problem->model.program->nodes.items[site]->span;
        }
    }
    return cloud_fail_extinct(&bank->cloud, span, error);
}

void bank_gather(Bank *bank, size_t next) {
    const Swarm *swarm = &bank->cloud.swarm;
    for (size_t index = 0; index < bank->staging->filter.carried_count; index++) {
        if (bank->carried_until[index] < next)
            continue;
        double *old = bank->carried[index];
        double *gathered = bank->spare;
        for (size_t particle = 0; particle < swarm->count; particle++)
            gathered[particle] = old[swarm->parents[particle]];
        bank->carried[index] = gathered;
        bank->spare = old;
    }
}
