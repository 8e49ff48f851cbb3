/* The `prob` command. Parsing and help follow from the tables of commands and options. */
#pragma once

#include "cli/interrupt.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "workflow/fit.h"
#include "workflow/query.h"
#include "workflow/summary.h"

#define OPTION_LIST(...) ((const OptionName[]){__VA_ARGS__, OPTION_END})
#define DATA_OPTIONS OPTION_DATA, OPTION_SET, OPTION_ENCODING
#define FIGURE_OPTIONS OPTION_HDI, OPTION_MODE, OPTION_QUANTILES

/* One use of a command. What it opens here is closed only once any error has been printed. */
typedef struct Invocation {
    Arguments arguments;
    const char *operand; /* NULL if it was left out */
    const OptionValue *options;
    Interrupt interrupt;
    Cluster *cluster; /* NULL unless this is one of several ranks */
    ThreadBudget *threads;
    Project project;
    Store *store;
    Run *run;
    Run *resumed;   /* as it was before it went on */
    Store *scratch; /* a second store and run, for a command that makes one run from another */
    Run *derived;
    Project original; /* the stored problem, where `project` is a changed one */
    Query query;
    Revisit prediction;
    Chains chains;             /* of the prediction, if there is one */
    bool has_reported_failure; /* the command has printed its own errors */
} Invocation;

enum { MOST_EXAMPLES = 4 };

typedef struct Command {
    Grammar grammar;
    const char *summary; /* one short line */
    const char *description;
    const char *examples[MOST_EXAMPLES + 1];
    bool (*run)(Invocation *call, Error *error);
} Command;

extern const Command COMMAND_RUN, COMMAND_PRIOR, COMMAND_SCORE, COMMAND_CHECK, COMMAND_EVAL, COMMAND_SUMMARY,
    COMMAND_EXPORT, COMMAND_HELP;
extern const Command COMMAND_RUNS, COMMAND_VERIFY, COMMAND_RESUME;
extern const Command COMMAND_REPL, COMMAND_REPLAY, COMMAND_QUERY, COMMAND_PREDICT;
extern const Command COMMAND_LOO, COMMAND_COMPARE, COMMAND_SENSITIVITY, COMMAND_SBC;
extern const Command COMMAND_EXPLAIN, COMMAND_FMT;
extern const Command COMMAND_LSP;
extern const Command COMMAND_PLOT, COMMAND_REPORT;
/* In the order of the help. It ends with NULL. */
extern const Command *const COMMANDS[];

/* NULL if there is none; every name is offered to `nearest`. */
const Command *command_find(Suggestion *nearest);

extern const char HELP_PURPOSE[];
/* As in "prob run MODEL [OPTION...]". */
Phrase help_usage(const Grammar *grammar);
void help_describe_option(Buffer *text, const Option *option);
void help_print_overview(FILE *stream);
void help_print_command(FILE *stream, const Command *command);

/* Opens the operand as a model file or an expression, and lets Ctrl-C stop its walks from then on. */
bool invocation_open_model(Invocation *call, Error *error);
bool invocation_open_expression(Invocation *call, Error *error);
/* Opens the operand as a store, and the run that --run names. */
bool invocation_open_run(Invocation *call, Error *error);
/* Prints the open run's summary. `fresh` holds the run's own warnings with their places, if it was just made.
 */
bool invocation_summarize(Invocation *call, const Warnings *fresh, Error *error);
/* Lets Ctrl-C stop the open project's walks. */
void invocation_watch(Invocation *call);
bool invocation_check_size(size_t chains, size_t draws, Error *error);
/* Gives `fit` the open project's problem, the threads and a progress bar. */
void invocation_attend(const Invocation *call, Fit *fit, Progress *progress);
/* Samples into the open store, and opens and summarises the run. */
bool invocation_fit(Invocation *call, Fit *fit, Error *error);
/* Opens the project from a stored run, with the changes that the options ask for. */
bool invocation_reopen(Invocation *call, Run *run, Error *error);
SummaryRequest invocation_summary_request(const Invocation *call, Strings only);
void invocation_print_summary(const Invocation *call, const Summary *summary, const Warnings *fresh);
/* From the sampling options, with the seed chosen. */
bool invocation_settings(const Invocation *call, RunKind kind, Settings *settings, Error *error);
bool invocation_choose_seed(const Invocation *call, uint64_t *seed, Error *error);
/* Adds the bindings and interventions among the options. */
ProjectRequest invocation_request(const Invocation *call, ProjectRequest request);
Strings invocation_texts(const Invocation *call, OptionName option);
void invocation_close(Invocation *call);
