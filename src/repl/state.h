/* What the prompt knows. A change is tried on a new stage, which takes the place of the current one only if
   it works, so an error or Ctrl-C leaves all as it was. */
#pragma once

#include "handlers/stepper.h"
#include "repl/repl.h"
#include "workflow/terminal.h"

/* Where a model was last saved, and what was written. All edits of one model share it. */
typedef struct Saved {
    const char *file, *text;
} Saved;

/* The model, as text and bindings. It is immutable, and its address identifies it. */
typedef struct Outline {
    ProjectRequest request; /* `path` is only its name; `text` is always given */
    const char *file;       /* that it was loaded from, if any */
    const char *on_disk;    /* what the file held then */
    Saved *saved;
    Run *stored;          /* the run whose data it uses, if any */
    bool is_stored_model; /* nothing has changed since that run */
} Outline;

typedef enum Mode { MODE_PRIOR, MODE_SCORE, MODE_REPLAY } Mode;

/* All that is needed to come back to a moment. What it points to lasts as long as the prompt. */
typedef struct Draft {
    const Outline *outline;
    Mode mode;
    uint64_t seed;
    Choices *kept; /* what MODE_REPLAY replays */
    size_t position;
} Draft;

typedef struct Stage {
    Draft draft;
    Project *project; /* shared by stages of one outline */
    Stepper stepper;
    Stop stop;
    size_t warnings_shown;
} Stage;

typedef enum BreakKind { BREAK_LINE, BREAK_ADDRESS, BREAK_CONDITION, BREAK_IMPOSSIBLE } BreakKind;

typedef struct Breakpoint {
    BreakKind kind;
    size_t number;
    const char *text; /* as it was typed */
} Breakpoint;

typedef struct Estimate {
    const char *name;
    double mean, sd;
} Estimate;

/* The last fit. */
typedef struct Posterior {
    const Outline *outline;
    Store *store;
    Run *run;
    VECTOR(Estimate) shown; /* by the last `:infer` */
} Posterior;

/* The model's text with a stretch of it replaced, and where the replacement ends. */
typedef struct Edit {
    const char *text;
    size_t end;
    const char *unbinds; /* a name that the text now gives its value, if any */
} Edit;

/* Statements that have been put into the model's text. */
typedef struct Insertion {
    size_t end;   /* of them in the text; 0 if there are none */
    size_t known; /* sites that come before theirs */
} Insertion;

typedef struct Repl {
    atomic_bool *interrupted;
    const char *encoding;
    bool interactive, coloured, ending;
    Stage *stage;
    Stage *trial; /* these two are kept until the entry's error, which may point into them, is printed */
    Probe probe;
    VECTOR(Draft) history;
    VECTOR(Breakpoint) breakpoints;
    size_t breakpoints_made;
    Posterior posterior;
    struct Metropolis *metropolis;
    Insertion latest;              /* of the last entry, which the next may continue */
    const struct Action *repeated; /* by an empty line */
    Arena arena;
    Interner texts;
    VECTOR(Choices *) tables;
    VECTOR(Store *) stores;
    VECTOR(Run *) runs;
} Repl;

/* state.c */
Draft repl_draft(const Repl *repl);
/* A copy of the current outline, to change. */
Outline *repl_edit_outline(Repl *repl, Draft *draft);
Outline *repl_blank_outline(Repl *repl);
Choices *repl_new_table(Repl *repl);
/* Opens `repl->trial`, at the draft's position. */
bool repl_try(Repl *repl, Draft draft, Error *error);
/* Makes the trial current, so that `:undo` can go back. */
void repl_commit(Repl *repl);
bool repl_change(Repl *repl, Draft draft, Error *error);
/* Frees what an entry has left behind. */
void repl_tidy(Repl *repl);
void repl_close(Repl *repl);
/* The stage's last stop, which the caller frees in any case. */
bool stage_last(Stage *stage, Stop *last, Error *error);
/* The first `data` name that has no value, or NULL. */
const Text *stage_unbound(const Stage *stage);
bool repl_parse_probe(Repl *repl, Probe *probe, const char *text, Error *error);
/* In the paused scope. The value lasts no longer than the entry. */
Pause repl_evaluate(Repl *repl, const char *text, Value *value, Error *error);
/* Reads a whole number from `*text` and moves past it. `what` names it in the error. */
bool repl_read_number(const char **text, const char *what, uint64_t *number, Error *error);
/* Likewise for all of `text`; if that is empty, `*number` stays as it is. */
bool repl_read_count(const char *text, const char *what, uint64_t *number, Error *error);

/* display.c */
/* A sentence, wrapped to the terminal. */
__attribute__((format(printf, 1, 2))) void display_say(const char *format, ...);
/* One line, cut to the terminal. */
__attribute__((format(printf, 3, 4))) void display_line(const Repl *repl, Style style, const char *format,
                                                        ...);
void display_error(const char *severity, const Error *error);
/* With reals rounded. */
Phrase display_value(Value value);
Phrase display_number(double number);
/* `file:line`, or `line N` in the model itself. */
Phrase display_place(const Repl *repl, Span span);
Phrase display_source_line(Span span);
void display_site(const Repl *repl, const Stop *stop);
void display_totals(const Stop *stop);
/* The current stop in full, after any new warnings. */
void display_stop(Repl *repl);
void display_warnings(Repl *repl);

/* entry.c: a statement or an expression. */
bool repl_enter(Repl *repl, const char *text, EntryKind kind, Error *error);
/* Adds `text` to the statement of the entry before. */
bool repl_continue_entry(Repl *repl, Insertion latest, const char *text, Error *error);
/* The model's text with `statements` added, before a closing `pure` unless they bring their own. */
const char *repl_extended_text(Repl *repl, const char *statements);

/* redefine.c */
/* Puts `definition` in the place of a top-level statement, and may bring up later ones that it uses. */
Edit repl_redefine(Repl *repl, const Node *former, Span definition, bool moves_needed);

/* breakpoints.c */
bool address_matches(const Address *address, const char *pattern);

/* load.c */
/* Drops the request's NAME=FILE and NAME=VALUE. */
void repl_unbind(Repl *repl, ProjectRequest *request, const char *name);
/* Loads a model or a store, with the request's bindings. */
bool repl_load(Repl *repl, ProjectRequest request, int64_t run, Error *error);

/* posterior.c */
/* A draft that replays a stored draw, from its start. */
bool draft_replay_draw(Repl *repl, Draft *draft, Run *run, size_t chain, size_t draw, Error *error);
void posterior_free(Posterior *posterior);

/* metropolis.c */
void metropolis_free(struct Metropolis *metropolis);
