/* The scalars in a value, each under its own address. */
#include "interp/machine.h"

Value walker_result(const Walker *walker) {
    return walker->result;
}

void world_visit_scalars(World *world, const Address *address, Value value, ScalarVisitor *visit,
                         void *context) {
    AddressBook *book = &world->addresses;
    if (value.type == VALUE_ARRAY) {
        for (size_t position = 0; position < array_length(value); position++)
            world_visit_scalars(world, address_key(book, address, array_key(value, position)),
                                array_item(value, position), visit, context);
    } else if (value.type == VALUE_RECORD || value.type == VALUE_TABLE) {
        for (size_t field = 0; field < record_count(value); field++)
            world_visit_scalars(world, address_name(book, address, value.record->names[field]),
                                record_item(value, field), visit, context);
    } else if (value_is_number(value) || value_number_type(value) == VALUE_TEXT) {
        visit(context, address, value);
    }
}

static Value find_unrecordable(Value value) {
    if (value.type == VALUE_CLOSURE || value.type == VALUE_BUILTIN || value.type == VALUE_DISTRIBUTION)
        return value;
    Value found = NO_VALUE;
    if (value.type == VALUE_ARRAY && value.array->read)
        return found;
    for (uint32_t index = 0; value_is_object(value) && !found.type && index < value.object->value_count;
         index++)
        found = find_unrecordable(object_values(value.object)[index]);
    return found;
}

bool walker_visit_result(Walker *walker, ScalarVisitor *visit, void *context, Error *error) {
    const Node *node = walker->result_node;
    World *world = walker->world;
    if (!walker->result.type)
        return true;
    if (!cells_consume(walker, &walker->result, error))
        return error_locate(error, node->span);
    Value unrecordable = find_unrecordable(walker->result);
    if (unrecordable.type) {
        error_set(error, node->span, "a model's value cannot hold %s", value_describe(unrecordable).text);
        return error_hint(error, "it is recorded with each draw, so give numbers, text, arrays or records");
    }
    const Text *name = node->kind == NODE_NAME ? node->name : world->model->result_name;
    bool by_field = walker->result.type == VALUE_RECORD;
    world_visit_scalars(world, by_field ? NULL : address_name(&world->addresses, NULL, name), walker->result,
                        visit, context);
    return true;
}
