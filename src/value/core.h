/* The value type, and the reference counting that all heap objects share.

   A function borrows its Value arguments and returns an owned result, unless it says "takes" or "borrowed".
 */
#pragma once

#include "math/math.h"

typedef enum ValueType {
    VALUE_NONE, /* no value at all: an unset slot, an absent entry */
    VALUE_BOOLEAN,
    VALUE_INTEGER,
    VALUE_REAL,
    VALUE_SYMBOL, /* a number that is being staged */
    VALUE_TEXT,
    VALUE_MISSING,
    VALUE_BUILTIN, /* `integer` indexes the built-in names */
    /* The rest point to an Object. */
    VALUE_ARRAY,
    VALUE_RECORD,
    VALUE_TABLE, /* a record of equally long arrays */
    VALUE_CLOSURE,
    VALUE_DISTRIBUTION,
    VALUE_FAMILY,
    VALUE_INTERNAL, /* a frame, or a node of a map */
} ValueType;

/* How a value depends on random choices. A collection's own flags hold for all that is in it. */
enum {
    FROM_DISCRETE = 1 << 0,
    FROM_CONTINUOUS = 1 << 1,
    FROM_PICKING = 1 << 2,    /* a choice decided which value this is, but did not enter into it */
    FROM_SIMULATION = 1 << 3, /* an observed site that was drawn instead */
};

typedef struct Value {
    uint8_t type;
    uint8_t flags;
    uint8_t symbol_type; /* what a symbol stands for: a boolean, an integer, a real, or a text by its id */
    uint32_t cell;       /* which cell of the data this scalar is, or 0 */
    union {
        int64_t integer; /* also a boolean's 0 or 1 */
        double real;
        Symbol symbol;
        const Text *text;
        struct Object *object;
        struct Array *array;
        struct Record *record;
        struct Family *family;
        struct Distribution *distribution;
    };
} Value;

/* Every heap object starts with this and has a run of Values, which are all that it owns. One routine
   therefore frees, copies or freezes any of them. Counts are not atomic: only frozen objects cross threads.
 */
typedef struct Object {
    union {
        size_t references; /* 0 if frozen */
        struct Object *next_dead;
    };
    uint32_t values_offset, value_count;
} Object;

/* Zeroed, with one reference. */
__attribute__((returns_nonnull)) void *object_new(size_t values_offset, size_t value_count);
void object_free(Object *object);

static inline Value *object_values(const Object *object) {
    return (Value *)((char *)object + object->values_offset);
}

#define NO_VALUE ((Value){})

static inline Value value_boolean(bool truth) {
    return (Value){.type = VALUE_BOOLEAN, .integer = truth};
}

static inline Value value_integer(int64_t integer) {
    return (Value){.type = VALUE_INTEGER, .integer = integer};
}

static inline Value value_real(double real) {
    return (Value){.type = VALUE_REAL, .real = real};
}

static inline Value value_text(const Text *text) {
    return (Value){.type = VALUE_TEXT, .text = text};
}

static inline Value value_missing(void) {
    return (Value){.type = VALUE_MISSING};
}

/* Takes the reference. */
static inline Value value_object(ValueType type, void *object) {
    return (Value){.type = (uint8_t)type, .object = object};
}

static inline Value value_flagged(Value value, unsigned flags) {
    value.flags |= (uint8_t)flags;
    return value;
}

static inline bool value_is_object(Value value) {
    return value.type >= VALUE_ARRAY;
}

static inline Value value_retain(Value value) {
    if (value_is_object(value) && value.object->references)
        value.object->references++;
    return value;
}

static inline void value_release(Value value) {
    if (value_is_object(value) && value.object->references && !--value.object->references)
        object_free(value.object);
}

/* Takes `value`, and releases what the place held. */
static inline void value_replace(Value *place, Value value) {
    Value old = *place;
    *place = value;
    value_release(old);
}

void value_release_all(const Value *values, size_t count);

/* Copy on write: afterwards `*value` holds the only reference to its object, which is returned. */
void *value_copy_shared(Value *value);
static inline void *value_unshare(Value *value) {
    return value->object->references == 1 ? value->object : value_copy_shared(value);
}

/* A deep copy that lives as long as the arena, and that threads may share. */
Value value_freeze(Arena *arena, Value value);

/* How deeply collections may nest, so that recursion over a value is safe. */
enum { VALUE_DEPTH_LIMIT = 200 };

/* A boolean, integer, real or symbol. */
static inline bool value_is_number(Value value) {
    return value.type >= VALUE_BOOLEAN && value.type <= VALUE_SYMBOL && value.symbol_type != VALUE_TEXT;
}

/* The type, seeing through a symbol. */
static inline ValueType value_number_type(Value value) {
    return value.type == VALUE_SYMBOL ? value.symbol_type : value.type;
}

/* Of a boolean, integer or real. */
static inline double value_to_double(Value value) {
    return value.type == VALUE_REAL ? value.real : (double)value.integer;
}

/* Of any number. */
static inline Real value_to_real(Value value) {
    return value.type == VALUE_SYMBOL ? (Real){.symbol = value.symbol} : real_number(value_to_double(value));
}

/* A number of the given type. An integer that does not fit stays a real. */
Value value_from_real(Real real, ValueType type);

/* Whether this is a boolean, an integer or a whole real that fits one. */
bool value_to_integer(Value value, int64_t *integer);

/* Orders numbers by size, and before texts, which go by their bytes. No symbols. */
int value_compare(Value left, Value right);
/* The same order, for qsort and bsearch over values. */
int value_compare_at(const void *left, const void *right);
/* The same object, or the same scalar with the same bits. */
static inline bool value_identical(Value left, Value right) {
    return left.type == right.type && left.integer == right.integer;
}

/* The flags of the value and of all that is in it. */
unsigned value_deep_flags(Value value);
bool value_holds_symbol(Value value);
