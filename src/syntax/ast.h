/* The syntax tree, with what name resolution adds to it. It is immutable once resolved. */
#pragma once

#include "base/base.h"

/* Children are listed in brackets, in order; `?` marks a child that may be left off the end. */
typedef enum NodeKind {
    /* Expressions */
    NODE_INTEGER,
    NODE_REAL,
    NODE_BOOLEAN, /* `integer` is 0 or 1 */
    NODE_TEXT,    /* `name` is the text */
    NODE_MISSING,
    NODE_NAME,          /* `name`, `binding` */
    NODE_ARRAY,         /* [item...] */
    NODE_RECORD,        /* [value...], a label for each; `{b}` has a NODE_NAME child */
    NODE_OPERATOR,      /* [operand] or [left, right]; `operation` */
    NODE_AND,           /* [left, right] */
    NODE_OR,            /* [left, right] */
    NODE_CHOOSE,        /* [condition, then, else] */
    NODE_CALL,          /* [callee, argument...]; labels[i] names children[i]; `call` */
    NODE_INDEX,         /* [base, index...] */
    NODE_WHOLE,         /* `:` as an index */
    NODE_FIELD,         /* [base]; `name` */
    NODE_LAMBDA,        /* `binding` is a BINDING_FUNCTION */
    NODE_COMPREHENSION, /* [collection, item, filter?]; `loop` */
    /* Statements. A NODE_CALL is one too, and its value is dropped. */
    NODE_BLOCK,     /* [statement...]; `data x, y` is a block of two NODE_DATA */
    NODE_DATA,      /* [default?]; `name`, `binding` */
    NODE_SAMPLE,    /* [index..., distribution]; `name`, `binding`; with indices it defines family elements */
    NODE_LET,       /* [index..., value]; likewise */
    NODE_VAR,       /* [value]; `name`, `binding` */
    NODE_ASSIGN,    /* [value]; `name`, `binding`; `x += e` has `compound` set, and `x + e` as its child */
    NODE_OBSERVE,   /* [value, distribution]; `name` and `named`, see below */
    NODE_FACTOR,    /* [weight]; `name` and `named` */
    NODE_CONDITION, /* [condition]; `name` and `named` */
    NODE_PURE,      /* [value] */
    NODE_PLATE,     /* [collection, block]; `loop` */
    NODE_FOR,       /* [collection, block]; `loop` */
    NODE_WHILE,     /* [condition, block]; `loop` */
    NODE_IF,        /* [condition, block, block or NODE_IF?] */
    NODE_FUNCTION,  /* `name`, `declaration` */
    NODE_REQUIRE,   /* [condition, message?] */
    NODE_IMPORT,    /* [statement...] of the module, or none if it was imported before; `name` */
} NodeKind;

typedef enum Operator {
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_FLOOR_DIVIDE,
    OPERATOR_MODULO,
    OPERATOR_POWER,
    OPERATOR_EQUAL,
    OPERATOR_NOT_EQUAL,
    OPERATOR_LESS,
    OPERATOR_LESS_EQUAL,
    OPERATOR_GREATER,
    OPERATOR_GREATER_EQUAL,
    OPERATOR_NEGATE,
    OPERATOR_NOT,
    OPERATOR_PRODUCT, /* @ */
    OPERATOR_RANGE,
    OPERATOR_RANGE_INCLUSIVE,
} Operator;

typedef struct Node Node;

#define NO_SLOT UINT32_MAX

/* A function's frame is a row of slots: its parameters first, then its locals and captures in any order. */
typedef struct Function {
    const Text *name; /* NULL for a lambda or a whole program */
    Span span;
    uint32_t parameter_count;
    const Text **parameter_names;
    Span *parameter_spans;
    Node **defaults; /* one a parameter, or NULL there; each runs in the new frame, in order */
    Node *body;      /* a NODE_BLOCK; a lambda's holds one NODE_PURE */
    uint32_t slot_count;
    uint32_t capture_count;
    uint32_t *capture_slots; /* where a call puts each of the closure's values */
} Function;

typedef enum BindingKind {
    BINDING_LOCAL,    /* `slot` of the current frame; it may be unset if only an untaken branch defines it */
    BINDING_FAMILY,   /* likewise, but an unset slot is a family with no elements yet */
    BINDING_GLOBAL,   /* `slot` indexes the built-in names */
    BINDING_FUNCTION, /* naming a function makes a closure of it, there and then */
} BindingKind;

/* A named function takes no slot. Its captures include those of every named function that it reaches, so
   recursion and calls to functions further down need no cycles. */
typedef struct Binding {
    BindingKind kind;
    uint32_t slot;
    const Function *function;
    uint32_t *captures; /* slots of the current frame, one for each of the function's captures */
} Binding;

/* A closure sees variables and families as they were at its `fn` statement, which therefore copies them to
   hidden slots. Those are what the function captures. */
typedef struct Declaration {
    Function *function;
    uint32_t copy_count;
    uint32_t *copy_from, *copy_to;
    uint32_t *captures; /* as slots of the model's frame; NULL if some belong to a function's */
} Declaration;

typedef struct Loop {
    const Text *key_name, *item_name; /* NULL where absent */
    uint32_t key_slot, item_slot;     /* NO_SLOT where absent */
    uint32_t local_count;
    uint32_t *local_slots; /* what the body declares, families aside: unset after each iteration */
} Loop;

/* The name under which a call's choices are addressed. It is NULL where the callee is a built-in. */
typedef struct Call {
    const Text *scope;
    /* Set when the call is the value of `let a[j] = ...`, directly or as the item of comprehensions or an
       arm of `if then else`. That statement's indices then key the scope in place of the loops around it. */
    const Node *definition;
} Call;

/* The `name` of an observe, factor or condition is its address: the `as` name; or the last name or field of
   an observed path such as `y`, `row.y` or `t.y[i]`; or else `obs1`, `factor1`, `condition1` and so on. */
struct Node {
    NodeKind kind;
    uint32_t id; /* indexes the program's nodes */
    Span span;
    uint32_t count;
    /* An expression with no NODE_AND, NODE_OR, NODE_CHOOSE or NODE_COMPREHENSION in it (a lambda's body
       aside), and in which every callee is a BINDING_GLOBAL. It cannot reach an effect. */
    bool direct;
    bool returns;  /* a statement that holds a `pure` of its own function */
    bool named;    /* `name` does not come from the observed path */
    bool compound; /* written with += */
    Node **children;
    const Text **labels; /* NULL if no child has a label */
    const Text *name;
    union {
        int64_t integer;
        double real;
        Operator operation;
        Binding binding;
        Declaration declaration;
        Loop loop;
        Call call;
    };
};
