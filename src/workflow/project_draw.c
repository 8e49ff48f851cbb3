/* A stored draw as a table of choices. */
#include "workflow/project.h"

#include <inttypes.h>

StoredDraw stored_draw_open(Project *project, Run *run) {
    StoredDraw stored = {.run = run, .interner = &project->interner};
    for (size_t quantity = 0; quantity < run_quantity_count(run); quantity++)
        choices_entry(&stored.choices, run_quantities(run)[quantity].name);
    return stored;
}

static bool check_range(const RunFacts *facts, size_t chain, size_t draw, Error *error) {
    if (chain >= facts->settings.chains) {
        error_set(error, NO_SPAN, "run %" PRId64 " has no chain %zu", facts->number, chain);
        return error_hint(error, "its chains are numbered from 0 to %zu", facts->settings.chains - 1);
    }
    size_t count = facts->chain_draws[chain];
    if (draw < count)
        return true;
    error_set(error, NO_SPAN, "chain %zu of run %" PRId64 " has no draw %zu", chain, facts->number, draw);
    return count ? error_hint(error, "its draws are numbered from 0 to %zu", count - 1)
                 : error_hint(error, "it has no draws yet; `prob resume` goes on with it");
}

bool run_check_draws(const RunFacts *facts, Error *error) {
    return facts->total_draws ||
           error_set(error, NO_SPAN, "run %" PRId64 " stopped before its first draw", facts->number);
}

Value stored_draw_value(const StoredDraw *stored, size_t quantity) {
    Value value = stored->row.values[quantity];
    if (value.type == VALUE_TEXT)
        value.text = text_intern(stored->interner, value.text->bytes, value.text->length);
    return value;
}

bool stored_draw_load(StoredDraw *stored, size_t chain, size_t draw, Error *error) {
    if (!check_range(run_facts(stored->run), chain, draw, error) ||
        !run_row(stored->run, chain, draw, &stored->row, error))
        return false;
    for (size_t quantity = 0; quantity < stored->choices.entries.count; quantity++)
        choices_set(&stored->choices, quantity, stored_draw_value(stored, quantity));
    return true;
}

void stored_draw_close(StoredDraw *stored) {
    choices_free(&stored->choices);
}
