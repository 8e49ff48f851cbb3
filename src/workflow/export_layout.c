#include "workflow/export_layout.h"

#include "workflow/json.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { SMALL_ALPHA = 0x3B1, CAPITAL_ALPHA = 0x391, SUBSCRIPT_ZERO = 0x2080, SQUARED = 0xB2, CUBED = 0xB3 };

static const char *const GREEK[] = {"alpha",   "beta", "gamma", "delta",  "epsilon", "zeta", "eta",
                                    "theta",   "iota", "kappa", "lambda", "mu",      "nu",   "xi",
                                    "omicron", "pi",   "rho",   "sigma",  "sigma",   "tau",  "upsilon",
                                    "phi",     "chi",  "psi",   "omega"};

/* Names */

static uint32_t next_character(const char **text) {
    uint32_t code = (unsigned char)*(*text)++;
    if (code >= 0xC0)
        code &= code >= 0xF0 ? 0x07 : code >= 0xE0 ? 0x0F : 0x1F;
    while (text_continues_character(**text))
        code = code << 6 | (*(*text)++ & 0x3F);
    return code;
}

static void append_character(Buffer *name, uint32_t code) {
    if (code - SMALL_ALPHA < COUNT_OF(GREEK))
        buffer_append_string(name, GREEK[code - SMALL_ALPHA]);
    else if (code - CAPITAL_ALPHA < COUNT_OF(GREEK))
        buffer_format(name, "%c%s", toupper(*GREEK[code - CAPITAL_ALPHA]), GREEK[code - CAPITAL_ALPHA] + 1);
    else if (code - SUBSCRIPT_ZERO < 10 || code == SQUARED || code == CUBED)
        buffer_format(name, "%u", code % 16);
    else if (code >= 0x80)
        buffer_format(name, "u%04x", code);
    else if (code != '[' && code != ']')
        buffer_format(name, "%c", isalnum((int)code) ? (char)code : '_');
}

void stan_append_identifier(Buffer *identifier, const char *text) {
    Buffer name = {};
    while (*text)
        append_character(&name, next_character(&text));
    bool reserved = name.length >= 2 && !strcmp(name.bytes + name.length - 2, "__");
    buffer_format(identifier, "%s%s%s", isalpha((unsigned char)*buffer_string(&name)) ? "" : "x",
                  buffer_string(&name), reserved ? "x" : "");
    buffer_free(&name);
}

/* One family. */
typedef struct Group {
    const StoredQuantity *elements;
    size_t first, count;
    const char *name;
    StanColumn codes;
} Group;

typedef VECTOR(Group) Groups;

static Groups find_groups(const Run *run) {
    Groups groups = {};
    const StoredQuantity *quantities = run_quantities(run);
    for (size_t index = 0; index < run_quantity_count(run); index++) {
        if (!index || quantities[index].family != quantities[index - 1].family)
            VECTOR_PUSH(groups, (Group){.elements = quantities + index, .first = index});
        groups.items[groups.count - 1].count++;
    }
    return groups;
}

static bool keeps_name(const Group *group, const Buffer *name) {
    const char *family = group->elements->family;
    return !strncmp(family, name->bytes, name->length) &&
           (!family[name->length] || !strcmp(family + name->length, "[]"));
}

/* Those that need no new spelling choose first. */
static void name_groups(Arena *arena, Groups groups) {
    Interner taken = {};
    Buffer name = {};
    for (int round = 0; round < 2; round++)
        for (Group *group = groups.items; group < groups.items + groups.count; group++) {
            buffer_truncate(&name, 0);
            stan_append_identifier(&name, group->elements->family);
            if (group->name ||
                (!round && (!keeps_name(group, &name) || text_find(&taken, name.bytes, name.length))))
                continue;
            for (size_t stem = name.length, suffix = 2; text_find(&taken, name.bytes, name.length);
                 suffix++) {
                buffer_truncate(&name, stem);
                buffer_format(&name, "_%zu", suffix);
            }
            group->name = arena_string(arena, text_intern(&taken, name.bytes, name.length)->bytes);
        }
    buffer_free(&name);
    interner_free(&taken);
}

/* Readers take a comment with `=` for a setting, so that is escaped too. */
static void append_meaning(Buffer *legend, const char *text) {
    Buffer quoted = {};
    json_append_string(&quoted, text);
    for (const char *next = quoted.bytes; *next; next++)
        buffer_append(legend, *next == '=' ? "\\u003d" : next, *next == '=' ? strlen("\\u003d") : 1);
    buffer_append_string(legend, "\n");
    buffer_free(&quoted);
}

/* Labels */

Value stan_number(const StanColumn *column, Value value) {
    if (value_is_number(value))
        return value;
    const Value *label =
        value.type == VALUE_TEXT && column->label_count
            ? bsearch(&value, column->labels, column->label_count, sizeof value, value_compare_at)
            : NULL;
    return label ? value_integer(label - column->labels + 1) : value_real(NAN);
}

typedef VECTOR(Value) Labels;

static bool gather_labels(Run *run, const Group *group, Labels *labels, unsigned *types, Error *error) {
    VECTOR(bool) seen = {};
    Column column;
    size_t index = 0;
    for (; index < group->count && run_column(run, group->first + index, &column, error); index++) {
        *types |= column.types;
        for (size_t draw = 0; column.types & 1U << VALUE_TEXT && draw < column.count; draw++) {
            Value value = column.values[draw];
            if (value.type != VALUE_TEXT)
                continue;
            VECTOR_EXTEND(seen, value.text->id + 1);
            if (!seen.items[value.text->id])
                VECTOR_PUSH(*labels, value);
            seen.items[value.text->id] = true;
        }
    }
    free(seen.items);
    return index == group->count;
}

static bool code_labels(StanLayout *layout, Run *run, Group *group, Warnings *warnings, Error *error) {
    Labels labels = {};
    unsigned types = 0;
    bool read = gather_labels(run, group, &labels, &types, error);
    if (labels.count && types & ~(1U << VALUE_TEXT | 1U << VALUE_NONE)) {
        Error warning;
        error_set(&warning, NO_SPAN, "`%s` mixes numbers with text, and the text is written as NaN",
                  group->elements->family);
        error_hint(&warning, "--format csv and --format json keep both");
        VECTOR_PUSH(*warnings, warning);
    } else if (labels.count) {
        qsort(labels.items, labels.count, sizeof *labels.items, value_compare_at);
        group->codes.labels = arena_copy(&layout->arena, labels.items, labels.count, sizeof *labels.items);
        group->codes.label_count = labels.count;
    }
    for (size_t index = 0; index < group->codes.label_count; index++) {
        buffer_format(&layout->legend, "# in %s, %zu stands for ", group->name, index + 1);
        append_meaning(&layout->legend, group->codes.labels[index].text->bytes);
    }
    free(labels.items);
    return read;
}

/* Positions */

static size_t count_keys(const Group *group, size_t axis) {
    Interner keys = {};
    for (size_t index = 0; index < group->count; index++)
        text_intern_string(&keys, group->elements[index].keys.items[axis]);
    size_t count = keys.count;
    interner_free(&keys);
    return count;
}

/* Returns the number of axes. Elements that do not fill a grid lie along a single one. */
static size_t find_shape(const Group *group, size_t *shape) {
    size_t axes = group->elements->keys.count;
    bool grid = true;
    for (size_t index = 0; index < group->count; index++)
        grid = grid && group->elements[index].keys.count == axes;
    size_t cells = 1;
    for (size_t axis = 0; grid && axis < axes && cells <= group->count; axis++) {
        shape[axis] = count_keys(group, axis);
        cells *= shape[axis];
    }
    if (grid && cells == group->count)
        return axes;
    shape[0] = group->count;
    return 1;
}

/* The first axis moves fastest in Stan's order, and slowest in key order. */
static void place_elements(StanLayout *layout, const Group *group) {
    size_t *shape = NEW(size_t, group->elements->keys.count + 1);
    size_t axes = find_shape(group, shape);
    for (size_t place = 0; place < group->count; place++) {
        size_t start = layout->header.length + 1;
        buffer_format(&layout->header, ",%s", group->name);
        size_t element = 0;
        for (size_t axis = 0, rest = place; axis < axes; rest /= shape[axis++]) {
            buffer_format(&layout->header, ".%zu", rest % shape[axis] + 1);
            element = element * shape[axis] + rest % shape[axis];
        }
        StanColumn column = group->codes;
        column.quantity = group->first + element;
        VECTOR_PUSH(layout->columns, column);
        if (strcmp(layout->header.bytes + start, group->elements[element].name) != 0) {
            buffer_format(&layout->legend, "# %s is ", layout->header.bytes + start);
            append_meaning(&layout->legend, group->elements[element].name);
        }
    }
    free(shape);
}

bool stan_layout_make(StanLayout *layout, Run *run, Warnings *warnings, Error *error) {
    Groups groups = find_groups(run);
    name_groups(&layout->arena, groups);
    size_t index = 0;
    for (; index < groups.count && code_labels(layout, run, &groups.items[index], warnings, error); index++)
        place_elements(layout, &groups.items[index]);
    free(groups.items);
    return index == groups.count;
}

void stan_layout_free(StanLayout *layout) {
    arena_free(&layout->arena);
    free(layout->columns.items);
    buffer_free(&layout->header);
    buffer_free(&layout->legend);
}
