#include "infer/blanket.h"

enum { BLANKET_LIMIT = 100000000 };

typedef struct Link {
    uint32_t reader, next;
} Link;

/* For each gate, a list of what reads it: gates, and after those the terms. */
typedef struct Readers {
    uint32_t *head; /* by gate; 0 ends a list */
    VECTOR(Link) links;
} Readers;

static void add_reader(Readers *readers, Symbol gate, size_t reader) {
    if (!gate)
        return;
    VECTOR_PUSH(readers->links, (Link){(uint32_t)reader, readers->head[gate]});
    readers->head[gate] = (uint32_t)readers->links.count;
}

static Readers find_readers(const Network *network) {
    const Circuit *circuit = &network->circuit;
    Readers readers = {.head = NEW(uint32_t, circuit->gates.count)};
    VECTOR_RESERVE(readers.links, circuit->gates.count);
    for (size_t id = 1; id < circuit->gates.count; id++) {
        const Gate *gate = &circuit->gates.items[id];
        for (uint32_t index = 0;
             (network->live_gates[id] || gate->kind == GATE_ELEMENT) && index < gate->count; index++)
            add_reader(&readers, gate_operands(circuit, gate)[index].symbol, id);
    }
    for (size_t index = 0; index < circuit->terms.count; index++)
        if (network->live_terms[index])
            add_reader(&readers, circuit->terms.items[index].value.symbol, circuit->gates.count + index);
    return readers;
}

static int compare_indices(const void *left, const void *right) {
    return (*(const uint32_t *)left > *(const uint32_t *)right) -
           (*(const uint32_t *)left < *(const uint32_t *)right);
}

static void sort_from(Indices *indices, size_t first) {
    if (indices->count > first)
        qsort(indices->items + first, indices->count - first, sizeof *indices->items, compare_indices);
}

/* The list of gates is also the queue of the search. `seen` holds `stamp` for what is already in. */
static void add_blanket(Blankets *blankets, const Readers *readers, size_t gate_count,
                        const Variable *variable, uint32_t *seen, uint32_t stamp) {
    Blanket blanket = {.first_gate = blankets->gates.count, .first_term = blankets->terms.count};
    for (uint32_t input = 0; input < variable->input_count; input++)
        VECTOR_PUSH(blankets->gates, variable->first_input + input);
    for (size_t next = blanket.first_gate; next < blankets->gates.count; next++) {
        for (uint32_t link = readers->head[blankets->gates.items[next]]; link;
             link = readers->links.items[link - 1].next) {
            uint32_t reader = readers->links.items[link - 1].reader;
            if (seen[reader] == stamp)
                continue;
            seen[reader] = stamp;
            if (reader < gate_count)
                VECTOR_PUSH(blankets->gates, reader);
            else
                VECTOR_PUSH(blankets->terms, (uint32_t)(reader - gate_count));
        }
    }
    sort_from(&blankets->gates, blanket.first_gate);
    sort_from(&blankets->terms, blanket.first_term);
    blanket.gate_count = blankets->gates.count - blanket.first_gate;
    blanket.term_count = blankets->terms.count - blanket.first_term;
    VECTOR_PUSH(blankets->all, blanket);
}

bool blankets_find(Blankets *blankets, const Network *network, const Indices *variables, Error *error) {
    if (!variables->count)
        return true;
    const Circuit *circuit = &network->circuit;
    Readers readers = find_readers(network);
    uint32_t *seen = NEW(uint32_t, circuit->gates.count + circuit->terms.count);
    for (uint32_t index = 0; index < variables->count && blankets->gates.count < BLANKET_LIMIT; index++)
        add_blanket(blankets, &readers, circuit->gates.count,
                    &network->variables.items[variables->items[index]], seen, index + 1);
    free(seen);
    free(readers.head);
    free(readers.links.items);
    return blankets->all.count == variables->count ||
           error_unstageable(error, "nearly all of the model depends on each of its choices");
}

void blankets_free(Blankets *blankets) {
    free(blankets->all.items);
    free(blankets->gates.items);
    free(blankets->terms.items);
}
