/* A reading of a source that goes on past its errors, and records what each name means. Its program is only
   for looking at: the gaps of a broken statement are filled with empty names, and it cannot run. */
#pragma once

#include "syntax/token.h"

#include "syntax/syntax.h"

enum { SURVEY_ERROR_LIMIT = 100 };

typedef struct Definition {
    const Text *name;
    Span span;                /* of the name, where it is first defined */
    const Node *node;         /* the statement or loop; NULL for a parameter */
    const Function *function; /* what the name stands for, if that is known */
    bool top_level;
} Definition;

typedef enum MentionKind { MENTION_USE, MENTION_DEFINITION, MENTION_LABEL, MENTION_GLOBAL } MentionKind;

/* One name may be mentioned twice at the same place. */
typedef struct Mention {
    Span span;
    MentionKind kind;
    uint32_t target;   /* a definition's number, or a global's index; 0 for a label of an unknown function */
    bool is_shorthand; /* the `b` of `{b}` */
} Mention;

/* Where a definition can be named, unless another hides it. */
typedef struct Reach {
    uint32_t definition;
    Span span;
} Reach;

typedef struct Imported {
    const Node *node;
    const Source *source;
    Span entry; /* the import in the surveyed source that leads here */
} Imported;

/* Starts zeroed, and must not move. */
typedef struct Survey {
    Interner interner;
    Program program; /* `main` is NULL if the source passes a limit */
    VECTOR(Error) errors;
    VECTOR(Definition) definitions; /* numbered from 1 */
    VECTOR(Mention) mentions;       /* in the resolver's order */
    VECTOR(Reach) reaches;          /* likewise */
    VECTOR(Imported) imports;
    VECTOR(Span) damage; /* the statements that have a syntax error */
    Interner doubtful;   /* the names in those */
} Survey;

/* The survey supplies the environment's interner. */
void survey_read(Survey *survey, Environment environment, Source source);
void survey_free(Survey *survey);

/* Keeps an error, unless it may follow from another. */
void survey_report(Survey *survey, const Error *error);
/* Keeps a syntax error, which leaves the text of `damage` in doubt. */
void survey_report_syntax(Survey *survey, const Error *error, Span damage);
bool survey_doubts(const Survey *survey, const Text *name);

static inline Definition *survey_definition(const Survey *survey, uint32_t number) {
    return &survey->definitions.items[number - 1];
}

/* The mention that holds or ends at this place, or NULL. */
const Mention *survey_mention_at(const Survey *survey, const Source *source, uint32_t offset);
/* Where the label of a call's or record's child is written; NO_SPAN if it is not. */
Span survey_label(const Node *node, uint32_t index);
/* The import in the surveyed source that a place comes from; the place itself if it lies in that source. */
Span survey_entry(const Survey *survey, Span span);
