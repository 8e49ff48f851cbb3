#include "graph/scopes.h"

#include <string.h>

uint32_t scopes_add_variable(Scopes *scopes, size_t outcome_count) {
    VECTOR_PUSH(scopes->outcome_counts, outcome_count > TABLE_LIMIT ? UINT32_MAX : (uint32_t)outcome_count);
    return (uint32_t)scopes->outcome_counts.count - 1;
}

bool scope_join(Scope *scope, const Scopes *scopes, const uint32_t *variables, size_t count) {
    uint32_t place = 0;
    for (size_t index = 0; index < count; index++) {
        while (place < scope->count && scope->variables[place] < variables[index])
            place++;
        if (place < scope->count && scope->variables[place] == variables[index])
            continue;
        size_t outcomes = scopes->outcome_counts.items[variables[index]];
        if (scope->count == SCOPE_LIMIT || outcomes > TABLE_LIMIT / scope->size)
            return false;
        memmove(scope->variables + place + 1, scope->variables + place,
                (scope->count++ - place) * sizeof *variables);
        scope->variables[place] = variables[index];
        scope->size *= outcomes;
    }
    return true;
}

uint32_t scopes_keep(Scopes *scopes, const Scope *scope) {
    if (!scope->count)
        return 0;
    const Text *kept = text_intern(&scopes->interned, (const char *)scope->variables,
                                   scope->count * sizeof *scope->variables);
    if (kept->id == scopes->by_id.count)
        VECTOR_PUSH(scopes->by_id, kept);
    return kept->id + 1;
}

bool scope_join_kept(Scope *scope, const Scopes *scopes, uint32_t id) {
    if (!id)
        return true;
    const Text *kept = scopes->by_id.items[id - 1];
    uint32_t variables[SCOPE_LIMIT];
    memcpy(variables, kept->bytes, kept->length);
    return scope_join(scope, scopes, variables, kept->length / sizeof *variables);
}

Scope scopes_get(const Scopes *scopes, uint32_t id) {
    Scope scope = EMPTY_SCOPE;
    scope_join_kept(&scope, scopes, id);
    return scope;
}

void scopes_free(Scopes *scopes) {
    interner_free(&scopes->interned);
    free(scopes->by_id.items);
    free(scopes->outcome_counts.items);
}

size_t scope_project(const Scopes *scopes, const Scope *whole, size_t entry, const Scope *part) {
    if (whole->count == part->count)
        return entry;
    size_t projected = 0;
    size_t stride = 1;
    for (uint32_t index = whole->count, wanted = part->count; wanted; index--) {
        size_t outcomes = scopes->outcome_counts.items[whole->variables[index - 1]];
        if (whole->variables[index - 1] == part->variables[wanted - 1]) {
            projected += entry % outcomes * stride;
            stride *= outcomes;
            wanted--;
        }
        entry /= outcomes;
    }
    return projected;
}
