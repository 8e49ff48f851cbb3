/* Making distributions, and taking batches apart. */
#include "dist/kind.h"

#include <string.h>

bool batch_is_list(Value value) {
    return value.type == VALUE_ARRAY && array_length(value) &&
           array_item(value, 0).type == VALUE_DISTRIBUTION;
}

Value batch_axis(Value value) {
    if (value.type == VALUE_DISTRIBUTION)
        return distribution_batch(value.distribution);
    return value.type == VALUE_ARRAY ? value : NO_VALUE;
}

/* In a list of components the batch's axes come after the list's own, so each item is a part of the batch. */
static bool is_component_list(const Distribution *self, size_t index) {
    return self->kind->parameters[index].form.rule == RULE_COMPONENTS && batch_is_list(self->slots[index]);
}

Value distribution_batch(const Distribution *distribution) {
    if (!distribution->batch_rank)
        return NO_VALUE;
    Value lead = distribution->slots[distribution->lead];
    if (!is_component_list(distribution, distribution->lead))
        return batch_axis(lead);
    size_t index = 0;
    while (!batch_axis(array_item(lead, index)).type)
        index++;
    return batch_axis(array_item(lead, index));
}

/* Puts in `*place` the item of `part` that pairs with a position of `axis`, and returns the item's position.
 */
static size_t take_item(Value axis, size_t position, Value part, Value *place) {
    Error checked_already;
    array_pair(axis, position, batch_axis(part), &position, &checked_already);
    if (part.type == VALUE_ARRAY) {
        value_replace(place, value_retain(array_item(part, position)));
        return position;
    }
    if (place->type != VALUE_DISTRIBUTION)
        value_replace(place, NO_VALUE);
    distribution_element(part, position, place);
    return position;
}

static void take_components(Value axis, size_t position, Value list, Value *place) {
    if (!batch_is_list(*place) || place->object->references != 1 ||
        array_length(*place) != array_length(list) || place->array->keys.object != list.array->keys.object)
        value_replace(place, array_like(list));
    for (size_t index = 0; index < array_length(list); index++) {
        Value item = array_item(list, index);
        Value *taken = &place->array->items[index];
        if (batch_axis(item).type)
            take_item(axis, position, item, taken);
        else
            value_replace(taken, value_retain(item));
    }
    place->flags = 0;
}

/* A batch that serves as the components becomes the list of its elements. */
static void list_components(Value *components) {
    Value list = array_like(batch_axis(*components));
    for (size_t index = 0; index < array_length(list); index++)
        distribution_element(*components, index, &list.array->items[index]);
    value_replace(components, list);
}

/* Completes a distribution that is no batch. */
static void settle(Distribution *self) {
    const DistributionKind *kind = self->kind;
    if (kind->parameters[1].form.rule == RULE_COMPONENTS && self->slots[1].type == VALUE_DISTRIBUTION)
        list_components(&self->slots[1]);
    self->event = (Event){.rank = kind->rank,
                          .rows = 1,
                          .columns = 1,
                          .discrete = kind->discrete,
                          .improper = kind->improper,
                          .free_count = 1};
    if (kind->describe)
        kind->describe(self, &self->event);
    if (self->event.discrete)
        self->event.free_count = 0;
}

void distribution_element(Value batch, size_t position, Value *element) {
    const Distribution *whole = batch.distribution;
    size_t slot_count = whole->object.value_count;
    if (!element->type || element->object->references != 1 || element->object->value_count != slot_count)
        value_replace(element, value_object(VALUE_DISTRIBUTION, object_new(sizeof *whole, slot_count)));
    Distribution *self = element->distribution;
    element->flags = batch.flags;
    memcpy(&self->kind, &whole->kind, sizeof *whole - offsetof(Distribution, kind));
    self->is_element = true;
    self->batch_rank--;
    Value axis = distribution_batch(whole);
    for (size_t index = 0; index < whole->arity; index++) {
        size_t paired = 0;
        if (!whole->axes[index])
            value_replace(&self->slots[index], value_retain(whole->slots[index]));
        else if (is_component_list(whole, index))
            take_components(axis, position, whole->slots[index], &self->slots[index]);
        else
            paired = take_item(axis, position, whole->slots[index], &self->slots[index]);
        self->axes[index] = whole->axes[index] ? self->batch_rank : 0;
        if (slot_count > whole->arity) {
            Value prepared = whole->slots[whole->arity + index];
            prepared = prepared.type == VALUE_ARRAY ? array_item(prepared, paired) : prepared;
            value_replace(&self->slots[whole->arity + index], value_retain(prepared));
        }
    }
    if (!self->batch_rank)
        settle(self);
}

static bool check_pairs(Value axis, Value part, Error *error) {
    Value other = batch_axis(part);
    if (!other.type)
        return true;
    if (!array_check_pairing(axis, other, error))
        return false;
    size_t paired = 0;
    for (size_t position = 0; array_is_keyed(axis) && position < array_length(axis); position++)
        if (!array_pair(axis, position, other, &paired, error))
            return false;
    return true;
}

static bool check_first_axis(const Distribution *self, Error *error) {
    Value axis = distribution_batch(self);
    for (size_t index = 0; index < self->arity; index++) {
        Value argument = self->slots[index];
        bool listed = is_component_list(self, index);
        for (size_t part = 0; self->axes[index] && part < (listed ? array_length(argument) : 1); part++)
            if (!check_pairs(axis, listed ? array_item(argument, part) : argument, error))
                return false;
    }
    return true;
}

/* Checks the arguments against each other, in every element. A batch takes the event of its first. */
static bool check_together(Algebra *algebra, Value value, Error *error) {
    Distribution *self = value.distribution;
    if (!self->batch_rank)
        return !self->kind->check || self->kind->check(algebra, self, error);
    if (!check_first_axis(self, error))
        return false;
    size_t length = array_length(distribution_batch(self));
    size_t checked = self->kind->check || self->batch_rank > 1 ? length : length > 0;
    Value element = NO_VALUE;
    bool valid = true;
    for (size_t position = 0; valid && position < checked; position++) {
        distribution_element(value, position, &element);
        valid = check_together(algebra, element, error);
        Event event = element.distribution->event;
        if (!position)
            self->event = event;
        if (valid && (event.rank != self->event.rank || event.discrete != self->event.discrete)) {
            error_set(error, NO_SPAN, "the distributions in this %s draw unlike values", self->kind->name);
            valid = error_hint(error, "make them one at a time, in a plate");
        }
    }
    value_release(element);
    return valid;
}

/* Of an empty batch, whose event no element can give. */
static Event empty_event(const Distribution *self) {
    Event event = {.rank = self->kind->rank, .rows = 1, .columns = 1, .discrete = self->kind->discrete};
    for (size_t index = 0; index < self->arity; index++) {
        Value inner =
            batch_is_list(self->slots[index]) ? array_item(self->slots[index], 0) : self->slots[index];
        if (inner.type == VALUE_DISTRIBUTION) {
            event.rank = self->kind->rank + inner.distribution->event.rank;
            event.discrete = inner.distribution->event.discrete;
        }
    }
    return event;
}

static bool find_axes(Distribution *self, Error *error) {
    for (size_t index = 0; index < self->arity; index++) {
        if (!value_is_object(self->slots[index]))
            continue;
        size_t axes = rule_batch_rank(parameter_form(self, index).rule, self->slots[index]);
        if (axes && self->batch_rank && axes != self->batch_rank) {
            error_set(error, NO_SPAN, "the shapes differ: %s's `%s` is %s, and its `%s` is %s",
                      self->kind->name, parameter_form(self, self->lead).name,
                      value_describe(self->slots[self->lead]).text, parameter_form(self, index).name,
                      value_describe(self->slots[index]).text);
            return error_hint(error,
                              "each argument of `%s` is shared by all draws or has an element for each",
                              distribution_kind_signature(self->kind).text);
        }
        if (axes && !self->batch_rank) {
            self->lead = (uint8_t)index;
            self->batch_rank = (uint8_t)axes;
        }
        self->axes[index] = (uint8_t)axes;
    }
    return true;
}

static bool check_all(Algebra *algebra, Value value, Error *error) {
    Distribution *self = value.distribution;
    if (!find_axes(self, error))
        return false;
    for (size_t index = 0; index < self->arity; index++)
        if (self->slots[index].type && !rule_check(algebra, self, index, error))
            return false;
    if (self->batch_rank)
        self->event = empty_event(self);
    else
        settle(self);
    return check_together(algebra, value, error);
}

bool distribution_new(Algebra *algebra, const DistributionKind *kind, const Argument *arguments, size_t count,
                      Value *distribution, Error *error) {
    Value bound[PARAMETER_LIMIT] = {};
    uint8_t others = 0;
    if (!kind_bind(kind, arguments, count, bound, &others, error))
        return false;
    size_t arity = kind_arity(kind);
    bool prepares = false;
    for (size_t index = 0; index < arity; index++)
        prepares |= kind->parameters[index].form.rule >= RULE_WEIGHTS ||
                    kind->parameters[index].other.rule >= RULE_WEIGHTS;
    Distribution *self = object_new(sizeof *self, arity << prepares);
    self->kind = kind;
    self->arity = (uint8_t)arity;
    self->others = others;
    for (size_t index = 0; index < arity; index++)
        self->slots[index] = value_retain(bound[index]);
    Value made = value_object(VALUE_DISTRIBUTION, self);
    if (!check_all(algebra, made, error)) {
        value_release(made);
        return false;
    }
    *distribution = made;
    return true;
}

bool distribution_select(Algebra *algebra, Real truth, Value chosen, Value otherwise, Value *selected,
                         Error *error) {
    if (value_identical(chosen, otherwise)) {
        *selected = value_flagged(value_retain(chosen), otherwise.flags);
        return true;
    }
    Argument arguments[] = {{NULL, value_from_real(truth, VALUE_BOOLEAN)}, {NULL, chosen}, {NULL, otherwise}};
    if (chosen.distribution->batch_rank == otherwise.distribution->batch_rank &&
        distribution_new(algebra, &KIND_EITHER, arguments, COUNT_OF(arguments), selected, error))
        return true;
    error_set(error, NO_SPAN, "a random choice picks between distributions that draw unlike values");
    return error_mark(error, ERROR_UNSTAGEABLE);
}

bool distribution_selection(const Distribution *distribution, Selection *selection) {
    if (distribution->kind != &KIND_EITHER)
        return false;
    *selection = (Selection){parameter(distribution, 0), {distribution->slots[1], distribution->slots[2]}};
    return true;
}

static void format_argument(Buffer *text, Value argument) {
    if (argument.type == VALUE_DISTRIBUTION) {
        distribution_format(text, argument.distribution);
    } else if (custom_is_function(argument)) {
        buffer_append_string(text, "fn");
    } else if (batch_is_list(argument)) {
        for (size_t index = 0; index < array_length(argument); index++) {
            buffer_append_string(text, index ? ", " : "[");
            format_argument(text, array_item(argument, index));
        }
        buffer_append_string(text, "]");
    } else {
        value_format(text, argument);
    }
}

void distribution_format(Buffer *text, const Distribution *distribution) {
    buffer_format(text, "%s(", distribution->kind->name);
    for (size_t index = 0; index < distribution->arity; index++) {
        if (!distribution->slots[index].type)
            continue;
        buffer_append_string(text, index ? ", " : "");
        if (distribution->others & ((2 << index) - 1) || distribution->kind->parameters[index].optional)
            buffer_format(text, "%s: ", parameter_form(distribution, index).name);
        format_argument(text, distribution->slots[index]);
    }
    buffer_append_string(text, ")");
}

Event distribution_event(const Distribution *distribution) {
    return distribution->event;
}

bool distribution_holds_symbol(const Distribution *self) {
    return value_holds_symbol(value_object(VALUE_DISTRIBUTION, (void *)self));
}

const DistributionKind *distribution_kind_of(const Distribution *distribution) {
    return distribution->kind;
}

Value distribution_argument(const Distribution *distribution, const char *name) {
    for (size_t index = 0; index < distribution->arity; index++)
        if (!strcmp(parameter_form(distribution, index).name, name))
            return distribution->slots[index];
    return NO_VALUE;
}

Value distribution_rebuild(const Distribution *distribution, Value (*map)(void *context, Value argument),
                           void *context) {
    if (distribution->kind == &KIND_EITHER)
        return map(context,
                   distribution->slots[value_to_double(map(context, distribution->slots[0])) != 0 ? 1 : 2]);
    Distribution *self = object_new(sizeof *self, distribution->object.value_count);
    self->kind = distribution->kind;
    self->arity = distribution->arity;
    self->others = distribution->others;
    bool whole = true;
    for (size_t index = 0; index < self->arity; index++) {
        self->slots[index] = map(context, distribution->slots[index]);
        whole &= !self->slots[index].type == !distribution->slots[index].type;
    }
    Value made = value_object(VALUE_DISTRIBUTION, self);
    Error unread;
    if (!whole || !check_all(NULL, made, &unread))
        value_replace(&made, NO_VALUE);
    return made;
}
