/* Source text to a resolved program. */
#pragma once

#include "syntax/ast.h"

enum {
    SOURCE_SIZE_LIMIT = 64 << 20,
    NESTING_LIMIT = 2000, /* the depth of the tree, so that recursion over it is safe */
    IMPORT_DEPTH_LIMIT = 100,
    CAPTURE_LIMIT = 1 << 20, /* outer names that a function needs, summed over each caller and callee */
};

/* Supplies the text of `import "path"`; `path` is already joined to the importing file's folder. */
typedef struct Importer {
    bool (*read)(struct Importer *self, const char *path, Buffer *text, Error *error);
} Importer;

typedef struct Environment {
    Interner *interner;
    size_t global_count;
    const char *(*global_name)(size_t index);
    Importer *importer; /* NULL reads files */
} Environment;

/* A name that a program finds already defined, as when it runs inside another. */
typedef struct OuterName {
    const Text *name;
    bool callable;
} OuterName;

/* Starts zeroed. Free it only once no error that points into it is needed, also after a failure. */
typedef struct Program {
    Arena arena;
    Function *main;
    VECTOR(Node *) nodes;
    VECTOR(const Node *) inputs;    /* each NODE_DATA, in order */
    VECTOR(const Source *) sources; /* the model, then each imported file; no standard modules */
    VECTOR(OuterName) outer;        /* may be filled before parsing; they take the first slots, in order */
    struct Survey *survey;          /* set by survey_read alone */
} Program;

/* Whether it ends in .prob. */
bool path_is_model(const char *path);
/* Whether the file that it may be a link to does so too. */
bool path_leads_to_model(const char *path);
/* What an import does without an Importer. It reads no device or pipe. */
bool import_read_file(const char *path, Buffer *text, Error *error);

/* Less the byte order mark that it may start with. */
Source source_without_mark(Source source);

/* Both copy `name` and `text`. */
bool program_parse(Program *program, const Environment *environment, Source source, Error *error);
/* The program is `pure EXPRESSION`. Statements may come before the expression. */
bool program_parse_expression(Program *program, const Environment *environment, Source source, Error *error);
void program_free(Program *program);

typedef enum EntryKind { ENTRY_BLANK, ENTRY_UNFINISHED, ENTRY_EXPRESSION, ENTRY_STATEMENTS } EntryKind;

/* What a text that was typed at a prompt is meant as, whether or not it is sound. */
EntryKind entry_classify(Source source);
/* Whether it goes on from the line before, as `+ x` and `else` do. A minus sign does so only if indented. */
bool entry_continues(Source source);
/* If the entry is one definition, the model's top-level statement that defines the same; otherwise NULL.
   `*definition` is the entry less its comments. */
const Node *entry_redefines(const Source *source, const Program *model, Span *definition);

/* The operator as it is written. */
const char *operator_text(Operator operation);

extern const Source STANDARD_MODULES[]; /* generated from stdlib/, and ended by one with no name */
