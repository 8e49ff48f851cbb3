/* The prompt's commands. Help and completion follow from their table. */
#pragma once

#include "repl/state.h"

typedef enum Operand {
    OPERAND_NONE,
    OPERAND_PLAIN, /* there is nothing to complete */
    OPERAND_FILE,
    OPERAND_ADDRESS,
    OPERAND_HANDLER,
    OPERAND_TOPIC,
} Operand;

/* `operand` has no spaces round it, and lasts as long as the prompt. */
typedef bool Perform(Repl *repl, const char *operand, Error *error);

typedef struct Action {
    const char *name;        /* with its colon; the first that a prefix fits is the one it means */
    const char *placeholder; /* in brackets if it may be left out */
    Operand operand;
    Perform *perform;
    const char *summary;
    const char *details;
    bool repeats; /* on an empty line at a terminal */
} Action;

/* It ends with one that has no name. */
extern const Action ACTIONS[];
extern const char *const MODE_NAMES[MODE_REPLAY + 1];

/* `line` starts with a colon. */
bool action_perform(Repl *repl, const char *line, Error *error);
/* NULL if the word is neither a command nor the start of one. */
const Action *action_find(const char *word, size_t length);

Perform action_step, action_next, action_continue, action_back, action_goto, action_where; /* moves.c */
Perform action_break, action_delete;                                                       /* breakpoints.c */
Perform action_trace, action_worst;                                                        /* trace.c */
Perform action_set, action_handler, action_seed;                                           /* choices.c */
Perform action_infer, action_plot, action_draw, action_divergence;                         /* posterior.c */
Perform action_mh, action_stepsize, action_traceplot;                                      /* metropolis.c */
Perform action_load, action_reload, action_data, action_list, action_save, action_undo,
    action_reset; /* load.c */

/* Moves the current stop on until `halts` holds at a site, or the run is over. Ctrl-C
   stops it there. */
typedef bool Halts(void *context, const Stop *stop);
bool repl_advance(Repl *repl, Halts *halts, void *context, Error *error);
