#include "repl/actions.h"

#include "workflow/reference.h"

#include <string.h>

static Perform action_help, action_quit;

const Action ACTIONS[] = {
    {":step", "[N]", OPERAND_PLAIN, action_step, "go to the next site, or N sites on",
     "It shows the source line, the address and its value, the distribution with its arguments, the log "
     "density and the totals so far.",
     true},
    {":next", "", OPERAND_NONE, action_next, "pass over a plate, a loop or a call",
     "If the next site is inside one, or is part of an array of sites, it goes to the last site there.",
     true},
    {":back", "[N]", OPERAND_PLAIN, action_back, "rewind by one site, or by N", "", true},
    {":continue", "", OPERAND_NONE, action_continue, "run on to a breakpoint or the end",
     "It also stops at the first site whose log density is infinite or NaN.", true},
    {":break", "[WHERE]", OPERAND_ADDRESS, action_break,
     "stop at a line, an address or a condition; or list these",
     "`:break 7` names a line. `:break a[*].theta` is a pattern, and `:break y` takes every element of y. "
     "`:break if log_density < -10` tests an expression at each site, where `value` and `log_density` are "
     "the site's own. `:break inf` stops wherever the log density is infinite or NaN.",
     false},
    {":delete", "[N]", OPERAND_PLAIN, action_delete, "remove breakpoint N, or all", "", false},
    {":trace", "[PATTERN]", OPERAND_ADDRESS, action_trace, "list the choices so far",
     "With a pattern it lists the sites that match, observed ones too: `:trace *` lists all.", false},
    {":where", "", OPERAND_NONE, action_where, "show the calls and loop keys round this site", "", false},
    {":worst", "[N]", OPERAND_PLAIN, action_worst,
     "list the sites of the whole run with the lowest log density", "`:goto` takes you to one of them.",
     false},
    {":goto", "N", OPERAND_PLAIN, action_goto, "go to site N; 0 is the start", "", false},
    {":set", "ADDRESS = EXPR", OPERAND_ADDRESS, action_set, "change a choice, and show what else changes",
     "The other choices keep their values. A family takes an array, or one element at a time.", false},
    {":handler", "[NAME]", OPERAND_HANDLER, action_handler, "run under prior, score or replay",
     "`prior` draws the choices and simulates the observations. `score` draws the choices and scores the "
     "data. `replay` scores the data at kept choices: those from `:set`, `:draw` or `:mh`, or else the "
     "current ones.",
     false},
    {":seed", "[N]", OPERAND_PLAIN, action_seed, "draw the choices again, from seed N",
     "They are those of the first draw of `prob prior --seed N`.", false},
    {":infer", "[METHOD]", OPERAND_PLAIN, action_infer, "fit the model, and compare with the last fit",
     "It works as `prob run` does, but stores nothing.", false},
    {":plot", "ADDRESS", OPERAND_ADDRESS, action_plot, "draw the prior, the likelihood and the posterior",
     "It fits the model first if need be.", false},
    {":draw", "CHAIN DRAW", OPERAND_PLAIN, action_draw, "step through a draw of the store or of `:infer`",
     "Chains and draws count from 0.", false},
    {":divergence", "[N]", OPERAND_PLAIN, action_divergence,
     "step through the first divergent draw, or the Nth",
     "This is the draw that the sampler kept from a trajectory that diverged.", false},
    {":mh", "[N]", OPERAND_PLAIN, action_mh, "make one Metropolis-Hastings move, or N",
     "A move changes one choice. The chain starts from the current choices, and the other commands then see "
     "its state.",
     true},
    {":stepsize", "[SIZE]", OPERAND_PLAIN, action_stepsize, "set the step size of `:mh`, or `auto`",
     "It is the standard deviation of a step on the unconstrained scale, such as the logit of a probability. "
     "Under `auto` it is tuned, and some moves draw from the prior instead.",
     false},
    {":traceplot", "[ADDRESS]", OPERAND_ADDRESS, action_traceplot,
     "plot a choice, or the total, over the moves of `:mh`", "", false},
    {":load", "FILE", OPERAND_FILE, action_load, "open a model or a store", "", false},
    {":reload", "", OPERAND_NONE, action_reload, "read the model's file and data again",
     "The seed, the kept choices and the breakpoints stay. Statements that you typed since go.", false},
    {":data", "[BINDING]", OPERAND_FILE, action_data, "bind FILE, NAME=FILE or NAME=VALUE; or list the data",
     "A name that the model lacks is declared for you.", false},
    {":list", "", OPERAND_NONE, action_list, "show the model", "", false},
    {":save", "[FILE]", OPERAND_FILE, action_save, "write the model to a file",
     "It replaces a file only if that holds what was last loaded or saved.", false},
    {":undo", "", OPERAND_NONE, action_undo,
     "take back the last change to the model, its data or its choices", "", false},
    {":reset", "", OPERAND_NONE, action_reset, "start again with an empty model", "", false},
    {":help", "[NAME]", OPERAND_TOPIC, action_help,
     "explain a command, a statement, a function or a distribution",
     "`:help functions` and `:help distributions` list those.", false},
    {":quit", "", OPERAND_NONE, action_quit, "leave; so does Ctrl-D", "", false},
    {},
};

const Action *action_find(const char *word, size_t length) {
    for (const Action *action = ACTIONS; length > 1 && action->name; action++)
        if (!strncmp(action->name, word, length))
            return action;
    return NULL;
}

static bool refuse_unknown(const char *word, Error *error) {
    Suggestion nearest = {.word = word};
    for (const Action *action = ACTIONS; action->name; action++)
        suggestion_offer(&nearest, action->name);
    error_set(error, NO_SPAN, "there is no command `%s`", word);
    return nearest.best ? error_hint(error, "did you mean `%s`?", nearest.best)
                        : error_hint(error, "`:help` lists the commands");
}

/* A comment's `#` has a space on each side and is outside quotes, since `#3` is a site. */
static void cut_comment(char *line) {
    bool quoted = false;
    for (char *next = line; *next; next++) {
        quoted ^= *next == '"';
        if (!quoted && !strncmp(next, " # ", strlen(" # "))) {
            *next = '\0';
            return;
        }
    }
}

bool action_perform(Repl *repl, const char *line, Error *error) {
    char *word = arena_string(&repl->arena, line);
    cut_comment(word);
    char *operand = word + strcspn(word, " \t");
    if (*operand)
        *operand++ = '\0';
    operand += strspn(operand, " \t");
    for (size_t length = strlen(operand); length && strchr(" \t", operand[length - 1]);)
        operand[--length] = '\0';
    const Action *action = action_find(word, strlen(word));
    if (!action)
        return refuse_unknown(word, error);
    bool needs_operand = *action->placeholder && *action->placeholder != '[';
    if (*operand && action->operand == OPERAND_NONE)
        return error_set(error, NO_SPAN, "`%s` takes nothing after it", action->name);
    if (!*operand && needs_operand)
        return error_set(error, NO_SPAN, "this is written `%s %s`", action->name, action->placeholder);
    repl->repeated = action->repeats ? action : NULL;
    return action->perform(repl, operand, error);
}

static void print_overview(void) {
    display_say("A statement joins the model. An expression is evaluated where the run is paused.");
    putchar('\n');
    for (const Action *action = ACTIONS; action->name; action++)
        terminal_print_entry(stdout, action->name, action->placeholder, action->summary);
    putchar('\n');
    display_say("The start of a command will do, as in `:s`. At a terminal, Tab completes and an empty line "
                "repeats a step.");
}

static bool action_help(Repl *repl, const char *operand, Error *error) {
    (void)repl;
    if (!*operand) {
        print_overview();
        return true;
    }
    Suggestion nearest = {.word = operand};
    bool explained = *operand != ':' && reference_print(stdout, &nearest);
    for (const Action *action = ACTIONS; action->name; action++) {
        const char *name = action->name + (*operand != ':');
        if (!strcmp(name, operand)) {
            if (explained)
                putchar('\n');
            terminal_print_entry(stdout, action->name, action->placeholder, action->summary);
            if (*action->details)
                display_say("%s", action->details);
            return true;
        }
        suggestion_offer(&nearest, name);
    }
    if (explained)
        return true;
    error_set(error, NO_SPAN, "there is no help on `%s`", operand);
    return nearest.best ? error_hint(error, "did you mean `:help %s`?", nearest.best)
                        : error_hint(error, "try `:help`, `:help functions` or `:help distributions`");
}

static bool action_quit(Repl *repl, const char *operand, Error *error) {
    (void)operand;
    (void)error;
    repl->ending = true;
    return true;
}
