#include "infer/recorder.h"

#include <math.h>

static Value guarded(World *world, Value scalar, Value otherwise, bool *unlike) {
    Real guard = world->algebra->guard;
    *unlike |= scalar.type != VALUE_SYMBOL || scalar.symbol_type == VALUE_REAL ||
               (otherwise.type && otherwise.symbol_type != scalar.symbol_type);
    if (*unlike)
        return scalar;
    Real rest = otherwise.type ? value_to_real(otherwise) : real_number(NAN);
    return value_from_real(real_select(world->algebra, guard, value_to_real(scalar), rest),
                           scalar.symbol_type);
}

static void record_scalar(void *context, const Address *address, Value scalar) {
    Recorder *recorder = context;
    if (recorder->too_long)
        return;
    VECTOR_EXTEND(recorder->positions, address->id + (size_t)1);
    uint32_t *position = &recorder->positions.items[address->id];
    if (!*position) {
        Buffer name = {};
        address_format(&name, address);
        if (name.length > QUANTITY_NAME_LIMIT)
            recorder->too_long = address;
        VECTOR_PUSH(recorder->quantities,
                    (Quantity){arena_string(&recorder->names, name.bytes), recorder->role});
        VECTOR_PUSH(recorder->values, NO_VALUE);
        *position = (uint32_t)recorder->values.count;
        buffer_free(&name);
    }
    Value *value = &recorder->values.items[*position - 1];
    Algebra *algebra = recorder->world->algebra;
    if (algebra &&
        algebra->guard.symbol) /* absent, or as the other arm has it, where this arm is not taken */
        scalar = guarded(recorder->world, scalar, *value, &recorder->unlike);
    else if (value->type && !value_identical(*value, scalar))
        recorder->clash = address;
    *value = (Value){.type = scalar.type, .symbol_type = scalar.symbol_type, .integer = scalar.integer};
}

void recorder_add(Recorder *recorder, const Node *node, QuantityRole role, const Address *address,
                  Value value) {
    if (recorder->too_long)
        return;
    recorder->role = role;
    recorder->place = node->span;
    world_visit_scalars(recorder->world, address, value, record_scalar, recorder);
}

static void record_choice(Recorder *recorder, const Node *node, const Address *address, Value value) {
    recorder_add(recorder, node, node->kind == NODE_OBSERVE ? QUANTITY_IMPUTED : QUANTITY_CHOICE, address,
                 value);
}

static bool recorder_handle(Handler *self, const Site *site, Value *reply, Error *error) {
    Recorder *recorder = CONTAINER_OF(self, Recorder, handler);
    if (!recorder->next->handle(recorder->next, site, reply, error))
        return false;
    if (site->kind == SITE_SAMPLE)
        record_choice(recorder, site->node, site->address, *reply);
    else if (reply->type)
        recorder_add(recorder, site->node, QUANTITY_SIMULATED, site->address, *reply);
    return !recorder->unlike ||
           error_unstageable(error, "a choice under a branch has no one kind of whole value");
}

Recorder recorder_open(World *world, Handler *next) {
    return (Recorder){.handler = {recorder_handle}, .next = next, .world = world};
}

void recorder_close(Recorder *recorder) {
    arena_free(&recorder->names);
    free(recorder->quantities.items);
    free(recorder->values.items);
    free(recorder->positions.items);
}

void recorder_begin(Recorder *recorder) {
    for (size_t position = 0; position < recorder->values.count; position++)
        recorder->values.items[position] = NO_VALUE;
    recorder->clash = NULL;
}

bool recorder_holds(const Recorder *recorder, const Address *address) {
    uint32_t position = address->id < recorder->positions.count ? recorder->positions.items[address->id] : 0;
    return position && recorder->values.items[position - 1].type;
}

bool recorder_end(Recorder *recorder, Walker *walker, Draw *draw, Error *error) {
    recorder->role = QUANTITY_RESULT;
    if (walker->result_node && !recorder->too_long)
        recorder->place = walker->result_node->span;
    if (!walker_visit_result(walker, record_scalar, recorder, error))
        return false;
    if (recorder->too_long) {
        error_set(error, recorder->place, "an address is longer than the limit of %d bytes: `%s`",
                  QUANTITY_NAME_LIMIT, address_brief(recorder->too_long).text);
        return error_hint(
            error, "each call adds its name to the addresses within it; write this recursion as a loop");
    }
    if (recorder->clash) {
        error_set(error, walker->result_node ? walker->result_node->span : NO_SPAN,
                  "`%s` is already the address of a site with another value",
                  address_brief(recorder->clash).text);
        return error_hint(error, "give this result another name, as in `pure {other: ...}`");
    }
    *draw = (Draw){.count = recorder->values.count,
                   .quantities = recorder->quantities.items,
                   .values = recorder->values.items};
    return true;
}

bool recorder_record_trace(Recorder *recorder, Trace *trace, Draw *draw, Error *error) {
    recorder_begin(recorder);
    for (size_t index = 0; index < trace->choices.count; index++) {
        const TraceChoice *choice = &trace->choices.items[index];
        record_choice(recorder, choice->node, choice->address, choice->value);
    }
    return recorder_end(recorder, &trace->walker, draw, error);
}
