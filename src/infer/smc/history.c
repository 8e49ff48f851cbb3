#include "infer/smc/history.h"

/* Small enough that the memory given back is still in the cache when it is used again. */
enum { BYTES_BETWEEN_PRUNINGS = 1 << 22 };

History history_open(size_t particles, size_t row_count) {
    History history = {.particles = particles,
                       .row_count = row_count,
                       .rows = NEW(double *, row_count),
                       .homes = NEW(uint32_t, row_count)};
    VECTOR_PUSH(history.epochs, (Epoch){.count = particles});
    return history;
}

void history_close(History *history) {
    for (size_t index = 0; index < history->epochs.count; index++) {
        free(history->epochs.items[index].parents);
        free(history->epochs.items[index].rows.items);
    }
    for (size_t row = 0; row < history->row_count; row++)
        free(history->rows[row]);
    free(history->epochs.items);
    free((void *)history->rows);
    free(history->homes);
}

/* Lists the distinct parents, and numbers them by that list. */
static size_t renumber_parents(const Epoch *epoch, uint32_t *survivors) {
    uint32_t last = 0;
    uint32_t previous = epoch->parents[0];
    for (size_t index = 0; index < epoch->count; index++) {
        uint32_t parent = epoch->parents[index];
        last += parent != previous;
        survivors[last] = previous = parent;
        epoch->parents[index] = last;
    }
    return last + (size_t)1;
}

static void keep_survivors(History *history, Epoch *epoch, const uint32_t *survivors, size_t count) {
    for (size_t index = 0; index < epoch->rows.count; index++) {
        double **row = &history->rows[epoch->rows.items[index]];
        double *kept = memory_resize(NULL, count, sizeof *kept);
        for (size_t survivor = 0; survivor < count; survivor++)
            kept[survivor] = (*row)[survivors[survivor]];
        free(*row);
        *row = kept;
    }
    if (epoch->parents) {
        uint32_t *kept = memory_resize(NULL, count, sizeof *kept);
        for (size_t survivor = 0; survivor < count; survivor++)
            kept[survivor] = epoch->parents[survivors[survivor]];
        free(epoch->parents);
        epoch->parents = kept;
    }
    epoch->count = count;
}

static void prune(History *history) {
    uint32_t *survivors = memory_resize(NULL, history->particles, sizeof *survivors);
    history->kept = history->added = 0;
    for (Epoch *epoch = history->epochs.items + history->epochs.count - 1; epoch->parents; epoch--) {
        size_t count = renumber_parents(epoch, survivors);
        if (count < epoch[-1].count)
            keep_survivors(history, epoch - 1, survivors, count);
        history->kept += sizeof *epoch + count * (sizeof(uint32_t) + epoch[-1].rows.count * sizeof(double));
    }
    free(survivors);
}

void history_branch(History *history, const uint32_t *parents) {
    size_t count = history->particles;
    VECTOR_PUSH(history->epochs,
                (Epoch){.count = count, .parents = memory_copy(parents, count, sizeof *parents)});
    history->added += count * sizeof *parents;
    if (history->added > BYTES_BETWEEN_PRUNINGS + 2 * history->kept)
        prune(history);
}

static uint32_t *copy_or_list(const uint32_t *particles, size_t count) {
    uint32_t *list = memory_resize(NULL, count, sizeof *list);
    for (uint32_t index = 0; index < count; index++)
        list[index] = particles ? particles[index] : index;
    return list;
}

static void step_back(const Epoch *epoch, uint32_t *particles, size_t count) {
    for (size_t index = 0; epoch->parents && index < count; index++)
        particles[index] = epoch->parents[particles[index]];
}

static void bring_forward(History *history, uint32_t row, double *numbers) {
    uint32_t *ancestors = copy_or_list(NULL, history->particles);
    for (size_t epoch = history->epochs.count - 1; epoch > history->homes[row]; epoch--)
        step_back(&history->epochs.items[epoch], ancestors, history->particles);
    for (size_t index = 0; index < history->particles; index++)
        numbers[index] = history->rows[row][ancestors[index]];
    free(ancestors);
    free(history->rows[row]);
    Indices *rows = &history->epochs.items[history->homes[row]].rows;
    size_t position = 0;
    while (rows->items[position] != row)
        position++;
    rows->items[position] = rows->items[--rows->count];
}

double *history_row(History *history, uint32_t row) {
    uint32_t now = (uint32_t)history->epochs.count - 1;
    if (history->rows[row] && history->homes[row] == now)
        return history->rows[row];
    double *numbers = memory_resize(NULL, history->particles, sizeof *numbers);
    if (history->rows[row])
        bring_forward(history, row, numbers);
    VECTOR_PUSH(history->epochs.items[now].rows, row);
    history->homes[row] = now;
    history->added += history->particles * sizeof *numbers;
    return history->rows[row] = numbers;
}

void history_take(const History *history, const uint32_t *particles, size_t count, double *table,
                  size_t stride) {
    uint32_t *ancestors = copy_or_list(particles, count);
    for (size_t left = history->epochs.count; left; left--) {
        const Epoch *epoch = &history->epochs.items[left - 1];
        for (size_t position = 0; position < epoch->rows.count; position++) {
            size_t row = epoch->rows.items[position];
            const double *numbers = history->rows[row];
            for (size_t index = 0; index < count; index++)
                table[row * stride + index] = numbers[ancestors[index]];
        }
        step_back(epoch, ancestors, count);
    }
    free(ancestors);
}

/* Adds up the shares of those who have one ancestor. */
static size_t merge_families(uint32_t *ancestors, double *shares, size_t count) {
    size_t last = 0;
    for (size_t index = 1; index < count; index++) {
        bool same = ancestors[index] == ancestors[last];
        double share = shares[index] + (same ? shares[last] : 0);
        last += !same;
        ancestors[last] = ancestors[index];
        shares[last] = share;
    }
    return last + 1;
}

size_t history_thin_epochs(const History *history, const double *weights, double few) {
    size_t count = history->particles;
    uint32_t *ancestors = copy_or_list(NULL, count);
    double *shares = memory_copy(weights, count, sizeof *weights);
    size_t left = history->epochs.count;
    for (; left; left--) {
        double total = 0;
        double square = 0;
        for (size_t index = 0; index < count; index++) {
            total += shares[index];
            square += shares[index] * shares[index];
        }
        if (total * total < few * square)
            break;
        step_back(&history->epochs.items[left - 1], ancestors, count);
        count = merge_families(ancestors, shares, count);
    }
    free(shares);
    free(ancestors);
    return left;
}
