/* `prob lsp`. */
#include "cli/cli.h"
#include "lsp/lsp.h"

#include <signal.h>

static bool run_lsp(Invocation *call, Error *error) {
    signal(SIGPIPE, SIG_IGN);
    (void)call;
    return lsp_serve(stdin, stdout, error);
}

const Command COMMAND_LSP = {
    .grammar = {"lsp", "", .options = OPTION_LIST(OPTION_STDIO)},
    .summary = "serve an editor with errors, help, completion and renaming",
    .description =
        "Speaks the Language Server Protocol on standard input and output. An editor starts it. It "
        "never runs a model.",
    .examples = {"prob lsp --stdio </dev/null"},
    .run = run_lsp,
};
