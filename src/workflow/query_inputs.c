#include "workflow/query_inputs.h"

#include <ctype.h>
#include <string.h>

static const Address *descend(QueryInputs *inputs, const Address *parent, const Text *key, bool is_field) {
    const Address *address = is_field ? address_name(&inputs->addresses, parent, key)
                                      : address_key(&inputs->addresses, parent, value_text(key));
    if (address->id < inputs->branches.count)
        return address;
    VECTOR_PUSH(inputs->branches, (Branch){.key = key, .is_field = is_field});
    if (parent)
        VECTOR_PUSH(inputs->branches.items[parent->id].parts, address->id);
    else
        VECTOR_PUSH(inputs->roots, address->id);
    return address;
}

void query_inputs_add(QueryInputs *inputs, Interner *interner, const Text *root,
                      const StoredQuantity *quantity, size_t position) {
    const Address *address = descend(inputs, NULL, root, true);
    const char *rest = quantity->name + strcspn(quantity->name, "[.");
    for (size_t key = 0; *rest; rest += *rest == ']') {
        bool is_field = *rest++ == '.' || key == quantity->keys.count;
        size_t length = is_field ? strcspn(rest, "[.") : strlen(quantity->keys.items[key++]);
        address = descend(inputs, address, text_intern(interner, rest, length), is_field);
        rest += length;
    }
    inputs->branches.items[address->id].quantity = position + 1;
}

static bool read_integer(const Text *text, int64_t *integer) {
    const char *digits = text->bytes + (text->bytes[0] == '-');
    char *end = NULL;
    *integer = strtoll(text->bytes, &end, 10);
    return isdigit((unsigned char)*digits) && !*end && (*digits != '0' || !digits[1]);
}

static Branch *part_of(const QueryInputs *inputs, const Branch *branch, size_t part) {
    return &inputs->branches.items[branch->parts.items[part]];
}

/* An address does not say whether a key is text, so keys are numbers if all of them can be. */
static Value gather_keys(const QueryInputs *inputs, const Branch *branch) {
    Value keys = array_new(branch->parts.count);
    bool numeric = true;
    for (size_t part = 0; numeric && part < branch->parts.count; part++) {
        keys.array->items[part] = value_integer(0);
        numeric = read_integer(part_of(inputs, branch, part)->key, &keys.array->items[part].integer);
    }
    for (size_t part = 0; !numeric && part < branch->parts.count; part++)
        keys.array->items[part] = value_text(part_of(inputs, branch, part)->key);
    return keys;
}

void query_inputs_settle(QueryInputs *inputs) {
    for (size_t index = 0; index < inputs->branches.count; index++) {
        Branch *branch = &inputs->branches.items[index];
        if (!branch->parts.count)
            continue;
        const Text **names = ARENA_NEW(&inputs->arena, const Text *, branch->parts.count);
        for (size_t part = 0; part < branch->parts.count; part++)
            names[part] = part_of(inputs, branch, part)->key;
        Value shape = part_of(inputs, branch, 0)->is_field
                          ? record_new(VALUE_RECORD, names, branch->parts.count)
                          : gather_keys(inputs, branch);
        branch->shape = value_freeze(&inputs->arena, shape);
        value_release(shape);
    }
}

static Value build(const QueryInputs *inputs, const Branch *branch, const Value *values);

static Value build_record(const QueryInputs *inputs, const Branch *branch, const Value *values) {
    Value record = record_new(VALUE_RECORD, branch->shape.record->names, branch->parts.count);
    size_t present = 0;
    for (size_t part = 0; part < branch->parts.count; part++) {
        record.record->fields[part] = build(inputs, part_of(inputs, branch, part), values);
        present += record.record->fields[part].type != VALUE_MISSING;
    }
    if (!present)
        value_replace(&record, value_missing());
    return record;
}

static Value build_array(const QueryInputs *inputs, const Branch *branch, const Value *values) {
    size_t count = branch->parts.count;
    Value *items = NEW(Value, 2 * count);
    Value *keys = items + count;
    size_t present = 0;
    for (size_t part = 0; part < count; part++) {
        items[present] = build(inputs, part_of(inputs, branch, part), values);
        keys[present] = array_item(branch->shape, part);
        present += items[present].type != VALUE_MISSING;
    }
    Value array = present ? array_of(items, present) : value_missing();
    if (present)
        array_set_keys(array, present == count ? branch->shape : array_of(keys, present));
    free(items);
    return array;
}

static Value build(const QueryInputs *inputs, const Branch *branch, const Value *values) {
    if (branch->quantity && values[branch->quantity - 1].type)
        return values[branch->quantity - 1];
    if (!branch->parts.count)
        return value_missing();
    return (branch->shape.type == VALUE_RECORD ? build_record : build_array)(inputs, branch, values);
}

Value query_inputs_build(const QueryInputs *inputs, const Value *values) {
    Value all = array_new(inputs->roots.count);
    for (size_t root = 0; root < inputs->roots.count; root++)
        all.array->items[root] = build(inputs, &inputs->branches.items[inputs->roots.items[root]], values);
    return all;
}

void query_inputs_free(QueryInputs *inputs) {
    for (size_t index = 0; index < inputs->branches.count; index++)
        free(inputs->branches.items[index].parts.items);
    free(inputs->branches.items);
    free(inputs->roots.items);
    address_book_free(&inputs->addresses);
    arena_free(&inputs->arena);
}
