#include "cli/cli.h"

#include <string.h>

const Command *const COMMANDS[] = {
    &COMMAND_RUN,         &COMMAND_PRIOR,  &COMMAND_SCORE,  &COMMAND_CHECK,   &COMMAND_FMT,
    &COMMAND_EXPLAIN,     &COMMAND_EVAL,   &COMMAND_REPL,   &COMMAND_RUNS,    &COMMAND_SUMMARY,
    &COMMAND_PLOT,        &COMMAND_REPORT, &COMMAND_QUERY,  &COMMAND_PREDICT, &COMMAND_REPLAY,
    &COMMAND_VERIFY,      &COMMAND_RESUME, &COMMAND_EXPORT, &COMMAND_LOO,     &COMMAND_COMPARE,
    &COMMAND_SENSITIVITY, &COMMAND_SBC,    &COMMAND_LSP,    &COMMAND_HELP,    NULL,
};

const Command *command_find(Suggestion *nearest) {
    for (const Command *const *command = COMMANDS; *command; command++) {
        if (!strcmp((*command)->grammar.name, nearest->word))
            return *command;
        suggestion_offer(nearest, (*command)->grammar.name);
    }
    return NULL;
}
