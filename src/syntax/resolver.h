/* The state of name resolution, shared by its parts: scopes, captures, imports and the walk itself. */
#pragma once

#include "syntax/parse.h"
#include "syntax/survey.h"

typedef struct Capture Capture;
typedef struct Frame Frame;
typedef struct Scope Scope;
typedef struct Symbol Symbol;

typedef enum SymbolKind {
    SYMBOL_GLOBAL,
    SYMBOL_CONSTANT,
    SYMBOL_VARIABLE,
    SYMBOL_FAMILY,
    SYMBOL_FUNCTION,
} SymbolKind;

struct Symbol {
    const Text *name;
    SymbolKind kind;
    Span span;
    uint32_t slot;
    uint32_t definition; /* its number in the survey, or 0 */
    bool callable;       /* it may hold a function */
    Frame *owner;        /* the frame that has its slot */
    Frame *function;     /* of a SYMBOL_FUNCTION */
    /* Readings of the resolver's clock. They differ when several arms of an `if` define it. */
    uint32_t first_defined, last_defined;
    uint32_t last_whole; /* of a definition in one piece, which rules out elements; 0 if there is none */
    const Scope *scope;
    Symbol *shadowed;
    Symbol *original; /* where this only makes a module's symbol visible to its importer */
    Symbol *rival;    /* a symbol of the same name from another import */
    Capture *captors; /* the other functions that name it themselves */
};

struct Scope {
    Scope *parent;
    const Scope *file;  /* the outermost scope of the model or module; NULL for the built-ins */
    const Scope *plate; /* the innermost plate of the same function that it is in, or is */
    Frame *frame;
    Span extent;
    uint32_t depth;
    bool in_loop; /* of the same function */
    VECTOR(Symbol *) symbols;
    VECTOR(uint32_t) slots; /* those to unset, if it is a loop's */
};

typedef VECTOR(uint32_t) Slots;

/* One function naming another, or making a lambda. */
typedef struct Use {
    Frame *user, *used;
    const Node *first;
    uint32_t first_time;
    const Symbol *unready; /* the last that it needs, if that is defined after the first use */
    Slots slots;           /* the user's, for the captures of the used */
    uint32_t *captures;    /* the program's copy of those */
} Use;

typedef struct Naming {
    Node *node;
    const Use *use;
} Naming;

struct Capture {
    Frame *frame;
    uint32_t slot;
    Capture *next;
};

/* A function that is being resolved. */
struct Frame {
    Function *function;
    Scope *home;     /* where it is written; NULL for the model */
    Node *statement; /* NULL unless it is a named function */
    uint32_t declared;
    VECTOR(Use *) users;
    Slots copy_from, copy_to;
    Slots capture_slots, owners_slots; /* of each capture: here, and where it is defined */
    bool captures_local;               /* one of them belongs to a function, not to the model */
    const Symbol *spread;              /* the last symbol that was spread to it, and its slot */
    uint32_t spread_slot;
};

typedef struct Module {
    const Source *source;
    bool started, finished;
    size_t export_count;
    Symbol **exports;
} Module;

/* A stretch of the clock. */
typedef struct Period {
    uint32_t start, end;
} Period;

/* Something for each pair of objects, zero at first. Only the objects' identity matters. */
typedef union PairValue {
    void *pointer;
    uint32_t number;
} PairValue;

typedef struct PairMap {
    Interner pairs;
    VECTOR(PairValue) values;
} PairMap;

/* The pointer lasts until the next call. */
PairValue *pair_map_at(PairMap *map, const void *first, const void *second);
void pair_map_free(PairMap *map);

typedef struct Resolver {
    Program *program;
    const Environment *environment;
    Error *error;
    Arena arena;
    uint32_t clock; /* from 1 */
    Scope *scope;
    VECTOR(Symbol *) newest;   /* by a name's id */
    VECTOR(Period) other_arms; /* in order: the first arms of the `if`s whose `else` is being resolved */
    VECTOR(Frame *) frames;
    VECTOR(const Symbol *) captured;
    VECTOR(Naming) namings;
    PairMap capture_slots, copies, uses, declarations, modules;
    uint32_t import_depth;
    /* The rest serve a survey. */
    Survey *survey;
    Span entry;                /* the outermost import */
    bool lacks_module;         /* so any name might have been defined */
    PairMap unknown;           /* names that have been reported, by file */
    PairMap parameters;        /* definitions by function and name */
    VECTOR(size_t) mention_of; /* from 1, by a node's id */
} Resolver;

/* scope.c */
typedef enum ScopeKind { SCOPE_GLOBAL, SCOPE_FILE, SCOPE_FUNCTION, SCOPE_LOOP, SCOPE_PLATE } ScopeKind;
void scope_open(Resolver *resolver, Scope *scope, ScopeKind kind, Frame *frame, Span extent);
void scope_close(Resolver *resolver);
/* Adds a copy of `symbol` to the current scope, with no check and no slot. */
Symbol *scope_add(Resolver *resolver, Symbol symbol);
/* The same with a slot; or the symbol that this is one more definition of; or NULL after an error. */
Symbol *scope_define(Resolver *resolver, Symbol symbol);
void scope_import(Resolver *resolver, Symbol *symbol);
/* NULL after an error, which a survey has then been told of. A callee passes over symbols that cannot be
 * functions, if there is one that can. */
Symbol *scope_find(Resolver *resolver, const Node *node, bool is_callee);
uint32_t scope_new_slot(Scope *scope);

/* capture.c */
Frame *frame_new(Resolver *resolver, Function *function, Node *statement);
void frame_free(Frame *frame);
/* The slot through which the current function reads the symbol. */
uint32_t capture_symbol(Resolver *resolver, Symbol *symbol);
/* Binds the node to the function; capture_finish fills in the captures. */
void capture_function(Resolver *resolver, Node *node, Frame *function);
bool capture_finish(Resolver *resolver);

/* import.c */
/* A copy that the program owns, less any byte order mark; or NULL if it is too large. */
const Source *import_keep_source(Program *program, Source source, Error *error);
Module *import_file_module(Resolver *resolver, const char *path);
bool import_resolve(Resolver *resolver, Node *node);

/* notes.c */
/* Whether resolution goes on past the resolver's error. */
bool note_error(Resolver *resolver);
/* Whether an unknown name probably follows from an error that was reported already. */
bool note_excuses_unknown(Resolver *resolver, const Text *name);
void note_definition(Resolver *resolver, Symbol *symbol, const Node *node);
void note_parameter(Resolver *resolver, Symbol *symbol);
/* The symbol can be named from `start` to the end of the current scope. */
void note_reach(Resolver *resolver, const Symbol *symbol, uint32_t start);
void note_use(Resolver *resolver, const Node *node, const Symbol *symbol);
/* Named arguments and the shorthand of records, once all names are bound. */
void note_labels(Resolver *resolver);

/* resolve.c */
bool resolve_program(Program *program, const Environment *environment, Error *error);
/* The statements of a model or module, in the current scope. */
bool resolve_file(Resolver *resolver, Node *block);

/* sites.c: sets `direct`, `returns` and the names of sites and calls, once names are bound. */
void sites_annotate(const Function *model, Interner *interner);
