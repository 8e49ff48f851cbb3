/* A single site: the checks that hold under every handler, and taking the handler's answer. */
#include "interp/slabs.h"

#include <string.h>

enum { SITE_VALUE, SITE_DISTRIBUTION }; /* a site's values on the stack */

bool error_too_many_sites(Error *error) {
    error_set(error, NO_SPAN, "this passes the limit of %d sites in one run", SITE_LIMIT);
    return error_hint(error, "check the sizes of the plates, and that each loop ends");
}

static const char *hint_for_repeat(const Node *node, const Node *first) {
    if (node->kind == NODE_OBSERVE && first->kind == NODE_SAMPLE)
        return "a name is either sampled or observed: declare a known value with `data`, or use `--given`";
    if (node->kind != NODE_SAMPLE)
        return "give each its own index, or name one of them with `as`";
    if (node != first)
        return "give each choice its own name or index";
    return "an index repeats: add each loop's index, as in `x[i, j]`, or take each code once with "
           "`levels(codes)`";
}

bool site_claim_address(Walker *walker, const Node *node, const Address *address, Error *error) {
    if (++walker->sites > SITE_LIMIT)
        return error_too_many_sites(error);
    Value *owner = map_entry(&walker->visited, address->id);
    Value earlier = owner->type || !walker->slab_addresses.type ? *owner : slabs_owner(walker, address);
    if (!earlier.type) {
        *owner = value_integer(node->id);
        return true;
    }
    const Node *first = walker->world->model->program->nodes.items[earlier.integer];
    error_set(error, NO_SPAN, "the address `%s` is used twice in one run", address_brief(address).text);
    error->related = first->span;
    error->note = first == node ? "this same statement used it before" : "it was first used here";
    return error_hint(error, "%s", hint_for_repeat(node, first));
}

typedef struct Contents {
    size_t scalars, missing;
    bool lacks_jacobian;
    uint32_t cell;
} Contents;

/* A data cell is never computed, even if it now holds its imputation. */
static void survey(Value value, bool discrete, Contents *contents) {
    if (value.type == VALUE_ARRAY) {
        for (size_t position = 0; position < array_length(value); position++)
            survey(array_item(value, position), discrete, contents);
        return;
    }
    unsigned computed = FROM_CONTINUOUS | (discrete ? 0 : FROM_DISCRETE);
    contents->scalars++;
    contents->missing += value.type == VALUE_MISSING;
    contents->lacks_jacobian |=
        value_number_type(value) == VALUE_REAL && !value.cell && (value.flags & computed);
    if (!contents->cell || value.type == VALUE_MISSING)
        contents->cell = value.cell;
}

static bool fail_impossible(const Walker *walker, const Address *address, Value datum, Value distribution,
                            uint32_t cell, const char *support, Error *error) {
    Buffer text = {};
    distribution_format(&text, distribution.distribution);
    Phrase name = cell ? dataset_describe_cell(walker->world->dataset, cell) : address_brief(address);
    buffer_truncate(&text, strcspn(buffer_string(&text), "("));
    error_set(error, NO_SPAN, "%s is %s, which %s can never produce", name.text, value_brief(datum).text,
              phrase_take(&text).text);
    error_hint(error, "it must be %s; check the data, or choose another distribution", support);
    return hint_at_stray_text(walker->world, datum, error);
}

/* Sets `*imputed` if the datum is missing. */
static bool check_datum(Walker *walker, const Node *node, const Address *address, Value datum,
                        Value distribution, bool *imputed, Error *error) {
    Contents contents = {};
    survey(datum, datum.flags && distribution_event(distribution.distribution).discrete, &contents);
    *imputed = contents.missing;
    if (contents.missing && contents.missing < contents.scalars) {
        error_set(error, NO_SPAN, "`%s` is one draw, and only part of it is missing: %s",
                  address_brief(address).text,
                  contents.cell ? dataset_describe_cell(walker->world->dataset, contents.cell).text
                                : "an element");
        return error_hint(error, "observe the known elements under their own marginal distribution");
    }
    if (contents.lacks_jacobian) {
        error_set(
            error, node->children[0]->span,
            "this observed value is computed from a random choice, so its density would lack a Jacobian");
        return error_hint(error, "observe the data itself, and move the choice into the distribution; or add "
                                 "the log density and the Jacobian with `factor`");
    }
    Phrase support;
    bool fixed = !walker_frame(walker)->control && !distribution.flags && !value_deep_flags(datum);
    if (fixed && !*imputed && !distribution_admits(distribution.distribution, datum, true, &support))
        return fail_impossible(walker, address, datum, distribution, contents.cell, support.text, error);
    cells_mark_observed(walker, node, datum);
    return true;
}

bool site_begin(Walker *walker, const Node *node, const Address *address, Value value, Value distribution,
                Error *error) {
    if (walker->is_on_slab)
        return slabs_site(walker, node, address, value, distribution, error);
    if (!site_claim_address(walker, node, address, error))
        return false;
    Task *task = task_begin(walker, TASK_SITE, node, 0);
    task->address = address;
    stack_push(walker, value_retain(value));
    stack_push(walker, value_retain(distribution));
    task->state = node->kind == NODE_SAMPLE   ? SITE_SAMPLE
                  : node->kind == NODE_FACTOR ? SITE_FACTOR
                                              : SITE_CONDITION;
    if (node->kind != NODE_OBSERVE)
        return true;
    Value *datum = &task_values(walker, task)[SITE_VALUE];
    bool imputed = false;
    cells_refresh(walker, datum);
    if (!check_datum(walker, node, address, *datum, distribution, &imputed, error))
        return false;
    task->state = imputed ? SITE_SAMPLE : SITE_OBSERVE;
    return true;
}

Site site_describe(const Walker *walker, const Task *task) {
    const Value *values = task_values(walker, task);
    return (Site){.kind = (SiteKind)task->state,
                  .address = task->address,
                  .node = task->node,
                  .distribution = values[SITE_DISTRIBUTION].distribution,
                  .value = task->state == SITE_SAMPLE ? NO_VALUE : values[SITE_VALUE]};
}

void walker_resume(Walker *walker, Value value) {
    const Task *task = frame_task(value_unshare(&walker->frame));
    const Value *values = task_values(walker, task);
    value.cell = 0;
    value.flags = FROM_SIMULATION;
    if (task->state == SITE_SAMPLE)
        value.flags = distribution_event(values[SITE_DISTRIBUTION].distribution).discrete ? FROM_DISCRETE
                                                                                          : FROM_CONTINUOUS;
    if (task->node->kind == NODE_SAMPLE) {
        task_yield(walker, value);
        return;
    }
    if (task->node->kind == NODE_OBSERVE && value.type)
        cells_replace(walker, values[SITE_VALUE], value);
    value_release(value);
    task_end(walker);
}
