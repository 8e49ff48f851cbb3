/* Variable elimination, cheapest choice first. */
#include "graph/eliminate.h"

#include "graph/tabulate.h"

#include <math.h>
#include <string.h>

enum { HALVED_TABLE = 27, BLOCK = 8, FEWEST_IN_BLOCKS = 32 };

typedef struct Contender {
    size_t cost;
    uint32_t round, variable;
} Contender;

typedef struct Eliminator {
    Tabulation tabulation;
    Elimination *elimination;
    uint32_t *rounds;        /* by variable: how many eliminations its factors wait for, one after another */
    Indices *factors_of;     /* by variable */
    VECTOR(uint32_t) makers; /* by factor: one more than the bucket whose sum it is, or 0 */
    VECTOR(Contender) queue; /* a binary heap */
} Eliminator;

/* Later choices go first, which takes a chain or a tree from its ends. */
static bool goes_before(Contender left, Contender right) {
    if (left.cost != right.cost)
        return left.cost < right.cost;
    return left.round != right.round ? left.round < right.round : left.variable > right.variable;
}

/* A chain of few states is instead halved round by round. That is more arithmetic, but in vectors. */
static Contender contender_for(const Eliminator *eliminator, uint32_t variable, const Scope *scope) {
    bool halves = scope->count <= 3 && scope->size <= HALVED_TABLE;
    return (Contender){halves ? 0 : scope->size, halves ? eliminator->rounds[variable] : 0, variable};
}

static void queue_push(Eliminator *eliminator, Contender contender) {
    VECTOR_PUSH(eliminator->queue, contender);
    Contender *heap = eliminator->queue.items;
    size_t place = eliminator->queue.count - 1;
    for (; place && goes_before(contender, heap[(place - 1) / 2]); place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = contender;
}

static Contender queue_pop(Eliminator *eliminator) {
    Contender *heap = eliminator->queue.items;
    Contender first = heap[0];
    size_t count = --eliminator->queue.count;
    size_t place = 0;
    for (size_t child = 1; child < count; place = child, child = 2 * child + 1) {
        child += child + 1 < count && goes_before(heap[child + 1], heap[child]);
        if (!goes_before(heap[child], heap[count]))
            break;
        heap[place] = heap[child];
    }
    heap[place] = heap[count];
    return first;
}

static void register_factor(Eliminator *eliminator, uint32_t index, uint32_t maker) {
    const Tabulation *tabulation = &eliminator->tabulation;
    Scope scope = scopes_get(tabulation->scopes, tabulation->factors.items[index].scope);
    for (uint32_t member = 0; member < scope.count; member++)
        VECTOR_PUSH(eliminator->factors_of[scope.variables[member]], index);
    VECTOR_PUSH(eliminator->makers, maker);
}

/* Of all the factors that hold the variable and are not yet used up. Its size is SIZE_MAX if it is too large.
 */
static Scope joint_scope(Eliminator *eliminator, uint32_t variable) {
    const Tabulation *tabulation = &eliminator->tabulation;
    Indices *factors = &eliminator->factors_of[variable];
    Scope scope = EMPTY_SCOPE;
    bool fits = scope_join(&scope, tabulation->scopes, &variable, 1);
    for (size_t index = 0; fits && index < factors->count;) {
        const Factor *factor = &tabulation->factors.items[factors->items[index]];
        if (factor->entries) {
            fits = scope_join_kept(&scope, tabulation->scopes, factor->scope);
            index++;
        } else {
            factors->items[index] = factors->items[--factors->count];
        }
    }
    scope.size = fits ? scope.size : SIZE_MAX;
    return scope;
}

static bool is_weightless(Real log_weight) {
    return !log_weight.symbol && log_weight.number == -INFINITY;
}

/* Sums the parts block by block, and keeps a block's sum while its parts stay the same. From one change point
   to the next only one part changes, so all their sums take about n log n operations, and not n^2. */
static Real add_by_blocks(Algebra *algebra, Real *parts, Real *previous, size_t count, bool is_first) {
    for (; count > 1; count = (count + BLOCK - 1) / BLOCK) {
        for (size_t first = 0; first < count; first += BLOCK) {
            size_t size = count - first < BLOCK ? count - first : BLOCK;
            if (is_first || memcmp(parts + first, previous + first, size * sizeof *parts) != 0)
                parts[count + first / BLOCK] = real_sum(algebra, parts + first, size);
        }
        memcpy(previous, parts, count * sizeof *parts);
        parts += count;
        previous += count;
    }
    return parts[0];
}

static bool any_weightless(const Real *parts, size_t count) {
    for (size_t index = 0; index < count; index++)
        if (is_weightless(parts[index]))
            return true;
    return false;
}

/* It overwrites the row. */
static Real sum_row(Algebra *algebra, Real *row, size_t outcomes) {
    size_t count = 0;
    for (size_t outcome = 0; outcome < outcomes; outcome++)
        if (!is_weightless(row[outcome]))
            row[count++] = row[outcome];
    return real_log_sum_exp(algebra, row, count);
}

/* `joint` is in the order of `scope`. A NaN costs only its own outcome its weight. */
static void add_factors(Eliminator *eliminator, uint32_t variable, const Scope *scope, Real *joint) {
    Tabulation *tabulation = &eliminator->tabulation;
    Algebra *algebra = graph_algebra(tabulation->graph);
    const Indices *factors = &eliminator->factors_of[variable];
    Scope *scopes = NEW(Scope, factors->count);
    size_t room = 2 * factors->count; /* for the sums of blocks too */
    Real *parts = NEW(Real, 2 * room);
    bool by_blocks = factors->count >= FEWEST_IN_BLOCKS && scope->size >= FEWEST_IN_BLOCKS;
    size_t sum_count = 0;
    for (size_t index = 0; index < factors->count; index++)
        scopes[index] =
            scopes_get(tabulation->scopes, tabulation->factors.items[factors->items[index]].scope);
    for (size_t entry = 0; entry < scope->size; entry++) {
        for (size_t index = 0; index < factors->count; index++)
            parts[index] = tabulation->factors.items[factors->items[index]]
                               .entries[scope_project(tabulation->scopes, scope, entry, &scopes[index])];
        tabulation_mark_entry(tabulation, tabulation->sites.items[variable], entry, scope->size);
        Real sum = any_weightless(parts, factors->count) ? real_number(-INFINITY)
                   : by_blocks ? add_by_blocks(algebra, parts, parts + room, factors->count, !sum_count++)
                               : real_sum(algebra, parts, factors->count);
        joint[entry] = real_select(algebra, REAL(algebra, EQUAL, sum, sum), sum, real_number(-INFINITY));
    }
    for (size_t index = 0; index < factors->count; index++) {
        uint32_t maker = eliminator->makers.items[factors->items[index]];
        if (maker)
            eliminator->elimination->buckets.items[maker - 1].parent =
                (uint32_t)eliminator->elimination->buckets.count;
        tabulation->factors.items[factors->items[index]].entries = NULL;
    }
    free(parts);
    free(scopes);
}

static bool sum_out(Eliminator *eliminator, uint32_t variable, const Scope *scope, Error *error) {
    Tabulation *tabulation = &eliminator->tabulation;
    Elimination *elimination = eliminator->elimination;
    uint32_t site = tabulation->sites.items[variable];
    size_t outcomes = tabulation->scopes->outcome_counts.items[variable];
    Scope given = EMPTY_SCOPE;
    Scope own = EMPTY_SCOPE;
    for (uint32_t member = 0; member < scope->count; member++)
        scope_join(scope->variables[member] == variable ? &own : &given, tabulation->scopes,
                   &scope->variables[member], 1);
    Real *joint = tabulation_new_table(tabulation, 2 * scope->size + given.size, site, error);
    if (!joint)
        return false;
    Real *table = joint + scope->size;
    Real *sums = table + scope->size;
    add_factors(eliminator, variable, scope, joint);
    for (size_t entry = 0; entry < scope->size; entry++)
        table[scope_project(tabulation->scopes, scope, entry, &given) * outcomes +
              scope_project(tabulation->scopes, scope, entry, &own)] = joint[entry];
    for (size_t entry = 0; entry < scope->size; entry++)
        graph_add_output(tabulation->graph, table[entry]);
    for (size_t row = 0; row < given.size; row++) {
        tabulation_mark_entry(tabulation, site, row, given.size);
        sums[row] = sum_row(graph_algebra(tabulation->graph), table + row * outcomes, outcomes);
    }
    for (uint32_t member = 0; member < given.count; member++)
        if (eliminator->rounds[given.variables[member]] <= eliminator->rounds[variable])
            eliminator->rounds[given.variables[member]] = eliminator->rounds[variable] + 1;
    uint32_t kept = scopes_keep(tabulation->scopes, &given);
    VECTOR_PUSH(elimination->buckets,
                (Bucket){.variable = variable, .given = kept, .first_output = elimination->output_count});
    elimination->output_count += scope->size;
    if (!kept) {
        graph_add_term(tabulation->graph, sums[0]);
        return true;
    }
    VECTOR_PUSH(tabulation->factors, (Factor){kept, sums});
    register_factor(eliminator, (uint32_t)tabulation->factors.count - 1,
                    (uint32_t)elimination->buckets.count);
    return true;
}

/* Costs in the queue go stale, and are checked only when they come up. */
static bool sum_all_out(Eliminator *eliminator, Error *error) {
    const Network *network = eliminator->tabulation.network;
    for (uint32_t index = 0; index < eliminator->tabulation.factors.count; index++)
        register_factor(eliminator, index, 0);
    for (uint32_t variable = 0; variable < eliminator->tabulation.sites.count; variable++)
        if (variable >= network->variables.count ||
            network->variables.items[variable].treatment == TREAT_BY_SUMMING) {
            Scope scope = joint_scope(eliminator, variable);
            queue_push(eliminator, contender_for(eliminator, variable, &scope));
        }
    while (eliminator->queue.count) {
        Contender contender = queue_pop(eliminator);
        Scope scope = joint_scope(eliminator, contender.variable);
        Contender fresh = contender_for(eliminator, contender.variable, &scope);
        if (goes_before(contender, fresh))
            queue_push(eliminator, fresh);
        else if (scope.size == SIZE_MAX)
            return tabulation_fail_wide(&eliminator->tabulation,
                                        eliminator->tabulation.sites.items[contender.variable], error);
        else if (!sum_out(eliminator, contender.variable, &scope, error))
            return false;
    }
    return true;
}

static bool eliminator_run(Eliminator *eliminator, const bool *wanted, Error *error) {
    if (!tabulate(&eliminator->tabulation, wanted, error))
        return false;
    size_t count = eliminator->tabulation.sites.count;
    eliminator->rounds = NEW(uint32_t, count);
    eliminator->factors_of = NEW(Indices, count);
    bool summed = sum_all_out(eliminator, error);
    for (size_t index = 0; index < count; index++)
        free(eliminator->factors_of[index].items);
    free(eliminator->factors_of);
    free(eliminator->rounds);
    free(eliminator->makers.items);
    free(eliminator->queue.items);
    return summed;
}

/* Tallies that overlap can need wider tables than their choices would, so a second try goes without. */
Graph *eliminate(const Network *network, const Real *outputs, size_t output_count, size_t entry_limit,
                 Elimination *elimination, Error *error) {
    bool *wanted = memory_copy(network->live_gates, network->circuit.gates.count, sizeof *wanted);
    for (size_t index = 0; index < output_count; index++)
        wanted[outputs[index].symbol] = true;
    circuit_mark_needs(&network->circuit, wanted);
    Graph *graph = NULL;
    for (bool tallies = true, tries = true; tries; tallies = false) {
        elimination_free(elimination);
        Eliminator eliminator = {.tabulation =
                                     tabulation_open(network, entry_limit, tallies, &elimination->scopes),
                                 .elimination = elimination};
        if (eliminator_run(&eliminator, wanted, error)) {
            graph = eliminator.tabulation.graph;
            eliminator.tabulation.graph = NULL;
            for (size_t index = 0; index < output_count; index++)
                graph_add_output(graph, signals_read(&eliminator.tabulation.plain, outputs[index]));
        }
        tries = !graph && eliminator.tabulation.sites.count > network->variables.count;
        tabulation_close(&eliminator.tabulation);
    }
    free(wanted);
    return graph;
}

void elimination_free(Elimination *elimination) {
    scopes_free(&elimination->scopes);
    free(elimination->buckets.items);
    *elimination = (Elimination){};
}
