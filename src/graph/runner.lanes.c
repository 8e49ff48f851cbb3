/* Runs a routine's steps. */
#include "graph/shards.h"
#include "graph/streams.h"

#include <stddef.h>

enum { TILE = 4 /* vectors, or columns, that a linear block keeps in registers */ };

typedef struct RowBuffer {
    alignas(64) double numbers[BLOCK_ROWS];
} RowBuffer;

LANES_INLINE Lanes gather(const double *values, const uint32_t *slots) {
    Lanes lanes = lanes_of(0);
    UNROLLED(lane, LANE_COUNT)
        LANE(lanes, lane) = values[slots[lane]];
    return lanes;
}

LANES_INLINE Stream repeated(double number, RowBuffer *buffer) {
    lanes_store(buffer->numbers, lanes_of(number));
    return (Stream){buffer->numbers, 0};
}

LANES_INLINE Stream open_stream(const Operand *operand, const double *values, size_t rows,
                                RowBuffer *buffer) {
    if (operand->access == ACCESS_RUN)
        return (Stream){values + operand->slot, SIZE_MAX};
    if (operand->access == ACCESS_NUMBERS)
        return (Stream){operand->numbers, SIZE_MAX};
    if (operand->access != ACCESS_GATHER)
        return repeated(operand->access == ACCESS_SLOT ? values[operand->slot] : operand->number, buffer);
    if (!rows)
        unreachable();
    const uint32_t *slots = operand->slots;
    EACH_VECTOR(row, part, rows)
        lanes_store(buffer->numbers + row, gather(values, slots + row));
    return (Stream){buffer->numbers, SIZE_MAX};
}

/* Neighbouring rows often share a slot, so distant rows take turns, and no addition waits for the last. */
static void scatter(double *adjoints, const uint32_t *slots, const double *passed, Stream slopes,
                    size_t rows) {
    RowBuffer products;
    EACH_VECTOR(row, part, rows)
        lanes_store(products.numbers + row, lanes_chain(lanes_load(passed + row), stream_at(slopes, row)));
    size_t stretch = padded_rows(rows) / SUM_WIDTH;
    for (size_t row = 0; row < stretch; row++)
        UNROLLED(turn, SUM_WIDTH)
            adjoints[slots[row + turn * stretch]] += products.numbers[row + turn * stretch];
}

/* Adds adjoints times slopes to an operand's adjoints. */
LANES_INLINE void pass_back(const Operand *operand, double *adjoints, const double *passed, Stream slopes,
                            size_t rows) {
    if (operand->access == ACCESS_SLOT) {
        Sum sum = {};
        EACH_VECTOR(row, part, rows)
            sum.parts[part] += lanes_chain(lanes_load(passed + row), stream_at(slopes, row));
        adjoints[operand->slot] += sum_total(&sum);
    } else if (operand->access == ACCESS_RUN) {
        double *target = adjoints + operand->slot;
        EACH_VECTOR(row, part, rows)
            lanes_store(target + row, lanes_load(target + row) +
                                          lanes_chain(lanes_load(passed + row), stream_at(slopes, row)));
    } else if (operand->access == ACCESS_GATHER) {
        scatter(adjoints, operand->slots, passed, slopes, rows);
    }
}

LANES_INLINE const double *block_adjoints(const Block *block, const Workspace *workspace) {
    return block->read ? workspace->adjoints + block->slot : block->weights;
}

static void apply_forwards(const Block *block, const Workspace *workspace) {
    RowBuffer buffers[OPERAND_LIMIT];
    Stream streams[OPERAND_LIMIT];
    double *slopes[OPERAND_LIMIT], *values = workspace->values;
    for (size_t index = 0; index < block->operand_count; index++) {
        const Operand *operand = &block->operands[index];
        streams[index] = open_stream(operand, values, block->rows, &buffers[index]);
        slopes[index] = operand->slopes ? values + operand->slopes : NULL;
    }
    LANES_NAME(graph_kernels)
        .operations[block->operation](streams, block->rows, values + block->slot, slopes);
}

LANES_INLINE void run_terms(const Block *block, const Workspace *workspace, Sum *total) {
    RowBuffer buffers[OPERAND_LIMIT];
    Stream streams[OPERAND_LIMIT];
    for (size_t index = 0; index < block->operand_count; index++)
        streams[index] =
            open_stream(&block->operands[index], workspace->values, block->rows, &buffers[index]);
    LANES_NAME(graph_kernels).terms[block->operation](streams, block, workspace->adjoints, total);
}

static void apply_backwards(const Block *block, const Workspace *workspace) {
    const double *passed = block_adjoints(block, workspace);
    for (const Operand *operand = block->operands; operand < block->operands + block->operand_count;
         operand++)
        if (operand->slopes)
            pass_back(operand, workspace->adjoints, passed,
                      (Stream){workspace->values + operand->slopes, SIZE_MAX}, block->rows);
}

LANES_INLINE void load_tile(const Operand *operand, const double *values, size_t row, size_t count,
                            Lanes *tile) {
    if (operand->access == ACCESS_NUMBER) {
        UNROLLED(index, count)
            tile[index] = lanes_of(operand->number);
    } else if (operand->access == ACCESS_GATHER) {
        UNROLLED(index, count)
            tile[index] = gather(values, operand->slots + row + index * LANE_COUNT);
    } else {
        const double *numbers = operand->access == ACCESS_RUN ? values + operand->slot : operand->numbers;
        UNROLLED(index, count)
            tile[index] = lanes_load(numbers + row + index * LANE_COUNT);
    }
}

LANES_INLINE void linear_tile(const Block *block, double *values, double common, size_t row, size_t count,
                              bool fetches_ahead) {
    Lanes sums[TILE], coefficients[TILE], atoms[TILE];
    load_tile(&block->operands[0], values, row, count, sums);
    UNROLLED(index, count)
        sums[index] += common;
    for (const LinearTerm *term = block->dense_terms; term < block->other_terms; term++) {
        Lanes atom = lanes_of(values[term->atom.slot]);
        const double *numbers = term->coefficient.numbers + row;
        if (fetches_ahead)
            UNROLLED(line, padded_rows(count * LANE_COUNT) / ROW_PADDING)
                __builtin_prefetch(numbers + ROWS_AHEAD + line * ROW_PADDING);
        UNROLLED(index, count)
            sums[index] = lanes_multiply_add(lanes_load(numbers + index * LANE_COUNT), atom, sums[index]);
    }
    for (const LinearTerm *term = block->other_terms; term < block->end_term; term++) {
        load_tile(&term->coefficient, values, row, count, coefficients);
        load_tile(&term->atom, values, row, count, atoms);
        UNROLLED(index, count)
            sums[index] = lanes_multiply_add(coefficients[index], atoms[index], sums[index]);
    }
    double *target = values + block->slot + row;
    UNROLLED(index, count)
        lanes_store(target + index * LANE_COUNT, sums[index]);
}

static void linear_forwards(const Block *block, const Workspace *workspace) {
    double *values = workspace->values, common = 0;
    for (const LinearTerm *term = block->terms; term < block->dense_terms; term++)
        common += term->coefficient.number * values[term->atom.slot];
    size_t row = 0, rows = padded_rows(block->rows), tile_rows = (size_t)TILE * LANE_COUNT;
    for (; block->fetches_ahead && row + tile_rows <= rows; row += tile_rows)
        linear_tile(block, values, common, row, TILE, true);
    for (; row + tile_rows <= rows; row += tile_rows)
        linear_tile(block, values, common, row, TILE, false);
    for (; row < rows; row += LANE_COUNT)
        linear_tile(block, values, common, row, 1, false);
}

/* The slow way, for when a plain product has met an infinity. */
static void dense_term_backwards(const LinearTerm *term, double *adjoints, const double *passed,
                                 size_t rows) {
    pass_back(&term->atom, adjoints, passed, (Stream){term->coefficient.numbers, SIZE_MAX}, rows);
}

LANES_INLINE void dense_backwards(const LinearTerm *terms, size_t count, double *adjoints,
                                  const double *passed, size_t rows) {
    Sum sums[TILE] = {};
    EACH_VECTOR(row, part, rows) {
        Lanes adjoint = lanes_load(passed + row);
        UNROLLED(index, count)
            sums[index].parts[part] = lanes_multiply_add(lanes_load(terms[index].coefficient.numbers + row),
                                                         adjoint, sums[index].parts[part]);
    }
    UNROLLED(index, count) {
        double total = sum_total(&sums[index]);
        if (isnan(total))
            dense_term_backwards(&terms[index], adjoints, passed, rows);
        else
            adjoints[terms[index].atom.slot] += total;
    }
}

static void linear_backwards(const Block *block, const Workspace *workspace) {
    const double *passed = block_adjoints(block, workspace);
    double *adjoints = workspace->adjoints;
    size_t rows = block->rows;
    const LinearTerm *term = block->terms;
    if (term < block->dense_terms) {
        Sum sum = {};
        EACH_VECTOR(row, part, rows)
            sum.parts[part] += lanes_load(passed + row);
        for (double total = sum_total(&sum); term < block->dense_terms; term++)
            adjoints[term->atom.slot] += scalar_chain(total, term->coefficient.number);
    }
    for (; block->other_terms - term >= TILE; term += TILE)
        dense_backwards(term, TILE, adjoints, passed, rows);
    for (; block->other_terms - term >= 2; term += 2)
        dense_backwards(term, 2, adjoints, passed, rows);
    for (; term < block->other_terms; term++)
        dense_backwards(term, 1, adjoints, passed, rows);
    RowBuffer buffer;
    for (; term < block->end_term; term++)
        pass_back(&term->atom, adjoints, passed,
                  open_stream(&term->coefficient, workspace->values, rows, &buffer), rows);
}

/* Runs `state = gain * state + shift` from `row` in a direction of 1 or -1. Two rows are composed into one
   step, which halves the chain that each must wait for. */
LANES_INLINE double scan(Stream gains, Stream shifts, double state, double *states, size_t row, size_t count,
                         size_t direction) {
    for (; count >= 2; count -= 2, row += 2 * direction) {
        size_t next = row + direction;
        double gain = gains.numbers[row & gains.mask], next_gain = gains.numbers[next & gains.mask];
        double shift = shifts.numbers[row & shifts.mask], next_shift = shifts.numbers[next & shifts.mask];
        states[row] = scalar_multiply_add(gain, state, shift);
        states[next] = state =
            scalar_multiply_add(gain * next_gain, state, scalar_multiply_add(next_gain, shift, next_shift));
    }
    if (count)
        states[row] = state =
            scalar_multiply_add(gains.numbers[row & gains.mask], state, shifts.numbers[row & shifts.mask]);
    return state;
}

static void scan_forwards(const Block *block, const Workspace *workspace) {
    RowBuffer buffers[2];
    double *values = workspace->values;
    scan(open_stream(&block->operands[0], values, block->rows, &buffers[0]),
         open_stream(&block->operands[2], values, block->rows, &buffers[1]), values[block->operands[1].slot],
         values + block->slot, 0, block->rows, 1);
}

/* Completes each state's adjoint with what the later states pass back. */
static void scan_adjoints(Stream gains, const double *direct, double *complete, size_t rows) {
    size_t last = rows - 1, tail = padded_rows(rows) - ROW_PADDING;
    memcpy(complete + tail, direct + tail, ROW_PADDING * sizeof *direct);
    Stream later_gains = {gains.numbers + (1 & gains.mask), gains.mask};
    if (!isnan(
            scan(later_gains, (Stream){direct, SIZE_MAX}, direct[last], complete, last - 1, last, SIZE_MAX)))
        return;
    for (size_t row = last; row > 0; row--)
        complete[row - 1] = direct[row - 1] + scalar_chain(complete[row], gains.numbers[row & gains.mask]);
}

static void scan_backwards(const Block *block, const Workspace *workspace) {
    RowBuffer buffer, passed;
    size_t rows = block->rows, start = block->operands[1].slot;
    if (rows < 1 || rows > BLOCK_ROWS)
        unreachable();
    double *adjoints = workspace->adjoints;
    Stream gains = open_stream(&block->operands[0], workspace->values, rows, &buffer);
    scan_adjoints(gains, adjoints + block->slot, passed.numbers, rows);
    adjoints[start] += scalar_chain(passed.numbers[0], gains.numbers[0]);
    pass_back(&block->operands[2], adjoints, passed.numbers, repeated(1, &buffer), rows);
    buffer.numbers[0] = workspace->values[start];
    memcpy(buffer.numbers + 1, workspace->values + block->slot, (padded_rows(rows) - 1) * sizeof(double));
    pass_back(&block->operands[0], adjoints, passed.numbers, (Stream){buffer.numbers, SIZE_MAX}, rows);
}

static MatrixCall matrix_call(const MatrixStep *step, double *values) {
    return (MatrixCall){step->operation,         step->shape,
                        values + step->left,     values + step->right,
                        values + step->held + 1, values + step->scratch};
}

static void matrix_forwards(const MatrixStep *step, const Workspace *workspace) {
    double *values = workspace->values;
    for (const Move *move = step->moves; move < step->end_move; move++)
        values[move->to] = values[move->from];
    MatrixCall call = matrix_call(step, values);
    values[step->held] = LANES_NAME(matrix_kernels).evaluate(&call);
}

static void matrix_backwards(const MatrixStep *step, const Workspace *workspace) {
    if (workspace->values[step->held] == 0)
        return;
    double *adjoints = workspace->adjoints;
    memset(adjoints + step->first_own, 0, step->own_count * sizeof *adjoints);
    MatrixCall call = matrix_call(step, workspace->values);
    LANES_NAME(matrix_kernels)
        .reverse(&call,
                 (MatrixAdjoints){adjoints + step->left, adjoints + step->right, adjoints + step->held + 1});
    for (const Move *move = step->moves; move < step->end_move; move++)
        adjoints[move->from] += adjoints[move->to];
}

LANES_INLINE void add_terms(Sum *total, const double *weights, const double *values, size_t rows) {
    Sum sum = {};
    EACH_VECTOR(row, part, rows) {
        Lanes weight = lanes_load(weights + row);
        sum.parts[part] += weighted(weight, lanes_load(values + row));
    }
    UNROLLED(part, SUM_PARTS)
        total->parts[part] += sum.parts[part];
}

LANES_INLINE void seed_adjoints(double *adjoints, const double *weights, size_t rows) {
    EACH_VECTOR(row, part, rows)
        lanes_store(adjoints + row, weights ? lanes_load(weights + row) : lanes_of(0));
}

static void check_block(const Block *block, Workspace *workspace) {
    const double *truths = workspace->values + block->slot;
    Mask failed = lanes_of(0) != 0.0;
    EACH_VECTOR(row, part, block->rows)
        failed |= (lanes_load(truths + row) == 0.0) &
                  lanes_have_bits(lanes_load((const double *)block->checks + row));
    for (size_t row = 0; mask_any(failed) && row < block->rows; row++)
        if (truths[row] == 0)
            workspace->failure = check_earliest(workspace->failure, block->checks[row]);
}

LANES_INLINE void finish_block(const Block *block, Workspace *workspace, Sum *total) {
    if (block->weights)
        add_terms(total, block->weights, workspace->values + block->slot, block->rows);
    if (block->read)
        seed_adjoints(workspace->adjoints + block->slot, block->weights, block->rows);
    if (block->checks)
        check_block(block, workspace);
}

LANES_INLINE void step_forwards(const Step *step, Workspace *workspace, Sum *total) {
    if (step->kind == STEP_TAPE) {
        tape_forwards(step->tape, workspace);
    } else if (step->kind == STEP_TERMS) {
        run_terms(step->block, workspace, total);
    } else if (step->kind == STEP_MATRIX) {
        matrix_forwards(step->matrix, workspace);
    } else {
        if (step->kind == STEP_APPLY)
            apply_forwards(step->block, workspace);
        else if (step->kind == STEP_LINEAR)
            linear_forwards(step->block, workspace);
        else
            scan_forwards(step->block, workspace);
        finish_block(step->block, workspace, total);
    }
}

LANES_INLINE void step_backwards(const Step *step, const Workspace *workspace) {
    if (step->kind == STEP_TAPE)
        tape_backwards(step->tape, workspace);
    else if (step->kind == STEP_APPLY)
        apply_backwards(step->block, workspace);
    else if (step->kind == STEP_LINEAR)
        linear_backwards(step->block, workspace);
    else if (step->kind == STEP_SCAN)
        scan_backwards(step->block, workspace);
    else
        matrix_backwards(step->matrix, workspace);
}

static double run(const Routine *routine, Workspace *workspace) {
    size_t first = routine->first_weighted, weighted_count = routine->fixed_count - first;
    seed_adjoints(workspace->adjoints, NULL, first);
    seed_adjoints(workspace->adjoints + first, routine->weights, weighted_count);
    workspace->failure = routine->failure;
    Sum total = {};
    double rest = routine->constant;
    for (size_t index = 0; index < routine->steps.count; index++) {
        const Step *step = &routine->steps.items[index];
        if (step->backwards)
            step_backwards(step, workspace);
        else if (step->kind == STEP_SHARDS)
            rest += shards_run(workspace->shards);
        else
            step_forwards(step, workspace, &total);
    }
    add_terms(&total, routine->weights, workspace->values + first, weighted_count);
    for (size_t index = 0; index < routine->checks.count; index++)
        if (workspace->values[routine->checks.items[index].slot] == 0)
            workspace->failure = check_earliest(workspace->failure, routine->checks.items[index].check);
    return workspace->failure ? NAN : rest + sum_total(&total);
}

const Runner LANES_NAME(graph_runner) = {run};
