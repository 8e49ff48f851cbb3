/* Runs scalar instructions. Going backwards needs no dispatch, as the slopes were kept. */
#include "graph/routine.h"
#include "math/density_formulas.h"
#include "math/lanes_sum.h"

// NOLINTNEXTLINE(readability-function-size): it has one case for each operation
void tape_forwards(const Tape *tape, const Workspace *workspace) {
    double *values = workspace->values, *slopes = workspace->slopes + tape->first_slope;
    for (const uint32_t *code = tape->code, *end = tape->end_code; code < end;) {
        double operands[OPERAND_LIMIT] = {}, partials[OPERAND_LIMIT] = {};
#define INSTRUCTION(NAME, formula, count)                                                                    \
    case OP_##NAME:                                                                                          \
        UNROLLED(index, count)                                                                               \
            operands[index] = values[code[2 + index]];                                                       \
        values[code[1]] = formula_##formula(operands, partials);                                             \
        UNROLLED(index, count)                                                                               \
            *slopes++ = partials[index];                                                                     \
        code += 2 + (count);                                                                                 \
        break;
        switch (code[0]) {
            OPERATIONS(INSTRUCTION)
        default: {
            double total = *slopes++;
            for (size_t index = 0; index < code[2]; index++)
                total += *slopes++ * values[code[3 + index]];
            values[code[1]] = total;
            code += 3 + code[2];
        }
        }
    }
}

void tape_backwards(const Tape *tape, const Workspace *workspace) {
    double *adjoints = workspace->adjoints;
    const double *slopes = workspace->slopes;
    for (const Edge *edge = tape->end_edge, *first = tape->edges; edge > first;) {
        edge--;
        adjoints[edge->operand] += scalar_chain(adjoints[edge->result], slopes[edge->slope]);
    }
}
