/* A fork of the walker makes each try on a slab, and the walker takes over what it did only if it ends well.
 */
#include "interp/slabs.h"

void slabs_open(Slabs *slabs, World *world, Handler *handler, TermAdder *add_term) {
    *slabs = (Slabs){.handler = handler, .add_term = add_term};
    slab_open(&slabs->slab, world->algebra);
    world->slabs = slabs;
}

void slabs_close(Slabs *slabs, World *world) {
    slabs_clear(slabs, 0);
    slab_close(&slabs->slab);
    free(slabs->takings.items);
    free(slabs->sources.items);
    world->slabs = NULL;
}

bool slabs_suit(const Walker *walker, size_t length) {
    const World *world = walker->world;
    return length >= FEWEST_SLABBED && world->slabs && world->algebra == world->slabs->slab.outer &&
           !walker->split;
}

bool slabs_refuse(const World *world, Error *error) {
    slab_refuse(&world->slabs->slab);
    return error_unstageable(error, "these rows cannot be walked as one");
}

Walker slabs_begin(Walker *walker, const uint32_t *positions, size_t count) {
    Slabs *slabs = walker->world->slabs;
    slabs_clear(slabs, count);
    double *numbers = slab_buffer(&slabs->slab);
    for (size_t row = 0; row < count; row++)
        numbers[row] = positions[row];
    slabs->positions = value_from_real(slab_known(&slabs->slab, numbers), VALUE_INTEGER);
    walker->world->algebra = &slabs->slab.algebra;
    Walker fork = walker_fork(walker);
    fork.is_on_slab = true;
    fork.steps++;
    return fork;
}

bool slabs_end(Walker *walker, Walker *fork, bool walked) {
    Slabs *slabs = walker->world->slabs;
    uint64_t steps = walker->steps + (uint64_t)(fork->steps - walker->steps) * slabs->slab.rows;
    bool done = walked && !slabs->slab.refused && steps < STEP_LIMIT;
    walker->world->algebra = slabs->slab.outer;
    if (done) {
        slab_write(&slabs->slab, slabs->add_term);
        value_replace(&walker->visited, value_retain(fork->visited));
        value_replace(&walker->slab_addresses, value_retain(fork->slab_addresses));
        value_replace(&walker->observed_cells, value_retain(fork->observed_cells));
        walker->sites = fork->sites;
        walker->steps = (uint32_t)steps;
        slabs->row_count += slabs->slab.rows;
    }
    walker_free(fork);
    return done;
}

size_t slabs_list_positions(uint32_t *positions, size_t first, size_t length) {
    size_t count = length - first < SLAB_ROWS ? length - first : SLAB_ROWS;
    for (size_t row = 0; row < count; row++)
        positions[row] = (uint32_t)(first + row);
    return count;
}
