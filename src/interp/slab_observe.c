/* An `observe` of a whole array on slabs. */
#include "interp/slabs.h"

static bool calls_distribution(const Node *node) {
    return node->kind == NODE_CALL && node->direct && global_distribution(node->children[0]->binding.slot);
}

/* A mixture's components come as a list. */
static bool makes_distributions(const Node *node) {
    return calls_distribution(node->kind == NODE_ARRAY && node->count ? node->children[0] : node);
}

bool slabs_may_observe(const Walker *walker, const Node *node) {
    return slabs_suit(walker, SIZE_MAX) && observe_operand_count(node->children[0]) == 1 &&
           calls_distribution(node->children[1]);
}

typedef struct Arguments {
    VECTOR(Value) values; /* of a distribution and those within it, in the order of the source */
    size_t next, length;
} Arguments;

static bool evaluate_arguments(Walker *walker, const Node *call, Arguments *arguments, Error *error) {
    for (size_t index = 0; index < call->count; index++) {
        Value value = NO_VALUE;
        const Node *operand = operand_node(call, index);
        if (makes_distributions(operand) ? !evaluate_arguments(walker, operand, arguments, error)
                                         : !evaluate_operand(walker, call, index, &value, error))
            return false;
        if (value.type)
            VECTOR_PUSH(arguments->values, value);
    }
    return true;
}

/* An argument as long as the data has an item for each row. If it was meant whole, a column in its place is
   an error, and the slab is dropped. */
static bool make_on_slab(Walker *fork, const Node *call, Arguments *arguments, Value *made, Error *error) {
    Value *operands = NEW(Value, call->count);
    bool done = true;
    for (size_t index = 0; done && index < call->count; index++) {
        if (makes_distributions(operand_node(call, index))) {
            done = make_on_slab(fork, operand_node(call, index), arguments, &operands[index], error);
            continue;
        }
        Value value = arguments->values.items[arguments->next++];
        if (value.type == VALUE_ARRAY && array_length(value) == arguments->length && !array_is_keyed(value))
            done = slabs_take(fork, value, fork->world->slabs->positions, &operands[index], error);
        else
            operands[index] = value_retain(value);
    }
    done = done && evaluate_apply(fork, call, operands, made, error);
    value_release_all(operands, call->count);
    free(operands);
    return done;
}

static bool try_items(Walker *walker, const Node *node, const Address *address, Value datum,
                      Arguments *arguments, size_t *done) {
    uint32_t positions[SLAB_ROWS];
    size_t count = slabs_list_positions(positions, *done, array_length(datum));
    Error unread;
    Value column = NO_VALUE, distribution = NO_VALUE;
    Walker fork = slabs_begin(walker, positions, count);
    Value key = fork.world->slabs->positions;
    arguments->next = 0;
    bool walked = slabs_take(&fork, datum, key, &column, &unread) &&
                  make_on_slab(&fork, node->children[1], arguments, &distribution, &unread) &&
                  !distribution_batch(distribution.distribution).type &&
                  slabs_site(&fork, node, address_key(&fork.world->addresses, address, key), column,
                             distribution, &unread);
    value_release(column);
    value_release(distribution);
    if (!slabs_end(walker, &fork, walked))
        return false;
    *done += count;
    return true;
}

bool slabs_observe(Walker *walker, const Node *node, const Address *address, Value datum, size_t *done,
                   Error *error) {
    if (datum.type != VALUE_ARRAY || array_is_keyed(datum) || !slabs_suit(walker, array_length(datum)))
        return true;
    Arguments arguments = {.length = array_length(datum)};
    VECTOR_RESERVE(arguments.values, node->children[1]->count);
    bool sound = evaluate_arguments(walker, node->children[1], &arguments, error);
    while (sound && *done < arguments.length && try_items(walker, node, address, datum, &arguments, done))
        sound = model_goes_on(walker->world->model, error);
    value_release_all(arguments.values.items, arguments.values.count);
    free(arguments.values.items);
    return sound;
}
