/* One pass over the rows, each of which goes to the choice that the present labels pick, and then a draw of
   each choice. */
#include "infer/conditionals.h"

#include <math.h>

/* Within these, an exponential stays above 0 and an inverse logit below 1. */
static const double LEAST_LOG = -700, MOST_LOGIT = 36;

static double number_of(const Signals *signals, Real real) {
    return signals_read(signals, real).number;
}

static bool row_counts(const Conditionals *conditionals, const Signals *signals, const ConjugateRow *row) {
    for (uint32_t link = row->branch; link; link = conditionals->branches.items[link - 1].outer) {
        const Branch *branch = &conditionals->branches.items[link - 1];
        if ((number_of(signals, branch->truth) != 0) != branch->wanted)
            return false;
    }
    return true;
}

static void descend_sum(const Signals *signals, const Gate *gate, uint32_t moving, Evidence *evidence) {
    const Real *operands = gate_operands(signals->circuit, gate);
    uint32_t count = gate->kind == GATE_DOT ? gate->count / 2 : gate->count;
    for (uint32_t index = 0; index < count; index++)
        if (index != moving % count)
            evidence_descend(evidence, OP_ADD, true,
                             number_of(signals, operands[index]) *
                                 (gate->kind == GATE_DOT ? number_of(signals, operands[count + index]) : 1));
    if (gate->kind == GATE_DOT)
        evidence->slope *= number_of(signals, operands[(moving + count) % gate->count]);
}

/* Gives the operand through which a choice may reach the gate. */
static Symbol descend(const Role *roles, const Signals *signals, const Gate *gate, Evidence *evidence) {
    const Real *operands = gate_operands(signals->circuit, gate);
    double first = number_of(signals, operands[0]);
    if (gate->kind == GATE_PICK)
        return first >= 0 && first < gate->count - 1 ? operands[1 + (size_t)first].symbol : 0;
    if (gate->kind == GATE_APPLY && gate->operation == OP_SELECT)
        return operands[first != 0 ? 1 : 2].symbol;
    uint32_t moving = 0;
    while (!roles[operands[moving].symbol].moves)
        moving++;
    if (gate->kind != GATE_APPLY)
        descend_sum(signals, gate, moving, evidence);
    else if (gate->operation == OP_NEGATE)
        evidence->slope = -evidence->slope;
    else
        evidence_descend(evidence, gate->operation, !moving, number_of(signals, operands[!moving]));
    return operands[moving].symbol;
}

static void see_row(const Role *roles, const Signals *signals, const ConjugateRow *row, Belief *beliefs) {
    Evidence evidence = {number_of(signals, row->datum), number_of(signals, row->other), .slope = 1};
    Symbol symbol = row->parameter.symbol;
    double outcome = number_of(signals, row->outcome);
    if (row->options.type && outcome >= 0 && outcome < (double)array_length(row->options))
        symbol = value_to_real(array_item(row->options, (size_t)outcome)).symbol;
    while (roles[symbol].moves && !roles[symbol].owner)
        symbol = descend(roles, signals, &signals->circuit->gates.items[symbol], &evidence);
    evidence.element = roles[symbol].element;
    if (roles[symbol].owner && evidence.slope != 0)
        row->pair->see(&beliefs[roles[symbol].owner - 1], &evidence);
}

static void draw_simplex(double *alphas, size_t count, double least, Random *random, Real *inputs) {
    double greatest = -INFINITY;
    for (size_t index = 0; index < count; index++) {
        alphas[index] = draw_log_gamma(random, alphas[index]);
        greatest = fmax(greatest, alphas[index]);
    }
    for (size_t index = 0; index < count; index++)
        alphas[index] = fmax(alphas[index] - greatest, least);
    simplex_logs_to_coordinates(alphas, count);
    for (size_t index = 0; index + 1 < count; index++)
        inputs[index].number = alphas[index];
}

/* Draws are made as coordinates, since under a small shape the value may round to a bound. It is kept just
   inside, unless the prior has parents, which learn from how far out the coordinate is. */
static void draw_choice(const Conditional *choice, const Belief *belief, Random *random, Real *inputs) {
    double least = choice->has_parents ? -INFINITY : LEAST_LOG;
    if (belief->family == CONJUGATE_DIRICHLET) {
        draw_simplex(belief->alphas, choice->variable->event.rows, least, random, inputs);
    } else if (belief->family == CONJUGATE_NORMAL) {
        inputs->number = belief->a + random_normal(random) / sqrt(belief->b);
    } else {
        bool is_beta = belief->family == CONJUGATE_BETA;
        double coordinate = draw_log_gamma(random, belief->a);
        coordinate -= is_beta ? draw_log_gamma(random, belief->b) : log(belief->b);
        inputs->number = coordinate < least                                           ? least
                         : is_beta && !choice->has_parents && coordinate > MOST_LOGIT ? MOST_LOGIT
                                                                                      : coordinate;
    }
}

void conditionals_draw(const Conditionals *conditionals, Signals *signals, Random *random) {
    const Conditional *choices = conditionals->choices.items;
    Belief *beliefs = NEW(Belief, conditionals->choices.count);
    double *alphas = NEW(double, conditionals->alpha_count);
    for (size_t index = 0; index < conditionals->choices.count; index++)
        beliefs[index] =
            belief_from_prior(&choices[index].prior, signals, alphas + choices[index].first_alpha);
    for (size_t index = 0; index < conditionals->rows.count; index++)
        if (row_counts(conditionals, signals, &conditionals->rows.items[index]))
            see_row(conditionals->roles, signals, &conditionals->rows.items[index], beliefs);
    for (size_t index = 0; index < conditionals->choices.count; index++)
        draw_choice(&choices[index], &beliefs[index], random,
                    signals->values + choices[index].variable->first_input);
    free(alphas);
    free(beliefs);
}
