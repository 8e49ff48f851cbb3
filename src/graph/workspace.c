#include "graph/routine.h"

#include <string.h>

Workspace workspace_new(size_t slot_count, size_t slope_count) {
    size_t slots = padded_rows(slot_count);
    double *memory = memory_new_aligned(2 * slots + slope_count, sizeof *memory);
    return (Workspace){memory, memory + slots, .slopes = memory + 2 * slots};
}

void workspace_reset(const Workspace *workspace, const Routine *routine) {
    for (size_t index = 0; index < routine->presets.count; index++)
        workspace->values[routine->presets.items[index].slot] = routine->presets.items[index].number;
    if (routine->slopes.count)
        memcpy(workspace->slopes, routine->slopes.items, routine->slopes.count * sizeof(double));
}

void workspace_free(const Workspace *workspace) {
    free(workspace->values);
}
