#include "store/order.h"

#include <ctype.h>
#include <string.h>

typedef VECTOR(const char *) Keys;

typedef struct Entry {
    StoredQuantity quantity;
    uint32_t family, arrival;
} Entry;

/* A text key may hold any character, so a bracket closes only where an address could go on. */
static bool closes(const char *bracket) {
    return *bracket == ']' && (!bracket[1] || (bracket[1] == '.' && bracket[2] && bracket[2] != ' '));
}

/* Returns what follows the closing bracket. An address has no space after a comma, but a label may. */
static char *split_keys(char *text, Keys *keys) {
    VECTOR_PUSH(*keys, text);
    for (; *text && !closes(text); text++)
        if (*text == ',' && text[1] != ' ') {
            *text = '\0';
            VECTOR_PUSH(*keys, text + 1);
        }
    if (*text)
        *text++ = '\0';
    return text;
}

static void split_name(char *name, Buffer *family, Keys *keys) {
    buffer_truncate(family, 0);
    keys->count = 0;
    for (char *bracket = strchr(name, '['); bracket; bracket = strchr(name, '[')) {
        buffer_append(family, name, (size_t)(bracket - name));
        buffer_append_string(family, "[]");
        name = split_keys(bracket + 1, keys);
    }
    buffer_append_string(family, name);
}

static bool read_number(const char *key, double *number) {
    if (!isdigit((unsigned char)key[*key == '-']))
        return false;
    char *end = NULL;
    long long integer = strtoll(key, &end, 10); /* the usual case, and far quicker than strtod */
    *number = *end ? strtod(key, &end) : (double)integer;
    return !*end;
}

static int compare_keys(const char *left, const char *right) {
    double first = 0;
    double second = 0;
    bool numeric = read_number(left, &first);
    if (numeric != read_number(right, &second))
        return numeric ? -1 : 1;
    if (numeric && first != second)
        return first < second ? -1 : 1;
    return strcmp(left, right);
}

static int compare_entries(const void *left_entry, const void *right_entry) {
    const Entry *left = left_entry;
    const Entry *right = right_entry;
    if (left->family != right->family)
        return left->family < right->family ? -1 : 1;
    Strings first = left->quantity.keys;
    Strings second = right->quantity.keys;
    for (size_t index = 0; index < first.count && index < second.count; index++) {
        int order = compare_keys(first.items[index], second.items[index]);
        if (order)
            return order;
    }
    if (first.count != second.count)
        return first.count < second.count ? -1 : 1;
    return strcmp(left->quantity.name, right->quantity.name);
}

static bool is_sorted(const Entry *entries, size_t count) {
    for (size_t index = 1; index < count; index++)
        if (compare_entries(&entries[index - 1], &entries[index]) > 0)
            return false;
    return true;
}

void order_quantities(Arena *arena, StoredQuantity *quantities, size_t count, uint32_t *places) {
    Entry *entries = NEW(Entry, count);
    Interner families = {};
    const char **family_names = NEW(const char *, count);
    Buffer family = {};
    Keys keys = {};
    for (size_t index = 0; index < count; index++) {
        StoredQuantity quantity = quantities[index];
        split_name(arena_string(arena, quantity.name), &family, &keys);
        uint32_t id = text_intern(&families, family.bytes, family.length)->id;
        if (!family_names[id])
            family_names[id] = arena_string(arena, family.bytes);
        quantity.family = family_names[id];
        quantity.keys = (Strings){arena_copy(arena, keys.items, keys.count, sizeof *keys.items), keys.count};
        entries[index] = (Entry){quantity, id, (uint32_t)index};
    }
    if (!is_sorted(entries, count))
        qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t index = 0; index < count; index++) {
        quantities[index] = entries[index].quantity;
        places[entries[index].arrival] = (uint32_t)index;
    }
    free(entries);
    free(family_names);
    free(keys.items);
    buffer_free(&family);
    interner_free(&families);
}
